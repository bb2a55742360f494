"""Send a user's data to the reader of its format."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.decoding import decode
from ellipsis_bench.inputs.delimited import read_delimited
from ellipsis_bench.inputs.frames import MAX_BYTES, read_json, read_object, read_workbook
from ellipsis_bench.inputs.table import JSON, SENTENCE, Table

MARKUP = re.compile(r"\s*(\{\\rtf|%PDF|<[?!]|<.*>\s*\Z)", re.DOTALL)


@dataclass(frozen=True)
class Reading:
    """A user's options for reading their table. Those left out are detected."""

    sheet: str | None = None
    encoding: str | None = None
    column: str | None = None  # the sentences
    good_column: str | None = None
    bad_column: str | None = None
    condition_column: str | None = None
    group_column: str | None = None
    factors: str | Sequence[str] | None = None  # an experiment's
    regions: str | Sequence[str] | None = None
    rating: str | None = None
    participant_column: str | None = None
    context_column: str | None = None  # or "none"
    items_name: str | None = None


DEFAULT_READING = Reading()


def names_in(listed: str | Sequence[str] | None) -> list[str]:
    """From a list, or from text with commas."""
    names = listed.split(",") if isinstance(listed, str) else listed or ()
    return [name.strip() for name in names if name.strip()]


def read_table(
    data: Any, names: Sequence[str] = SENTENCE, reading: Reading = DEFAULT_READING
) -> Table:
    """The table whose header has one of `names`, or else a .txt file's lines as sentences."""
    if not isinstance(data, str | os.PathLike):
        return read_object("The table", data, names)
    path = Path(data).expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BenchError(f"{path} is over {MAX_BYTES // 10**6} MB. Split it.")
        content = path.read_bytes()
    except OSError as error:
        raise BenchError(f"Cannot read {path}: {error.strerror}.") from error
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(str(path), content, names, reading.sheet)
    if reading.sheet:
        raise BenchError(f"{path} has no sheet {reading.sheet!r}: it is not a workbook.")
    text = decode(str(path), content, reading.encoding)
    if MARKUP.match(text):
        raise BenchError(f"{path} is markup, not text. Save it as plain text, CSV or xlsx.")
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json") or JSON.match(text):
        return read_json(str(path), text, names)
    return read_delimited(str(path), text, names, path.suffix.lower() in (".txt", ".text", ""))
