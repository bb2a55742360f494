"""Agreement of a Dutch verb with its elided subject, on minimal pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

from dutch_ellipsis_cfg import Pair, agreement_pairs
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.pairs.contrast import deciding_rule, deciding_scores
from ellipsis_bench.tasks.pairs.family import MEANINGS, Pairs, pair_records
from ellipsis_bench.tasks.sources import Sources
from ellipsis_bench.tasks.task import Baselines, Run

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


class Agreement(Pairs):
    meanings = {
        "accuracy_attractor": "The accuracy where a noun of the other number precedes the verb.",
        "accuracy_control": "The accuracy where that noun has the subject's number.",
    } | MEANINGS
    parts, strata = "half", "frame"
    kinds = "frame"
    breakdowns = ("frame", "number")

    def rule(self, kind: str) -> str:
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
        return pair_records(labels, deciding_scores(lm, texts, spans))

    def baselines(self, records: Sequence[Record]) -> Baselines:
        baselines = super().baselines(records)
        for name, is_right in RULES.items():
            scored = [r | {"good_score": is_right(r), "bad_score": 0.5} for r in records]
            baselines[name] = {m: sample.value for m, sample in self.samples(scored).items()}
        return baselines
