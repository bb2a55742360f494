from types import SimpleNamespace

import pytest

from ellipsis_bench.tasks.quintuplets.chat import names_verb

SENTENCE = "The activist will distribute flyers, and the volunteer will too."


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("distribute", True),
        ('The verb is "distributes".', True),
        ("…and the volunteer will distribute flyers", True),
        ("The activist will distribute flyers, and the volunteer will distribute flyers.", True),
        (SENTENCE, False),
        ("The activist will distribute flyers.", False),
        ("will", False),
    ],
)
def test_filling_the_gap_counts_and_quoting_the_antecedent_does_not(answer, right):
    assert names_verb(SimpleNamespace(sentence=SENTENCE, verb="distribute"), answer) == right
