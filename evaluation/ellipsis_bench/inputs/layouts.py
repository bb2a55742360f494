"""Find the regions of a user's sentences: a column each, a row each, or marks in the sentence."""

import logging
import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.regions import Passage, natural_order
from ellipsis_bench.inputs.table import SENTENCE, Table, key

log = logging.getLogger(__name__)

ITEM = ("item", "item_id", "item_number", "item_no", "item_num", "group", "set", "id")
REGION = ("region", "region_name", "region_number", "region_no", "region_num", "region_id", "roi")
REGION_TEXT = ("region_text", "content", "word", "words", "segment", "chunk", "text", *SENTENCE)
FIRST_REGION = ("region_1", "reg_1", "r_1", "segment_1", "seg_1")
NUMBERED = re.compile(r"(?:region|reg|r|segment|seg)?(\d+)")
LABELS = {"condition", "cond", "list", "note", "notes", "comment", "comments", "question", "answer"}
MARK = re.compile(r"(?<!\\)\|")
SENTENCE_END = re.compile(r"[.?!。？！।؟][\"'”’)]*$")
NO_CONTEXT = ("-", "–", "—", "NA")


@dataclass(frozen=True)
class Layout:
    passages: list[Passage]
    rows: list[list[int]]  # of each passage; one for each region, if `by_row`
    column: int | None  # the one that holds the text, if one does
    by_row: bool = False


def read_layout(
    table: Table,
    column: str | None,
    regions: Sequence[str],
    keys: Sequence[Hashable],
    taken: Collection[int | None] = (),
) -> Layout:
    """Rows can be of one sentence only if their `keys` are equal. `taken` columns are no text."""
    context = table.find(["context"])
    contexts = _contexts(table, None if context in taken else context)
    sentence, region = table.find(SENTENCE, column), table.find(REGION)
    text = table.find(REGION_TEXT, column) if region not in (None, *taken) else None
    if region is not None and text is not None and not regions:
        rows = _rows_of_regions(table, region, text, keys)
        if rows is not None:
            return _by_row(table, region, text, rows, contexts)
    columns = [index for name in regions if (index := table.find([], name)) is not None]
    if not (columns or column):
        numbered = (n for n, name in enumerate(table.columns) if _is_numbered(name))
        columns = [n for n in numbered if n not in taken and _is_text(table, n)]
        columns.sort(key=lambda n: natural_order(_region_name(table.columns[n])))
    if not columns and sentence is None:
        columns = _unnamed_regions(table, [*taken, context, table.find(ITEM)])
    if columns:
        found = [*_by_column(table, columns, sentence)]
    else:
        assert sentence is not None
        found = [*_by_mark(table, sentence)]
    passages = [*map(Passage, found, contexts)]
    for (number, _), passage in zip(table.rows, passages, strict=True):
        if not passage.sentence:
            raise BenchError(f"{table.name}, row {number}, has no text. Fill it in, or delete it.")
    return Layout(passages, [[row] for row in range(len(passages))], sentence)


def filled_down(table: Table, column: int, within: Sequence[Hashable] | None = None) -> list[str]:
    """Merged cells leave a value on their first row alone."""
    values = table.cells(column)
    for row in range(1, len(values)):
        if not values[row] and (within is None or within[row] == within[row - 1]):
            values[row] = values[row - 1]
    return values


def _contexts(table: Table, column: int | None) -> list[str]:
    cells = [] if column is None else table.cells(column)
    # A column of that name may hold a label, such as "neutral".
    if column is None or not any(len(c.split()) > 3 or SENTENCE_END.search(c) for c in cells):
        return [""] * len(table.rows)
    log.info("The column %s is read before each sentence, and not scored.", table.columns[column])
    item = table.find(ITEM)
    if item is not None and [*map(bool, cells)] == [*map(bool, table.cells(item))]:
        cells = filled_down(table, column)  # it is merged, as the item's id is
    return ["" if cell in NO_CONTEXT else cell for cell in cells]


