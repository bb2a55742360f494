"""The caller's precision changes no number, and low precision hides no fault."""

from contextlib import contextmanager

import pytest
import torch
import transformers
from accelerate import Accelerator, hooks
from accelerate.state import AcceleratorState

import architectures
import ellipsis_bench as eb
import reference
import tiny
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.local.checkpoint import find_checkpoint
from ellipsis_bench.models.local.fast import check as verification

TEXT = tiny.TEXTS[0]


@pytest.mark.parametrize("name", ["qwen3_next", "qwen3_5_text", "lfm2", "mpt", "roberta", "bart"])
def test_no_amount_of_noise_admits_a_tree_that_leaks_or_misplaces(name, monkeypatch):
    monkeypatch.setattr(verification, "NOISE_MARGIN", 1e9)
    settings = {"layer_types": ["conv", "full_attention"]}
    model = tiny.causal(name, **settings) if name == "lfm2" else architectures.build("causal", name)
    lm = eb.load_model(model, tokenizer=tiny.bpe(), dtype="bfloat16")
    assert not {"prefix_tree", "tree_cache"} & set(lm.shortcuts)


@pytest.mark.parametrize("name", ["qwen3_next", "qwen3_5_text"])
def test_in_bfloat16_a_hybrids_sentences_do_not_leak_into_each_other(name):
    model = architectures.build("causal", name)
    for weight in model.parameters():
        weight.data *= 2 if weight.dim() > 1 else 1
    lm = eb.load_model(model.bfloat16(), tokenizer=tiny.bpe())
    for score in lm.score(tiny.TEXTS):
        expected = reference.causal_logprobs(model, [1, *score.ids])
        assert score.total == pytest.approx(sum(expected), abs=0.5)


def test_in_bfloat16_a_model_that_sees_later_tokens_is_still_refused():
    with pytest.raises(eb.BenchError, match="later tokens"):
        eb.load_model(architectures.build("causal", "prophetnet").bfloat16(), tokenizer=tiny.bpe())


def test_a_leak_through_the_cache_alone_costs_only_the_cache(monkeypatch):
    monkeypatch.setattr(verification, "NOISE_MARGIN", 1e9)
    model = tiny.causal("llama").bfloat16()

    def unmask_later_steps(module, args, inputs):
        mask = inputs.get("attention_mask")
        if mask is not None and mask.dim() == 4 and mask.shape[2] < mask.shape[3]:
            return args, inputs | {"attention_mask": torch.zeros_like(mask)}
        return None

    model.model.layers[0].register_forward_pre_hook(unmask_later_steps, with_kwargs=True)
    shortcuts = eb.load_model(model, tokenizer=tiny.bpe()).shortcuts
    assert ("prefix_tree" in shortcuts, "tree_cache" in shortcuts) == (True, False)


@contextmanager
def setting(change, value, usual):
    change(value)
    try:
        yield
    finally:
        change(usual)


def set_every_backend(precision):
    for backend in (torch.backends.cuda.matmul, torch.backends.mkldnn.matmul):
        backend.fp32_precision = "none"  # so that it follows the general setting
    torch.backends.fp32_precision = precision


def settings():
    backends = torch.backends
    parts = backends.cuda.matmul, backends.cudnn.conv, backends.mkldnn.matmul, backends.mkldnn.conv
    precisions = [part.fp32_precision for part in parts]
    return torch.is_autocast_enabled("cpu"), torch.get_default_dtype(), *precisions


SURROUNDINGS = {
    "autocast": lambda: torch.autocast("cpu", torch.bfloat16),
    "matmul": lambda: setting(torch.set_float32_matmul_precision, "medium", "highest"),
    "tf32": lambda: setting(set_every_backend, "tf32", "none"),
    "default-dtype": lambda: setting(torch.set_default_dtype, torch.bfloat16, torch.float32),
}


