"""Verb retrieval: whether a model's answer holds any form of the elided verb."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

UNLISTED_FORMS = {"knit": ("knitted",)}  # forms of the benchmark's verbs that lemminflect lacks


def verb_retrieval(
    predictions: Sequence[Sequence[str]], references: Sequence[str]
) -> dict[str, float]:
    """The share of items for which some candidate holds a form of the lemma as a whole word."""
    if not len(predictions) == len(references) > 0:
        raise ValueError(
            f"Got {len(predictions)} predictions and {len(references)} references. "
            "Give one of each for every item, and at least one item."
        )
    ranks = map(first_match, predictions, references)
    return {"accuracy": fmean(rank is not None for rank in ranks)}


def first_match(candidates: Sequence[str], lemma: str) -> int | None:
    """The rank, from 1, of the first candidate that holds a form of the verb."""
    forms = verb_forms(checked_lemma(lemma))
    texts = enumerate(checked_candidates(candidates), 1)
    return next((rank for rank, text in texts if has_phrase(text, forms)), None)


def checked_candidates(candidates: Any) -> list[str]:
    listed = isinstance(candidates, Collection) and not isinstance(candidates, str)
    if not (listed and all(isinstance(text, str) for text in candidates)):
        raise ValueError(f"An item's candidates must be a list of strings, not {candidates!r}.")
    return list(candidates)


def checked_lemma(lemma: Any) -> str:
    if not isinstance(lemma, str) or not lemma.strip():
        raise ValueError(f"A verb lemma must be a string that is not empty, not {lemma!r}.")
    return lemma


def has_phrase(text: str, phrases: Sequence[str]) -> bool:
    """Whether the text holds one of the phrases as whole words, in any letter case."""
    return _pattern(tuple(phrases)).search(text) is not None


@lru_cache(maxsize=4096)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    # "##" marks a WordPiece that only ends a word.
    return re.compile(rf"(?<![\w#])(?:{'|'.join(map(re.escape, phrases))})(?!\w)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def verb_forms(lemma: str) -> tuple[str, ...]:
    """The lemma and its inflections. A particle stays as it is: "works out"."""
    import lemminflect  # noqa: PLC0415 (GPU hosts lack it)

    verb, *particles = lemma.lower().split()
    if not lemminflect.getAllInflections(verb, "VERB"):
        verb = lemminflect.getAllLemmas(verb, "VERB").get("VERB", [verb])[0]  # "wrote" is given
    table = lemminflect.getAllInflections(verb, "VERB") or lemminflect.getAllInflectionsOOV(
        verb, "VERB"
    )
    forms = {verb}.union(*table.values(), UNLISTED_FORMS.get(verb, ()))
    return tuple(sorted(" ".join([form, *particles]) for form in forms))
