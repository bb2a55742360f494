import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ellipsis_bench.tasks.dutch_probe import analysis as probe_analysis
from ellipsis_bench.tasks.quintuplets import analysis
from ellipsis_metrics import Sample, estimate, estimates
from ellipsis_metrics.paired import difference, ranks
from ellipsis_metrics.typicality import CONDITIONS

COVERAGE = Path(__file__).parents[2] / "benchmarks" / "coverage.py"


def interval(sample):
    found = estimates({"metric": sample})["metric"]
    return found["low"], found["high"]


def width(sample):
    low, high = interval(sample)
    return high - low


@pytest.mark.parametrize("right", [0, 8])
def test_all_or_none_of_eight_get_wilsons_interval(right):
    expected = stats.binomtest(right, 8).proportion_ci(method="wilson")
    assert interval(Sample.of_means(enumerate([right / 8] * 8))) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows",
    [
        [("only", 1, 1), ("only", 1, 1), ("only", 0, 1)],
        [(group, -0.1 * 3, 1) for group in range(9)],
        [(group, 0, 0) for group in range(9)],
        [(group, group == 0, group == 0) for group in range(9)],
    ],
    ids=["one group", "constant mean", "nothing to divide by", "one group that counts"],
)
def test_no_interval_is_given_where_none_can_be_had(rows):
    assert interval(Sample.of_ratios(rows)) == (None, None)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 5)), min_size=2, max_size=30))
def test_a_shares_interval_is_within_bounds_and_has_width(counts):
    sample = Sample.of_ratios((i, min(a, b), b) for i, (a, b) in enumerate(counts))
    low, high = interval(sample)
    assert 0 <= low <= sample.value <= high <= 1
    assert high - low > 0.01


def test_a_mean_gets_students_interval_extended_towards_its_tail():
    even, skewed = [-9, -7, -6, -5, -3], [-20, -4, -3, -2, -1]
    student = [stats.ttest_1samp(values, 0).confidence_interval() for values in (even, skewed)]
    assert interval(Sample.of_means(enumerate(even))) == pytest.approx(student[0])
    found = estimate(enumerate(skewed))
    assert found["low"] < student[1].low
    assert found["high"] == pytest.approx(student[1].high)


def test_strata_give_the_textbook_variance():
    half = np.random.default_rng(0).normal(size=(12, 8))
    values = np.hstack([half, -half]) + 10 * np.arange(12)[:, None]
    strata = {group: group // 16 for group in range(192)}
    error = np.sqrt(values.var(axis=1, ddof=1).sum() / 16) / 12
    expected = stats.t.interval(0.95, 192 - 12, values.mean(), error)
    assert interval(Sample.of_means(enumerate(values.ravel()), strata)) == pytest.approx(expected)


def test_a_stratum_of_one_group_turns_the_strata_off():
    rows = list(enumerate([1, 1, 1, 0, 0, 0, 1]))
    strata = dict(enumerate("aaabbbc"))
    assert interval(Sample.of_means(rows, strata)) == interval(Sample.of_means(rows))


def test_roles_are_the_strata_of_quintuplets():
    records = [
        {"group": group, "condition": condition, "score": place * (group % 2 - 0.5)}
        for group in range(40)
        for place, condition in enumerate(CONDITIONS)
    ]
    with_roles = [record | {"role": record["group"] % 2} for record in records]
    plain, stratified = (analysis.samples(r)["typicality"] for r in (records, with_roles))
    assert width(stratified) < width(plain) / 4


def test_depths_are_the_strata_of_the_probe():
    def record(group, subset):
        layers = {"0": [[2 * (subset != "object-2"), 2, 0]]}
        counts = {"pairs": 6, "gold": 2, "gold_elided": 0}
        return counts | {"group": group, "subset": subset, "probe": layers}

    subsets = ["validation", "object-1", "object-2"] * 20
    records = [record(*each) for each in enumerate(subsets)]
    assert width(probe_analysis.samples(records)["object_f1"]) < 0.1


def spearman(x, y):
    return stats.spearmanr(x, y).statistic


def test_a_correlation_agrees_with_scipys_bootstrap():
    rng = np.random.default_rng(0)
    ratings = rng.normal(size=150)
    good, poor = (ratings + rng.normal(size=150) * noise for noise in (0.7, 2))
    first, second = (
        Sample.of_function(zip(range(150), ratings, y, strict=True), spearman, bounds=(-1, 1))
        for y in (good, poor)
    )

    def bootstrap(function):
        options = {"paired": True, "n_resamples": 500, "method": "percentile", "rng": 0}
        return stats.bootstrap((ratings, good, poor), function, **options).confidence_interval

    assert (first.value, first.n) == (spearman(ratings, good), 150)
    assert interval(first) == pytest.approx(bootstrap(lambda x, a, _: spearman(x, a)), abs=0.025)
    found, _ = difference(first, second)
    expected = bootstrap(lambda x, a, b: spearman(x, a) - spearman(x, b))
    assert (found["low"], found["high"]) == pytest.approx(expected, abs=0.025)
    assert ranks([second, first, first]) == [3, 1, 1]


def test_an_interaction_agrees_with_the_t_test_of_its_contrast():
    def interaction(cell, score):
        return np.dot([score[cell == name].mean() for name in ("ab", "aB", "Ab", "AB")], contrast)

    def sample(table):
        cells = ("ab", "aB", "Ab", "AB")
        rows = ((g, cells[c], score) for (g, c), score in np.ndenumerate(table))
        return Sample.of_function(rows, interaction)

    contrast = np.array([1, -1, -1, 1])
    first, second = np.random.default_rng(0).normal(size=(2, 20, 4))
    first[:, 0] += 3
    alone = stats.ttest_1samp(first @ contrast, 0).confidence_interval()
    assert interval(sample(first)) == pytest.approx(alone, abs=0.15)
    found, p = difference(sample(first), sample(second))
    paired = stats.ttest_rel(first @ contrast, second @ contrast)
    assert (found["low"], found["high"]) == pytest.approx(paired.confidence_interval())
    assert p == pytest.approx(paired.pvalue)
    assert ranks([sample(first), sample(second)]) == [1, 2]


@pytest.mark.filterwarnings("ignore:An input array is constant")
def test_a_function_that_has_no_value_gets_no_interval_and_no_lead():
    flat, rising = (
        Sample.of_function(((i, i, i * slope) for i in range(9)), spearman) for slope in (0, 1)
    )
    assert interval(flat) == (None, None)
    assert ranks([flat, rising]) == [1, 1]


def test_a_function_of_many_groups_is_called_a_bounded_number_of_times():
    rows, calls = list(enumerate(np.random.default_rng(0).normal(size=20_500))), []
    sample = Sample.of_function(rows, lambda values: calls.append(1) or values.mean())
    assert len(calls) == 1001
    assert width(sample) == pytest.approx(width(Sample.of_means(rows)), rel=0.1)


@pytest.mark.parametrize("size", [8, 20])
def test_intervals_cover_the_truth_about_95_times_in_100(size):
    simulation = runpy.run_path(str(COVERAGE))
    found = {
        name: simulation["coverage"](kind, size, 600) for name, kind in simulation["KINDS"].items()
    }
    assert 0.93 <= np.mean(list(found.values())) <= 0.98
    # With 600 trials, a single figure has a standard error of about 0.01.
    assert {name: share for name, share in found.items() if not 0.92 <= share <= 0.99} == {}
