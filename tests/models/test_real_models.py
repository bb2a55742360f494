"""Real checkpoints and tokenizers of each family: byte-level BPE, WordPiece, SentencePiece."""

from functools import cache

import pytest
import transformers

import ellipsis_bench as eb
import reference
import tiny

GPT2, BERT = "distilbert/distilgpt2", "google-bert/bert-base-cased"
load = cache(eb.load_model)


@cache
def any_tokenizer(name):
    """A real tokenizer on a tiny model."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    make, model_type = (tiny.masked, "bert") if tokenizer.mask_token else (tiny.causal, "gpt2")
    return eb.load_model(
        make(model_type, vocab_size=len(tokenizer)), tokenizer=tokenizer
    ), tokenizer


families = pytest.mark.parametrize(
    "name", [GPT2, BERT, "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"]
)


def test_gpt2_equals_its_plain_forward_pass():
    model = transformers.AutoModelForCausalLM.from_pretrained(GPT2)
    tokenizer, lm = transformers.AutoTokenizer.from_pretrained(GPT2), load(GPT2)
    assert {"sparse_head", "prefix_tree", "tree_cache", "fused_gelu"} <= set(lm.shortcuts)
    assert len(lm.info.revision) == 40
    for score, text in zip(lm.score(tiny.TEXTS), lm.complete(tiny.TEXTS), strict=True):
        ids = [tokenizer.bos_token_id, *tokenizer(score.text).input_ids]
        expected = reference.causal_logprobs(model, ids)
        assert score.mean == pytest.approx(sum(expected) / len(expected), abs=1e-4)
        assert text == reference.greedy(model, tokenizer, ids, 5)


def test_bert_equals_its_plain_forward_pass():
    model = transformers.AutoModelForMaskedLM.from_pretrained(BERT)
    tokenizer, lm = transformers.AutoTokenizer.from_pretrained(BERT), load(BERT)
    [score] = lm.score([tiny.TEXTS[1]])
    expected = reference.masked_logprobs(model, tokenizer, score.text)
    assert score.logprobs == pytest.approx(expected, abs=1e-4)
    assert lm.complete(["The capital of France is [MASK]."]) == ["Paris"]


@families
@pytest.mark.parametrize(
    "text", ["Zoë zei dat één man kwam.", "Ann fed the hairdryer, and Bo the hairdryer."]
)
def test_the_words_of_a_text_share_out_all_its_tokens(name, text):
    [score] = any_tokenizer(name)[0].score([text])
    start, pieces = 0, []
    for word in text.split(" "):
        pieces += score.pieces(start, start + len(word))
        start += len(word) + 1
    assert pieces == score.logprobs


@families
def test_a_span_takes_every_piece_of_the_right_occurrence(name):
    text = "Ann fed the hairdryer, and Bo the hairdryer."
    [score] = any_tokenizer(name)[0].score([text])
    pieces = score.pieces(text.rindex("hair"), len(text) - 1)
    assert len(pieces) > 1
    assert pieces == score.logprobs[-1 - len(pieces) : -1]
    assert score.span(text.rindex("hair"), len(text) - 1) == pytest.approx(sum(pieces))


@families
def test_text_that_spells_a_special_token_stays_text(name):
    lm, tokenizer = any_tokenizer(name)
    spelled = [token for token in tokenizer.all_special_tokens if token != tokenizer.unk_token]
    for score in lm.score([f"Ann typed {token} and Bo did too." for token in spelled]):
        assert not set(score.ids) & set(tokenizer.all_special_ids)


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"])
def test_a_gap_is_one_mask_among_tokens_of_running_text(name, monkeypatch):
    (lm, tokenizer), seen = any_tokenizer(name), []

    def record(network, copies, *rest):
        seen.extend(copies)
        return {copy: [] for copy in copies}

    monkeypatch.setattr("ellipsis_bench.models.local.masked.best_fillers", record)
    lm.fill(["What Bo did was [MASK]."])
    expected = tokenizer("What Bo did was work.").input_ids
    expected[-3] = tokenizer.mask_token_id
    assert seen == [(tuple(expected), len(expected) - 3)]


@pytest.mark.parametrize("text", ["", "  ", None, "\u200b"])
def test_a_text_with_no_words_is_refused(text):
    with pytest.raises(eb.BenchError, match=r"Text 1|drops"):
        any_tokenizer(BERT)[0].score(["Bo did.", text])


@pytest.mark.parametrize("span", [(3, 3), (5, 2), (0, 99), (-4, 2)])
def test_a_span_outside_the_text_is_refused(span):
    with pytest.raises(eb.BenchError, match="not a span"):
        any_tokenizer(GPT2)[0].score(["Bo did too."])[0].span(*span)
