"""Records and accuracy for any task whose items are a good and a bad sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ellie_dataset.blimp import MinimalPair
from ellie_dataset.spans import differing_spans
from ellipsis_bench.models.types import Advance, Kind, Span, TextScore
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.task import Analysis, Run
from ellipsis_metrics import Estimate, estimate
from ellipsis_metrics.typicality import win

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

DEFAULT_RULES = {"causal": "start-token", "masked": "pll-word-l2r", "encoder": "none"}


@dataclass(frozen=True)
class PairProtocol:
    """Whole sentences are compared and, with `fillers`, so are the phrases that differ."""

    fillers: bool = False

    def rule(self, kind: Kind) -> str:
        return f"{DEFAULT_RULES[kind]},total"

    def run(self, lm: LanguageModel, items: Sequence[MinimalPair], run: Run) -> list[Record]:
        scores = lm.score([text for p in items for text in (p.good, p.bad)], advance=run.advance)
        records = pair_records([{"group": p.group, "subset": p.subset} for p in items], scores)
        for record, good, bad in zip(records, scores[::2], scores[1::2], strict=True):
            if self.fillers and (spans := differing_spans(good.text, bad.text)):
                record["filler_scores"] = [good.span(*spans[0]), bad.span(*spans[1])]
        return records

    def analyse(self, records: Sequence[Record], seed: int) -> Analysis:
        metrics, details = analyse_pairs(records, seed, "subset")
        scored = (r for r in records if None not in r.get("filler_scores", [None]))
        if fillers := [(record["group"], win(*record["filler_scores"])) for record in scored]:
            metrics["filler_accuracy"] = estimate(fillers, seed)
        return metrics, details


def deciding_rule(kind: Kind, word: str) -> str:
    return f"{DEFAULT_RULES[kind]},{word}{'-to-end' if kind == 'causal' else ''}"


def deciding_scores(
    lm: LanguageModel, texts: Sequence[str], spans: Sequence[Span], advance: Advance
) -> list[TextScore]:
    """Score only the word in which two texts differ.

    A causal model reads on to the end: "lachte" may be the start of "lachten", and in "the puppy
    did too" the ellipsis comes after the word.
    """
    if lm.kind == "causal":
        spans = [(start, len(text)) for (start, _), text in zip(spans, texts, strict=True)]
    return lm.score(texts, spans=spans, advance=advance)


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
    if parts and len(split(records, parts)) > 1:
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
