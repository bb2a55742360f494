import re
from collections import Counter
from statistics import fmean

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ellie_dataset import DataError, antecedents, dutch_antecedents, load
from ellie_dataset.antecedents.variants import MEANING, Dials
from ellipsis_bench.results.result import split

ITEMS = antecedents()
DUTCH = dutch_antecedents()
FAMILIES = split(ITEMS, lambda item: item.family) | split(DUTCH, lambda item: f"nl-{item.family}")


def places(text, option):
    found = re.finditer(rf"\b{re.escape(option)}\b", text.partition("___")[0], re.I)
    return [match.start() for match in found]


# Each reads only the text and an option, so it does not rest on the generator's own account.
RULES = {
    "constant": lambda text, option: option,
    "first_mention": lambda text, option: -min(places(text, option), default=len(text)),
    "nearest_mention": lambda text, option: max(places(text, option), default=-1),
    "bag_of_words": lambda text, option: len(places(text, option)),
}


def outcome(rule, item):
    right, wrong = rule(item.text, item.right), rule(item.text, item.wrong)
    return 0.5 if right == wrong else right > wrong


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_shallow_rule_is_at_chance(family, rule):
    items = FAMILIES[family]
    assert fmean(outcome(RULES[rule], item) for item in items) == pytest.approx(0.5, abs=0.01)
    if rule != "constant":  # the generator's figure also counts words that stand for an option
        assert fmean(getattr(item, rule) for item in items) == pytest.approx(0.5, abs=0.01)


def test_each_family_has_sixteen_wordings_of_four_sets():
    assert len(FAMILIES) == 12 + 6
    for items in FAMILIES.values():
        wordings = Counter(item.wording for item in items)
        assert len(wordings) >= 16
        assert set(wordings.values()) == {16}


def check_sets(items):
    for rows in split(items, lambda item: item.set).values():
        assert list(Counter(item.right for item in rows).values()) == [2, 2]
        assert len({frozenset((item.right, item.wrong)) for item in rows}) == 1
        assert len({item.text for item in rows}) == 4
        for item in rows:
            assert item.text.count("___") == item.overt.count("___") == 1
            assert item.overt != item.text
            assert not re.search(r"[][{}<>|/]|  | [.,?]", item.text + item.overt + item.question)


def test_each_option_of_a_set_is_right_twice():
    for items in (ITEMS, DUTCH, dutch_antecedents(1)):
        check_sets(items)


@settings(max_examples=8)
@example(0, 3, 40, 6)
@given(st.integers(0, 999), st.integers(0, 3), st.integers(0, 40), st.integers(1, 6))
def test_any_dials_give_balanced_sets(seed, clauses, aside, links):
    items = antecedents(seed, Dials(clauses, aside, links))
    check_sets(items)
    assert {item.family for item in items} <= set(MEANING)


@pytest.mark.parametrize("dial", [{"clauses": 1}, {"aside": 20}, {"links": 4}])
def test_each_dial_makes_the_texts_longer(dial):
    def length(**dials):
        items = antecedents(0, Dials(**{"clauses": 0, "aside": 0, "links": 1} | dials))
        return sum(len(item.text) for item in items)

    assert length(**dial) > length()


def test_another_seed_keeps_the_wordings_and_draws_fresh_words():
    fresh = antecedents(1)
    assert antecedents(0) == ITEMS
    assert [item.set for item in fresh] == [item.set for item in ITEMS]
    assert len({item.text for item in fresh} & {item.text for item in ITEMS}) < len(ITEMS) / 50


def test_a_dial_out_of_range_or_out_of_place_is_refused():
    with pytest.raises(DataError, match="links is 7, but must be from 1 to 6"):
        load("hard", links=7)
    with pytest.raises(DataError, match="antecedents has no option 'links'"):
        load("antecedents", links=2)
