import pytest

import ellipsis_bench as eb
import reference
import tiny

KINDS = {
    "causal": (lambda: tiny.causal("gpt2"), tiny.bpe, [1]),
    "masked": (lambda: tiny.masked("bert"), tiny.wordpiece, None),
}


def loaded(kind, **options):
    build, tokenizer, _ = KINDS[kind]
    return eb.load_model(model := build(), tokenizer=tokenizer(), **options), model


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_choices_match_the_plain_forward_pass(kind, shortcuts):
    (lm, model), (_, tokenizer, start) = loaded(kind, shortcuts=shortcuts), KINDS[kind]
    [before] = lm.score(tiny.TEXTS[:1])
    for found, choice in zip(
        lm.choose(*zip(*tiny.CHOICES, strict=True)), tiny.CHOICES, strict=True
    ):
        assert found == pytest.approx(
            reference.choice(model, tokenizer(), *choice, start), abs=1e-4
        )
    assert ("option_rows" in lm.shortcuts) == shortcuts
    assert lm.score(tiny.TEXTS[:1]) == [before]


@pytest.mark.parametrize("kind", KINDS)
def test_single_tokens_take_one_pass_and_none_of_the_whole_head(kind):
    (lm, _), tokens, heads = loaded(kind), [], []
    ours = lm.network.model
    ours.get_input_embeddings().register_forward_pre_hook(lambda _, a: tokens.append(a[0].numel()))
    ours.get_output_embeddings().layer.register_forward_pre_hook(lambda *_: heads.append(1))
    text, options = tiny.CHOICES[0]
    lm.choose([text], [options])
    assert 0 < sum(tokens) <= len(KINDS[kind][1]()(text.replace("___", "cat")).input_ids)
    assert not heads


def test_an_option_that_starts_another_is_read_with_its_full_stop():
    lm, _ = loaded("causal")
    [[short, long]] = lm.choose(["Bo ___."], [["did", "did too"]])
    first, second = lm.score(["Bo did.", "Bo did too."])
    assert short - long == pytest.approx(first.total - second.total, abs=1e-4)
    with pytest.raises(eb.BenchError, match="Put a full stop"):
        lm.choose(["Bo ___"], [["did", "did too"]])


def test_an_unknown_option_is_refused():
    with pytest.raises(eb.BenchError, match="unknown to the tokenizer"):
        loaded("masked")[0].choose(["Ann fed the ___."], [["🐈", "dog"]])


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (["Bo did."], [["a", "b"]], "exactly one ___"),
        (["___ did ___."], [["a", "b"]], "exactly one ___"),
        (["Bo ___."], [["did"]], "two or more options"),
        (["Bo ___."], ["did"], "two or more options"),
        (["Bo ___."], [["did", " "]], "two or more options"),
        (["Bo ___."], [], "Give one for each"),
    ],
)
def test_a_bad_choice_is_refused(texts, options, cause):
    with pytest.raises(eb.BenchError, match=cause):
        loaded("causal")[0].choose(texts, options)
