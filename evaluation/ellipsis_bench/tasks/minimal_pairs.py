"""Records and accuracy for any task whose items are a good and a bad sentence."""

from collections.abc import Sequence
from typing import Any

from ellipsis_bench.models.types import TextScore
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.task import Analysis
from ellipsis_metrics import Estimate, estimate
from ellipsis_metrics.typicality import win


def pair_records(labels: Sequence[Record], scores: Sequence[TextScore]) -> list[Record]:
    """`scores` has each pair's good sentence and then its bad one."""
    return [
        label
        | {
            "good": good.text,
            "bad": bad.text,
            "good_score": good.total,
            "bad_score": bad.total,
            "identical": good.ids == bad.ids,
            "unknown_tokens": good.unknown + bad.unknown,
        }
        for label, good, bad in zip(labels, scores[::2], scores[1::2], strict=True)
    ]


def analyse_pairs(
    records: Sequence[Record], seed: int, parts: str | None = None, breakdowns: Sequence[str] = ()
) -> Analysis:
    """Accuracy, a tie counting half. Each value of the field `parts` gets a metric of its own."""

    def accuracy(rows: Sequence[Record]) -> Estimate:
        return estimate(((r["group"], win(r["good_score"], r["bad_score"])) for r in rows), seed)

    metrics = {"accuracy": accuracy(records)}
    if parts:
        metrics |= {
            f"accuracy_{name}": accuracy(rows) for name, rows in split(records, parts).items()
        }
    details: dict[str, Any] = {
        f"by_{label}": {
            name: {"accuracy": accuracy(rows)} for name, rows in split(records, label).items()
        }
        for label in breakdowns
    }
    details["counts"] = {
        "items": len(records),
        "unknown_tokens": sum(record["unknown_tokens"] for record in records),
        "identical_pairs": sum(record["identical"] for record in records),
    }
    return metrics, details
