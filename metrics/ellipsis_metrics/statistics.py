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
    totals: dict[Hashable, list[float]] = {}
    for group, value in observations:
        total = totals.setdefault(group, [0.0, 0])
        total[0] += value
        total[1] += 1
    if not totals:
        raise ValueError("There are no observations to estimate from.")
    sums, counts = np.array(list(totals.values())).T
    draws = np.random.default_rng(seed).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.quantile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), [0.025, 0.975])
    return Estimate(
        value=float(sums.sum() / counts.sum()),
        low=float(low),
        high=float(high),
        n=int(counts.sum()),
    )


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
