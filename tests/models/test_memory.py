import weakref

import pytest
import torch
import transformers

import ellipsis_bench as eb
import tiny
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.local import loading, placement
from ellipsis_bench.models.local.checkpoint import find_checkpoint
from ellipsis_bench.models.local.forward.batching import Budget
from ellipsis_bench.models.local.forward.network import Network


def small_device(monkeypatch, tokens):
    """Out of memory past so many tokens, cached ones included."""
    run = Network.logprobs

    def limited(network, inputs, *positions):
        rows, width = inputs["input_ids"].shape
        if (
            rows * (inputs["attention_mask"].shape[-1] if "attention_mask" in inputs else width)
            > tokens
        ):
            raise torch.OutOfMemoryError
        return run(network, inputs, *positions)

    monkeypatch.setattr(Network, "logprobs", limited)


@pytest.mark.parametrize("folder", ["causal_folder", "masked_folder"])
def test_out_of_memory_halves_the_batch_and_goes_on(folder, request, monkeypatch):
    lm = eb.load_model(request.getfixturevalue(folder), device="cpu")
    [expected] = eb.evaluate(lm, "quintuplets", limit=2, output_dir=None)
    small_device(monkeypatch, 130)
    [result] = eb.evaluate(lm, "quintuplets", limit=2, output_dir=None)
    assert lm.network.budget.tokens < 1024
    for found, record in zip(result.items, expected.items, strict=True):
        assert found["score"] == pytest.approx(record["score"], abs=1e-3)
        for name in ("continuations", "continuations_sampled", "predictions"):
            assert found.get(name) == record.get(name)
    small_device(monkeypatch, 3)
    with pytest.raises(eb.BenchError, match="even for one text"):
        lm.score(tiny.TEXTS)


def test_a_model_too_large_for_float32_runs_in_bfloat16_and_says_so(
    causal_folder, monkeypatch, caplog
):
    monkeypatch.setattr(
        placement, "_memory", lambda device: 3 * tiny.causal("gpt2").num_parameters()
    )
    [result] = eb.evaluate(causal_folder, "quintuplets", limit=1, output_dir=None, device="cpu")
    assert "dtype:bfloat16" in result.signature
    assert "runs in bfloat16" in caplog.text
    with pytest.raises(eb.BenchError, match="GB in float32"):
        eb.load_model(causal_folder, dtype="float32", device="cpu")


@pytest.mark.parametrize("sequences", [None, 1024])
@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory (MPS allocated")]
)
def test_the_budget_falls_no_further_than_it_must(error, sequences):
    budget, failures = Budget.on(torch.device("cuda"), sequences), []

    def job(batch):
        if 16 * len(batch) > 1024:
            failures.append(len(batch))
            raise error
        return batch

    done = list(budget.run(budget.by_length(range(6400), lambda _: 16), job))
    assert (budget.tokens, len(done), failures) == (1024, 100, [1024, 512, 256, 128])
    assert [item for batch in done for item in batch] == list(range(6400))


def test_another_error_is_no_shortage_of_memory():
    with pytest.raises(RuntimeError, match="must match"):
        list(
            Budget.on(torch.device("cpu"), None).run(
                [[1, 2]], lambda _: torch.ones(2) + torch.ones(3)
            )
        )


@pytest.fixture
def two_cards(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(placement, "find_device", lambda name: torch.device(name or "cuda:0"))
    monkeypatch.setattr(placement, "_memory", lambda device: 80 * 10**9)


@pytest.mark.parametrize(("billions", "dtype"), [(15, "float32"), (30, "bfloat16")])
def test_the_dtype_is_the_same_alone_and_on_one_processs_card(two_cards, billions, dtype):
    for device in (None, "cuda:1"):
        chosen = placement.place("model", billions * 10**9, ModelOptions(device=device))
        assert (chosen.dtype, chosen.spread) == (dtype, None)


def test_a_70b_model_fits_on_two_cards_or_in_four_bits_on_one(two_cards, tmp_path):
    config = transformers.LlamaConfig(
        vocab_size=128256,
        hidden_size=8192,
        intermediate_size=28672,
        num_hidden_layers=80,
        num_attention_heads=64,
        num_key_value_heads=8,
    )
    config.save_pretrained(tmp_path)
    whole = find_checkpoint(tmp_path, ModelOptions())
    assert sum(whole.placement.spread.values()) > 2 * whole.info.parameters > 140e9
    with pytest.raises(eb.BenchError, match=r"needs 141\.1 GB"):
        find_checkpoint(tmp_path, ModelOptions(device="cuda:0"))
    config.quantization_config = transformers.BitsAndBytesConfig(load_in_4bit=True)
    config.save_pretrained(tmp_path)
    assert find_checkpoint(tmp_path, ModelOptions()).placement.spread is None
    config.quantization_config = transformers.BitsAndBytesConfig(load_in_8bit=True)
    config.save_pretrained(tmp_path)
    assert find_checkpoint(tmp_path, ModelOptions()).placement.spread


def test_a_model_is_freed_before_the_next_is_read(masked_folder, causal_folder, monkeypatch):
    read_model, models, held = loading.read_model, [], []

    def watched(checkpoint):
        held.append([model() is not None for model in models])
        model, has_head = read_model(checkpoint)
        models.append(weakref.ref(model))
        return model, has_head

    monkeypatch.setattr(loading, "read_model", watched)
    for folder in (masked_folder, causal_folder):
        eb.evaluate(folder, "quintuplets,crossed", limit=1, output_dir=None)
    assert held == [[], [False]]
