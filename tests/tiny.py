"""Tiny random models, with weights large enough for a fault to show, and tokenizers for them."""

import string
from functools import cache

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from tokenizers.trainers import BpeTrainer

VOCABULARY = 400
SIZES = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 256,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
TEXTS = [
    "Ann fed the cat, and Bo the dog.",
    "Ann fed the cat, and Bo the hairdryer.",
    "Ann fed the cat.",
    "Ann fed the goldfish, and Bo the dog.",
    "The chef will peel the potato, just as the apprentice will the carrot, but I don't know why.",
    "Bo did too.",
]

CHOICES = [  # single tokens at the end and in the middle, and options of several tokens
    ("Ann fed the cat, and Bo the ___.", ["cat", "dog"]),
    ("Ann fed the ___, and Bo did too.", ["dog", "cat"]),
    ("Ann fed the ___.", ["hairdryer", "cat", "dog"]),
]


def causal(model_type, **settings):
    return _random(transformers.AutoModelForCausalLM, model_type, settings)


def masked(model_type, **settings):
    return _random(transformers.AutoModelForMaskedLM, model_type, settings)


def _random(auto, model_type, settings):
    torch.manual_seed(0)
    sizes = {name: size for name, size in (SIZES | settings).items() if size is not None}
    model = auto.from_config(transformers.AutoConfig.for_model(model_type, **sizes))
    with torch.no_grad():
        for weight in model.parameters():
            if weight.dim() > 1:
                weight.normal_(0, 0.25)
    return model.eval()


def save(model, tokenizer, folder):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@cache
def _trained_bpe():
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = BpeTrainer(
        vocab_size=VOCABULARY,
        special_tokens=["<pad>", "<s>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator(TEXTS[:1] + TEXTS[4:], trainer)
    return backend.to_str()


def bpe(template=None, **settings):
    backend = Tokenizer.from_str(_trained_bpe())
    if template:
        specials = [("<s>", 1), ("</s>", 2)]
        backend.post_processor = processors.TemplateProcessing(template, special_tokens=specials)
    settings = {"bos_token": "<s>", "eos_token": "</s>"} | settings
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **settings)


def wordpiece(template="[CLS] $A [SEP]"):
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[CLS]", "[SEP]", "[MASK]", "[UNK]", *string.punctuation, *letters]
    pieces += [f"##{letter}" for letter in letters]
    pieces += [
        "ann",
        "bo",
        "the",
        "and",
        "fed",
        "cat",
        "dog",
        "did",
        "too",
        "hair",
        "##dry",
        "##er",
    ]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    backend = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    specials = [("[CLS]", 1), ("[SEP]", 2)]
    backend.post_processor = processors.TemplateProcessing(template, special_tokens=specials)
    names = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "cls", "sep", "mask", "unk")}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **names)
