"""The figures of a test of choices, its table for the terminal, and its sets."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from ellie_dataset.antecedents.templates import BLANK
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.choices.analysis import SET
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

ACCURACIES = {
    "accuracy": "elided",
    "accuracy_partial": "elided, in part",
    "accuracy_overt": "spelled out",
    "accuracy_chat": "chat",
    "accuracy_overt_chat": "chat, spelled out",
}
EFFECTS = {"effect": "elided", "effect_partial": "elided, in part", "effect_overt": "spelled out"}


def figures(result: Result) -> Iterator[Dots]:
    rows = _parts(result)
    caption = "Accuracy by family, with the gap elided and spelled out. The dashed line is chance."
    yield Dots("by-family", caption, picked(rows, ACCURACIES), "accuracy", 0.5)
    if EFFECTS.keys() & result.metrics:
        caption = "How much likelier the right option is than the wrong. The dashed line is chance."
        yield Dots("effect", caption, picked(rows, EFFECTS), "effect (nats)", chance=0, share=False)


def overview(result: Result) -> Overview:
    rows = {
        label: {column: estimate["value"] for column, estimate in row.items()}
        for label, row in picked(_parts(result), ACCURACIES).items()
    }
    whole = next((ACCURACIES[m] for m in ("accuracy", "accuracy_chat") if m in result.metrics), "")
    for rule, scores in result.details["baselines"].items() if whole else ():
        rows[f"({rule.replace('_', ' ')})"] = {whole: scores.get("accuracy", 0.5)}
    return Overview("Accuracy by family, beside chance and shallow rules", rows)


def item_views(records: Sequence[Record]) -> Iterator[ItemView]:
    scored = (record for record in records if _margin(record) is not None)
    for (_, name), rows in split(scored, SET).items():
        margins = [_margin(row) for row in rows]
        counts = {
            "wrong option": sum(
                row.get("margin") is not None and row["margin"] <= 0 for row in rows
            ),
            "wrong in chat": sum(row.get("chat_margin") == -1 for row in rows),
            "unanswered in chat": sum(row.get("chat_margin") == 0 for row in rows),
        }
        errors = {kind: f"{kind}: {n} of {len(rows)}" for kind, n in counts.items() if n}
        outcome = fmean(win(margin, 0) for margin in margins)
        labels = labels_of(rows[0], "family", "level")
        yield ItemView(name, outcome, [*map(_line, rows)], errors, labels, fmean(margins))


def _margin(row: Record) -> Any:
    """In nats or, where the model gave none, from its answer in chat."""
    return row.get("chat_margin") if row.get("margin") is None else row["margin"]


def _parts(result: Result) -> dict:
    families = result.details["by_family"]
    hard = {"hard level": result.details["hard"]} if "hard" in result.details else {}
    return {"(all)": result.metrics} | (families if len(families) > 1 else {}) | hard


def _line(row: Record) -> Line:
    before, _, after = row.get("text", NO_TEXT).partition(BLANK)
    right, wrong, margin = row.get("right", ""), row.get("wrong", ""), _margin(row)
    note = "prefers “{}” to “{}”".format(*((right, wrong) if margin > 0 else (wrong, right)))
    note = note if right else f"prefers the {'right' if margin > 0 else 'wrong'} option"
    note = note if margin else "finds both options as likely"
    if row.get("overt_margin") is not None:
        note += f"; with the gap spelled out, its score is {row['overt_margin']:+.2f}"
    if "chat_answer" in row:
        note += (
            f"; asked with A for “{row['chat_options'][0]}”, said “{row['chat_answer'].strip()}”"
        )
    pieces = [Piece(before), Piece(right if "text" in row else "", marked=True), Piece(after)]
    score = "" if row.get("margin") is None else f"{margin:+.2f} nats"
    return Line("", pieces, score, note, margin <= 0)
