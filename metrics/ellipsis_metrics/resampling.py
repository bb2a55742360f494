"""A metric as a function of groups, and its interval from a jackknife over those groups.

The rows of a group share their words, so leaving out single rows would give too narrow an interval.
"""

from __future__ import annotations

__lazy_modules__ = ["numpy", "scipy.special"]

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self, TypedDict

import numpy as np
import scipy.special

type Array = np.ndarray  # an alias is lazy, where a dataclass's `np.ndarray` would import numpy
Bounds = tuple[float, float]  # the least and the most that a metric can be
Strata = Mapping[Any, Hashable]  # each group's stratum, where the design fixes the strata's sizes

SHARE, SIGNED, UNBOUNDED = (0.0, 1.0), (-1.0, 1.0), (-math.inf, math.inf)
ALPHA = 0.05
Z = 1.959963984540054  # the normal quantile for ALPHA
MAX_DELETIONS = 1000  # how often a function is called to find its interval
# Groups that all agree would give a share an interval of no width. So its sum of squares counts as
# at least this much, which keeps coverage under 98% with 8 groups in benchmarks/coverage.py.
MIN_SUM_OF_SQUARES = 1 / 8


class Estimate(TypedDict):
    """A metric over `n` observations, with its 95% interval where one can be had."""

    value: float
    low: float | None
    high: float | None
    n: int


@dataclass(frozen=True, eq=False)
class Sample:
    """A metric's value, and how far each group moves it. The arrays follow the order of `units`."""

    value: float
    n: int
    units: tuple[Any, ...]  # the groups
    influence: Array  # the value minus the value without that group
    contents: Array  # a fingerprint of each group's data, to see where two samples differ
    size: float  # the effective number of groups, which is lower if their weights differ
    strata: Array
    bounds: Bounds
    symmetric: bool = False  # whether its interval is Student's own, to go with a t-test

    @classmethod
    def of_function(
        cls,
        observations: Iterable[Sequence[Any]],
        function: Callable[..., float],
        strata: Strata | None = None,
        bounds: Bounds = UNBOUNDED,
    ) -> Self:
        """From rows of (group, x, y, ...), and a function that takes the arrays x, y, ..."""
        groups, *fields = _transposed(observations)
        (units, group), columns = _numbered(groups), [*map(np.array, fields)]
        value, size = float(function(*columns)), len(units)
        # Many groups are left out in random blocks, so that time grows linearly with their number.
        block = np.random.default_rng(0).permutation(size) % MAX_DELETIONS
        kept = (block[group] != each for each in np.unique(block))
        without = [function(*(c[rows] for c in columns)) if rows.any() else value for rows in kept]
        influence = ((value - np.array(without)) / np.sqrt(np.bincount(block)))[block]
        hashes = [hash(repr(row)) for row in zip(*(c.tolist() for c in columns), strict=True)]
        contents = np.bincount(group, hashes)
        return cls(
            value, len(group), units, influence, contents, size, _stratum_ids(units, strata), bounds
        )

    @classmethod
    def of_ratios(
        cls,
        observations: Iterable[tuple[Hashable, float, float]],
        strata: Strata | None = None,
        bounds: Bounds | None = None,
    ) -> Self:
        """A ratio of two sums, from (group, numerator, denominator). 0/0 counts as 0.

        Unless `bounds` are given, it is taken for a share if every row's ratio is from 0 to 1.
        """
        groups, numerators, denominators = _transposed(observations)
        return cls.of_columns(groups, numerators, denominators, strata, bounds)

    @classmethod
    def of_columns(
        cls,
        groups: Sequence[Hashable],
        numerators: Any,
        denominators: Any,
        strata: Strata | None = None,
        bounds: Bounds | None = None,
    ) -> Self:
        """As `of_ratios`, from a sequence or an array for each field."""
        units, group = _numbered(groups)
        numerators, denominators = np.array([numerators, denominators], float)
        is_share = ((numerators >= 0) & (numerators <= denominators)).all()
        above, below = np.bincount(group, numerators), np.bincount(group, denominators)
        value, rest = float(above.sum() / (below.sum() or 1)), below.sum() - below
        return cls(
            value=value,
            n=len(group),
            units=units,
            influence=value - (above.sum() - above) / np.where(rest == 0, 1, rest),
            contents=above + 1j * below,
            size=float(below.sum() ** 2 / (below @ below or 1)),  # Kish's effective sample size
            strata=_stratum_ids(units, strata),
            bounds=bounds or (SHARE if is_share else UNBOUNDED),
        )

    @classmethod
    def of_means(
        cls,
        observations: Iterable[tuple[Hashable, float]],
        strata: Strata | None = None,
        bounds: Bounds | None = None,
    ) -> Self:
        """From (group, value)."""
        groups, values = _transposed(observations)
        return cls.of_columns(groups, values, np.ones(len(values)), strata, bounds)


