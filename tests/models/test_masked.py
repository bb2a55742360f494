import pytest

import ellipsis_bench as eb
import reference
import tiny
from ellipsis_bench import progress
from ellipsis_bench.models.local.forward import masked

ARCHITECTURES = {
    "bert": {},
    "roberta": {},
    "distilbert": {"hidden_dim": 64},
    "electra": {"embedding_size": 16},
    "albert": {"embedding_size": 16},
    "deberta-v2": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
    "modernbert": {"local_attention": 8, "cls_token_id": 1, "sep_token_id": 2},
}


@pytest.fixture(scope="module")
def model():
    return tiny.masked("bert")


@pytest.fixture(scope="module")
def lm(model):
    return eb.load_model(model, tokenizer=tiny.wordpiece())


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_both_rules_equal_the_plain_forward_pass(name):
    model, tokenizer = tiny.masked(name, **ARCHITECTURES[name]), tiny.wordpiece()
    lm = eb.load_model(model, tokenizer=tokenizer)
    assert "sparse_head" in lm.shortcuts
    for pll in ("word-l2r", "original"):
        for score in lm.score(tiny.TEXTS[:4], pll=pll):
            expected = reference.masked_logprobs(model, tokenizer, score.text, pll == "word-l2r")
            assert score.logprobs == pytest.approx(expected, abs=1e-4)


def test_the_last_layer_is_sparse_only_where_that_is_exact(lm):
    shared_layers = tiny.masked("albert", **ARCHITECTURES["albert"])
    assert "sparse_last_layer" in lm.shortcuts
    assert (
        "sparse_last_layer"
        not in eb.load_model(shared_layers, tokenizer=tiny.wordpiece()).shortcuts
    )


@pytest.mark.parametrize("template", ["$A", "[CLS] $A", "$A [SEP] [CLS]"])
def test_special_tokens_are_not_assumed_at_both_ends(model, template):
    tokenizer = tiny.wordpiece(template)
    [score] = eb.load_model(model, tokenizer=tokenizer).score([tiny.TEXTS[1]])
    expected = reference.masked_logprobs(model, tokenizer, score.text)
    assert score.logprobs == pytest.approx(expected, abs=1e-4)


def test_small_blocks_give_the_same_scores_and_full_progress(lm, monkeypatch):
    expected, shares = lm.score(tiny.TEXTS), []
    monkeypatch.setattr(masked, "BLOCK_TOKENS", 200)
    with progress.reported_to(shares.append):
        scores = lm.score(tiny.TEXTS)
    assert [s.total for s in scores] == pytest.approx([s.total for s in expected], abs=1e-3)
    assert sum(shares) == pytest.approx(1)


def test_fill_ranks_tokens_as_the_model_does(model, lm):
    tokenizer, prompt = tiny.wordpiece(), "Ann fed the cat. Bo [MASK] the dog."
    ids = tokenizer(prompt).input_ids
    best = reference.distributions(model, ids)[ids.index(tokenizer.mask_token_id)].topk(5).indices
    expected = [tokenizer.decode([token]) for token in best.tolist()]
    assert lm.fill([prompt]) == [expected]
    assert lm.complete([prompt]) == expected[:1]


@pytest.mark.parametrize("prompt", ["Bo did.", "[MASK] did [MASK]."])
def test_a_prompt_needs_one_gap(lm, prompt):
    with pytest.raises(eb.BenchError, match=r"Prompt 0 .* exactly one"):
        lm.fill([prompt])


def test_texts_with_the_same_tokens_tie_and_unknown_tokens_are_counted(lm):
    first, second = lm.score(["Ann fed the 猫.", "ann fed the 犬."])
    assert first.total == second.total
    assert first.unknown == 1
