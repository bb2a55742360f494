"""The ways to read a user's file as a grid of text. `tables` picks the one that has a header."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from ellie_dataset.items import DataError

MAX_BYTES = 200_000_000  # over a million sentences
LINE_END = re.compile(r"\r\n|\r|\n")
Line = tuple[int, list[str]]  # a row's number as the user sees it, and its cells


@dataclass(frozen=True)
class Grid:
    lines: list[Line]
    separator: str = ""
    sheet: str = ""
    run_on: frozenset[int] = frozenset()  # rows with a comma that looks like punctuation
    fault: str = ""  # why the reading stopped early


def read_grids(path: Path) -> list[Grid]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DataError(f"{path} is over {MAX_BYTES // 10**6} MB. Split it.")
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    if content.startswith(b"PK\x03\x04"):
        return _sheets(path, content)
    from bs4 import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise DataError(f"{path} is not text. Save it as CSV UTF-8, TSV, JSON Lines or xlsx.")
    lines = list(enumerate(LINE_END.split(text), 1))
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        return [records_grid(_json_records(path, text, lines))]
    # R's write.table separates with spaces, and quotes its header.
    separators = ",;\t|" + " " * text.startswith('"')
    whole_lines = Grid([(number, [line]) for number, line in lines])
    return [whole_lines, *(_delimited(text, separator) for separator in separators)]


def records_grid(records: Iterable[tuple[int, Mapping[Any, Any]]]) -> Grid:
    numbered = [
        (number, {str(key): value for key, value in row.items()}) for number, row in records
    ]
    columns = list(dict.fromkeys(key for _, row in numbered for key in row))
    rows = [(number, [_text(row.get(column)) for column in columns]) for number, row in numbered]
    return Grid([(0, columns), *rows], separator="records")


def _delimited(text: str, separator: str) -> Grid:
    lines: list[Line] = []
    spaces = separator != " "
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaces, strict=True
    )
    start = 1
    try:
        for cells in reader:
            lines.append((start, cells))
            start = reader.line_num + 1
    except csv.Error as error:
        remedy = "Quote the whole cell, and double the marks in it"
        fault = f"row {start} has a stray quotation mark ({error}). {remedy}"
        return Grid(lines, separator, fault=fault)
    return Grid(lines, separator, run_on=frozenset(_run_on(text) if separator == "," else ()))


def _run_on(text: str) -> Iterator[int]:
    """Rows where, outside quotation marks, several words are followed by a comma and a space."""
    unquoted = re.sub(r'"[^"]*"', lambda quoted: re.sub(r"[^\r\n]+", ".", quoted[0]), text)
    for number, line in enumerate(LINE_END.split(unquoted), 1):
        for cell, following in pairwise(line.split(",")):
            if (
                len(cell.split()) > 1
                and cell[-1].isalnum()
                and following[:1] == " "
                and following.strip()
            ):
                yield number


def _json_records(
    path: Path, text: str, lines: list[tuple[int, str]]
) -> Iterator[tuple[int, Mapping[str, Any]]]:
    for number, line in [(1, text)] if text.lstrip().startswith("[") else lines:
        try:
            value = json.loads(line) if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise DataError(f"{path}, row {number}, is not JSON: {error}.") from error
        for offset, row in enumerate(value if isinstance(value, list) else [value]):
            yield number + offset, row if isinstance(row, dict) else {"sentence": row}


def _sheets(path: Path, content: bytes) -> list[Grid]:
    import openpyxl

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_BYTES
        ):
            raise ValueError(f"it unpacks to over {MAX_BYTES // 10**6} MB")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        grids = []
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs save a wrong size, which would cut rows off
            rows = enumerate(sheet.iter_rows(values_only=True), 1)
            if sheet.sheet_state == "visible":
                lines = [(number, [_text(cell) for cell in row]) for number, row in rows]
                grids.append(Grid(lines, separator="cells", sheet=sheet.title))
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise DataError(f"Cannot read {path} as xlsx: {error}. Save it as xlsx or CSV.") from error
    return grids


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    missing = value is None or (isinstance(value, float) and value != value) or str(value) == "<NA>"
    return "" if missing else str(value)
