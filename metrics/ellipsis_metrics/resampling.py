"""A metric's observations by group, and its interval from a bootstrap over the groups.

The rows of a group share their words, so resampling rows would give too narrow an interval.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypedDict

import numpy as np

RESAMPLES = 2000
BLOCK = 2**20  # weights in memory at a time


class Estimate(TypedDict):
    """A mean over `n` observations, with its 95% interval."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True, eq=False)
class Sample:
    """A ratio of two sums over units, which are groups or dyads. 0/0 counts as 0."""

    units: tuple[Any, ...]
    above: np.ndarray
    below: np.ndarray
    n: int
    dyadic: bool = False

    @classmethod
    def of_ratios(cls, observations: Iterable[tuple[Hashable, float, float]]) -> Self:
        """From (group, numerator, denominator)."""
        totals: dict[Hashable, list[float]] = {}
        for group, numerator, denominator in observations:
            total = totals.setdefault(group, [0.0, 0.0, 0])
            total[0] += numerator
            total[1] += denominator
            total[2] += 1
        if not totals:
            raise ValueError("There are no observations to estimate from.")
        above, below, counts = np.array(list(totals.values())).T
        return cls(tuple(totals), above, below, int(counts.sum()))

    @classmethod
    def of_means(cls, observations: Iterable[tuple[Hashable, float]]) -> Self:
        """From (group, value)."""
        return cls.of_ratios((group, value, 1) for group, value in observations)

    @classmethod
    def of_dyads(cls, observations: Sequence[tuple[str, str, float]]) -> Self:
        """From values that each belong to two clusters, such as the verbs of a pair.

        Clusters are resampled, and a value counts as often as its two were drawn together.
        """
        values = np.array([value for _, _, value in observations], dtype=float)
        units = tuple((first, second) for first, second, _ in observations)
        return cls(units, values, np.ones(len(values)), len(values), dyadic=True)

    @property
    def value(self) -> float:
        return float(self.above.sum() / (self.below.sum() or 1))

    @cached_property
    def clusters(self) -> int:
        """How many things the bootstrap draws from."""
        return len(set().union(*self.units) if self.dyadic else self.units)


def estimate(observations: Iterable[tuple[Hashable, float]], seed: int = 0) -> Estimate:
    """The mean of (group, value) pairs, with a percentile bootstrap over groups."""
    return estimates({"mean": Sample.of_means(observations)}, seed)["mean"]


def estimates(samples: Mapping[str, Sample], seed: int = 0) -> dict[str, Estimate]:
    """Samples over the same units share their draws, which are most of the work."""
    alike: dict[tuple[Any, ...], list[str]] = {}
    for name, sample in samples.items():
        alike.setdefault(sample.units, []).append(name)
    found = {}
    for names in alike.values():
        for name, values in zip(names, resampled([samples[n] for n in names], seed), strict=True):
            found[name] = summarised(samples[name].value, values, samples[name].n)
    return {name: found[name] for name in samples}


def summarised(value: float, resamples: np.ndarray, n: int) -> Estimate:
    low, high = np.quantile(resamples, [0.025, 0.975]).tolist()
    return Estimate(value=value, low=low, high=high, n=n)


def resampled(samples: Sequence[Sample], seed: int) -> np.ndarray:
    """A row for each sample, with its value under each draw. All get the same draws."""
    if any(sample.units != samples[0].units for sample in samples):
        raise ValueError("Samples can be paired only if they have the same groups.")
    sums = np.array([[s.above for s in samples], [s.below for s in samples]])
    above, below = np.concatenate([sums @ block.T for block in _weights(samples[0], seed)], axis=2)
    return np.asarray(above / np.where(below == 0, 1, below))


def _weights(sample: Sample, seed: int) -> Iterator[np.ndarray]:
    """How often each unit counts in each resample, a block of resamples at a time."""
    rng, size = np.random.default_rng(seed), sample.clusters
    if sample.dyadic:
        members = np.unique(sample.units, return_inverse=True)[1].reshape(-1, 2)
        counts = rng.multinomial(size, np.full(size, 1 / size), size=RESAMPLES).astype(float)
        weights = counts[:, members[:, 0]] * counts[:, members[:, 1]]
        yield weights[weights.any(axis=1)]
        return
    step = max(1, BLOCK // size)
    for start in range(0, RESAMPLES, step):
        rows = min(step, RESAMPLES - start)
        draws = rng.integers(size, size=(rows, size)) + size * np.arange(rows)[:, None]
        yield np.bincount(draws.ravel(), minlength=rows * size).reshape(rows, size).astype(float)
