"""Find the fillers of a quintuplet by comparing its sentences."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from os.path import commonprefix

from ellie_dataset.items import DataError, Span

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
    """A sole comma between the fillers parts the clauses even where the design is broken."""
    if any(text.count(",") != 1 for text in sentences):
        return None
    cuts = [len(WORD.findall(text.partition(",")[0])) for text in sentences]
    first, second = zip(
        *((_texts(r[:c]), _texts(r[c:])) for r, c in zip(words, cuts, strict=True)), strict=True
    )
    return cuts if first[0] != first[3] and second[0] != second[3] else None


def _cuts_by_comparison(words: list[Words]) -> list[int]:
    """Cut before the phrase where T-T and T-AT part. AT-T has the same words from there on."""
    cut = len(commonprefix([_texts(words[0]), _texts(words[1])]))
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
    start = len(commonprefix(texts))
    shared_end = len(commonprefix([words[start:][::-1] for words in texts]))
    phrases = [words[start : len(words) - shared_end] for words in clauses]
    # A phrase ends in its noun: "after school" and "before school"; "tennis ball" and "ball".
    if shared_end and (not all(phrases) or _is_function_word(phrases[0][-1])):
        return [words[start : len(words) - shared_end + 1] for words in clauses]
    return phrases


def _spans(phrases: list[Words]) -> list[Span] | None:
    return [(words[0].start(), words[-1].end()) for words in phrases] if all(phrases) else None


def _texts(words: Words) -> list[str]:
    return [word[0].lower().replace("’", "'") for word in words]


def _is_function_word(word: re.Match[str]) -> bool:
    return word[0].lower() in FUNCTION_WORDS
