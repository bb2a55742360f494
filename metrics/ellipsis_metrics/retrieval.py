"""Verb retrieval: whether a model's answer holds any form of the elided verb."""

import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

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
    if isinstance(candidates, str):
        raise ValueError(f"Give a list of candidates, not the string {candidates!r}.")
    forms = verb_forms(lemma)
    return next((n for n, text in enumerate(candidates, 1) if has_phrase(text, forms)), None)


def has_phrase(text: str, phrases: Sequence[str]) -> bool:
    """Whether the text holds one of the phrases as whole words, in any letter case."""
    # "##" marks a WordPiece that only ends a word.
    pattern = rf"(?<![\w#])(?:{'|'.join(map(re.escape, phrases))})(?!\w)"
    return re.search(pattern, text, re.IGNORECASE) is not None


@lru_cache(maxsize=4096)
def verb_forms(lemma: str) -> tuple[str, ...]:
    """The lemma and its inflections. A particle stays as it is: "works out"."""
    import lemminflect  # loads its tables

    if not lemma.strip():
        raise ValueError("A verb lemma is empty.")
    verb, *particles = lemma.lower().split()
    table = lemminflect.getAllInflections(verb, "VERB") or lemminflect.getAllInflectionsOOV(
        verb, "VERB"
    )
    forms = {verb}.union(*table.values(), UNLISTED_FORMS.get(verb, ()))
    return tuple(sorted(" ".join([form, *particles]) for form in forms))
