"""Rows as CSV in which text stays text."""

import csv
import re
from collections.abc import Sequence
from typing import Any, TextIO

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?%?")


def write_csv(rows: Sequence[dict[str, Any]], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_inert, rows[0]))
    writer.writerows(map(_inert, row.values()) for row in rows)


def _inert(value: Any) -> Any:
    """An apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value)
    return f"'{value}" if risky else value
