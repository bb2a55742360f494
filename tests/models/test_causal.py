import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import ellipsis_bench as eb
import reference
import tiny
from ellipsis_bench.models import Decoding
from ellipsis_bench.models.local.fast.forest import pack_rows
from ellipsis_bench.models.local.forward.network import Network

# An architecture, and whether its prefixes can be shared.
ARCHITECTURES = {
    "gpt2": ("gpt2", {}, True),
    "gpt2-eager": ("gpt2", {"attn_implementation": "eager"}, True),
    "llama": ("llama", {}, True),
    "gpt_neox": ("gpt_neox", {"head_dim": None}, True),
    "opt": ("opt", {"ffn_dim": 64, "word_embed_proj_dim": 32}, True),
    "qwen2": ("qwen2", {}, True),
    "capped-logits": ("gemma2", {"final_logit_softcapping": 2.0}, True),
    "scaled-logits": ("cohere", {}, True),
    "divided-logits": ("granite", {"logits_scaling": 4.0}, True),
    "sliding-window": ("mistral", {"sliding_window": 16}, True),
    "narrow-window": ("mistral", {"sliding_window": 4}, False),
    "local-attention": (
        "gpt_neo",
        {"attention_types": [[["global", "local"], 1]], "window_size": 16},
        True,
    ),
    "alibi-mpt": ("mpt", {}, False),
    "alibi-bloom": ("bloom", {}, False),
    "recurrent": ("mamba", {}, False),
    "offset-positions": ("roberta", {"is_decoder": True}, False),
}
SAMPLED = [Decoding(4, draw=n, top_k=3, top_p=0.92, temperature=0.7) for n in range(3)]


@pytest.fixture(scope="module")
def model():
    return tiny.causal("gpt2")


@pytest.fixture(scope="module")
def lm(model):
    return eb.load_model(model, tokenizer=tiny.bpe())


def ids_of(text):
    return [1, *tiny.bpe()(text).input_ids]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_scores_and_greedy_text_equal_the_plain_forward_pass(name):
    model_type, settings, shares = ARCHITECTURES[name]
    model, tokenizer = tiny.causal(model_type, **settings), tiny.bpe()
    lm = eb.load_model(model, tokenizer=tokenizer)
    assert ("prefix_tree" in lm.shortcuts) == ("tree_cache" in lm.shortcuts) == shares
    assert "sparse_head" in lm.shortcuts
    for texts in (tiny.TEXTS, tiny.TEXTS[:3]):  # with and without a text longer than the windows
        for score in lm.score(texts):
            expected = reference.causal_logprobs(model, ids_of(score.text))
            assert score.logprobs == pytest.approx(expected, abs=1e-4)
        assert lm.complete(texts) == [
            reference.greedy(model, tokenizer, ids_of(t), 5) for t in texts
        ]


@pytest.mark.parametrize("name", ["gpt2", "llama", "gpt_neox", "recurrent"])
def test_the_last_layer_is_sparse_unless_it_needs_the_skipped_positions(name):
    model_type, settings, attends = ARCHITECTURES[name]
    lm = eb.load_model(tiny.causal(model_type, **settings), tokenizer=tiny.bpe())
    assert ("sparse_last_layer" in lm.shortcuts) == attends


def test_a_row_ends_where_the_next_repeats_least():
    first, second = (1,) * 5, (2,) * 5
    sequences = [(*first, 1), (*first, 2), (*second, 1), (*second, 2)]
    assert list(pack_rows(sequences, 13)) == [(7, sequences[:2]), (7, sequences[2:])]
    assert list(pack_rows(sequences, 14)) == [(14, sequences)]


words = st.sampled_from(["Ann", "fed", "the", "cat", "dog", "Zoë", "hairdryer,", "too."])


@given(st.lists(st.lists(words, min_size=1, max_size=20).map(" ".join), min_size=1, max_size=25))
def test_any_mixture_of_texts_is_scored_as_each_is_alone(model, lm, texts):
    for score, text in zip(lm.score(texts), texts, strict=True):
        assert score.logprobs == pytest.approx(
            reference.causal_logprobs(model, ids_of(text)), abs=1e-4
        )


@pytest.mark.parametrize("batch_size", [1, 4])
def test_batch_size_changes_neither_scores_nor_samples(model, lm, batch_size):
    capped = eb.load_model(model, tokenizer=tiny.bpe(padding_side="left"), batch_size=batch_size)
    (scores, samples), (expected, same_samples) = (
        each.score_and_complete(tiny.TEXTS, tiny.TEXTS, SAMPLED) for each in (capped, lm)
    )
    assert [s.total for s in scores] == pytest.approx([s.total for s in expected], abs=1e-3)
    assert samples == same_samples
    assert any(len(set(three)) > 1 for three in samples)


