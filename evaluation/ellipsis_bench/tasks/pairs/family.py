"""How often does the good sentence of a pair score higher than the bad one?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ellie_dataset.design.spans import differing_spans
from ellipsis_bench.models import LanguageModel, TextScore
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.pairs.contrast import RULES, contrasted
from ellipsis_bench.tasks.task import Baselines, Family, Run
from ellipsis_bench.tasks.views import Dots, ItemView, Line, labels_of, surprisal_text
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.typicality import win

MEANINGS = {
    "accuracy": "The share of pairs whose good sentence scores higher. A tie counts half.",
    "accuracy_*": "The accuracy on that set of pairs alone.",
    "filler_accuracy": "The accuracy when only the words that differ are scored.",
}


class Pairs(Family):
    meanings = MEANINGS
    submitted: tuple[str, ...] = (
        "group",
        "subset",
        "frame",
        "half",
        "number",
        "good_score",
        "bad_score",
    )
    legend = (
        "The words that differ are underlined. A score is the surprisal of what is scored, so the "
        "good sentence should have the lower."
    )
    baseline_meanings: Mapping[str, str] = {
        "shorter_sentence": "Always the sentence with fewer characters.",
        "always_singular": "Always the singular verb.",
        "nearest_noun": "Agreeing with the noun nearest to the verb.",
    }
    kinds = "subset"
    parts = "subset"  # each value of this field gets a metric of its own
    strata = "subset"
    breakdowns: tuple[str, ...] = ()
    fillers = False  # whether the phrases that differ are also compared alone

    def rule(self, kind: str) -> str:
        return f"{RULES.get(kind, kind)},total"

    def run(self, lm: LanguageModel, items: Sequence[Any], run: Run) -> list[Record]:
        scores = lm.score([text for pair in items for text in (pair.good, pair.bad)])
        records = pair_records([{"group": p.group, "subset": p.subset} for p in items], scores)
        for record, good, bad in zip(records, scores[::2], scores[1::2], strict=True):
            if self.fillers and (spans := differing_spans(good.text, bad.text)):
                record["filler_scores"] = [good.span(*spans[0]), bad.span(*spans[1])]
        return records

    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        samples, parts = {"accuracy": self._accuracy(records)}, split(records, self.parts)
        if len(parts) > 1:
            samples |= {f"accuracy_{name}": self._accuracy(rows) for name, rows in parts.items()}
        scored = (r for r in records if None not in r.get("filler_scores", [None]))
        if fillers := [(record["group"], win(*record["filler_scores"])) for record in scored]:
            samples["filler_accuracy"] = Sample.of_means(fillers)
        return samples

    def baselines(self, records: Sequence[Record]) -> Baselines:
        return {"chance": dict.fromkeys(self.samples(records), 0.5)}

    def details(self, records: Sequence[Record]) -> dict[str, Any]:
        breakdowns = {
            f"by_{label}": {
                name: estimates({"accuracy": self._accuracy(rows)})
                for name, rows in split(records, label).items()
            }
            for label in self.breakdowns
        }
        counts = {
            "items": len(records),
            "unknown_tokens": sum(record.get("unknown_tokens", 0) for record in records),
            "identical_pairs": sum(record.get("identical", 0) for record in records),
        }
        return {**breakdowns, "counts": counts}

    def figures(self, result: Result) -> Iterator[Dots]:
        rows = {
            name.partition("_")[2] or "(overall)": {"accuracy": estimate}
            for name, estimate in result.metrics.items()
            if name.startswith("accuracy")
        }
        for label in self.breakdowns:
            rows |= {f"{label}: {name}": row for name, row in result.details[f"by_{label}"].items()}
        caption = "How often the good sentence scores higher. The dashed line is chance."
        yield Dots("accuracy", caption, rows, "accuracy", 0.5)

    def item_views(self, records: Sequence[Record]) -> Iterator[ItemView]:
        for row in records:
            scores = row["good_score"], row["bad_score"]
            lines = zip(("good", "bad"), contrasted(row), scores, strict=True)
            yield ItemView(
                str(row.get("id", row["group"])),
                won := win(*scores),
                [Line(name, pieces, surprisal_text(score)) for name, pieces, score in lines],
                {"ranking": "the good sentence is not the likelier"} if won < 1 else {},
                labels_of(row, "subset", "frame", "half"),
                scores[0] - scores[1],
            )

    def _accuracy(self, records: Sequence[Record]) -> Sample:
        wins = ((r["group"], win(r["good_score"], r["bad_score"])) for r in records)
        return Sample.of_means(wins, {r["group"]: r.get(self.strata) for r in records})


def pair_records(labels: Sequence[Record], scores: Sequence[TextScore]) -> list[Record]:
    """`scores` has each pair's good sentence and then its bad one."""
    return [
        {
            **label,
            "good": good.text,
            "bad": bad.text,
            "good_score": good.total,
            "bad_score": bad.total,
            "identical": good.ids == bad.ids,
            "unknown_tokens": good.unknown + bad.unknown,
        }
        for label, good, bad in zip(labels, scores[::2], scores[1::2], strict=True)
    ]
