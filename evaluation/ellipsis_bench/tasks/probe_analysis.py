"""From the probe's records to its metrics, by layer, grammar and depth, with controls."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from dutch_ellipsis_cfg import Sentence
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.task import Analysis
from ellipsis_metrics import Estimate
from ellipsis_metrics.links import Counts, link_counts, pooled
from ellipsis_metrics.statistics import estimate_ratio

Tally = list[int]  # right links, predicted links, right elided links
System = Callable[[Record], list[Tally]]  # a sentence's tally under each seed


def tally(sentence: Sentence, predicted: Iterable[tuple[int, int]]) -> Tally:
    links = list(predicted)
    counts = link_counts(links, sentence.links)
    return [counts.hits, counts.predicted, link_counts(links, sentence.elided).hits]


def best_layer(records: Sequence[Record]) -> int:
    """The layer with the highest validation F1. Of equals, the lowest."""
    validation = split(records, "subset")["validation"]
    return int(max(records[0]["probe"], key=lambda layer: fmean(_f1_by_seed(validation, layer))))


def analyse(records: Sequence[Record], seed: int) -> Analysis:
    layer, last = str(best_layer(records)), list(records[0]["probe"])[-1]
    systems: dict[str, System] = {
        "chosen_layer": lambda record: record["probe"][layer],
        "last_layer": lambda record: record["probe"][last],
        "random_encoder": lambda record: record["random_encoder"][layer],
        "random_encoder_last_layer": lambda record: record["random_encoder"][last],
        "word_order": lambda record: [record["word_order"]],
    }
    sets = split(records, lambda record: record["subset"].partition("-")[0])
    subsets = sets | split(records, "subset")
    details: dict[str, Any] = {"layer": int(layer), "last": int(last)}
    for name, system in systems.items():
        details[name] = {subset: _measures(rows, system, seed) for subset, rows in subsets.items()}
    details["f1_by_layer_and_seed"] = {
        subset: [_f1_by_seed(rows, each) for each in records[0]["probe"]]
        for subset, rows in subsets.items()
    }
    details["subsets"] = {subset: _describe(rows) for subset, rows in subsets.items()}
    details["counts"] = {"items": len(records)}
    metrics = {
        f"{name}_{measure}": value
        for name in sets
        for measure, value in details["chosen_layer"][name].items()
    }
    metrics |= {f"{name}_f1_last_layer": details["last_layer"][name]["f1"] for name in sets}
    return metrics, details


def _measures(records: Sequence[Record], system: System, seed: int) -> dict[str, Estimate]:
    """Counts are pooled over sentences and seeds; the interval resamples sentences."""
    ratios: dict[str, list[tuple[str, float, float]]] = {}
    for record in records:
        tallies = system(record)
        hits, predicted, elided = map(sum, zip(*tallies, strict=True))
        gold, gold_elided, pairs = (
            record[n] * len(tallies) for n in ("gold", "gold_elided", "pairs")
        )
        measures = Counts(hits, predicted, gold).ratios()
        measures["accuracy"] = (pairs - (predicted - hits) - (gold - hits), pairs)
        if gold_elided:
            measures["elided_recall"] = (elided, gold_elided)
        for name, (above, below) in measures.items():
            ratios.setdefault(name, []).append((record["group"], above, below))
    return {name: estimate_ratio(rows, seed) for name, rows in ratios.items()}


def _f1_by_seed(records: Sequence[Record], layer: str) -> list[float]:
    rows = (
        [Counts(hits, found, r["gold"]) for hits, found, _ in r["probe"][layer]] for r in records
    )
    return [pooled(counts)["f1"] for counts in zip(*rows, strict=True)]


def _describe(records: Sequence[Record]) -> dict[str, float]:
    names = ("pairs", "gold", "gold_elided", "gapping", "subject_ellipsis")
    totals = {name: sum(record[name] for record in records) for name in names}
    share = totals["gold"] / totals["pairs"]
    # The accuracy of linking every pair, and of linking none.
    return {
        "sentences": len(records),
        **totals,
        "true_baseline": share,
        "false_baseline": 1 - share,
    }