def estimate(observations: Iterable[tuple[Hashable, float]]) -> Estimate:
    """The mean of (group, value) pairs, with its interval."""
    return estimates({"mean": Sample.of_means(observations)})["mean"]


def estimates(samples: Mapping[str, Sample]) -> dict[str, Estimate]:
    """Each sample's value, with its interval."""
    found = {}
    for name, sample in samples.items():
        low, high = _interval(sample) or (None, None)
        found[name] = Estimate(value=sample.value, low=low, high=high, n=sample.n)
    return found


def deviations(sample: Sample, strata: np.ndarray) -> tuple[np.ndarray, int]:
    """Terms whose squares add up to the jackknife's variance, and its degrees of freedom."""
    sizes, groups = np.bincount(strata), len(strata)
    centred = sample.influence - (np.bincount(strata, sample.influence) / sizes)[strata]
    scale = (groups - 1) / groups * np.sqrt(sizes / np.maximum(sizes - 1, 1))
    return centred * scale[strata], groups - len(sizes)


def _interval(sample: Sample) -> Bounds | None:
    terms, freedom = deviations(sample, sample.strata)
    variance = float(terms @ terms)
    if sample.size <= 1 or not math.isfinite(variance):
        return None
    t = float(scipy.special.stdtrit(freedom, 1 - ALPHA / 2))
    margin, (least, most) = t * math.sqrt(variance), sample.bounds
    if math.isinf(span := most - least):
        if margin <= 1e-10 * abs(sample.value):
            return None  # The groups differ only by rounding, so there is no variance to use.
        # Skew makes Student's interval miss on the side of the long tail. The first term of the
        # Cornish-Fisher expansion says how far to extend it there.
        skew = (2 * t**2 + 1) / 6 * float(terms**2 @ terms) / variance * (not sample.symmetric)
        low, high = sample.value - margin + min(skew, 0), sample.value + margin + max(skew, 0)
        return max(low, least), min(high, most)
    share, size = min(max((sample.value - least) / span, 0), 1), sample.size
    # Wilson's interval, with the size divided by the design effect: the groups' variance over that
    # of as many coin tosses. The effect is only an estimate, so it is widened by Student's t, but
    # not past 1, which is the most that groups of equal size can have.
    floor = MIN_SUM_OF_SQUARES / span
    tosses = max(size * share * (1 - share), floor)
    effect, widened = ((size / span) ** 2 * v / tosses for v in (variance, (margin / Z) ** 2))
    low, high = _wilson(share, size / max(effect, min(widened, 1), floor / tosses))
    return min(least + span * low, sample.value), max(least + span * high, sample.value)


def _wilson(share: float, size: float) -> Bounds:
    pull = Z**2 / size
    centre, margin = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max((centre - margin) / (1 + pull), 0), min((centre + margin) / (1 + pull), 1)


def _transposed(observations: Iterable[Sequence[Any]]) -> list[tuple[Any, ...]]:
    if not (columns := list(zip(*observations, strict=True))):
        raise ValueError("There are no observations to estimate from.")
    return columns


def _stratum_ids(units: Sequence[Any], strata: Strata | None) -> np.ndarray:
    """Strata are ignored if one has a single group, and so no variance. That widens intervals."""
    _, ids = _numbered([*map(strata.__getitem__, units)] if strata else [None] * len(units))
    return ids if np.bincount(ids).min() > 1 else np.zeros_like(ids)


def _numbered(labels: Sequence[Hashable]) -> tuple[tuple[Any, ...], np.ndarray]:
    """The distinct labels in order of appearance, and each label's place among them."""
    numbers = dict(zip(dict.fromkeys(labels), count()))
    return tuple(numbers), np.fromiter(map(numbers.__getitem__, labels), int, len(labels))
