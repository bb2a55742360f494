"""A varied part of the sweep, and the faults that it must be able to see."""

import pytest

import sweep

FAST = """causal:gptj causal:xglm causal:gpt_bigcode causal:qwen3 causal:olmo2
causal:phi3 causal:falcon
causal:gemma3_text causal:mixtral causal:gpt_oss causal:deepseek_v3 causal:smollm3 causal:starcoder2
masked:xlm-roberta masked:mpnet masked:longformer masked:fnet masked:convbert masked:mobilebert
masked:roformer masked:nystromformer image-text:llava image-text:mistral3 causal:llama4"""
PLAIN = """causal:rwkv causal:jamba causal:mamba2 causal:recurrent_gemma causal:qwen3_next
causal:openai-gpt causal:bart masked:funnel encoder-decoder:t5 encoder-decoder:bart"""
REFUSED = "causal:xlnet causal:cpmant"


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        (name, outcome)
        for outcome, names in {"fast": FAST, "plain": PLAIN, "refused": REFUSED}.items()
        for name in names.split()
    ],
)
def test_an_architecture_is_right_or_refused(name, outcome):
    verdict = sweep.check_architecture(*name.split(":"))
    assert verdict.outcome == outcome, verdict.note


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("causal:mixtral", "fast"), ("causal:qwen3_next", "plain"), ("masked:mobilebert", "fast")],
)
def test_an_architecture_is_right_in_bfloat16(name, outcome):
    verdict = sweep.check_architecture(*name.split(":"), bfloat16=True)
    assert verdict.outcome == outcome, verdict.note


def test_the_sweep_sees_a_lost_window(monkeypatch):
    monkeypatch.setattr(
        "ellipsis_bench.models.local.forward.causal.packed_width", lambda network: 1024
    )
    assert sweep.check_architecture("causal", "mistral").outcome == "WRONG"


def test_the_sweep_sees_unverified_packing(monkeypatch):
    monkeypatch.setattr("ellipsis_bench.models.local.fast.check.Trial.accepts", lambda *_: True)
    assert sweep.check_architecture("causal", "mpt").outcome == "WRONG"
