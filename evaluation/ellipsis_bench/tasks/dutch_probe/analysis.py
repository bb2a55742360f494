"""From the probes' records to their metrics, by layer, grammar and depth, with controls."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from dutch_ellipsis_cfg import Sentence
from ellipsis_bench.results.result import Record, split
from ellipsis_bench.tasks.task import Baselines
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.links import Counts, link_counts, pooled

Tally = list[int]  # links that are right, predicted, right and elided, and right and gapped
System = Callable[[Record], list[Tally]]  # a sentence's tally under each seed

SECOND = ("taught", "tuning", "unseen")  # the sets of the probe that learns on generated sentences
CHOOSING = ("validation", "tuning")  # the sets on which each probe's layer is chosen
RULES: dict[str, System] = {
    "every_pair": lambda r: [[r["gold"], r["pairs"], r["gold_elided"], r.get("gold_gapped", 0)]],
    "word_order": lambda record: [record["word_order"]],
}


def is_second(subset: str) -> bool:
    return subset.startswith(SECOND)


def tally(sentence: Sentence, predicted: Iterable[tuple[int, int]]) -> Tally:
    links = list(predicted)
    kinds = (sentence.links, sentence.elided, sentence.gapped)
    hits, *elided = (link_counts(links, gold).hits for gold in kinds)
    return [hits, len(links), *elided]


def best_layer(records: Sequence[Record], encoder: str = "probe") -> int:
    """Of one probe's records, the layer with the highest validation F1. Of equals, the lowest."""
    rows = [record for record in records if record["subset"] in CHOOSING]
    return int(max(rows[0][encoder], key=lambda layer: fmean(_f1_by_seed(rows, layer, encoder))))


def chosen_layers(records: Sequence[Record], encoder: str = "probe") -> dict[bool, str]:
    """By whether the probe is the second. The first one's control reads the model's best layer."""
    probes = split(records, lambda record: is_second(record["subset"])).items()
    return {second: str(best_layer(own, encoder if second else "probe")) for second, own in probes}


def samples(records: Sequence[Record]) -> dict[str, Sample]:
    systems = _systems(records)
    return _by_set(records, systems["chosen_layer"]) | {
        f"{name}_last_layer": sample
        for name, sample in _by_set(records, systems["last_layer"]).items()
        if name.endswith("_f1")
    }


def baselines(records: Sequence[Record]) -> Baselines:
    """Linking at random has no one F1, so linking every pair stands for knowing nothing."""
    control = {n: s for n, s in _systems(records).items() if n in ("commas", "random_encoder")}
    return {
        name: {metric: sample.value for metric, sample in _by_set(records, rule).items()}
        for name, rule in (RULES | control).items()
    }


def details(records: Sequence[Record]) -> dict[str, Any]:
    subsets, layers = sets(records) | split(records, "subset"), chosen_layers(records)
    details: dict[str, Any] = {"layer": int(layers[False]), "last": int(_last_layer(records))}
    for name, system in _systems(records).items():
        details[name] = {
            subset: estimates(_measures(rows, system)) for subset, rows in subsets.items()
        }
    details["f1_by_layer_and_seed"] = {
        subset: [_f1_by_seed(rows, each) for each in records[0]["probe"]]
        for subset, rows in subsets.items()
    }
    if unseen := subsets.get("unseen"):
        details["second_layer"] = int(layers[True])
        details["unseen_by_layer"] = {
            encoder: [
                estimates(_measures(unseen, _at(encoder, {True: layer})))
                for layer in unseen[0][encoder]
            ]
            for encoder in ("probe", "random_encoder")
        }
    details["subsets"] = {subset: _describe(rows) for subset, rows in subsets.items()}
    return details | {"counts": {"items": len(records)}}


def f1_by_layer(records: Sequence[Record]) -> dict[str, list[float]]:
    """Pooled over seeds, as the headline is."""

    def f1(rows: Sequence[Record], layer: str) -> float:
        counts = (Counts(hits, n, r["gold"]) for r in rows for hits, n, *_ in r["probe"][layer])
        return pooled(counts)["f1"]

    layers = records[0]["probe"]
    return {name: [f1(rows, layer) for layer in layers] for name, rows in sets(records).items()}


def sets(records: Sequence[Record]) -> dict[str, list[Record]]:
    """The treebank's splits, and each generated set with its depths together."""
    return split(records, lambda record: record["subset"].partition("-")[0])


def _last_layer(records: Sequence[Record]) -> str:
    return str(list(records[0]["probe"])[-1])


def _at(encoder: str, layers: dict[bool, str]) -> System:
    return lambda record: record[encoder][layers[is_second(record["subset"])]]


def _systems(records: Sequence[Record]) -> dict[str, System]:
    last = dict.fromkeys((False, True), _last_layer(records))
    systems = {
        "chosen_layer": _at("probe", chosen_layers(records)),
        "last_layer": _at("probe", last),
    }
    if "random_encoder" in records[0]:  # a result that was submitted before version 3 has none
        systems["random_encoder"] = _at("random_encoder", chosen_layers(records, "random_encoder"))
        systems["random_encoder_last_layer"] = _at("random_encoder", last)
    if "commas" in records[0]:
        systems["commas"] = lambda record: [record["commas"]]
    return systems | {"word_order": RULES["word_order"]}


def _by_set(records: Sequence[Record], system: System) -> dict[str, Sample]:
    return {
        f"{name}_{measure}": sample
        for name, rows in sets(records).items()
        for measure, sample in _measures(rows, system).items()
    }


def _measures(records: Sequence[Record], system: System) -> dict[str, Sample]:
    """Counts are pooled over sentences and seeds; each subset is a stratum of sentences."""
    ratios: dict[str, list[tuple[str, float, float]]] = {}
    for record in records:
        tallies = system(record)
        hits, predicted, elided, *gapped = map(sum, zip(*tallies, strict=True))
        gold, gold_elided, pairs = (
            record[n] * len(tallies) for n in ("gold", "gold_elided", "pairs")
        )
        measures = Counts(hits, predicted, gold).ratios()
        measures["accuracy"] = (pairs - (predicted - hits) - (gold - hits), pairs)
        recalls = {"elided_recall": (elided, gold_elided)}
        if "gold_gapped" in record:  # from version 3 on
            gold_gapped = record["gold_gapped"] * len(tallies)
            recalls["gapped_recall"] = (gapped[0], gold_gapped)
            recalls["subject_elided_recall"] = (elided - gapped[0], gold_elided - gold_gapped)
        measures |= {name: ratio for name, ratio in recalls.items() if ratio[1]}
        for name, (above, below) in measures.items():
            ratios.setdefault(name, []).append((record["group"], above, below))
    subsets = {record["group"]: record["subset"] for record in records}
    return {name: Sample.of_ratios(rows, subsets) for name, rows in ratios.items()}


def _f1_by_seed(records: Sequence[Record], layer: str, encoder: str = "probe") -> list[float]:
    rows = ([Counts(hits, n, r["gold"]) for hits, n, *_ in r[encoder][layer]] for r in records)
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
