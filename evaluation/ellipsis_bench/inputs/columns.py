"""What the columns of an experiment's table are called, and what their cells look like."""

import re
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

from ellipsis_bench.inputs.table import Table, key

ITEM = ("item", "item_id", "item_number", "item_no", "item_num", "item_name")
PERHAPS_ITEM = (*ITEM, "group", "set", "id")  # these may be a list or a row instead
REGION = ("region", "region_name", "region_number", "region_no", "region_num", "region_id", "roi")
FIRST_REGION = ("region_1", "reg_1", "r_1", "segment_1", "seg_1")
NUMBERED = re.compile(r"(region|reg|r|segment|seg|)[\s_.-]*(\d{1,9})(?:\.0)?(.*)", re.I)
NOTHING = re.compile(r"NA|N/A|n/a|[-–—∅Ø]|_+")  # as people mark an elided region
SENTENCE_END = re.compile(r"[.?!。？！।؟][\"'”’)]*$")


def filled_down(table: Table, column: int, within: Sequence[Hashable] | None = None) -> list[str]:
    """Merged cells leave a value on their first row alone."""
    values = table.cells(column)
    for row in range(1, len(values)):
        if not values[row] and (within is None or within[row] == within[row - 1]):
            values[row] = values[row - 1]
    return values


def region_name(label: str) -> str:
    """The labels Region 2, R2, 2.0 and R2 (critical) are all region 2."""
    if not (found := NUMBERED.fullmatch(label)):
        return label.casefold()
    return str(int(found[2])) + (found[3].lower() if len(found[3]) == 1 else "")


def region_text(cell: str) -> str:
    return "" if NOTHING.fullmatch(cell) else cell


def is_text(table: Table, column: int) -> bool:
    cells = map(region_text, table.cells(column))
    return any(any(map(str.isalpha, cell)) or cell in (".", "?", "!") for cell in cells)


def are_sentences(texts: Iterable[str]) -> bool:
    """Whether most of those that are not empty end as a sentence does."""
    return fmean([bool(SENTENCE_END.search(text)) for text in texts if text] or [0]) > 0.5


def first_text_column(table: Table, names: Iterable[str]) -> int | None:
    found = (table.find([name]) for name in dict.fromkeys(map(key, names)))
    return next((column for column in found if column is not None and is_text(table, column)), None)
