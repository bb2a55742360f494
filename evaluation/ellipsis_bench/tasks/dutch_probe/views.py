"""The probe's figures, its table for the terminal, and its sentences with their links."""

from collections.abc import Iterator, Sequence

from ellipsis_bench.results.result import Record, Result
from ellipsis_bench.tasks.dutch_probe.analysis import best_layer, f1_by_layer
from ellipsis_bench.tasks.views import (
    NO_TEXT,
    Curves,
    Dots,
    Figure,
    ItemView,
    Line,
    Overview,
    Piece,
    labels_of,
)
from ellipsis_metrics.links import Counts, pooled

SETS = ("validation", "test", "base", "np", "vp", "hard")
PROBES = {
    "chosen_layer": "chosen layer",
    "last_layer": "last layer",
    "random_encoder": "random encoder",
    "word_order": "word-order rule",
}
ARCS = {"sources": "verbs", "targets": "nouns", "links": "links", "dashed": "elided"}


def figures(result: Result) -> Iterator[Figure]:
    details = result.details
    by_seed, by_layer = details["f1_by_layer_and_seed"], f1_by_layer(result.items)
    curves = {
        name: [
            (f1, min(own), max(own)) for f1, own in zip(by_layer[name], by_seed[name], strict=True)
        ]
        for name in SETS
    }
    caption = "The probe by layer, from the embeddings at 0, with its seeds pooled and their range."
    yield Curves(
        "by-layer",
        f"{caption} The dashed layer was chosen.",
        curves,
        "layer",
        "F1",
        details["layer"],
    )
    subsets = {
        name: name.replace("-", ", depth ") for name in details["subsets"] if "-" in name
    } | {"test": "treebank test"}
    for measure, slug, axis in (("f1", "by-depth", "F1"), ("elided_recall", "elided", "recall")):
        rows = {
            label: {series: details[system][subset][measure] for system, series in PROBES.items()}
            for subset, label in subsets.items()
            if measure in details["chosen_layer"][subset]
        }
        subject = "The probe" if measure == "f1" else "Links across an ellipsis,"
        caption = f"{subject} by grammar and depth, beside the controls."
        yield Dots(slug, caption, rows, axis)


def overview(result: Result) -> Overview:
    details = result.details
    rows = {
        f"layer {details['layer']}, chosen": ("chosen_layer", "f1"),
        "  recall of elided links": ("chosen_layer", "elided_recall"),
        f"layer {details['last']}, last": ("last_layer", "f1"),
        "random encoder": ("random_encoder", "f1"),
        "word-order rule": ("word_order", "f1"),
    }
    values = {
        label: {
            name: found["value"] for name in SETS if (found := details[system][name].get(measure))
        }
        for label, (system, measure) in rows.items()
    }
    return Overview("The probe's F1, beside its controls", values)


def item_views(records: Sequence[Record]) -> Iterator[ItemView]:
    """The links are those of the first seed's probe, at the chosen layer."""
    layer = str(best_layer(records))
    for row in records:
        hits, predicted, elided = row["probe"][layer][0]
        missed_elided = row["gold_elided"] - elided
        counts = {
            "missed overt link": row["gold"] - hits - missed_elided,
            "missed elided link": missed_elided,
            "wrong link": predicted - hits,
        }
        errors = {kind: f"{n} {kind}{'s' * (n > 1)}" for kind, n in counts.items() if n}
        f1 = pooled([Counts(hits, predicted, row["gold"])])["f1"]
        line = Line("", [Piece(row.get("text", NO_TEXT))], f"F1 {f1:.2f}")
        arcs = {key: row.get(field) for key, field in (ARCS | {"predicted": "predicted"}).items()}
        yield ItemView(
            row["group"],
            f1,
            [line],
            errors,
            labels_of(row, "subset"),
            hits,
            {} if None in arcs.values() else arcs,
        )
