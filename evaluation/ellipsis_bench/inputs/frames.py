"""Workbooks, JSON and Python objects, which pandas reads."""

from __future__ import annotations

__lazy_modules__ = ["pandas"]

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.headers import find_header, no_header, rows_below
from ellipsis_bench.inputs.table import Row, Table, key, make_table

MAX_BYTES = 200_000_000  # over a million sentences


def read_workbook(name: str, content: bytes, names: Sequence[str], sheet: str | None) -> Table:
    sheets = _visible_sheets(name, io.BytesIO(content))
    if sheet and not (sheets := {t: rows for t, rows in sheets.items() if key(t) == key(sheet)}):
        raise BenchError(f"{name} has no sheet {sheet!r}.")
    headers = {t: header for t, rows in sheets.items() if (header := find_header(rows, names))}
    if not headers:
        raise no_header(name, names)
    if len(headers) > 1:
        titles = ", ".join(headers)
        raise BenchError(f"{name} has tables on the sheets {titles}. Name one with --sheet.")
    [(title, header)] = headers.items()
    return make_table(name, header[1], rows_below(name, header, sheets[title]))


def _visible_sheets(name: str, file: io.BytesIO) -> dict[str, list[Row]]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).filelist) > MAX_BYTES:
            raise ValueError(f"it unpacks to over {MAX_BYTES // 10**6} MB")
        excel = pd.ExcelFile(file, engine="openpyxl")
        titles = [sheet.title for sheet in excel.book.worksheets if sheet.sheet_state == "visible"]
        return {
            t: _rows(pd.read_excel(excel, t, header=None, dtype=str, na_filter=False))
            for t in titles
        }
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise BenchError(f"Cannot read {name} as xlsx: {error}. Save it as xlsx or CSV.") from error


def read_json(name: str, text: str, names: Sequence[str]) -> Table:
    """One value, or a value a line."""
    try:
        value = _parsed(name, 1, text)
    except BenchError:
        lines = enumerate(text.split("\n"), 1)
        rows = {number: _parsed(name, number, line) for number, line in lines if line.strip()}
        return _table(name, _records(name, rows), names)
    return read_object(name, value if isinstance(value, list | dict) else [value], names)


def read_object(name: str, data: Any, names: Sequence[str]) -> Table:
    """A data frame, a dataset, a list of rows, or a table in one of pandas' shapes of dict."""
    data = _from_dict(name, data, names) if isinstance(data, Mapping) else data
    if isinstance(data, pd.DataFrame):
        frame = data.reset_index(drop=not any(data.index.names), allow_duplicates=True)
        return _table(name, frame, names)
    frame = _records(name, dict(enumerate(data, 1)))
    for column, feature in (getattr(data, "features", None) or {}).items():
        if hasattr(feature, "names") and column in frame:  # a class label, of which -1 is none
            frame[column] = frame[column].map(dict(enumerate(feature.names)))
    return _table(name, frame, names)


def _from_dict(name: str, data: Mapping[Any, Any], names: Sequence[str]) -> Any:
    if any(hasattr(split, "features") for split in data.values()):
        raise BenchError(f"Give one split of the dataset: {' or '.join(map(str, data))}.")
    if data.keys() >= {"schema", "data"}:
        return data["data"]
    if not all(map(pd.api.types.is_list_like, data.values())):
        return [data]
    try:
        split = data.keys() >= {"columns", "data"}
        frame = pd.DataFrame(**data, dtype=object) if split else pd.DataFrame(data, dtype=object)
    except (ValueError, TypeError) as error:
        raise BenchError(f"{name} is not a table: {error}. Give a list of rows.") from error
    # A dict of dicts may be by column or by row, which only its names can tell.
    return frame if find_header([(0, list(map(str, frame)))], names) else frame.T


def _parsed(name: str, number: int, text: str) -> Any:
    try:
        return json.loads(text, parse_float=str)  # 1.10 may be an id
    except (ValueError, RecursionError) as error:
        raise BenchError(f"{name}, row {number}, is not JSON: {error}.") from error


def _records(name: str, rows: dict[int, Any]) -> pd.DataFrame:
    for number, row in rows.items():
        if not isinstance(row, str | Mapping):
            raise BenchError(f"{name}, row {number}, must be a sentence or a dict of columns.")
    records = [{"sentence": row} if isinstance(row, str) else dict(row) for row in rows.values()]
    return pd.DataFrame(records, index=[number - 1 for number in rows], dtype=object)


def _table(name: str, frame: pd.DataFrame, names: Sequence[str]) -> Table:
    if not find_header([(0, header := list(map(str, frame)))], names):
        raise no_header(name, names)
    return make_table(name, header, _rows(frame))


def _rows(frame: pd.DataFrame) -> list[Row]:
    rows = frame.astype(object).fillna("").itertuples(name=None)
    return [(index + 1, list(map(_text, cells))) for index, *cells in rows]


def _text(cell: Any) -> str:
    nested = isinstance(cell, list | dict)
    return json.dumps(cell, ensure_ascii=False, default=str) if nested else str(cell)
