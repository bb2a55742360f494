"""An experiment's figures, its tables for a statistics package, and its items."""

from collections.abc import Iterator, Sequence
from typing import Any

from ellipsis_bench.inputs.table import distinct_names
from ellipsis_bench.results.result import Record, split
from ellipsis_bench.tasks.experiments.analysis import WHOLE
from ellipsis_bench.tasks.views import NO_TEXT, Dots, Figure, ItemView, Line, Lines, Piece, Rows

BITS = "surprisal (bits)"
BARS = "Bars are 95% intervals within items."


def figures(details: dict[str, Any], prefix: str = "", title: str = "") -> Iterator[Figure]:
    (first, *others), parts = details["levels"], details["by_region"]
    if regions := {name: part for name, part in parts.items() if name != WHOLE}:
        rows = {
            name: {", ".join(cell["levels"]): cell["mean"] for cell in part["means"]}
            for name, part in regions.items()
        }
        caption = f"{title}Surprisal by region, for each {' and '.join(details['levels'])}. {BARS}"
        yield Lines(f"{prefix}regions", caption, "region", {BITS: rows})
    panels = {f"model: {BITS}": _by_first_factor(parts[WHOLE], others)}
    if "people" in details:
        panels["people: mean"] = _by_first_factor(details["people"], others)
    caption = f"{title}The sentence in each condition. Higher surprisal is less likely. {BARS}"
    yield Lines(f"{prefix}interaction", caption, first, panels)
    effects = {
        f"{name} {region}" if region == WHOLE else f"{name}, region {region}": (
            effect,
            part["p"][name],
        )
        for region, part in parts.items()
        for name, effect in part["effects"].items()
    }
    yield Dots(
        f"{prefix}effects",
        f"{title}Effects in bits, with t-tests over items: {_contrasts(details['levels'])}.",
        {label: {"effect": effect} for label, (effect, _) in effects.items()},
        "effect (bits)",
        chance=0,
        share=False,
        heading="term",
        p_values={"p": [p for _, p in effects.values()]},
    )
    name = "rating_correlation"
    if timed := {region: {name: part[name]} for region, part in regions.items() if name in part}:
        caption = f"{title}Spearman's correlation of log-probability with the measure, by region."
        yield Dots(f"{prefix}correlations", caption, timed, "correlation", 0, False, "region")


def _contrasts(levels: dict[str, list[str]]) -> str:
    return "; ".join(
        f"{factor} is {' or '.join(later)} less {first}"
        for factor, (first, *later) in levels.items()
    )


def _by_first_factor(part: dict[str, Any], others: Sequence[str]) -> Rows:
    def series(levels: Sequence[str]) -> str:
        pairs = zip(others, levels[1:], strict=True)
        return ", ".join(f"{factor}: {level}" for factor, level in pairs) or "mean"

    cells = split(part["means"], lambda cell: cell["levels"][0])
    return {level: {series(c["levels"]): c["mean"] for c in row} for level, row in cells.items()}


def data(records: Sequence[Record]) -> dict[str, list[dict[str, Any]]]:
    """A row for each region in `long`, and then for each sentence in `sentences`."""
    ours = ["item", "region", "surprisal", "rating", "raters", "text"]
    factors = distinct_names(list(records[0]["levels"]), ours)
    sentences, regions = [], []
    for r in records:
        labels = {"item": r["group"], **dict(zip(factors, r["levels"].values(), strict=True))}
        measures = {name: r[name] for name in ("surprisal", "rating", "raters")}
        sentences.append(labels | measures | {"text": r.get("sentence")})
        for name, bits in r["regions"].items():
            measures = {"surprisal": bits, "rating": r["region_ratings"].get(name)}
            regions.append(labels | {"region": name} | measures | {"text": r["region_texts"][name]})
    tables = {"long": regions, "sentences": sentences} if regions else {"long": sentences}
    return {name: _without_empty_columns(rows) for name, rows in tables.items()}


def _without_empty_columns(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """R would drop every row for a column that is all missing."""
    kept = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    return [
        {name: row[name] for name in kept if name != "raters" or "rating" in kept} for row in rows
    ]


def item_views(records: Sequence[Record]) -> Iterator[ItemView]:
    """An experiment has no right answers, so no item has an error."""
    for group, rows in split(records, "group").items():
        name = rows[0]["subset"]
        yield ItemView(group, 1, [*map(_line, rows)], labels={"experiment": name} if name else {})


def _line(row: Record) -> Line:
    pieces = [Piece(row.get("sentence", NO_TEXT))]
    if row["regions"]:
        filled = ((row["region_texts"][name], bits) for name, bits in row["regions"].items())
        marked = (Piece(text, surprisal=bits and round(bits, 1)) for text, bits in filled if text)
        pieces = [piece for each in marked for piece in (Piece(" "), each)][1:]
    note = "" if row["rating"] is None else f"people's mean: {row['rating']:.2f}"
    return Line(", ".join(row["levels"].values()), pieces, f"{row['surprisal']:.2f} bits", note)