def _rows_of_regions(
    table: Table, region: int, text: int, keys: Sequence[Hashable]
) -> list[list[int]] | None:
    """None if the column means something else, such as where a sentence's speaker lives."""
    names = [*map(_region_name, table.cells(region))]
    texts = [cell for cell in table.cells(text) if cell]
    if not texts or not (all(map(str.isdecimal, names)) or _share_of_sentences(texts) < 0.75):
        return None
    sentences: list[dict[str, int]] = []
    latest: dict[Hashable, dict[str, int]] = {}
    for row, (name, own) in enumerate(zip(names, keys, strict=True)):
        if own not in latest or name in latest[own]:
            latest[own] = {}
            sentences.append(latest[own])
        latest[own][name] = row
    if all(len(rows) == 1 for rows in sentences):
        return None
    for rows in sentences:
        if len(rows) == 1 or "" in rows:
            raise BenchError(
                f"{table.name}, row {table.rows[rows.get('', min(rows.values()))][0]}, is a region "
                "with no name or no neighbours. Keep each sentence's rows together, in order."
            )
    by_number = all(map(str.isdecimal, names))
    return [[rows[n] for n in (sorted(rows, key=int) if by_number else rows)] for rows in sentences]


def _by_row(
    table: Table, region: int, text: int, sentences: list[list[int]], contexts: list[str]
) -> Layout:
    names, texts = [*map(_region_name, table.cells(region))], table.cells(text)
    passages = [
        Passage(
            tuple((names[row], texts[row]) for row in rows),
            next(filter(None, (contexts[row] for row in rows)), ""),
        )
        for rows in sentences
    ]
    return Layout(passages, sentences, text, by_row=True)


def _by_column(
    table: Table, columns: list[int], sentence: int | None
) -> Iterator[tuple[tuple[str, str], ...]]:
    names = [_region_name(table.columns[column]) for column in columns]
    if len(set(names)) < len(names):
        raise BenchError(f"{table.name} has two columns for one region. Name them with --regions.")
    wholes = None if sentence is None or sentence in columns else table.cells(sentence)
    for row, texts in enumerate(zip(*map(table.cells, columns), strict=True)):
        if wholes and re.sub(r"[\s|]", "", wholes[row]) != "".join(texts).replace(" ", ""):
            raise BenchError(
                f"{table.name}, row {table.rows[row][0]}: the regions do not add up to the "
                "sentence. Mend one, or score the sentence alone by naming it with --column."
            )
        yield tuple(zip(names, texts, strict=True))


def _by_mark(table: Table, sentence: int) -> Iterator[tuple[tuple[str, str], ...]]:
    rows = [MARK.split(text) for text in table.values(sentence)]
    # Some people put a mark before the first region and after the last, too.
    for end in (0, -1):
        if all(len(row) > 1 and not row[end].strip() for row in rows):
            rows = [row[1:] if end == 0 else row[:-1] for row in rows]
    for row in rows:
        texts = [text.strip().replace("\\|", "|") for text in row]
        yield tuple((str(n) if texts[1:] else "", text) for n, text in enumerate(texts, 1))


def _unnamed_regions(table: Table, taken: Collection[int | None]) -> list[int]:
    """The columns of text, if together they read as one sentence."""
    names = enumerate(map(key, table.columns))
    columns = [
        n for n, name in names if n not in taken and name not in LABELS and _is_text(table, n)
    ]
    ends = [_share_of_sentences([*filter(None, table.cells(n))]) > 0.5 for n in columns]
    if len(columns) < 2 or any(ends[:-1]) or not ends[-1]:
        raise BenchError(
            f"{table.name} has no column named sentence, or region1, region2 and so on. It has "
            f"{', '.join(table.columns)}. Name the text's columns with --column or --regions."
        )
    first = " | ".join(table.rows[0][1][n] for n in columns)
    log.warning("Reading the regions as “%s”. If that is wrong, name them with --regions.", first)
    return columns


def _is_numbered(name: str) -> bool:
    return bool(NUMBERED.fullmatch(key(name))) and not key(name).isdecimal()


def _region_name(label: str) -> str:
    """The labels Region 2, R2 and 2.0 are all region 2."""
    found = NUMBERED.fullmatch(key(label.removesuffix(".0")))
    return str(int(found[1])) if found else label.casefold()


def _is_text(table: Table, column: int) -> bool:
    cells = (cell for cell in table.cells(column) if cell != "NA")
    return any(any(map(str.isalpha, cell)) or cell in (".", "?", "!") for cell in cells)


def _share_of_sentences(texts: Sequence[str]) -> float:
    return fmean(bool(SENTENCE_END.search(text)) for text in texts)
