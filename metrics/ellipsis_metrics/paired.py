"""Tell models apart on the same items: paired differences, and ranks that may be shared."""

from collections.abc import Sequence

import numpy as np

from ellipsis_metrics.resampling import Estimate, Sample, resampled, summarised
from ellipsis_metrics.statistics import holm

ALPHA = 0.05


def difference(first: Sample, second: Sample, seed: int = 0) -> tuple[Estimate, float]:
    """The first less the second, with its paired interval, and its two-sided p-value."""
    resamples = resampled([first, second], seed)
    found = summarised(first.value - second.value, resamples[0] - resamples[1], first.n)
    return found, float(_p_values([first, second], resamples)[0, 1])


def ranks(samples: Sequence[Sample], seed: int = 0) -> list[int]:
    """One more than the number of samples that are significantly higher.

    Each sample's tests against the others are corrected together, by Holm's method. Where that
    would rank a sample behind a lower one, which a noisier test can bring about, they share a rank.
    """
    values = np.array([sample.value for sample in samples])
    found = []
    for index, row in enumerate(_p_values(samples, resampled(samples, seed))):
        others = np.arange(len(samples)) != index
        significant = np.array(holm(row[others].tolist())) < ALPHA
        found.append(1 + int((significant & (values[others] > values[index])).sum()))
    return [int(np.array(found)[values <= value].min()) for value in values]


def _p_values(samples: Sequence[Sample], resamples: np.ndarray) -> np.ndarray:
    """A t-test of every difference against its bootstrap standard error.

    Counting resamples would give no p-value under 0.001, which is too coarse to be corrected for
    many models.
    """
    from scipy.special import stdtr

    clusters = samples[0].clusters
    freedom = max(1, clusters - 1)
    values = np.array([sample.value for sample in samples])
    sums = np.array([[sample.above, sample.below] for sample in samples])
    rows = []
    for index, value in enumerate(values):
        error = (resamples - resamples[index]).std(axis=1) * np.sqrt(clusters / freedom)
        t = np.abs(values - value) / np.maximum(error, 1e-12)
        # If few groups differ, the t-test claims more than all of them agreeing could show.
        differing = (sums != sums[index]).any(axis=1).sum(axis=1)
        rows.append(np.maximum(2 * stdtr(freedom, -t), 2.0 ** (1 - differing)).clip(max=1))
    return np.array(rows)
