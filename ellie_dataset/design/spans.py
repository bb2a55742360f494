"""Find the fillers of a quintuplet by comparing its sentences."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from ellie_dataset.design.items import Span
from ellie_dataset.errors import DataError

WORD = re.compile(r"[\w'’-]+")
DETERMINERS = {"a", "an", "the", "his", "her", "its", "their", "some"}
PREPOSITIONS = {"after", "at", "before", "during", "in", "on", "with"}
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS

Words = list[re.Match[str]]


def filler_spans(sentences: Sequence[str]) -> list[tuple[Span, Span]]:
    """Both fillers of five sentences in the order of CONDITIONS."""
    words = [list(WORD.finditer(text)) for text in sentences]
    cuts = _cuts_at_comma(sentences, words) or _cuts_by_comparison(words)
    halves = [(row[:cut], row[cut:]) for row, cut in zip(words, cuts, strict=True)]
    first = _fillers([row for row, _ in halves])
    second = _fillers([row[1:] if _texts(row[:1]) == ["and"] else row for _, row in halves])
    if not (first and second):
        raise DataError(
            "The fillers cannot be found. T-T must differ from AT-T in one phrase, and from T-AT "
            "in a later one."
        )
    return list(zip(first, second, strict=True))


def differing_spans(good: str, bad: str) -> list[Span] | None:
    """The phrase in which each member of a pair differs, or None if one has no such words."""
    return _spans(_differing_phrases([list(WORD.finditer(text)) for text in (good, bad)]))


def _cuts_at_comma(sentences: Sequence[str], words: list[Words]) -> list[int] | None:
    """Cut at the only comma, if it lies between the fillers. This works in faulty groups too."""
    if any(text.count(",") != 1 for text in sentences):
        return None
    cuts = [len(WORD.findall(text.partition(",")[0])) for text in sentences]
    typical, atypical = _texts(words[0]), _texts(words[3])  # T-T and AT-AT
    a, b = cuts[0], cuts[3]
    return cuts if typical[:a] != atypical[:b] and typical[a:] != atypical[b:] else None


def _cuts_by_comparison(words: list[Words]) -> list[int]:
    """Cut before the phrase where T-T and T-AT differ. AT-T has the same words from there on."""
    cut = _common_prefix([_texts(words[0]), _texts(words[1])])
    while cut and _is_function_word(words[0][cut - 1]):
        cut -= 1
    atypical = cut + len(words[2]) - len(words[0])
    return [cut, cut, atypical, atypical, cut]


def _fillers(clauses: list[Words]) -> list[Span] | None:
    phrases = _differing_phrases(clauses)
    nouns = [list(dropwhile(_is_function_word, phrase)) for phrase in phrases]
    # T-T and AT-AT share their noun where the contrast lies in the preposition alone.
    return _spans(phrases if _texts(nouns[0]) == _texts(nouns[3]) else nouns)


def _differing_phrases(clauses: list[Words]) -> list[Words]:
    texts = [_texts(words) for words in clauses]
    start = _common_prefix(texts)
    shared_end = _common_prefix([words[start:][::-1] for words in texts])
    phrases = [words[start : len(words) - shared_end] for words in clauses]
    # A phrase ends in its noun: "after school" and "before school"; "tennis ball" and "ball".
    if shared_end and (not all(phrases) or _is_function_word(phrases[0][-1])):
        return [words[start : len(words) - shared_end + 1] for words in clauses]
    return phrases


def _common_prefix(rows: list[list[str]]) -> int:
    """How many words all the rows begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*rows, strict=False))))


def _spans(phrases: list[Words]) -> list[Span] | None:
    return [(words[0].start(), words[-1].end()) for words in phrases] if all(phrases) else None


def _texts(words: Words) -> list[str]:
    return [word[0].lower().replace("’", "'") for word in words]


def _is_function_word(word: re.Match[str]) -> bool:
    return word[0].lower() in FUNCTION_WORDS
