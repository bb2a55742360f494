"""Find the regions of a user's sentences: a column each, a row each, or marks in the sentence."""

import logging
import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs import columns as known
from ellipsis_bench.inputs.columns import are_sentences, is_text, region_name, region_text
from ellipsis_bench.inputs.contexts import context_column, contexts
from ellipsis_bench.inputs.reading import Reading, names_in
from ellipsis_bench.inputs.regions import Passage, natural_order
from ellipsis_bench.inputs.table import SENTENCE, Table, key

log = logging.getLogger(__name__)

PARTS = ("region_text", "content", "word", "words", "segment", "chunk", "phrase")
LABELS = {"condition", "cond", "list", "note", "notes", "comment", "comments", "question", "answer"}
MARK = re.compile(r"(?<!\\)\|")

Regions = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Layout:
    passages: list[Passage]
    rows: list[list[int]]  # of each passage; one for each region, if `by_row`
    column: int | None  # the one that holds the text, if one does
    by_row: bool = False
    guessed: bool = False  # whether the regions' columns were told by their cells alone


def read_layout(
    table: Table,
    reading: Reading,
    keys: Sequence[Hashable] | None = None,
    taken: Collection[int | None] = (),
) -> Layout:
    """Rows with equal `keys` are of one sentence; with none, they must be together and in order.

    The `taken` columns hold no text.
    """
    columns = [n for name in names_in(reading.regions) if (n := table.find([], name)) is not None]
    context = context_column(table, reading.context_column, [*taken, *columns])
    taken, guessed = [*taken, context, table.find(known.PERHAPS_ITEM)], False
    text = table.find(SENTENCE, reading.column)
    rows = [[row] for row in range(len(table.rows))]
    if by_row := not columns and _by_row(table, reading.column, keys, taken):
        text, rows, regions = by_row
    else:
        if not (columns or reading.column):
            columns = _numbered_columns(table, taken, text)
        if guessed := not columns and text is None:
            columns = _unnamed_columns(table, taken)
        regions = [*(_by_column(table, columns, text) if columns else _by_mark(table, text or 0))]
    passages = [*map(Passage, regions, contexts(table, context, rows))]
    for [row, *_], passage in zip(rows, passages, strict=True):
        if not passage.sentence:
            raise BenchError(f"{_where(table, row)} has no text. Fill it in, or delete the row.")
    if by_row or guessed:
        first = " | ".join(text for _, text in passages[0].regions)
        log.warning("Reading the regions as “%s”.", first)
    return Layout(passages, rows, text, bool(by_row), guessed)


def _by_row(
    table: Table, named: str | None, keys: Sequence[Hashable] | None, taken: Collection[int | None]
) -> tuple[int, list[list[int]], list[Regions]] | None:
    """None if there is no column region, or it means something else, as a dialect's does."""
    region = table.find(known.REGION)
    if region is None or region in taken:
        return None
    text = (
        table.find([], named)
        if named
        else known.first_text_column(table, [*PARTS, "text", *SENTENCE])
    )
    if text is None:
        return None
    names, texts = [*map(region_name, table.cells(region))], [*map(region_text, table.cells(text))]
    sentences = _sentences(table, names, keys)
    longer = [rows for rows in sentences if len({texts[row] for row in rows}) > 1]
    inner, last = [texts[r] for rows in longer for r in rows[:-1]], [texts[r[-1]] for r in longer]
    plain = key(table.columns[text]) not in map(key, PARTS)
    if not longer or (plain and (are_sentences(inner) or not (keys or are_sentences(last)))):
        return None
    for rows in sentences:
        if len(rows) == 1 or not all(names[row] for row in rows):
            raise BenchError(
                f"{_where(table, rows[0])} starts a sentence of one region, or with one that has "
                "no name. Give each region one row, and keep a sentence's rows together, in order."
            )
    return text, sentences, [tuple((names[row], texts[row]) for row in rows) for rows in sentences]


