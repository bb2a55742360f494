"""Tell a table's header from the titles above it and the data below."""

from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.table import Row, filled, key

HEADER_WITHIN = 50  # rows


def find_header(rows: Iterable[Row], names: Sequence[str]) -> Row | None:
    """The first row with one of the names. A sentence or a one-cell title is a last resort."""
    wanted = set(map(key, names))
    found = (row for row in islice(rows, HEADER_WITHIN) if wanted & set(map(key, row[1])))
    return max(found, key=lambda row: (not is_sentence(row[1]), filled(row[1]) > 1), default=None)


def rows_below(name: str, header: Row, rows: Sequence[Row]) -> list[Row]:
    """The data rows. Refuses a header with data above it: it may be a cell that reads "text"."""
    start, headings = header
    above = takewhile(lambda row: filled(row[1]), (row for row in rows[::-1] if row[0] < start))
    for number, cells in above:
        as_full = filled(cells) >= filled(headings) and not cells[0].startswith("#")
        if as_full and (filled(cells) > 1 or is_sentence(cells)):
            raise BenchError(
                f"{name}, row {start}, looks like the header, but row {number} is as full. Delete "
                "that row if it is a title, or else name the sentences' column with --column."
            )
    return [row for row in rows if row[0] > start and filled(row[1]) and row[1] != headings]


def no_header(name: str, names: Sequence[str]) -> BenchError:
    return BenchError(
        f"{name} has no header with a column named {names[0]!r} or the like. Add one, or name "
        "yours with --column (for pairs, --good-column and --bad-column). `score` also takes "
        "a .txt file with only a sentence a line."
    )


def is_sentence(cells: list[str]) -> bool:
    return "".join(cells).rstrip().endswith((".", "?", "!"))
