"""Tell models apart on the same items: paired differences, and ranks that may be shared."""

__lazy_modules__ = ["numpy", "scipy.special"]

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.special

from ellipsis_metrics.resampling import ALPHA, MIN_SUM_OF_SQUARES, Estimate, Sample, deviations
from ellipsis_metrics.statistics import holm


def difference(first: Sample, second: Sample) -> tuple[Estimate, float]:
    """The first minus the second, with its paired interval, and its two-sided p-value.

    The interval holds 0 exactly when the p-value is at least 0.05.
    """
    value = first.value - second.value
    margin, p = (float(row[1]) for row in next(_tests([first, second])))
    if not margin > 0:
        return Estimate(value=value, low=None, high=None, n=first.n), p
    low = max(value - margin, first.bounds[0] - second.bounds[1])
    high = min(value + margin, first.bounds[1] - second.bounds[0])
    if p >= ALPHA:
        low, high = min(low, 0.0), max(high, 0.0)
    return Estimate(value=value, low=low, high=high, n=first.n), p


def ranks(samples: Sequence[Sample]) -> list[int]:
    """One more than the number of samples that are significantly higher.

    Each sample's tests against the others are corrected together, by Holm's method. Where that
    would rank a sample behind a lower one, which a noisier test can bring about, they share a rank.
    """
    values = np.array([sample.value for sample in samples])
    found = []
    for index, (_, row) in enumerate(_tests(samples)):
        others = np.arange(len(samples)) != index
        significant = np.array(holm(row[others].tolist())) < ALPHA
        found.append(1 + int((significant & (values[others] > values[index])).sum()))
    # NaN compares false with every value, so such a sample keeps its own rank.
    return [
        int(np.array(found)[values <= value].min(initial=own))
        for value, own in zip(values, found, strict=True)
    ]


def _tests(samples: Sequence[Sample]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each sample, the margin of error and the p-value of its difference from every sample."""
    if any(sample.units != samples[0].units for sample in samples):
        raise ValueError("Samples can be paired only if they have the same groups.")
    strata = samples[0].strata
    if any((sample.strata != strata).any() for sample in samples):
        strata = np.zeros_like(strata)  # A stored result may lack the fields that give its strata.
    rows, (freedom, *_) = zip(*(deviations(sample, strata) for sample in samples), strict=True)
    terms, contents = np.array(rows), np.array([sample.contents for sample in samples])
    values, sizes, spans = np.array([(s.value, s.size, np.ptp(s.bounds)) for s in samples]).T
    floors = np.where(np.isfinite(spans), MIN_SUM_OF_SQUARES * spans, 0)
    floors = floors / np.where(sizes > 1, sizes, np.nan) ** 2
    for index, value in enumerate(values):
        variance = np.square(terms - terms[index]).sum(axis=1)
        error = np.sqrt(np.maximum(variance, floors + floors[index]))
        rounding = 1e-10 * (np.abs(values) + abs(value)) + 1e-100
        p = 2 * scipy.special.stdtr(freedom, -np.abs(values - value) / np.maximum(error, rounding))
        # The t-test is too confident if few groups differ, so p is at least a sign test's lowest.
        sign_test = 2.0 ** (1 - (contents != contents[index]).sum(axis=1))
        margin = scipy.special.stdtrit(freedom, 1 - ALPHA / 2) * error * (error > rounding)
        yield margin, np.maximum(np.nan_to_num(p, nan=1), sign_test).clip(max=1)
