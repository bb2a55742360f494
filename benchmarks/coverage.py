"""How often the 95% intervals hold the truth, on simulated data whose truth is known.

Every trial draws its own settings, so a figure is an average over them.
Usage: python benchmarks/coverage.py [TRIALS]
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from ellipsis_metrics import Estimate, Sample, estimates
from ellipsis_metrics.paired import difference
from ellipsis_metrics.resampling import SIGNED, UNBOUNDED

SIZES = (8, 12, 20, 50, 115, 500)
VERB_PAIRS = np.array(list(combinations(range(50), 2)))
Trial = tuple[Estimate, float]  # what was estimated, and the truth


def estimated(sample: Sample) -> Estimate:
    return estimates({"metric": sample})["metric"]


def mean(values: np.ndarray, **options: object) -> Sample:
    return Sample.of_means(enumerate(values.tolist()), **options)


def outcomes(rng: Generator, ease: np.ndarray, rows: int) -> np.ndarray:
    """Each group's share of right rows. With a normal ease, its mean is ndtr(m / hypot(1, sd))."""
    return rng.binomial(rows, ndtr(ease)) / rows


def shares(rng: Generator, size: int, rows: int) -> Trial:
    level, spread = rng.uniform(-0.5, 2.2), rng.uniform(0.2, 1)
    values = outcomes(rng, rng.normal(level, spread, size), rows)
    return estimated(mean(values)), ndtr(level / np.hypot(1, spread))


def f1(rng: Generator, size: int) -> Trial:
    links, recall, false_links = rng.uniform(1, 5), rng.uniform(0.4, 0.97), rng.uniform(0.1, 2)
    gold = 1 + rng.poisson(links, size)
    hits = rng.binomial(gold, rng.beta(4 * recall, 4 * (1 - recall), size))
    below = gold + hits + rng.poisson(false_links, size)
    truth = 2 * recall / (1 + recall + false_links / (1 + links))
    return estimated(Sample.of_ratios(zip(range(size), 2 * hits, below, strict=True))), truth


def means(rng: Generator, size: int, skews: tuple[float, float]) -> Trial:
    """Like log-probabilities, these are negative with a tail to the left."""
    shape = 4 / rng.uniform(*skews) ** 2
    return estimated(mean(-rng.gamma(shape, size=size), bounds=UNBOUNDED)), -shape


def share_difference(rng: Generator, size: int, rows: int) -> Trial:
    level, gap, spread = rng.uniform(-0.5, 1.8), rng.uniform(0, 0.8), rng.uniform(0.2, 1)
    shared = rng.normal(level, spread, size)
    first, second = (outcomes(rng, rng.normal(shared + g, 0.5), rows) for g in (gap, 0))
    scale = np.sqrt(1.25 + spread**2)
    truth = ndtr((level + gap) / scale) - ndtr(level / scale)
    return difference(mean(first), mean(second))[0], truth


def mean_difference(rng: Generator, size: int) -> Trial:
    shared, gap = -rng.gamma(4, 10, size), rng.uniform(0, 2)
    first, second = (mean(rng.normal(shared + g), bounds=UNBOUNDED) for g in (gap, 0))
    return difference(first, second)[0], gap


def stratified(rng: Generator, size: int) -> Trial:
    strata = np.arange(size) % min(size // 4, 12)
    levels = rng.normal(rng.uniform(0, 1.2), rng.uniform(0.3, 1.2), size)[strata]
    values = outcomes(rng, rng.normal(levels, 0.5), rng.choice([1, 6]))
    truth = ndtr(levels / np.hypot(1, 0.5)).mean()
    return estimated(mean(values, strata=dict(enumerate(strata)))), truth


def verb_pairs(rng: Generator, size: int) -> Trial:
    """As in `crossed`: cells of fixed size get distinct pairs from one lexicon of verbs."""
    strata = np.arange(size) % max(size // 16, 2)
    levels = rng.normal(rng.uniform(-0.5, 1.5), 0.7, strata.max() + 1)
    ease = rng.normal(0, rng.uniform(0.1, 0.5), 50)[VERB_PAIRS].sum(axis=1)
    values = outcomes(rng, levels[strata] + rng.choice(ease, size, replace=False), 1)
    truth = ndtr(levels[:, None] + ease).mean(axis=1)[strata].mean()
    return estimated(mean(values, strata=dict(enumerate(strata)))), truth


def correlation(rng: Generator, size: int) -> Trial:
    """Spearman's, over groups of one row or of four that share half of their variance."""
    rho, rows = rng.uniform(0, 0.85), rng.choice([1, 4])
    x, noise = (rng.normal(size=(2, size, 1)) + rng.normal(size=(2, size, rows))).reshape(2, -1)
    y = rho * x + np.sqrt(1 - rho**2) * noise
    observations = zip(np.repeat(np.arange(size), rows), x, y, strict=True)
    sample = Sample.of_function(observations, spearman, bounds=SIGNED)
    return estimated(sample), 6 / np.pi * np.arcsin(rho / 2)


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    """The short formula, which holds as there are no ties."""
    gaps = x.argsort().argsort() - y.argsort().argsort()
    return 1 - 6 * (gaps @ gaps) / (len(x) ** 3 - len(x))


KINDS: dict[str, Callable[[Generator, int], Trial]] = {
    "share, one outcome a group": partial(shares, rows=1),
    "share, six outcomes a group": partial(shares, rows=6),
    "F1": f1,
    "mean, skewness 0 to 1.5": partial(means, skews=(0.01, 1.5)),
    "difference of shares, one outcome": partial(share_difference, rows=1),
    "difference of shares, six outcomes": partial(share_difference, rows=6),
    "difference of means": mean_difference,
    "share in strata": stratified,
    "share of verb pairs": verb_pairs,
    "Spearman correlation": correlation,
}
LIMITS = {"mean, skewness 2": partial(means, skews=(2, 2))}


def coverage(simulate: Callable[[Generator, int], Trial], size: int, trials: int) -> float:
    """A trial that gives no interval counts as a miss."""
    rng = np.random.default_rng(size)
    results = (simulate(rng, size) for _ in range(trials))
    hits = sum(e["low"] is not None and e["low"] <= truth <= e["high"] for e, truth in results)
    return hits / trials


def main(trials: int = 4000) -> None:
    print("| Groups |", " | ".join(map(str, SIZES)), "|\n|---" + "|--:" * len(SIZES) + "|")
    for name, simulate in (KINDS | LIMITS).items():
        # A correlation is computed once for each group, so large samples get fewer trials.
        counts = [trials // 8 if simulate is correlation and n > 115 else trials for n in SIZES]
        found = (coverage(simulate, n, count) for n, count in zip(SIZES, counts, strict=True))
        print(f"| {name} |", " | ".join(f"{100 * each:.1f}" for each in found), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
