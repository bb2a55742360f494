"""Sort records into parts, and gather what was observed in each."""

from collections.abc import Callable, Hashable, Iterable
from operator import itemgetter
from typing import Any, TypeVar

from ellipsis_metrics import Sample

T = TypeVar("T")
Observations = dict[str, list[tuple[Hashable, float]]]  # each metric's values, with their groups


def split(rows: Iterable[T], key: str | Callable[[T], Any]) -> dict[Any, list[T]]:
    """The rows by a field or a function of each, in order of first appearance."""
    label: Callable[[Any], Any] = itemgetter(key) if isinstance(key, str) else key
    parts: dict[Any, list[T]] = {}
    for row in rows:
        parts.setdefault(label(row), []).append(row)
    return parts


def means(observations: Observations) -> dict[str, Sample]:
    """A metric with no observations is left out."""
    return {name: Sample.of_means(values) for name, values in observations.items() if values}
