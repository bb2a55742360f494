import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ellipsis_metrics import Sample
from ellipsis_metrics.paired import difference, ranks

OUTCOMES = st.sampled_from([0, 0.5, 1])


def sample(values):
    return Sample.of_means(enumerate(values))


def test_a_difference_agrees_with_the_paired_t_test():
    rng = np.random.default_rng(0)
    difficulty = rng.normal(size=100) * 5
    first, second = (difficulty + rng.normal(size=100) + shift for shift in (0.3, 0))
    found, p = difference(sample(first), sample(second))
    expected = stats.ttest_rel(first, second)
    assert found["value"] == pytest.approx(np.mean(first - second))
    assert (found["low"], found["high"]) == pytest.approx(expected.confidence_interval(), rel=1e-6)
    assert p == pytest.approx(expected.pvalue)


def test_equal_models_are_told_apart_about_one_time_in_twenty():
    rng = np.random.default_rng(0)
    draws = rng.binomial(6, rng.uniform(0.3, 1, size=60), size=(200, 2, 60)) / 6
    assert 3 <= sum(difference(sample(a), sample(b))[1] < 0.05 for a, b in draws) <= 17


@pytest.mark.parametrize(("groups", "differing", "p"), [(1, 1, 1), (3, 3, 0.25), (100, 4, 0.125)])
def test_a_few_groups_prove_no_more_than_a_sign_test_would(groups, differing, p):
    first = sample([1] * differing + [0] * (groups - differing))
    assert difference(first, sample([0] * groups))[1] == p


@given(st.lists(st.tuples(OUTCOMES, OUTCOMES), min_size=2, max_size=30))
def test_swapping_the_models_flips_the_sign_and_keeps_p(rows):
    first, second = map(sample, zip(*rows, strict=True))
    (there, p), (back, q) = difference(first, second), difference(second, first)
    assert (there["value"], there["low"], p) == pytest.approx((-back["value"], -back["high"], q))


@given(st.lists(st.tuples(OUTCOMES, OUTCOMES), min_size=2, max_size=30))
def test_the_interval_of_a_difference_agrees_with_its_test(rows):
    found, p = difference(*map(sample, zip(*rows, strict=True)))
    assert -1 <= found["low"] < found["high"] <= 1
    assert (found["low"] <= 0 <= found["high"]) == (p >= 0.05)


def test_a_rank_is_shared_until_a_test_tells_models_apart():
    scores = [[1] * right + [0] * (100 - right) for right in (50, 90, 89, 20, 90)]
    assert ranks([sample(row) for row in scores]) == [4, 1, 1, 5, 1]
    assert ranks([sample([1, 0])]) == [1]


def test_different_groups_cannot_be_paired():
    with pytest.raises(ValueError, match="same groups"):
        difference(sample([1, 0]), sample([1, 0, 1]))


def test_models_that_agree_on_eight_groups_are_not_known_to_be_equal():
    found, p = difference(sample([1, 0] * 4), sample([1, 0] * 4))
    assert (found["value"], p) == (0, 1)
    assert found["high"] == -found["low"] > 0.1


def test_one_group_gives_a_difference_no_interval():
    assert difference(sample([1]), sample([0])) == (
        {"value": 1, "low": None, "high": None, "n": 1},
        1,
    )


def test_strata_narrow_a_difference_only_if_both_sides_have_them():
    strata = {group: group // 20 for group in range(40)}
    rows = [[1] * 18 + [0] * 22, [0] * 22 + [1] * 18]
    first, second = (Sample.of_means(enumerate(row), strata) for row in rows)
    plain = difference(*map(sample, rows))
    assert difference(first, second)[0]["high"] < plain[0]["high"] / 2
    assert difference(first, sample(rows[1])) == plain


def test_a_higher_score_never_has_a_worse_rank():
    best = np.arange(100) % 4 > 0
    near, unlike = best & (np.arange(100) > 11), np.arange(100) <= 64
    assert sample(best).value > sample(near).value > sample(unlike).value
    assert ranks([sample(best), sample(near)]) == [1, 2]
    assert ranks([sample(best), sample(near), sample(unlike)]) == [1, 1, 1]
