import pytest
from hypothesis import given
from hypothesis import strategies as st

import ellie_dataset
from ellipsis_metrics import condition_tests, estimate, typicality_ranking
from ellipsis_metrics.statistics import holm
from ellipsis_metrics.typicality import CONDITIONS, first_outcomes, scores_by_group


def accuracy(scores):
    return typicality_ranking(scores, CONDITIONS, [1] * 5)["accuracy"]


def test_the_conditions_are_those_of_the_data():
    assert CONDITIONS == ellie_dataset.CONDITIONS


def test_order_and_ties():
    assert accuracy([-1, -2, -2, -3, -4]) == 1
    assert accuracy([-1, -2, -2, -3, -1.5]) == pytest.approx(5 / 6)
    assert accuracy([-7] * 5) == 0.5
    assert accuracy([-100.000001, -100.000002, -100.000002, -101, -102]) == 1
    assert list(first_outcomes(scores_by_group([0, 0, -1, -1, -1], CONDITIONS, "aaaaa"))) == [
        ("a", 0.5)
    ]


@given(st.lists(st.integers(-3, 0), min_size=5, max_size=5))
def test_negating_the_scores_mirrors_the_accuracy(scores):
    assert accuracy(scores) + accuracy([-score for score in scores]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("scores", "conditions", "message"),
    [
        ([], [], "at least one"),
        ([0] * 4, CONDITIONS, "4 scores"),
        ([0, 0, float("nan"), 0, 0], CONDITIONS, "Row 2"),
        ([0] * 4, CONDITIONS[:4], "no score for T-SP_v"),
        ([0] * 2, ["T-T", "T-T"], "twice"),
        ([0], ["good"], "'good'"),
    ],
)
def test_bad_input_is_named(scores, conditions, message):
    with pytest.raises(ValueError, match=message):
        typicality_ranking(scores, conditions, [1] * len(conditions))


def test_intervals_resample_groups_and_not_rows():
    once = [(group, group % 2) for group in range(100)]
    single, repeated = estimate(once), estimate(once * 6)
    assert repeated == pytest.approx(single | {"n": 600})
    assert (single["low"], single["high"]) == pytest.approx((0.40, 0.60), abs=0.015)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.6])


def test_constant_scores_show_no_difference():
    tests = condition_tests({group: dict.fromkeys(CONDITIONS, -1.0) for group in range(9)})
    assert tests["kruskal_wallis"] == {"h": 0, "p": 1}
    assert (
        tests["signed_rank"]["T-T vs T-AT"]
        == tests["rank_sum"]["T-T vs T-AT"]
        == {"p": 1, "p_holm": 1}
    )


@pytest.mark.parametrize(
    ("model", "wins", "violations", "h", "rank_sum", "signed_rank"),
    [("GPT", 574.5, 96, 41.16, 0.030, 3.8e-12), ("BERT", 544.5, 95, 32.25, 0.015, 1.1e-12)],
)
def test_the_authors_stored_scores(data_dir, model, wins, violations, h, rank_sum, signed_rank):
    items = ellie_dataset.released_ellie(data_dir)
    scores = [output.sentence_score for output in ellie_dataset.stored_outputs(model, data_dir)]
    columns = scores, [item.condition for item in items], [item.group for item in items]
    ranking, tests = typicality_ranking(*columns), condition_tests(scores_by_group(*columns))
    assert ranking["accuracy"] * 690 == pytest.approx(wins)
    assert ranking["pairs"]["T-AT > T-SP_v"] * 115 == pytest.approx(violations)
    assert tests["kruskal_wallis"]["h"] == pytest.approx(h, abs=0.01)
    assert tests["rank_sum"]["T-AT vs T-SP_v"]["p_holm"] == pytest.approx(rank_sum, abs=0.001)
    assert tests["signed_rank"]["T-AT vs T-SP_v"]["p_holm"] == pytest.approx(
        signed_rank, rel=0.1, abs=0
    )
