import re

import pytest

from dutch_ellipsis_cfg import Sentence, word_order_links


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
