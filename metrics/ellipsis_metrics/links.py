"""Subject-verb F1: predicted links against gold ones, with counts pooled over sentences."""

from collections.abc import Iterable, Sequence
from operator import index
from typing import Any, NamedTuple

Links = Iterable[Sequence[int]]  # [verb, noun] pairs


class Counts(NamedTuple):
    hits: int
    predicted: int
    gold: int

    def ratios(self) -> dict[str, tuple[int, int]]:
        """Each measure as a numerator and a denominator, which add up over sentences."""
        return {
            "precision": (self.hits, self.predicted),
            "recall": (self.hits, self.gold),
            "f1": (2 * self.hits, self.predicted + self.gold),
        }


def subject_verb_f1(predictions: Sequence[Links], references: Sequence[Links]) -> dict[str, float]:
    """Precision, recall and F1. A measure with nothing to divide by is 0."""
    if not len(predictions) == len(references) > 0:
        raise ValueError(
            f"Got {len(predictions)} predictions and {len(references)} references. "
            "Give one list of links of each for every sentence, and at least one sentence."
        )
    return pooled(map(link_counts, predictions, references))


def pooled(counts: Iterable[Counts]) -> dict[str, float]:
    total = Counts(*map(sum, zip(*counts, strict=True)))
    return {
        name: above / below if below else 0.0 for name, (above, below) in total.ratios().items()
    }


def link_counts(predicted: Links, gold: Links) -> Counts:
    found, wanted = set(checked_links(predicted)), set(checked_links(gold))
    return Counts(len(found & wanted), len(found), len(wanted))


def checked_links(links: Any) -> list[tuple[int, int]]:
    try:
        return [(index(verb), index(noun)) for verb, noun in links]
    except (TypeError, ValueError):
        raise ValueError(
            f"A sentence's links must be [verb index, noun index] pairs, not {links!r}."
        ) from None
