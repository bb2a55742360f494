"""Save a model with random weights, so that a benchmark needs no download.

    python -m benchmarks.random_model llama-7b DIR

Its tokenizer has a token for each word of the benchmark's sentences, much as a real one has.
"""

import argparse
from contextlib import suppress
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

import ellie_dataset

SPECIALS = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "mask_token": "<mask>"}
TINY = {"vocab_size": 16384, "hidden_size": 32, "intermediate_size": 64}
TINY |= {"num_hidden_layers": 2, "num_attention_heads": 2}
CONFIGS = {
    "gpt2-large": lambda: transformers.GPT2Config(n_embd=1280, n_layer=36, n_head=20),
    "bert": lambda: transformers.BertConfig(vocab_size=28996),
    "llama-1b": lambda: transformers.LlamaConfig(
        vocab_size=128256,
        hidden_size=2048,
        intermediate_size=8192,
        num_hidden_layers=16,
        num_key_value_heads=8,
    ),
    "llama-7b": transformers.LlamaConfig,
    "tiny-llama": lambda: transformers.LlamaConfig(**TINY),
    "tiny-bert": lambda: transformers.BertConfig(**TINY),
}


def tokenizer(masked: bool) -> transformers.PreTrainedTokenizerFast:
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        special_tokens=list(SPECIALS.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    texts = [item.sentence for item in ellie_dataset.quintuplets()]
    texts += [f"{item.text} {item.right} {item.wrong}" for item in ellie_dataset.antecedents()]
    with suppress(ellie_dataset.DataError):  # offline
        texts += [item.sentence for item in ellie_dataset.corrected_ellie()]
    backend.train_from_iterator(texts, trainer)
    if not masked:
        return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **SPECIALS)
    ends = [("<s>", 1), ("</s>", 2)]
    backend.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=ends)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, cls_token="<s>", sep_token="</s>", **SPECIALS
    )


def build(size: str, device: str, dtype: torch.dtype) -> Any:
    masked = size.endswith("bert")
    auto = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
    torch.manual_seed(0)
    with torch.device(device):
        return auto.from_config(CONFIGS[size](), dtype=dtype).eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=CONFIGS)
    parser.add_argument("folder")
    args = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    build(args.size, device, torch.bfloat16).save_pretrained(args.folder)  # half the disk
    tokenizer(args.size.endswith("bert")).save_pretrained(args.folder)


if __name__ == "__main__":
    main()
