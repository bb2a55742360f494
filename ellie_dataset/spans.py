"""Find the fillers of a quintuplet by comparing its sentences."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from os.path import commonprefix

from ellie_dataset.items import Span

WORD = re.compile(r"[\w'’-]+")
DETERMINERS = {"a", "an", "the", "his", "her", "its", "their", "some"}
PREPOSITIONS = {"after", "at", "before", "during", "in", "on", "with"}
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS

Words = list[re.Match[str]]


def filler_spans(sentences: Sequence[str]) -> list[tuple[Span, Span]]:
    """Both fillers of five sentences in the order of CONDITIONS. A comma parts the clauses."""
    first = [list(WORD.finditer(text, 0, text.index(","))) for text in sentences]
    second = [list(WORD.finditer(text, text.index(","))) for text in sentences]
    second = [words[1:] if words[0][0] == "and" else words for words in second]
    return list(zip(_fillers(first), _fillers(second), strict=True))


def _fillers(clauses: list[Words]) -> list[Span]:
    phrases = _differing_phrases(clauses)
    nouns = [list(dropwhile(_is_function_word, phrase)) for phrase in phrases]
    # T-T and AT-AT share their noun where the contrast lies in the preposition alone.
    fillers = phrases if _texts(nouns[0]) == _texts(nouns[3]) else nouns
    return [(words[0].start(), words[-1].end()) for words in fillers]


def _differing_phrases(clauses: list[Words]) -> list[Words]:
    texts = [_texts(words) for words in clauses]
    start = len(commonprefix(texts))
    shared_end = len(commonprefix([words[start:][::-1] for words in texts]))
    if _is_function_word(clauses[0][-shared_end - 1]):
        shared_end -= 1  # a phrase ends in its noun
    return [words[start : len(words) - shared_end] for words in clauses]


def _texts(words: Words) -> list[str]:
    return [word[0].lower().replace("’", "'") for word in words]


def _is_function_word(word: re.Match[str]) -> bool:
    return word[0].lower() in FUNCTION_WORDS
