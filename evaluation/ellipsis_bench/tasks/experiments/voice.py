"""Poppels and Kehler's four experiments. The second crosses voice mismatch with ellipsis."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from ellie_dataset.upstream.poppels_kehler import FACTORS, judgements
from ellipsis_bench.inputs.regions import Passage
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.experiments import analysis, views
from ellipsis_bench.tasks.experiments.family import MEANINGS, Experiment, counts
from ellipsis_bench.tasks.experiments.stimuli import Stimulus, Trial, stimuli
from ellipsis_bench.tasks.sources import Sources
from ellipsis_bench.tasks.task import Baselines
from ellipsis_bench.tasks.views import Figure, Overview
from ellipsis_metrics import Sample
from ellipsis_metrics.factorial import mean_of

MAIN, INTERACTION = "expt2", "voice:ellipsis"


def load(sources: Sources) -> list[Stimulus]:
    found = []
    for number in FACTORS:
        trials = [
            Trial(
                f"expt{number}-{j.item}",
                j.levels,
                Passage.whole(j.sentence),
                j.participant,
                j.rating,
            )
            for j in judgements(number, sources.data_dir)
        ]
        found += stimuli(trials, f"expt{number}")
    return found


class VoiceMismatch(Experiment):
    meanings = {
        "interaction": "How much more a mismatch costs when elided than when spelled out, in nats.",
        "items_with_interaction": "The share of items on which a mismatch costs more if elided.",
    } | MEANINGS

    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        parts = {name: analysis.samples(rows) for name, rows in split(records, "subset").items()}
        items, nats = _interactions(records, lambda record: record["surprisal"] * math.log(2))
        return {
            "interaction": mean_of(items, nats),
            "items_with_interaction": _share(items, nats),
            "rating_correlation": parts[MAIN].pop("rating_correlation"),
        } | {f"{part}_{name}": each for part, row in parts.items() for name, each in row.items()}

    def baselines(self, records: Sequence[Record]) -> Baselines:
        ceilings = {
            f"{name}_rating_correlation".removeprefix(f"{MAIN}_"): analysis.ceiling(rows) or 0
            for name, rows in split(records, "subset").items()
        }
        people = _share(*_interactions(records, lambda record: -record["rating"]))
        return {
            "chance": {
                "interaction": 0.0,
                "items_with_interaction": 0.5,
                "rating_correlation": 0.0,
            },
            "people": {"items_with_interaction": people.value},
            "ceiling": ceilings,
        }

    def details(self, records: Sequence[Record]) -> dict[str, Any]:
        parts = {name: analysis.details(rows) for name, rows in split(records, "subset").items()}
        return {"by_experiment": parts} | counts(records)

    def figures(self, result: Result) -> Iterator[Figure]:
        parts = result.details["by_experiment"]
        for name in dict.fromkeys([MAIN, *parts]):
            yield from views.figures(parts[name], f"{name}-", f"Experiment {name[-1]}: ")

    def overview(self, result: Result) -> Overview:
        part = result.details["by_experiment"][MAIN]
        cells = zip(
            part["by_region"][analysis.WHOLE]["means"], part["people"]["means"], strict=True
        )
        rows = {
            f"{model['levels'][0]}, {'elided' if model['levels'][1] == 'yes' else 'spelled out'}": {
                "surprisal (bits)": model["mean"]["value"],
                "people (1 to 5)": people["mean"]["value"],
            }
            for model, people in cells
        }
        return Overview("Voice mismatch, in experiment 2", rows)

    def data(self, records: Sequence[Record]) -> dict[str, list[dict[str, Any]]]:
        parts = split(records, "subset").items()
        return {f"{name}-long": views.data(rows)["long"] for name, rows in parts}


def _interactions(records: Sequence[Record], cost: analysis.Measure) -> tuple[Sequence[Any], Any]:
    table = analysis.design(split(records, "subset")[MAIN], cost)
    return table.items, table.contrasts()[INTERACTION]


def _share(items: Sequence[Any], values: Sequence[float]) -> Sample:
    return Sample.of_means(zip(items, (float(value > 0) for value in values), strict=True))
