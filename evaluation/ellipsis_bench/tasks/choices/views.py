"""The figures of a test of choices, its table for the terminal, and its sets."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ellie_dataset.antecedents.templates import BLANK
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.views import (
    NO_TEXT,
    Dots,
    ItemView,
    Line,
    Overview,
    Piece,
    labels_of,
    picked,
)
from ellipsis_metrics.typicality import win

ACCURACIES = {"accuracy": "elided", "accuracy_overt": "spelled out", "accuracy_chat": "chat"}


def figures(result: Result) -> Iterator[Dots]:
    rows = _parts(result)
    caption = "Accuracy by family, with the gap elided and spelled out. The dashed line is chance."
    yield Dots("by-family", caption, picked(rows, ACCURACIES), "accuracy", 0.5)
    effects = picked(rows, {"effect": "elided", "effect_overt": "spelled out"})
    caption = "How much likelier the right option is than the wrong one. The dashed line is chance."
    yield Dots("effect", caption, effects, "effect (nats)", chance=0, share=False)


def overview(result: Result) -> Overview:
    rows = {
        label: {column: estimate["value"] for column, estimate in row.items()}
        for label, row in picked(_parts(result), ACCURACIES).items()
    }
    for rule, scores in result.details["baselines"].items():
        rows[f"({rule.replace('_', ' ')})"] = {"elided": scores["accuracy"]}
    return Overview("Accuracy by family, beside chance and shallow rules", rows)


def item_views(records: Sequence[Record]) -> Iterator[ItemView]:
    scored = (record for record in records if record["margin"] is not None)
    for (_, name), rows in split(scored, lambda record: (record["group"], record["set"])).items():
        margins = [row["margin"] for row in rows]
        counts = {
            "wrong option": sum(margin <= 0 for margin in margins),
            "wrong in chat": sum(row.get("chat_margin") == -1 for row in rows),
            "unanswered in chat": sum(row.get("chat_margin") == 0 for row in rows),
        }
        errors = {kind: f"{kind}: {n} of {len(rows)}" for kind, n in counts.items() if n}
        outcome = fmean(win(margin, 0) for margin in margins)
        labels = labels_of(rows[0], "family") + ["hard"] * (rows[0]["level"] == "hard")
        yield ItemView(name, outcome, [*map(_line, rows)], errors, labels, fmean(margins))


def _parts(result: Result) -> dict:
    families = result.details["by_family"]
    hard = {"hard level": result.details["hard"]} if "hard" in result.details else {}
    return {"(all)": result.metrics} | (families if len(families) > 1 else {}) | hard


def _line(row: Record) -> Line:
    before, _, after = row.get("text", NO_TEXT).partition(BLANK)
    right, wrong, margin = row.get("right", ""), row.get("wrong", ""), row["margin"]
    note = f"chose “{right}” over “{wrong}”" if margin > 0 else f"chose “{wrong}”"
    note = note if margin else f"a tie with “{wrong}”"
    if "overt_margin" in row:
        note += f"; spelled out, {row['overt_margin']:+.2f}"
    if "chat_answer" in row:
        note += (
            f"; asked with A for “{row['chat_options'][0]}”, said “{row['chat_answer'].strip()}”"
        )
    pieces = [Piece(before), Piece(right, marked=True), Piece(after)]
    return Line("", pieces, f"{margin:+.2f}", note, margin <= 0)
