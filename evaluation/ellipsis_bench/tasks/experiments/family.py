"""Score each sentence of a factorial experiment, whole and by region."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from ellipsis_bench.inputs.regions import score_passages
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record, Result
from ellipsis_bench.tasks.experiments import analysis, views
from ellipsis_bench.tasks.experiments.stimuli import Stimulus
from ellipsis_bench.tasks.pairs.contrast import RULES
from ellipsis_bench.tasks.task import Baselines, Family, Run
from ellipsis_bench.tasks.views import Figure
from ellipsis_metrics import Sample

MEANINGS = {
    "*rating_correlation": "Spearman's correlation of sentences' log-probabilities and ratings.",
    "*effect_*:*": "An interaction: how much one factor changes the other's effect, in bits.",
    "*effect_*": "The sentence's surprisal at a level less that at the first level, in bits.",
}
KEPT = ("group", "subset", "rating", "raters", "region_ratings", "reliability")


class Experiment(Family):
    meanings = MEANINGS
    baseline_meanings = {  # noqa: RUF012
        "no_effect": "What a model gets that ignores the factors and the ratings.",
        "people": "The same measure on people's ratings.",
        "ceiling": "The highest correlation to expect, given how far the raters agree.",
    }
    submitted = (*KEPT, "levels", "surprisal", "regions", "unknown_tokens")
    unranked: tuple[str, ...] = ("*effect_*",)
    legend = "A sentence's score is its surprisal: the higher, the less likely the model finds it."

    def rule(self, kind: str) -> str:
        return f"{RULES.get(kind, kind)},regions"

    def run(self, lm: LanguageModel, items: Sequence[Stimulus], run: Run) -> list[Record]:
        scores = score_passages(lm, [item.passage for item in items])
        return [
            {name: getattr(item, name) for name in KEPT}
            | {"levels": dict(item.levels), "sentence": item.passage.sentence}
            | {"region_texts": dict(item.passage.regions) if regions else {}, "regions": regions}
            | {"surprisal": -score.total / math.log(2), "unknown_tokens": score.unknown}
            for item, (score, regions) in zip(items, scores, strict=True)
        ]

    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        return analysis.samples(records)

    def baselines(self, records: Sequence[Record]) -> Baselines:
        ceiling = analysis.ceiling(records)
        found = {} if ceiling is None else {"ceiling": {"rating_correlation": ceiling}}
        return {"no_effect": dict.fromkeys(self.samples(records), 0.0)} | found

    def details(self, records: Sequence[Record]) -> dict[str, Any]:
        return analysis.details(records) | counts(records)

    def figures(self, result: Result) -> Iterator[Figure]:
        return views.figures(result.details)

    def data(self, records: Sequence[Record]) -> dict[str, list[dict[str, Any]]]:
        return views.data(records)

    item_views = staticmethod(views.item_views)


def counts(records: Sequence[Record]) -> dict[str, Any]:
    unknown = sum(record["unknown_tokens"] for record in records)
    return {"counts": {"items": len(records), "unknown_tokens": unknown}}
