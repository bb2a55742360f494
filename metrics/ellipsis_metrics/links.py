"""Subject-verb F1: predicted links against gold ones, with counts pooled over sentences."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import NamedTuple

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
    found, wanted = _as_set(predicted), _as_set(gold)
    return Counts(len(found & wanted), len(found), len(wanted))


def _as_set(links: Links) -> set[tuple[int, ...]]:
    pairs: set[tuple[int, ...]] = set()
    for link in links:
        pair = tuple(link) if isinstance(link, Iterable) else ()
        if len(pair) != 2 or not all(isinstance(index, Integral) for index in pair):
            raise ValueError(f"A link must be [verb index, noun index], not {link!r}.")
        pairs.add(pair)
    return pairs
