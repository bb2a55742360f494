"""Significance tests between the conditions of a quintuplet."""

__lazy_modules__ = ["numpy", "scipy.stats"]

from itertools import combinations
from typing import Any

import numpy as np
import scipy.stats

from ellipsis_metrics.typicality import CONDITIONS, Scores


def condition_tests(table: Scores) -> dict[str, Any]:
    """The paper's unpaired tests, and the paired test that the design calls for. All two-sided."""
    columns = {name: np.array([row[name] for row in table.values()]) for name in CONDITIONS}
    pairs = {f"{a} vs {b}": (columns[a], columns[b]) for a, b in combinations(CONDITIONS, 2)}
    # scipy has no answer where every score is the same; there is then no evidence of a difference.
    varied = np.ptp(list(columns.values())) > 0
    h, p = scipy.stats.kruskal(*columns.values()) if varied else (0.0, 1.0)
    unpaired = [
        scipy.stats.mannwhitneyu(a, b).pvalue if np.ptp([a, b]) else 1.0 for a, b in pairs.values()
    ]
    paired = [
        scipy.stats.wilcoxon(a, b).pvalue if (a != b).any() else 1.0 for a, b in pairs.values()
    ]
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
