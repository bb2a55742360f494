"""From one experiment's records to its effects, means and tests. Items are the groups."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ellipsis_bench.inputs.regions import merged_order, natural_order
from ellipsis_bench.results.result import Record, split
from ellipsis_metrics import Estimate, Sample, estimates
from ellipsis_metrics.factorial import Factorial, spearman, t_test
from ellipsis_metrics.resampling import SIGNED

WHOLE = "(sentence)"
FEWEST_RATED = 3

Measure = Callable[[Record], float | None]


def samples(records: Sequence[Record]) -> dict[str, Sample]:
    found = {f"effect_{name}": each for name, each in design(records, bits).effects().items()}
    return found | _correlation(records, bits, rating)


def details(records: Sequence[Record]) -> dict[str, Any]:
    found: dict[str, Any] = {
        "levels": levels_of(records),
        "by_region": {WHOLE: _part(records, bits)},
    }
    for name in merged_order([*record["regions"]] for record in records):

        def surprisal(record: Record, name: str = name) -> float | None:
            return record["regions"].get(name)

        def time(record: Record, name: str = name) -> float | None:
            return record["region_ratings"].get(name)

        part = _part(records, surprisal) | estimates(_correlation(records, surprisal, time))
        found["by_region"][name] = part
    if any(record["raters"] for record in records):
        found["people"] = _part(records, rating, "raters") | {
            "reliability": records[0]["reliability"]
        }
    return found


def ceiling(records: Sequence[Record]) -> float | None:
    """No measure can be expected to follow mean ratings better than their true values do."""
    return None if (agreement := records[0]["reliability"]) is None else math.sqrt(agreement)


def bits(record: Record) -> float:
    return record["surprisal"]


def rating(record: Record) -> float | None:
    return record["rating"]


def levels_of(records: Sequence[Record]) -> dict[str, list[str]]:
    """Sorted, as R sorts them, so that the order of the rows changes no sign."""
    return {
        factor: sorted({record["levels"][factor] for record in records}, key=natural_order)
        for factor in records[0]["levels"]
    }


def design(records: Sequence[Record], measure: Measure) -> Factorial:
    return Factorial.of(levels_of(records), ((r["group"], _cell(r), measure(r)) for r in records))


def _cell(record: Record) -> tuple[str, ...]:
    return tuple(record["levels"].values())


def _part(records: Sequence[Record], measure: Measure, weight: str = "") -> dict[str, Any]:
    table = design(records, measure)
    measured = split((r for r in records if measure(r) is not None), _cell)
    means = []
    for cell, margin in zip(table.cells, table.within_margins(), strict=True):
        if rows := measured.get(cell):
            size = sum(r.get(weight, 1) for r in rows)
            value = math.fsum((measure(r) or 0) * r.get(weight, 1) for r in rows) / size
            low, high = (None, None) if margin is None else (value - margin, value + margin)
            means.append(
                {"levels": [*cell], "mean": Estimate(value=value, low=low, high=high, n=size)}
            )
    return {
        "means": means,
        "effects": estimates(table.effects()),
        "p": {name: t_test(each) for name, each in table.contrasts().items()},
        "anova": {term: test._asdict() for term, test in table.anova().items()},
    }


def _correlation(
    records: Sequence[Record], surprisal: Measure, human: Measure
) -> dict[str, Sample]:
    """With the log-probability: positive for ratings, and negative for reading times."""
    pairs = ((record["group"], surprisal(record), human(record)) for record in records)
    rows = [(group, -x, y) for group, x, y in pairs if x is not None and y is not None]
    if len(rows) < FEWEST_RATED:
        return {}
    return {"rating_correlation": Sample.of_function(rows, spearman, None, SIGNED)}
