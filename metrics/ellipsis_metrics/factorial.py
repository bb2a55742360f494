"""Effects in a design whose factors are all crossed within items, and ratings' reliability."""

from __future__ import annotations

__lazy_modules__ = ["numpy", "scipy.special"]

import math
import random
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import scipy.special

from ellipsis_metrics.resampling import UNBOUNDED, Array, Sample

Cell = tuple[str, ...]  # a level of each factor
SPLITS = 200


class Anova(NamedTuple):
    f: float | None  # None if the items do not vary
    df: int
    error_df: int
    p: float | None


@dataclass(frozen=True)
class Factorial:
    """Each item's value in each cell."""

    levels: Mapping[str, Sequence[str]]  # by factor
    items: Sequence[Hashable]
    values: Array  # by item, then by cell in the order of `cells`

    @classmethod
    def of(
        cls,
        levels: Mapping[str, Sequence[str]],
        rows: Iterable[tuple[Hashable, Cell, float | None]],
    ) -> Factorial:
        """Several values in one cell are averaged. An item with an empty cell is left out."""
        found: dict[Hashable, dict[Cell, list[float]]] = {}
        for item, cell, value in rows:
            if value is not None:
                found.setdefault(item, {}).setdefault(cell, []).append(value)
        cells = list(product(*levels.values()))
        whole = {item: row for item, row in found.items() if len(row) == len(cells)}
        means = [[math.fsum(row[c]) / len(row[c]) for c in cells] for row in whole.values()]
        return cls(levels, list(whole), np.array(means).reshape(len(whole), len(cells)))

    @property
    def cells(self) -> list[Cell]:
        return list(product(*self.levels.values()))

    def contrasts(self) -> dict[str, np.ndarray]:
        """Each item's effects: a level less the first, averaged over the other factors.

        They are named as A, A:B and, where a factor has more than two levels, A[level].
        """
        return {name: each for term in self._terms() for name, each in self._contrasts(term)}

    def effects(self) -> dict[str, Sample]:
        return {name: mean_of(self.items, each) for name, each in self.contrasts().items()}

    def anova(self) -> dict[str, Anova]:
        """The by-items analysis of variance, with no correction for sphericity."""
        found = {}
        for term in self._terms():
            basis, _ = np.linalg.qr(np.array([weights for _, weights in self._weights(term)]).T)
            found[":".join(term)] = _f_test(self.values @ basis)
        return found

    def within_margins(self) -> list[float | None]:
        """Half of each cell's 95% interval without the items' own levels (Morey 2008)."""
        items, cells = self.values.shape
        if items < 2:
            return [None] * cells
        spread = (self.values - self.values.mean(axis=1, keepdims=True)).std(axis=0, ddof=1)
        t = scipy.special.stdtrit(items - 1, 0.975)
        return [float(t * each * math.sqrt(cells / (cells - 1) / items)) for each in spread]

    def _terms(self) -> Iterator[tuple[str, ...]]:
        for size in range(1, len(self.levels) + 1) if len(self.items) else ():
            yield from combinations(self.levels, size)

    def _contrasts(self, term: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        return ((name, self.values @ weights) for name, weights in self._weights(term))

    def _weights(self, term: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        ways = []
        for factor, levels in self.levels.items():
            unit, many = np.eye(len(levels)), len(levels) > 2
            later = [
                (f"{factor}[{level}]" if many else factor, unit[n] - unit[0])
                for n, level in enumerate(levels)
            ]
            ways.append(later[1:] if factor in term else [("", unit.mean(axis=0))])
        for parts in product(*ways):
            names, weights = zip(*parts, strict=True)
            yield ":".join(filter(None, names)), reduce(np.kron, weights)


def mean_of(items: Sequence[Hashable], values: Iterable[float]) -> Sample:
    return replace(
        Sample.of_means(zip(items, values, strict=True), None, UNBOUNDED), symmetric=True
    )


def t_test(values: np.ndarray) -> float | None:
    """The two-sided p-value of a mean's difference from 0."""
    return _f_test(values[:, None]).p


def _f_test(scores: np.ndarray) -> Anova:
    """From each item's scores on orthonormal contrasts."""
    (items, df), means = scores.shape, scores.mean(axis=0)
    error, error_df = float(np.square(scores - means).sum()), df * (items - 1)
    if error < 1e-18:
        return Anova(None, df, error_df, None)
    f = float(items * means @ means / df / (error / error_df))
    return Anova(f, df, error_df, float(scipy.special.fdtrc(df, error_df, f)))


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    """0 where one side does not vary."""
    a, b = (ranks - ranks.mean() for ranks in map(_ranks, (first, second)))
    return float(a @ b / (math.sqrt((a @ a) * (b @ b)) or 1))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank. scipy.stats does this too, but takes a second to import."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[which]


def reliability(ratings: Iterable[tuple[str, Hashable, float]]) -> float | None:
    """Of the sentences' mean ratings, from (participant, sentence, rating).

    It is the mean correlation between random halves of the participants, stepped up to all of them
    by the Spearman-Brown formula. None if too few sentences have two raters.
    """
    names, sentences, values = zip(*ratings, strict=True)
    people, person = np.unique(names, return_inverse=True)
    numbers: dict[Hashable, int] = {}
    sentence = np.array([numbers.setdefault(each, len(numbers)) for each in sentences])
    rng, found = random.Random(0), []
    for _ in range(SPLITS):
        half = (np.argsort([rng.random() for _ in people]) % 2)[person]
        slot, size = 2 * sentence + half, 2 * len(numbers)
        sums, counts = (np.bincount(slot, w, size).reshape(-1, 2) for w in (values, None))
        if (both := counts.all(axis=1)).sum() > 2:
            found.append(spearman(*(sums[both] / counts[both]).T))
    if not found:
        return None
    halves = max(sum(found) / len(found), 0)
    return 2 * halves / (1 + halves)