@pytest.mark.parametrize("surrounding", SURROUNDINGS)
@pytest.mark.parametrize("name", ["gpt2", "bert"])
def test_scoring_sets_its_own_precision_and_restores_the_callers(name, surrounding):
    make, tokenizer = (tiny.masked, tiny.wordpiece) if name == "bert" else (tiny.causal, tiny.bpe)
    model, seen = make(name), set()
    model.get_input_embeddings().register_forward_hook(lambda *_: seen.update(settings()))

    def numbers():
        lm = eb.load_model(model, tokenizer=tokenizer())
        [(_, states)] = lm.encoder.hidden_states([(1, 7, 8, 9)])
        return lm.shortcuts, lm.score(TEXT), lm.complete("Bo did [MASK]"), states.tolist()

    expected = numbers()
    with SURROUNDINGS[surrounding]():
        before = settings()
        assert numbers() == expected
        assert settings() == before
    assert seen <= {False, torch.float32, "ieee", "none"}
    assert torch.backends.mkldnn.matmul.fp32_precision in ("ieee", "none")


@pytest.mark.parametrize("surrounding", ["autocast", "default-dtype"])
def test_the_probe_trains_in_its_own_precision(surrounding, masked_folder, treebank):
    def items():
        options = {"limit": 4, "treebank": treebank, "output_dir": None}
        [result] = eb.evaluate(masked_folder, "dutch-probe", **options)
        return result.items, result.metrics

    expected = items()
    with SURROUNDINGS[surrounding]():
        assert items() == expected


@pytest.mark.parametrize(("trainers", "device_map"), [(1, False), (2, False), (1, True)])
def test_a_model_prepared_for_mixed_precision_scores_in_float32(trainers, device_map):
    model = tiny.causal("llama")
    if device_map:
        hooks.add_hook_to_module(model, hooks.AlignDevicesHook("cpu"))
    plain = eb.load_model(model, tokenizer=tiny.bpe())
    try:
        for _ in range(trainers):
            Accelerator(cpu=True, mixed_precision="bf16").prepare_model(model)
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
    forward = model.forward
    lm = eb.load_model(model.train(), tokenizer=tiny.bpe())
    assert (lm.score(TEXT), lm.shortcuts) == (plain.score(TEXT), plain.shortcuts)
    assert lm.info == plain.info
    assert model.forward is forward


@pytest.mark.parametrize(
    ("quantization", "dtype", "label"),
    [
        ({"quant_method": "bitsandbytes", "load_in_4bit": True}, None, "bitsandbytes-4bit"),
        ({"load_in_8bit": True}, None, "bitsandbytes-8bit"),
        ({"quant_method": "gptq", "bits": 4}, "bfloat16", "gptq-4bit-bfloat16"),
        ({"quant_method": "a|b:c"}, None, "a-b-c"),
    ],
)
def test_a_quantized_models_label_names_its_quantization(quantization, dtype, label, tmp_path):
    model = tiny.causal("llama")
    model.config.quantization_config = quantization
    tiny.save(model, tiny.bpe(), tmp_path)
    assert find_checkpoint(tmp_path, ModelOptions(dtype=dtype)).info.dtype == label
    model.to(getattr(torch, dtype or "float32"))
    assert eb.load_model(model, tokenizer=tiny.bpe()).info.dtype == label


def test_a_real_4_bit_model_scores_as_its_own_forward_pass(tmp_path):
    pytest.importorskip("bitsandbytes")
    whole = tiny.save(tiny.causal("llama", hidden_size=64, head_dim=32), tiny.bpe(), tmp_path / "a")
    model = transformers.AutoModelForCausalLM.from_pretrained(
        whole, quantization_config=transformers.BitsAndBytesConfig(load_in_4bit=True)
    )
    folder = tiny.save(model, tiny.bpe(), tmp_path / "small")
    for lm in (eb.load_model(folder), eb.load_model(model, tokenizer=tiny.bpe())):
        [score] = lm.score(TEXT)
        expected = reference.causal_logprobs(model, [1, *score.ids])
        assert score.logprobs == pytest.approx(expected, abs=1e-3)
        assert lm.info.dtype == "bitsandbytes-4bit"
        assert lm.info == lm.info
    with pytest.raises(eb.BenchError, match="cannot be converted"):
        eb.load_model(model, tokenizer=tiny.bpe(), dtype="bfloat16")
