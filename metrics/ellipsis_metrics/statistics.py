"""Intervals and significance tests for items that come in groups."""

from collections.abc import Hashable, Iterable
from itertools import combinations
from typing import Any, TypedDict

import numpy as np

from ellipsis_metrics.typicality import CONDITIONS, Scores

RESAMPLES = 2000


class Estimate(TypedDict):
    """A mean over `n` observations, with its 95% interval."""

    value: float
    low: float
    high: float
    n: int


def estimate(observations: Iterable[tuple[Hashable, float]], seed: int = 0) -> Estimate:
    """The mean of (group, value) pairs, with a percentile bootstrap over groups.

    The rows of a group share their words, so resampling rows would give too narrow an interval.
    """
    return estimate_ratio(((group, value, 1) for group, value in observations), seed)


def estimate_ratio(
    observations: Iterable[tuple[Hashable, float, float]], seed: int = 0
) -> Estimate:
    """The same for a ratio of sums, from (group, numerator, denominator). 0/0 counts as 0."""
    totals: dict[Hashable, list[float]] = {}
    for group, numerator, denominator in observations:
        total = totals.setdefault(group, [0.0, 0.0, 0])
        total[0] += numerator
        total[1] += denominator
        total[2] += 1
    if not totals:
        raise ValueError("There are no observations to estimate from.")
    above, below, counts = np.array(list(totals.values())).T
    draws = np.random.default_rng(seed).integers(len(totals), size=(RESAMPLES, len(totals)))
    low, high = np.quantile(_ratio(above[draws], below[draws]), [0.025, 0.975]).tolist()
    return Estimate(value=float(_ratio(above, below)), low=low, high=high, n=int(counts.sum()))


def estimate_dyads(observations: Iterable[tuple[str, str, float]], seed: int = 0) -> Estimate:
    """The mean of values that each belong to two clusters, such as the verbs of a pair.

    Clusters are resampled, and a value counts as often as its two were drawn together.
    """
    first, second, values = zip(*observations, strict=True)
    clusters, members = np.unique([first, second], return_inverse=True)
    shares = np.full(len(clusters), 1 / len(clusters))
    counts = np.random.default_rng(seed).multinomial(len(clusters), shares, size=RESAMPLES)
    weights = counts[:, members.reshape(2, -1)].prod(axis=1)
    weights = weights[weights.any(axis=1)]
    low, high = np.quantile(_ratio(weights * np.array(values), weights), [0.025, 0.975]).tolist()
    return Estimate(value=float(np.mean(values)), low=low, high=high, n=len(values))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    denominator = below.sum(axis=-1)
    return np.asarray(above.sum(axis=-1) / np.where(denominator == 0, 1, denominator))


def condition_tests(table: Scores) -> dict[str, Any]:
    """The paper's unpaired tests, and the paired test that the design calls for. All two-sided."""
    from scipy import stats  # half a second

    columns = {name: np.array([row[name] for row in table.values()]) for name in CONDITIONS}
    pairs = {f"{a} vs {b}": (columns[a], columns[b]) for a, b in combinations(CONDITIONS, 2)}
    # scipy has no answer where every score is the same; there is then no evidence of a difference.
    varied = np.ptp(list(columns.values())) > 0
    h, p = stats.kruskal(*columns.values()) if varied else (0.0, 1.0)
    unpaired = [
        stats.mannwhitneyu(a, b).pvalue if np.ptp([a, b]) else 1.0 for a, b in pairs.values()
    ]
    paired = [stats.wilcoxon(a, b).pvalue if (a != b).any() else 1.0 for a, b in pairs.values()]
    return {
        "kruskal_wallis": {"h": float(h), "p": float(p)},
        "rank_sum": dict(zip(pairs, _with_holm(unpaired), strict=True)),
        "signed_rank": dict(zip(pairs, _with_holm(paired), strict=True)),
    }


def holm(p_values: list[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values)
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return list(np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist())


def _with_holm(p_values: list[float]) -> list[dict[str, float]]:
    return [{"p": float(p), "p_holm": q} for p, q in zip(p_values, holm(p_values), strict=True)]
