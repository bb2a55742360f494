"""Pairs whose sentences differ in length, so that the total may just favour the shorter."""

from collections.abc import Sequence
from typing import Any

from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.pairs.family import MEANINGS, Pairs, pair_records
from ellipsis_bench.tasks.task import Baselines, Run
from ellipsis_metrics import Sample
from ellipsis_metrics.typicality import win


class UnevenPairs(Pairs):
    meanings = MEANINGS | {"per_token_accuracy": "The accuracy by the mean score of a token."}
    submitted = (*Pairs.submitted, "good_mean", "bad_mean", "shorter")

    def run(self, lm: LanguageModel, items: Sequence[Any], run: Run) -> list[Record]:
        scores = lm.score([text for pair in items for text in (pair.good, pair.bad)])
        labels = [
            {"group": pair.group, "subset": pair.subset}
            | {"good_mean": good.mean, "bad_mean": bad.mean}
            | {"shorter": win(len(pair.bad), len(pair.good))}
            for pair, good, bad in zip(items, scores[::2], scores[1::2], strict=True)
        ]
        return pair_records(labels, scores)

    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        means = [r | {"good_score": r["good_mean"], "bad_score": r["bad_mean"]} for r in records]
        return super().samples(records) | {"per_token_accuracy": self._accuracy(means)}

    def baselines(self, records: Sequence[Record]) -> Baselines:
        scored = [
            record | {"good_score": record["shorter"], "bad_score": 0.5} for record in records
        ]
        shorter = {name: sample.value for name, sample in super().samples(scored).items()}
        return super().baselines(records) | {"shorter_sentence": shorter}
