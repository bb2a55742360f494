"""The probe's figures, its table for the terminal, and its sentences with their links."""

from collections.abc import Iterator, Sequence

from ellipsis_bench.results.result import Record, Result
from ellipsis_bench.tasks.dutch_probe.analysis import (
    CHOOSING,
    chosen_layers,
    f1_by_layer,
    is_second,
)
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
from ellipsis_metrics import Estimate
from ellipsis_metrics.links import Counts, pooled

RECALLS = {"gapped_recall": "gapped", "subject_elided_recall": "subject elided"}
ENCODERS = {"probe": "", "random_encoder": ", random encoder"}
PROBES = {
    "chosen_layer": "chosen layer",
    "last_layer": "last layer",
    "random_encoder": "random encoder",
    "word_order": "word-order rule",
    "commas": "with commas",
}
ARCS = {"sources": "verbs", "targets": "nouns", "links": "links", "dashed": "elided"}


def figures(result: Result) -> Iterator[Figure]:
    details = result.details
    by_seed, by_layer = details["f1_by_layer_and_seed"], f1_by_layer(result.items)
    curves = {
        name: [
            (f1, min(own), max(own)) for f1, own in zip(by_layer[name], by_seed[name], strict=True)
        ]
        for name in by_layer
        if not is_second(name)
    }
    caption = "The treebank's probe by layer, with its seeds pooled and their range."
    yield Curves(
        "by-layer",
        f"{caption} The dashed layer was chosen.",
        curves,
        "layer",
        "F1",
        details["layer"],
    )
    if unseen := details.get("unseen_by_layer"):
        recalls = {
            kind + note: [_band(layer[measure]) for layer in unseen[encoder]]
            for encoder, note in ENCODERS.items()
            for measure, kind in RECALLS.items()
            if measure in unseen[encoder][0]
        }
        caption = "The second probe's recall by layer, in sentences with unseen words."
        if recalls:
            yield Curves("unseen", caption, recalls, "layer", "recall", details["second_layer"])
    subsets = {
        name: name.replace("-", ", depth ") for name in details["subsets"] if "-" in name
    } | {"test": "treebank test"}
    for measure, slug, axis in (("f1", "by-depth", "F1"), ("elided_recall", "elided", "recall")):
        rows = {
            label: {
                series: details[system][subset][measure]
                for system, series in PROBES.items()
                if system in details
            }
            for subset, label in subsets.items()
            if measure in details["chosen_layer"][subset]
        }
        subject = "The probe" if measure == "f1" else "Links across an ellipsis,"
        caption = f"{subject} by grammar and depth, beside the controls."
        if rows:
            yield Dots(slug, f"{caption} The unseen sets are the second probe's.", rows, axis)


def _band(estimate: Estimate) -> tuple[float, float, float]:
    value = estimate["value"]
    return value, estimate["low"] or value, estimate["high"] or value


def overview(result: Result) -> Overview:
    details = result.details
    rows = {
        "chosen layer": ("chosen_layer", "f1"),
        "  recall, gapped": ("chosen_layer", "gapped_recall"),
        "  recall, subject elided": ("chosen_layer", "subject_elided_recall"),
        "last layer": ("last_layer", "f1"),
        "random encoder": ("random_encoder", "f1"),
        "word-order rule": ("word_order", "f1"),
        "  with commas": ("commas", "f1"),
    }
    shown = [name for name in details["subsets"] if "-" not in name and name not in CHOOSING]
    values = {
        label: {
            name: found["value"] for name in shown if (found := details[system][name].get(measure))
        }
        for label, (system, measure) in rows.items()
        if system in details
    }
    title = f"F1 of the treebank's probe, at layer {details['layer']}"
    if "second_layer" in details:
        title += f", and of the second (unseen), at layer {details['second_layer']}"
    return Overview(title, values)


def item_views(records: Sequence[Record]) -> Iterator[ItemView]:
    """The links are those of the first seed's probe, at the chosen layer."""
    layers = chosen_layers(records)
    for row in records:
        hits, predicted, elided, *_ = row["probe"][layers[is_second(row["subset"])]][0]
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
