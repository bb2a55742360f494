"""From the probe's records to its metrics, by layer, grammar and depth, with controls."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from dutch_ellipsis_cfg import Sentence
from ellipsis_bench.results.result import Record, split
from ellipsis_bench.tasks.task import Baselines
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.links import Counts, link_counts, pooled

Tally = list[int]  # right links, predicted links, right elided links
System = Callable[[Record], list[Tally]]  # a sentence's tally under each seed

RULES: dict[str, System] = {
    "every_pair": lambda record: [[record["gold"], record["pairs"], record["gold_elided"]]],
    "word_order": lambda record: [record["word_order"]],
}


def tally(sentence: Sentence, predicted: Iterable[tuple[int, int]]) -> Tally:
    links = list(predicted)
    counts = link_counts(links, sentence.links)
    return [counts.hits, counts.predicted, link_counts(links, sentence.elided).hits]


def best_layer(records: Sequence[Record]) -> int:
    """The layer with the highest validation F1. Of equals, the lowest."""
    validation = split(records, "subset")["validation"]
    return int(max(records[0]["probe"], key=lambda layer: fmean(_f1_by_seed(validation, layer))))


def samples(records: Sequence[Record]) -> dict[str, Sample]:
    systems = _systems(records)
    return _by_set(records, systems["chosen_layer"]) | {
        f"{name}_last_layer": sample
        for name, sample in _by_set(records, systems["last_layer"]).items()
        if name.endswith("_f1")
    }


def baselines(records: Sequence[Record]) -> Baselines:
    """Linking at random has no one F1, so linking every pair stands for knowing nothing."""
    return {
        name: {metric: sample.value for metric, sample in _by_set(records, rule).items()}
        for name, rule in RULES.items()
    }


def details(records: Sequence[Record]) -> dict[str, Any]:
    subsets = _sets(records) | split(records, "subset")
    details: dict[str, Any] = {"layer": best_layer(records), "last": int(_last_layer(records))}
    for name, system in _systems(records).items():
        details[name] = {
            subset: estimates(_measures(rows, system)) for subset, rows in subsets.items()
        }
    details["f1_by_layer_and_seed"] = {
        subset: [_f1_by_seed(rows, each) for each in records[0]["probe"]]
        for subset, rows in subsets.items()
    }
    details["subsets"] = {subset: _describe(rows) for subset, rows in subsets.items()}
    return details | {"counts": {"items": len(records)}}


def f1_by_layer(records: Sequence[Record]) -> dict[str, list[float]]:
    """Pooled over seeds, as the headline is."""

    def f1(rows: Sequence[Record], layer: str) -> float:
        counts = (Counts(hits, n, r["gold"]) for r in rows for hits, n, _ in r["probe"][layer])
        return pooled(counts)["f1"]

    layers = records[0]["probe"]
    return {name: [f1(rows, layer) for layer in layers] for name, rows in _sets(records).items()}


def _last_layer(records: Sequence[Record]) -> str:
    return str(list(records[0]["probe"])[-1])


def _systems(records: Sequence[Record]) -> dict[str, System]:
    layer, last = str(best_layer(records)), _last_layer(records)
    return {
        "chosen_layer": lambda record: record["probe"][layer],
        "last_layer": lambda record: record["probe"][last],
        "random_encoder": lambda record: record["random_encoder"][layer],
        "random_encoder_last_layer": lambda record: record["random_encoder"][last],
        "word_order": RULES["word_order"],
    }


def _sets(records: Sequence[Record]) -> dict[str, list[Record]]:
    """The treebank's splits, and each grammar with its depths together."""
    return split(records, lambda record: record["subset"].partition("-")[0])


def _by_set(records: Sequence[Record], system: System) -> dict[str, Sample]:
    return {
        f"{name}_{measure}": sample
        for name, rows in _sets(records).items()
        for measure, sample in _measures(rows, system).items()
    }


def _measures(records: Sequence[Record], system: System) -> dict[str, Sample]:
    """Counts are pooled over sentences and seeds; each subset is a stratum of sentences."""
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
    subsets = {record["group"]: record["subset"] for record in records}
    return {name: Sample.of_ratios(rows, subsets) for name, rows in ratios.items()}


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
