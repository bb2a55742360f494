"""A user's table, from a file as people save it, a list, a data frame or a dataset."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ellie_dataset.items import DataError
from ellie_dataset.table_files import Grid, Line, read_grids, records_grid

SENTENCE = ("sentence", "text", "stimulus")  # the names of the column that holds one, best first
HEADER_WITHIN = 50  # rows


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[Line]

    def find(self, names: Sequence[str]) -> int | None:
        """The column that has the first of these names, whatever its case and punctuation."""
        for name in names:
            found = [i for i, column in enumerate(self.columns) if key(column) == key(name)]
            if len(found) > 1:
                raise DataError(f"{self.name} has {len(found)} columns named {name!r}. Rename one.")
            if found:
                return found[0]
        return None

    def values(self, column: int) -> list[str]:
        """A column with no empty cell, its whitespace and accents normalised."""
        for number, cells in self.rows:
            if not cells[column].strip():
                raise DataError(
                    f"{self.name}, row {number}, has no {self.columns[column]}. "
                    "Fill it in, or delete the row."
                )
        return [_clean(cells[column]) for _, cells in self.rows]


def key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def read_table(data: Any, names: Collection[str] = SENTENCE, sheet: str | None = None) -> Table:
    """The table whose header has one of `names`, or else a .txt file's lines as sentences."""
    if not isinstance(data, str | os.PathLike):
        return _table("The table", [records_grid(enumerate(_records(data), 1))], names)
    path = Path(data).expanduser()
    grids = read_grids(path)
    if sheet is not None and not (
        grids := [g for g in grids if g.sheet and key(g.sheet) == key(sheet)]
    ):
        raise DataError(f"{path} has no sheet {sheet!r}.")
    if path.suffix.lower() not in (".csv", ".tsv") and grids and not grids[0].separator:
        lines = [line for line in grids[0].lines if _filled(line[1])]
        grids = [grid for grid in grids if _heads_plain_text(grid, names, lines)]
        tabbed = bool(lines) and all("\t" in line.strip() for _, [line] in lines)
        if not grids and not tabbed and "sentence" in names:
            return _not_empty(Table(str(path), ["sentence"], lines))
    return _table(str(path), grids, names)


def _heads_plain_text(grid: Grid, names: Collection[str], lines: list[Line]) -> bool:
    """In running text a comma is a comma: a header needs tabs, or to be the first line."""
    number, header = _header(grid, names)
    if grid.separator == "\t" and len(header) > 1:
        return True
    return bool(header) and number == lines[0][0] and lines[0][1][0].rstrip()[-1] not in ".?!"


def _table(name: str, grids: list[Grid], names: Collection[str]) -> Table:
    headed = [(grid, *found) for grid in grids if (found := _header(grid, names))[1]]
    if not headed:
        raise DataError(
            f"{name} has no header with a column named {' or '.join(map(repr, names))}. Add or "
            "rename one. `score` also takes --column, or a .txt file with only a sentence a line."
        )
    if len(sheets := [grid.sheet for grid, _, _ in headed if grid.sheet]) > 1:
        raise DataError(
            f"{name} has tables on the sheets {', '.join(sheets)}. Name one with --sheet."
        )
    grid, start, header = max(headed, key=lambda each: _evidence(each[0], each[2]))
    if grid.fault:
        raise DataError(f"{name}: {grid.fault}.")
    rows = [
        (number, cells)
        for number, cells in grid.lines
        if number > start and _filled(cells) and cells != header and not _is_comment(cells, header)
    ]
    if not grid.separator:
        rows = [(number, [_unquoted(line)]) for number, [line] in rows]
    if grid.separator in ("\t", " ") and all(len(c) == len(header) + 1 and c[-1] for _, c in rows):
        header = ["", *header]  # R writes row names with no heading
    return _not_empty(Table(name, *_squared(name, header, rows, grid)))


def _evidence(grid: Grid, header: list[str]) -> tuple[int, int, bool]:
    """The right separator gives the most columns. With one, whole lines win, as they come first."""
    row_names = grid.separator == "\t" and all(len(cells) != 1 for _, cells in grid.lines[1:])
    return _filled(header), len(header), row_names


def _header(grid: Grid, names: Collection[str]) -> Line:
    """The fullest early row that has one of the names. A title above it has fewer cells."""
    wanted = set(map(key, names))
    lines = [line for line in grid.lines[:HEADER_WITHIN] if wanted & set(map(key, line[1]))]
    return max(lines, key=lambda line: _filled(line[1]) > 1, default=(-1, []))


def _squared(
    name: str, header: list[str], rows: list[Line], grid: Grid
) -> tuple[list[str], list[Line]]:
    width = max(len(header), *(len(cells) for _, cells in rows)) if rows else len(header)
    for number, cells in rows:
        if len(grid.separator) == 1 and _filled(cells[len(header) :]):
            cause = "has more cells than the header"
        elif number in grid.run_on:
            cause = "has a comma that seems to be part of its text"
        else:
            continue
        raise DataError(
            f"{name}, row {number}, {cause}. "
            f"Put quotation marks around text that has {grid.separator!r} in it."
        )
    padded = [cells + [""] * (width - len(cells)) for cells in (header, *(c for _, c in rows))]
    used = [i for i in range(width) if any(cells[i].strip() for cells in padded)]
    columns, *body = ([cells[i].strip() for i in used] for cells in padded)
    return columns, [(number, cells) for (number, _), cells in zip(rows, body, strict=True)]


def _records(data: Any) -> Iterator[Mapping[Any, Any]]:
    labels = {
        n: f.names
        for n, f in (getattr(data, "features", None) or {}).items()
        if hasattr(f, "names")
    }
    if hasattr(data, "iterrows"):
        data = data.to_dict("records")
    elif isinstance(data, Mapping):
        raise DataError(
            "Give a list of rows, a data frame or one split of a dataset, not a mapping."
        )
    for row in data:
        if isinstance(row, Mapping):
            yield {**row, **{name: names[row[name]] for name, names in labels.items()}}
        elif isinstance(row, str):
            yield {"sentence": row}
        else:
            raise DataError(f"A row must be a sentence or a dict of columns, not {row!r}.")


def _not_empty(table: Table) -> Table:
    if not table.rows:
        raise DataError(f"{table.name} has no rows.")
    return table


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_comment(cells: list[str], header: list[str]) -> bool:
    return cells[0].startswith("# ") and _filled(cells) < _filled(header)


def _unquoted(line: str) -> str:
    quoted = re.fullmatch(r'\s*"((?:[^"]|"")*)"\s*', line)
    return quoted[1].replace('""', '"') if quoted else line


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
