"""A user's table as text, with the row numbers that they see."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ellipsis_bench.errors import BenchError

SENTENCE = ("sentence", "text", "stimulus")  # the names of the column that holds one, best first
# Linguists open sentences with brackets too, so this asks for a quotation mark as well.
JSON = re.compile(r"""\s*(\{|\[[\s\[{\d.,-]*)\s*["']""")
Row = tuple[int, list[str]]  # its number as the user sees it, and its cells


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[Row]

    def find(self, names: Sequence[str], chosen: str | None = None) -> int | None:
        """The user's choice, or the first of these names, whatever its case and punctuation."""
        for name in [chosen] if chosen else names:
            found = [i for i, column in enumerate(self.columns) if key(column) == key(name)]
            if len(found) > 1:
                raise BenchError(
                    f"{self.name} has {len(found)} columns named {name!r}. Rename one."
                )
            if found:
                return found[0]
        if chosen:
            columns = ", ".join(self.columns)
            raise BenchError(f"{self.name} has no column {chosen!r}. It has {columns}.")
        return None

    def values(self, column: int) -> list[str]:
        """A column of text with no empty cell, its whitespace and accents normalised."""
        heading = self.columns[column]
        for number, cells in self.rows:
            where, cell = f"{self.name}, row {number},", cells[column]
            if not cell:
                raise BenchError(f"{where} has no {heading}. Fill it in, or delete the row.")
            if JSON.match(cell) and cell.endswith(("]", "}")):
                raise BenchError(f"{where} has a list or a dict as its {heading}. Put text there.")
        return self.cells(column)

    def cells(self, column: int) -> list[str]:
        """The same for a column whose cells may be empty."""
        return [unicodedata.normalize("NFC", " ".join(c[column].split())) for _, c in self.rows]


def make_table(name: str, header: list[str], rows: Iterable[Row]) -> Table:
    """Short rows are padded, and blank rows and columns left out."""
    if not (kept := {number: cells for number, cells in rows if filled(cells)}):
        raise BenchError(f"{name} has no rows.")
    columns = (list(map(str.strip, c)) for c in zip_longest(header, *kept.values(), fillvalue=""))
    header, *body = map(list, zip(*filter(any, columns), strict=True))
    return Table(name, header, list(zip(kept, body, strict=True)))


def key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def distinct_names(names: Sequence[str], ours: Iterable[str]) -> list[str]:
    """The user's names, each made distinct from ours and from the others so that none is lost."""
    taken, found = set(map(key, ours)), []
    for index, name in enumerate(names):
        heading = name or f"column_{index + 1}"
        while key(heading) in taken:
            heading += "_input"
        taken.add(key(heading))
        found.append(heading)
    return found


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
