"""Ids and labels as a user typed them, and where in the table a row stands."""

import unicodedata
from collections.abc import Callable, Sequence

from ellipsis_bench.inputs.table import Table
from ellipsis_bench.tasks.views import UNLABELLED


def ids_in(table: Table, column: int | None) -> list[str]:
    if column is None or not any(cells[column] for _, cells in table.rows):
        return []
    return table.values(column)


def labels_in(table: Table, names: Sequence[str]) -> list[str]:
    """Labels that differ only in case, spacing or a full stop are one label."""
    column = table.find(names)
    typed = [
        UNLABELLED if column is None else cells[column] or UNLABELLED for _, cells in table.rows
    ]
    return first_typed(typed, folded)


def folded(label: str) -> str:
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")


def group_label(labels: list[str], rows: list[int]) -> str:
    """A group's label may be written on just one of its rows."""
    return next((labels[row] for row in rows if labels[row] != UNLABELLED), UNLABELLED)


def first_typed(names: list[str], same: Callable[[str], str]) -> list[str]:
    spellings: dict[str, str] = {}
    return [spellings.setdefault(same(name), name) for name in names]


def where(table: Table, rows: Sequence[int]) -> str:
    numbers = ", ".join(str(table.rows[row][0]) for row in sorted(rows)[:10])
    return f"{table.name}, row{'s' * (len(rows) > 1)} {numbers}"