def test_shared_prefixes_are_computed_once_for_scores_and_prompts(lm, monkeypatch):
    fed, run = [], Network.logprobs

    def counted(network, inputs, *positions):
        fed.append(inputs["input_ids"].numel())
        return run(network, inputs, *positions)

    monkeypatch.setattr(Network, "logprobs", counted)
    texts, prompt = tiny.TEXTS[:4], tiny.TEXTS[0] + " Bo"
    lm.score_and_complete(texts, [prompt], [Decoding(3), Decoding(3)])
    contexts = [ids_of(text)[:-1] for text in texts] + [ids_of(prompt)]
    prefixes = {tuple(ids[: end + 1]) for ids in contexts for end in range(len(ids))}
    assert fed == [len(prefixes), 1, 1]


@pytest.mark.parametrize(
    ("settings", "start"),
    [
        ({}, [1]),
        ({"template": "<s> $A"}, [1]),
        ({"template": "<s> $A </s>"}, [1]),
        ({"template": "</s> $A"}, [2]),
        ({"bos_token": None}, [2]),
        ({"bos_token": None, "eos_token": None}, []),
    ],
)
def test_exactly_one_start_token(model, settings, start):
    text = tiny.TEXTS[0]
    [score] = eb.load_model(model, tokenizer=tiny.bpe(**settings)).score([text])
    expected = reference.causal_logprobs(model, start + ids_of(text)[1:])
    assert score.logprobs == pytest.approx(expected if start else [None, *expected], abs=1e-4)


def test_a_start_token_that_the_model_lacks_is_passed_over(model):
    tokenizer = tiny.bpe()
    tokenizer.add_tokens([f"<extra{n}>" for n in range(tiny.VOCABULARY)])
    tokenizer.add_special_tokens({"bos_token": "<late>"})
    [score] = eb.load_model(model, tokenizer=tokenizer).score(["Bo did too."])
    expected = reference.causal_logprobs(model, [2, *score.ids])
    assert score.logprobs == pytest.approx(expected, abs=1e-4)


def test_without_a_start_token_the_first_is_unscored_and_not_in_the_mean(model, lm):
    [score] = lm.score(["Ann fed the cat."], start_token=False)
    expected = reference.causal_logprobs(model, score.ids)
    assert score.logprobs[0] is None
    assert score.span(0, 3) is None
    assert score.mean == pytest.approx(sum(expected) / len(expected), abs=1e-4)
    with pytest.raises(eb.BenchError, match="one token"):
        lm.score(["Ann"], start_token=False)


def test_the_checkpoints_generation_settings_are_ignored(lm):
    model = tiny.causal("gpt2")
    model.generation_config.update(repetition_penalty=9.0, do_sample=True, no_repeat_ngram_size=1)
    assert eb.load_model(model, tokenizer=tiny.bpe()).complete(tiny.TEXTS) == lm.complete(
        tiny.TEXTS
    )


def test_generation_stops_at_the_end_token(model):
    first = reference.distributions(model, ids_of("Bo did"))[-1].argmax().item()
    tokenizer = tiny.bpe()
    tokenizer.eos_token_id = first
    assert eb.load_model(model, tokenizer=tokenizer).complete(["Bo did"]) == [""]


def test_samples_follow_the_distribution_that_transformers_would_use(model, lm):
    from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

    logits = reference.distributions(model, ids_of("Ann fed"))[-1:]
    for warper in (TemperatureLogitsWarper(0.7), TopKLogitsWarper(4), TopPLogitsWarper(0.7)):
        logits = warper(None, logits)
    expected = {}
    for token in torch.nonzero(logits[0].isfinite()).flatten().tolist():
        text = tiny.bpe().decode([token])
        expected[text] = expected.get(text, 0) + logits.softmax(-1)[0, token].item()
    decodings = [Decoding(1, draw=n, top_k=4, top_p=0.7, temperature=0.7) for n in range(4000)]
    _, [samples] = lm.score_and_complete([], ["Ann fed"], decodings)
    assert 1 < len(expected) < 4
    assert {text: samples.count(text) / 4000 for text in set(samples)} == pytest.approx(
        expected, abs=0.03
    )
