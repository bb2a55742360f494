"""A checkpoint's tokenizer and weights are used whole, and give the same scores each time."""

import json

import pytest
import safetensors.torch
import torch
import transformers
from tokenizers import Tokenizer, models

import ellipsis_bench as eb
import tiny

TEXT = tiny.TEXTS[0]
loaders = pytest.mark.parametrize("load", [eb.load_model, eb.load_encoder])


def configure(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def add_weights(folder, names):
    path = folder / "model.safetensors"
    weights = safetensors.torch.load(path.read_bytes()) | {name: torch.ones(2) for name in names}
    safetensors.torch.save_file(weights, path, metadata={"format": "pt"})


def test_bpe_dropout_is_off_in_scores_and_in_chat(tmp_path):
    model, tokenizer = tiny.causal("gpt2"), tiny.bpe(chat_template="{{ messages[0].content }}")
    plain = eb.load_model(model, tokenizer=tokenizer)
    tokenizer.backend_tokenizer.model.dropout = 0.5
    folder = tiny.save(model, tokenizer, tmp_path)
    for lm in (eb.load_model(folder), eb.load_model(model, tokenizer=tokenizer)):
        assert [score.ids for score in lm.score([TEXT] * 5)] == [plain.score(TEXT)[0].ids] * 5
        assert lm.tokenizer.chat(TEXT) == plain.tokenizer.chat(TEXT)
    assert tokenizer.backend_tokenizer.model.dropout == 0.5


def test_unigram_sampling_is_off():
    pieces = ["<unk>", *sorted(set("".join(tiny.TEXTS))), "the", "th", "he", "fed", "ed"]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend)
    expected = tokenizer(TEXT).input_ids
    tokenizer.backend_tokenizer.model.alpha = 0.01
    assert any(tokenizer(TEXT).input_ids != expected for _ in range(20))
    lm = eb.load_model(tiny.causal("gpt2"), tokenizer=tokenizer)
    assert [score.ids for score in lm.score([TEXT] * 20)] == [expected] * 20


def test_a_chat_template_is_not_told_the_time():
    tokenizer = tiny.bpe(chat_template="{{ messages[0].content }}{{ strftime_now('%Y %f') }}")
    lm = eb.load_model(tiny.causal("gpt2"), tokenizer=tokenizer)
    assert lm.tokenizer.chat(TEXT) == tuple(tokenizer(f"{TEXT}2027 000000").input_ids)


@loaders
@pytest.mark.parametrize("name", ["bert", "roberta", "xlm-roberta", "modernbert", "gemma", "llama"])
def test_a_checkpoint_without_tokenizer_files_is_refused(load, name, tmp_path):
    (tiny.masked if "bert" in name else tiny.causal)(name).save_pretrained(tmp_path)
    with pytest.raises(eb.BenchError, match="beside the model"):
        load(tmp_path)


@loaders
@pytest.mark.parametrize(
    ("name", "saved", "configured"),
    [
        ("bert", {}, {"num_hidden_layers": 1}),
        ("gpt2", {}, {"n_layer": 1}),
        ("llama", {}, {"num_hidden_layers": 1}),
        ("llama", {"attention_bias": True}, {"attention_bias": False}),
        (
            "llama",
            {"num_hidden_layers": 4},
            {"num_hidden_layers": 2, "num_nextn_predict_layers": 1},
        ),
    ],
)
def test_a_config_that_leaves_weights_unused_is_refused(load, name, saved, configured, tmp_path):
    make, tokenizer = (tiny.masked, tiny.wordpiece) if name == "bert" else (tiny.causal, tiny.bpe)
    configure(tiny.save(make(name, **saved), tokenizer(), tmp_path), **configured)
    with pytest.raises(eb.BenchError, match="unused"):
        load(tmp_path)


@loaders
def test_weights_that_are_rightly_unused_are_passed_over(load, tmp_path):
    tiny.save(tiny.causal("llama", num_nextn_predict_layers=1), tiny.bpe(), tmp_path)
    names = """model.layers.2.eh_proj.weight mtp.layers.0.mlp.up_proj.weight score.weight
    model.vision_tower.encoder.layers.5.mlp.fc1.weight model.pooler.dense.weight v_head.weight
    model.layers.0.self_attn.bias model.layers.0.self_attn.masked_bias"""
    add_weights(tmp_path, names.split())
    assert load(tmp_path).kind == "causal"
