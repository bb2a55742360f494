import pytest
from hypothesis import given
from hypothesis import strategies as st

import ellipsis_bench as eb
import tiny
from ellipsis_bench.models.served.replies import prompt_logprobs


@pytest.fixture
def local(server):
    server.model, server.tokenizer = tiny.causal("llama"), tiny.bpe()
    return eb.load_model(server.model, tokenizer=server.tokenizer)


@pytest.mark.parametrize("start", [True, False])
def test_scores_and_choices_are_the_local_ones(server, local, start):
    server.start = [1] * start
    lm = eb.load_model("mock", base_url=server.url)
    assert lm.info.kind == ("causal" if start else "no-start-token")
    texts = [*tiny.TEXTS, "Zoë ate a crème brûlée, 猫 did too… é"]
    for found, expected in zip(lm.score(texts), local.score(texts, start_token=start), strict=True):
        assert found.logprobs == pytest.approx(expected.logprobs, abs=1e-4)
        assert found.span(4, 7) == pytest.approx(expected.span(4, 7), abs=1e-4)
    if start:
        choices = [*zip(*tiny.CHOICES, strict=True)]
        for found, expected in zip(lm.choose(*choices), local.choose(*choices), strict=True):
            assert found == pytest.approx(expected, abs=1e-4)
        with pytest.raises(eb.BenchError, match="always adds a start token"):
            lm.score(texts, start_token=False)


def test_likelihood_tasks_give_the_local_numbers(server, local):
    settings = {"tasks": "quintuplets,crossed", "limit": 1, "output_dir": None}
    served = eb.evaluate("mock", base_url=server.url, **settings)
    for found, expected in zip(served, eb.evaluate(local, **settings), strict=True):
        assert found.settings["server"] == "prompt-logprobs"
        assert found.protocol == expected.protocol
        for name, estimate in expected.headline_metrics.items():
            assert found.metrics[name]["value"] == pytest.approx(estimate["value"], abs=1e-4)


def test_other_weights_under_the_same_name_are_noticed(server, local, tmp_path):
    def run():
        items = [{"good": tiny.TEXTS[0], "bad": tiny.TEXTS[1]}]
        return eb.evaluate("mock", items=items, base_url=server.url, output_dir=tmp_path)[0]

    first, weights = run(), server.model
    server.model = tiny.causal("gpt2")
    second = run()
    assert second.short_revision != first.short_revision
    assert second.items != first.items
    server.model = weights
    assert run() == first
    server.fault = lambda body: "Ann" in str(body) and setattr(server, "model", tiny.causal("gpt2"))
    with pytest.raises(eb.BenchError, match="changed during the run"):
        eb.evaluate(
            "mock",
            items=[{"good": "Ann did.", "bad": "Ann do."}],
            base_url=server.url,
            output_dir=tmp_path,
        )


def reply(tokens, start):
    logprobs = [None, *[-1.0] * (len(start) + len(tokens))]
    return {
        "choices": [{"logprobs": {"tokens": [*start, *tokens, "x"], "token_logprobs": logprobs}}]
    }


@given(st.text("ab é猫.", min_size=1).filter(str.strip), st.sampled_from([[], ["<s>"], [""]]))
def test_tokens_cover_their_text(text, start):
    tokenizer = tiny.bpe()
    tokens = [tokenizer.decode([token]) for token in tokenizer(f"A{text}").input_ids]
    found = prompt_logprobs(reply(tokens, start), f"A{text}")
    assert len(found["offsets"]) == len(found["logprobs"]) == len(tokens)
    assert {at for span in found["offsets"] for at in range(*span)} == {*range(len(text) + 1)}


@pytest.mark.parametrize(
    "tokens", [[" Ann", " fed"], ["▁Ann", "▁fed"], ["Ann", "Ġfed"], ["Ann", "fed"]]
)
def test_a_mark_for_a_space_is_a_space(tokens):
    assert prompt_logprobs(reply(tokens, ["<s>"]), "Ann fed")["offsets"] == [(0, 3), (3, 7)]


@pytest.mark.parametrize("tokens", [["Ann"], [" fed"], ["user", "Ann", " fed", "assistant"]])
def test_a_prompt_that_was_cut_or_changed_is_refused(tokens):
    with pytest.raises(ValueError, match="cut or changed"):
        prompt_logprobs(reply(tokens, ["<s>"]), "Ann fed")


def test_a_chat_that_fails_is_an_error_and_no_lack(server, local):
    server.fault = lambda body: "messages" in body and (503, {"error": "Overloaded"})
    lm = eb.load_model("mock", base_url=server.url)
    assert lm.score(tiny.TEXTS[0])
    with pytest.raises(eb.BenchError, match="Overloaded") as caught:
        lm.chat(["Hi"], max_new_tokens=4)
    assert type(caught.value) is eb.BenchError