def _sentences(table: Table, names: list[str], keys: Sequence[Hashable] | None) -> list[list[int]]:
    """Each sentence's rows. A region that comes again starts the next."""
    numbered, in_order = all(map(str.isdecimal, names)), keys is None
    if keys is None:
        found = (table.find(each) for each in (known.PERHAPS_ITEM, ("condition", "cond")))
        labels = [known.filled_down(table, column) for column in found if column is not None]
        keys = [tuple(label[row] for label in labels) for row in range(len(names))]
    sentences: list[dict[str, int]] = []
    latest: dict[Hashable, dict[str, int]] = {}
    for row, (name, own) in enumerate(zip(names, keys, strict=True)):
        earlier = latest.get(own, {name: row})
        if name in earlier or (in_order and numbered and int(name) < max(map(int, earlier))):
            latest[own] = {}
            sentences.append(latest[own])
        latest[own][name] = row
    return [[rows[n] for n in (sorted(rows, key=int) if numbered else rows)] for rows in sentences]


def _numbered_columns(
    table: Table, taken: Collection[int | None], sentence: int | None
) -> list[int]:
    found = {
        n: m
        for n, name in enumerate(table.columns)
        if (m := known.NUMBERED.fullmatch(name)) and m[1] and n not in taken
    }
    # Without text, R1 may be a rater, and "R1 time" a region's reading time.
    texts = [n for n in found if is_text(table, n)]
    if not texts:
        return []
    columns = [n for n in found if n in texts or (not found[n][3] and any(table.cells(n)))]
    columns.sort(key=lambda n: natural_order(region_name(table.columns[n])))
    numbers = {int(found[n][2]) for n in columns}
    whole = [" ".join(filter(None, row)) for row in zip(*map(table.cells, columns), strict=True)]
    unfinished = not are_sentences(whole) or all(text[:1].islower() for text in whole)
    others = sentence is None and unfinished and _text_columns(table, [*taken, *columns])
    if others or len(numbers - {0}) < max(numbers):
        names = ", ".join(table.columns[n] for n in columns)
        raise BenchError(
            f"{table.name}: the columns {names} seem to be only a part of each sentence. "
            "Name all the regions' columns with --regions."
        )
    return columns


def _unnamed_columns(table: Table, taken: Collection[int | None]) -> list[int]:
    """The columns of text, if together they read as one sentence."""
    columns = _text_columns(table, taken)
    ends = [are_sentences(map(region_text, table.cells(column))) for column in columns]
    if (
        len(columns) < 2
        or any(ends[:-1])
        or not ends[-1]
        or table.rows[0][1][columns[0]][:1].islower()
    ):
        raise BenchError(
            f"{table.name} has no column named sentence, or region1, region2 and so on. It has "
            f"{', '.join(table.columns)}. Name the text's columns with --column or --regions."
        )
    return columns


def _text_columns(table: Table, taken: Collection[int | None]) -> list[int]:
    names = enumerate(map(key, table.columns))
    return [n for n, name in names if n not in taken and name not in LABELS and is_text(table, n)]


def _by_column(table: Table, columns: list[int], sentence: int | None) -> Iterator[Regions]:
    names = [region_name(table.columns[column]) for column in columns]
    if len(set(names)) < len(names):
        raise BenchError(f"{table.name} has two columns for one region. Name them with --regions.")
    wholes = None if sentence is None or sentence in columns else table.cells(sentence)
    item = table.find(known.PERHAPS_ITEM)
    for row, cells in enumerate(zip(*map(table.cells, columns), strict=True)):
        texts = [*map(region_text, cells)]
        if wholes and re.sub(r"[\s|]", "", wholes[row]) != "".join(texts).replace(" ", ""):
            raise BenchError(
                f"{_where(table, row)} has regions that do not add up to its sentence. Mend one, "
                "or score the sentence alone by naming it with --column."
            )
        if item is not None and not (wholes or cells[0] or table.rows[row][1][item]):
            raise BenchError(
                f"{_where(table, row)} has no first region. If its cell is merged, repeat each "
                "merged region on every row. If it is elided, write -."
            )
        yield tuple(zip(names, texts, strict=True))


def _by_mark(table: Table, sentence: int) -> Iterator[Regions]:
    rows = [MARK.split(text) for text in table.values(sentence)]
    # Some people put a mark before the first region and after the last, too.
    for end in (0, -1):
        if all(len(row) > 1 and not row[end].strip() for row in rows):
            rows = [row[1:] if end == 0 else row[:-1] for row in rows]
    for row in rows:
        first, *rest = texts = [text.strip().replace("\\|", "|") for text in row]
        named = ((str(n), region_text(text)) for n, text in enumerate(texts, 1))
        yield tuple(named) if rest else (("", first),)


def _where(table: Table, row: int) -> str:
    return f"{table.name}, row {table.rows[row][0]},"
