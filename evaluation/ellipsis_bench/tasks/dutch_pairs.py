"""Agreement of a Dutch verb with its elided subject, on minimal pairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dutch_ellipsis_cfg import Pair, agreement_pairs
from ellipsis_bench.models.types import Kind
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.minimal_pairs import (
    PairProtocol,
    deciding_rule,
    deciding_scores,
    pair_records,
)
from ellipsis_bench.tasks.task import Baselines, Run, Sources

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

SIZE = 2400  # half with an attractor, and half their controls
RULES = {
    "always_singular": lambda record: record["number"] == "sg",
    "nearest_noun": lambda record: record["half"] == "control",
}


@dataclass(frozen=True)
class PairItem:
    group: str
    pair: Pair


def load(sources: Sources) -> list[PairItem]:
    return [PairItem(pair.cluster, pair) for pair in agreement_pairs(SIZE, sources.seed)]


class AgreementProtocol(PairProtocol):
    evidence = ("group", "half", "number", "good_score", "bad_score")
    parts = "half"
    breakdowns = ("frame", "number")

    def rule(self, kind: Kind) -> str:
        return deciding_rule(kind, "verb")

    def run(self, lm: LanguageModel, items: Sequence[PairItem], run: Run) -> list[Record]:
        pairs = [item.pair for item in items]
        texts = [text for pair in pairs for text in (pair.good, pair.bad)]
        spans = [span for pair in pairs for span in (pair.good_span, pair.bad_span)]
        labels = [
            {
                "id": pair.id,
                "group": pair.cluster,
                "frame": pair.frame,
                "number": pair.number,
                "half": "attractor" if pair.attractor else "control",
            }
            for pair in pairs
        ]
        return pair_records(labels, deciding_scores(lm, texts, spans, run.advance))

    def baselines(self, records: Sequence[Record]) -> Baselines:
        baselines = super().baselines(records)
        for name, is_right in RULES.items():
            scored = [r | {"good_score": is_right(r), "bad_score": 0.5} for r in records]
            baselines[name] = {m: sample.value for m, sample in self.samples(scored).items()}
        return baselines
