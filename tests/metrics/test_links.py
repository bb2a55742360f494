import pytest

from ellipsis_metrics import subject_verb_f1


def test_counts_are_pooled_over_sentences():
    scores = subject_verb_f1([[[0, 0], [0, 0]], [[0, 1], [1, 1], [1, 2]]], [[[0, 0]], [[0, 1]]])
    assert scores == pytest.approx({"precision": 1 / 2, "recall": 1, "f1": 2 / 3})
    assert subject_verb_f1([[]], [[]]) == {"precision": 0, "recall": 0, "f1": 0}


@pytest.mark.parametrize("predictions", [[], [[[0]]], [[[0, 0.7]]], [[0, 1]]])
def test_bad_input_is_named(predictions):
    with pytest.raises(ValueError, match=r"verb index|0 predictions"):
        subject_verb_f1(predictions, [[[0, 0]]])
