"""CSV, TSV and plain text, which the csv module reads."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.headers import find_header, is_sentence, no_header, rows_below
from ellipsis_bench.inputs.table import Row, Table, filled, make_table

# Several words, a comma and a space: punctuation rather than a separator.
RUN_ON = re.compile(r"[^,\s]\s[^,]*[^\W_], +[^,\s]")


def read_delimited(name: str, text: str, names: Sequence[str], plain: bool) -> Table:
    """`plain` text needs no header: each line is then a sentence."""
    lines = [(number, [line]) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    tabbed = len(lines) > 1 and all("\t" in line.strip() for _, [line] in lines[1:])
    found = []
    # R's write.table separates with spaces, and quotes its header.
    for separator in ",;\t|" + " " * text.startswith('"'):
        header = find_header(_rows(name, text[:100_000], separator, strict=False), names)
        if header and (not plain or _heads_plain_text(header, separator, lines[0][0])):
            found.append((header, separator))
    if not found:
        if plain and not (tabbed and "\t" in lines[0][1][0].strip()) and "sentence" in names:
            return make_table(name, ["sentence"], lines)
        raise no_header(name, names)
    header, separator = max(found, key=lambda each: _rank(each[0][1]))
    if len(header[1]) > 1 or tabbed:
        return _columns(name, text, header, separator if len(header[1]) > 1 else "\t")
    # With one column, commas are text. Undo a spreadsheet's quoting, but if that fails, a person
    # typed the quotation marks, so keep them.
    with suppress(BenchError):
        lines = list(_rows(name, text, "\0"))
    return make_table(name, header[1], rows_below(name, header, lines))


def _heads_plain_text(header: Row, separator: str, first: int) -> bool:
    """In running text a header needs tabs, or to be the first line."""
    number, cells = header
    return (separator == "\t" and len(cells) > 1) or (number == first and not is_sentence(cells))


def _rank(header: list[str]) -> tuple[bool, int, int]:
    """The right separator gives the most columns."""
    return not is_sentence(header), filled(header), len(header)


def _columns(name: str, text: str, header: Row, separator: str) -> Table:
    headings, rows = header[1], rows_below(name, header, list(_rows(name, text, separator)))
    if separator in "\t " and all(len(c) == len(headings) + 1 and c[-1] for _, c in rows):
        headings = ["", *headings]  # R writes row names with no heading
    unquoted = re.sub(r'"[^"]*"', lambda cell: "." + "\n" * cell[0].count("\n"), text).split("\n")
    for number, cells in rows:
        extra = filled(cells[len(headings) :])
        if extra or (separator == "," and RUN_ON.search(unquoted[number - 1])):
            cause = "more cells than the header" if extra else "a comma that seems to be text"
            raise BenchError(
                f"{name}, row {number}, has {cause}. "
                f"Put quotation marks around text that has {separator!r} in it."
            )
    return make_table(name, headings, rows)


def _rows(name: str, text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ", strict=strict
    )
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise BenchError(
            f"{name}: row {start} has a stray quotation mark ({error}). "
            "Quote the whole cell, and double the marks in it."
        ) from None
