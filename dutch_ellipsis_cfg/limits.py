"""Whether a grammar and a lexicon can meet a request, decided without building any tree."""

from math import prod

from .errors import DataError
from .grammar import Grammar
from .lexicon import AUXILIARY, FORMS, Lexicon
from .slots import Choice, Content
from .trees import extreme

MAX_DEPTH = 7
MAX_WORDS = 1000


def check_integer(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        raise DataError(
            f"The {name} {value!r} is out of range. Use a whole number from {low} to {high:,}."
        )


def check_length(grammar: Grammar, depth: int) -> None:
    """Refuse a grammar that branches so fast that even counting its trees would take long."""
    longest = extreme(grammar, depth, lambda _: 1, sum, max)
    if longest > MAX_WORDS:
        raise DataError(
            f"At depth {depth} this grammar has sentences of {longest:,} slots, over the limit of "
            f"{MAX_WORDS:,}. Lower the depth."
        )


def distinct_wordings(grammar: Grammar, lexicon: Lexicon, depth: int) -> int:
    """A lower bound on the number of ways to fill the content slots of any one tree."""
    _check_function_words(grammar, lexicon)
    left = {category: _entries_left(grammar, lexicon, depth, category) for category in FORMS}
    return extreme(
        grammar, depth, lambda w: left[w.category] if isinstance(w, Content) else 1, prod, min
    )


def _entries_left(grammar: Grammar, lexicon: Lexicon, depth: int, category: str) -> int:
    """How many entries the last slot of this category can choose from, at worst."""
    needed = extreme(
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
