"""Whether a grammar and a lexicon can meet a request, decided without building any tree."""

from collections.abc import Callable
from functools import cache
from math import prod

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.grammar.grammar import START, Grammar
from dutch_ellipsis_cfg.grammar.lexicon import AUXILIARY, FORMS, Lexicon
from dutch_ellipsis_cfg.grammar.slots import Choice, Content, Phrase, Word

MAX_DEPTH = 7
MAX_SIZE = 10_000_000
MAX_WORDS = 1000


def check_integer(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        raise DataError(
            f"The {name} {value!r} is out of range. Use a whole number from {low} to {high:,}."
        )


def check_length(grammar: Grammar, depth: int) -> None:
    """Refuse a grammar that branches so fast that even counting its trees would take long."""
    longest = _over_trees(grammar, depth, lambda _: 1, sum, max)
    if longest > MAX_WORDS:
        raise DataError(
            f"At depth {depth} this grammar has sentences of {longest:,} slots, over the limit of "
            f"{MAX_WORDS:,}. Lower the depth."
        )


def distinct_wordings(grammar: Grammar, lexicon: Lexicon, depth: int) -> int:
    """A lower bound on the number of ways to fill the content slots of any one tree."""
    _check_function_words(grammar, lexicon)
    left = {category: _entries_left(grammar, lexicon, depth, category) for category in FORMS}
    return _over_trees(
        grammar, depth, lambda w: left[w.category] if isinstance(w, Content) else 1, prod, min
    )


def _entries_left(grammar: Grammar, lexicon: Lexicon, depth: int, category: str) -> int:
    """How many entries the last slot of this category can choose from, at worst."""
    needed = _over_trees(
        grammar, depth, lambda w: isinstance(w, Content) and w.category == category, sum, max
    )
    if category == AUXILIARY:
        needed = min(needed, 1)
    available = len(lexicon[category])
    if needed > available:
        raise DataError(
            f"A sentence of depth {depth} can need {needed} different '{category}' entries, and "
            f"the lexicon has {available}. Add entries or lower the depth."
        )
    return available - needed + 1


def _check_function_words(grammar: Grammar, lexicon: Lexicon) -> None:
    """A literal that spells a content word would go unlinked, and could repeat a sentence."""
    forms = {form for entries in lexicon.values() for entry in entries for form in entry.values()}
    slots = [slot for rules in grammar.rules.values() for rule in rules for slot in rule.slots]
    literals = {option for slot in slots if isinstance(slot, Choice) for option in slot.options}
    if shared := forms & literals:
        raise DataError(
            f"'{min(shared)}' is both a function word of the grammar and a word of the lexicon. "
            "Remove it from one of them."
        )


def _over_trees(
    grammar: Grammar,
    depth: int,
    value: Callable[[Word], int],
    combine: Callable[[list[int]], int],
    best: Callable[[list[int]], int],
) -> int:
    """Give each word a `value`, `combine` those of a tree, and take the `best` tree up to a depth.

    A value of 1 with `sum` and `max` gives the longest sentence. It is 0 if there is no tree.
    """

    @cache
    def of_symbol(symbol: str, depth: int) -> int | None:
        below = grammar.depth_below(symbol, depth)
        totals = []
        for rule in grammar.rules[symbol] if below >= 0 else []:
            values = [
                of_symbol(slot.symbol, below) if isinstance(slot, Phrase) else value(slot)
                for slot in rule.slots
            ]
            if None not in values:
                totals.append(combine([v for v in values if v is not None]))
        return best(totals) if totals else None

    return of_symbol(START, depth) or 0
