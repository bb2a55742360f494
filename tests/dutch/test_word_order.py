import re

import pytest

from dutch_ellipsis_cfg import MAX_DEPTH, Sentence, generate, word_order_links


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("JAN ziet_ PIET en KEES ANNA.", ((0, 0), (0, 2))),
        ("JAN wil_ PIET zien_ maar KEES ANNA.", ((0, 0), (0, 2), (1, 0), (1, 2))),
        ("JAN ziet_ PIET en lacht_.", ((0, 0), (1, 0))),
        ('"JAN lacht_, omdat PIET huilt_."', ((0, 0), (1, 1))),
        ("Gisteren lachte_ JAN.", ()),
        ("JAN kust_ boven PIET.", ((0, 0),)),
    ],
)
def test_the_rule(text, links):
    verbs, nouns = (tuple(m.span() for m in re.finditer(p, text)) for p in (r"\w+_", "[A-Z]{3,}"))
    assert word_order_links(Sentence(text, verbs, nouns)) == links


@pytest.mark.parametrize("depth", range(2, MAX_DEPTH + 1))
def test_word_order_does_not_solve_hard(depth):
    pairs = [(set(word_order_links(s)), set(s.links)) for s in generate("hard", depth, 300)]
    correct = sum(len(predicted & gold) for predicted, gold in pairs)
    assert 2 * correct / sum(len(predicted) + len(gold) for predicted, gold in pairs) <= 0.65
