import weakref

import pytest
import torch

import ellipsis_bench as eb
import tiny
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.local import loading, placement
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
    monkeypatch.setattr(placement, "_room", lambda device: 3 * tiny.causal("gpt2").num_parameters())
    [result] = eb.evaluate(causal_folder, "quintuplets", limit=1, output_dir=None, device="cpu")
    assert "dtype:bfloat16" in result.signature
    assert "runs in bfloat16" in caplog.text
    with pytest.raises(eb.BenchError, match="GB in float32"):
        eb.load_model(causal_folder, dtype="float32", device="cpu")


@pytest.mark.parametrize(
    ("parameters", "device", "dtype", "spread"),
    [
        (20, None, "float32", False),
        (40, None, "float32", True),
        (90, None, "bfloat16", True),
        (40, "cuda:1", "bfloat16", False),
    ],
)
def test_two_cards_are_used_before_precision_is_given_up(
    monkeypatch, parameters, device, dtype, spread
):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(placement, "find_device", lambda name: torch.device(name or "cuda:0"))
    monkeypatch.setattr(placement, "_room", lambda device: 100)
    chosen = placement.place("model", parameters, ModelOptions(device=device))
    assert (chosen.dtype, chosen.spread) == (dtype, {0: 100, 1: 100} if spread else None)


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
