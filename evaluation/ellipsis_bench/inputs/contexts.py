"""The text that a model reads before each of a user's sentences."""

import logging
from collections.abc import Collection, Sequence
from statistics import fmean

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.columns import ITEM, SENTENCE_END, filled_down, region_text
from ellipsis_bench.inputs.table import Table

log = logging.getLogger(__name__)

CONTEXT = ("context", "context_sentence", "context_text", "preamble")


def context_column(table: Table, named: str | None, taken: Collection[int | None]) -> int | None:
    if named is not None:
        return None if named.lower() == "none" else table.find([], named)
    if (column := table.find(CONTEXT)) is None or column in taken:
        return None
    cells = [cell for cell in map(_text, table.cells(column)) if cell]
    prose = [bool(SENTENCE_END.search(c)) or (c[0].isupper() and c.count(" ") > 1) for c in cells]
    heading = table.columns[column]
    if fmean(prose or [0]) > 0.5:
        log.warning("The column %s is read before each sentence (--context-column).", heading)
        return column
    if cells:
        log.warning("The column %s is taken for a label, and not read (--context-column).", heading)
    return None


def contexts(table: Table, column: int | None, sentences: Sequence[Sequence[int]]) -> list[str]:
    """One for each sentence, which is given by its rows."""
    cells = [""] * len(table.rows) if column is None else table.cells(column)
    found = [next(filter(None, (cells[row] for row in rows)), "") for rows in sentences]
    if column is not None and (item := table.find(ITEM)) is not None:
        items: dict[str, list[int]] = {}
        ids = filled_down(table, item)
        for number, rows in enumerate(sentences):
            items.setdefault(ids[rows[0]], []).append(number)
        for name, (first, *rest) in items.items():
            if len({bool(found[number]) for number in (first, *rest)}) == 1:
                continue
            # With two conditions, one may well have a context and the other none.
            if len(rest) < 2 or any(found[number] for number in rest):
                raise BenchError(
                    f"{table.name}: item {name} has a context on only some rows. Repeat it on the "
                    "others, or write - where there is none."
                )
            for number in rest:
                found[number] = found[first]
    return [*map(_text, found)]


def _text(cell: str) -> str:
    return "" if cell.lower() == "none" else region_text(cell)
