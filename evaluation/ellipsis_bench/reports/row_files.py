"""Write scored rows in a format that keeps text as it was typed, which CSV cannot."""

import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

lazy import openpyxl
lazy import pyarrow
lazy import pyarrow.parquet

from ellipsis_bench.errors import BenchError
from ellipsis_bench.reports.output import staging
from ellipsis_bench.reports.tables import csv_text, escape_formula

Rows = Sequence[dict[str, Any]]

SHEET_ROWS, CELL_CHARACTERS = 2**20 - 1, 2**15 - 1  # Excel's limits
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def check_output(path: Path, source: Path) -> None:
    """Before any scoring, so that none is wasted."""
    path = path.expanduser()
    if path.suffix.lower() not in WRITERS or path.is_dir():
        raise BenchError(f"Cannot write {path}. Name a file that ends in {', '.join(WRITERS)}.")
    if path.exists() and source.expanduser().exists() and path.samefile(source.expanduser()):
        raise BenchError(f"{path} is the file that is being scored. Name another with -o.")
    with staging(path.parent):
        pass


def write_rows(rows: Rows, path: Path) -> None:
    path = path.expanduser()
    content = WRITERS[path.suffix.lower()](rows)
    with staging(path.parent) as scratch:
        (scratch / path.name).write_bytes(content)
        (scratch / path.name).replace(path)


def exact_files(stem: str, rows: Rows) -> dict[str, bytes]:
    """CSV and, if that has to guard some text, Parquet too."""
    guarded = any(escape_formula(value) != value for row in rows for value in row.values())
    return {stem + suffix: WRITERS[suffix](rows) for suffix in [".csv", *[".parquet"] * guarded]}


def _workbook(rows: Rows) -> bytes:
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    texts = (value for row in table for value in row if isinstance(value, str))
    if len(rows) > SHEET_ROWS or any(len(t) > CELL_CHARACTERS or CONTROL.search(t) for t in texts):
        raise BenchError(
            "A sheet cannot hold so many rows, so long a text or a control character. "
            "Write .parquet or .jsonl."
        )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("scores")
    for row in table:
        cells = [openpyxl.cell.WriteOnlyCell(sheet, value) for value in row]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # or text that opens with = would be a formula
        sheet.append(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _parquet(rows: Rows) -> bytes:
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows)), file := io.BytesIO())
    return file.getvalue()


WRITERS = {
    ".xlsx": _workbook,
    ".parquet": _parquet,
    ".jsonl": lambda rows: "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in rows).encode(),
    ".csv": lambda rows: csv_text(rows).encode(),
}
