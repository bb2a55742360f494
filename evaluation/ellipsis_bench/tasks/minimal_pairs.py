"""Records and accuracy for any task whose items are a good and a bad sentence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ellie_dataset.spans import differing_spans
from ellipsis_bench.models.types import Advance, Kind, Span, TextScore
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.grouping import means, split
from ellipsis_bench.tasks.task import Baselines, Run, TaskProtocol
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.typicality import win

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

DEFAULT_RULES = {"causal": "start-token", "masked": "pll-word-l2r", "encoder": "none"}


class PairProtocol(TaskProtocol):
    """Whole sentences are compared and, with `fillers`, so are the phrases that differ."""

    design = "pairs"
    evidence: tuple[str, ...] = ("group", "subset", "good_score", "bad_score", "filler_scores")
    parts = "subset"  # each value of this field gets a metric of its own
    breakdowns: tuple[str, ...] = ()

    def __init__(self, fillers: bool = False) -> None:
        self.fillers = fillers

    def rule(self, kind: Kind) -> str:
        return f"{DEFAULT_RULES[kind]},total"

    def run(self, lm: LanguageModel, items: Sequence[Any], run: Run) -> list[Record]:
        scores = lm.score([text for p in items for text in (p.good, p.bad)], advance=run.advance)
        records = pair_records([{"group": p.group, "subset": p.subset} for p in items], scores)
        for record, good, bad in zip(records, scores[::2], scores[1::2], strict=True):
            if self.fillers and (spans := differing_spans(good.text, bad.text)):
                record["filler_scores"] = [good.span(*spans[0]), bad.span(*spans[1])]
        return records

    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        samples, parts = _accuracy(records), split(records, self.parts)
        if len(parts) > 1:
            samples |= {f"accuracy_{name}": _accuracy(r)["accuracy"] for name, r in parts.items()}
        scored = (r for r in records if None not in r.get("filler_scores", [None]))
        fillers = [(record["group"], win(*record["filler_scores"])) for record in scored]
        return samples | means({"filler_accuracy": fillers})

    def baselines(self, records: Sequence[Record]) -> Baselines:
        return {"chance": dict.fromkeys(self.samples(records), 0.5)}

    def details(self, records: Sequence[Record], seed: int) -> dict[str, Any]:
        details: dict[str, Any] = {
            f"by_{label}": {
                name: estimates(_accuracy(rows), seed)
                for name, rows in split(records, label).items()
            }
            for label in self.breakdowns
        }
        details["counts"] = {
            "items": len(records),
            "unknown_tokens": sum(record["unknown_tokens"] for record in records),
            "identical_pairs": sum(record["identical"] for record in records),
        }
        return details


def _accuracy(records: Sequence[Record]) -> dict[str, Sample]:
    """A tie counts half."""
    wins = ((r["group"], win(r["good_score"], r["bad_score"])) for r in records)
    return {"accuracy": Sample.of_means(wins)}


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
