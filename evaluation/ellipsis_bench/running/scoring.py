"""Score a user's own sentences, keeping the other columns of their table."""

from collections.abc import Iterator, Sequence
from typing import Any

from ellipsis_bench import progress
from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.columns import FIRST_REGION, REGION
from ellipsis_bench.inputs.layouts import Layout, read_layout
from ellipsis_bench.inputs.reading import Reading, names_in, read_table
from ellipsis_bench.inputs.regions import Passage, merged_order, score_passages
from ellipsis_bench.inputs.table import SENTENCE, Table, distinct_names
from ellipsis_bench.models import ModelOptions, TextScore, blocks, lack, word_surprisals
from ellipsis_bench.models.loading import find_model

BLOCK_CHARACTERS = 200_000  # the tokens of only so much text are in memory at a time
REPEATED = 100  # characters. A longer cell stands on its sentence's first word alone

Row = dict[str, Any]


def score(
    model: Any,
    data: Any,
    *,
    column: str | None = None,
    regions: str | Sequence[str] | None = None,
    context_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    words: bool = False,
    start_token: bool = True,
    pll: str = "word-l2r",
    **model_options: Any,
) -> list[Row]:
    """The table's rows with their scores or, with `words`, a row for each word.

    `data` is a file, a list of sentences or of rows, a data frame or a dataset.
    """
    names = [column] if column else names_in(regions) or [*SENTENCE, *FIRST_REGION, *REGION]
    reading = Reading(sheet, encoding, column, regions=regions, context_column=context_column)
    table = read_table(data, names, reading)
    layout = read_layout(table, reading)
    lm = find_model(model, ModelOptions.of(model_options)).load()
    if "score" not in lm.abilities:
        raise BenchError(f"{lack(lm, 'score')}.")
    texts = {passage: "".join(passage.pieces) for passage in layout.passages}
    if hasattr(lm, "check"):  # so that a text that is too long fails before any is scored
        lm.check([texts[passage] for passage in layout.passages], start_token=start_token)
    ours: dict[Passage, Any] = {}
    total = sum(map(len, texts.values()))
    with progress.shown(f"Scoring {len(layout.passages):,} sentences"):
        # In order, so that texts which share a prefix are in one block.
        for block in blocks(
            sorted(texts, key=texts.__getitem__), lambda p: len(texts[p]), BLOCK_CHARACTERS
        ):
            with progress.part(sum(len(texts[passage]) for passage in block) / total):
                scores = score_passages(lm, block, start_token=start_token, pll=pll)
                for passage, (found, bits) in zip(block, scores, strict=True):
                    ours[passage] = (
                        _summary(passage, found),
                        [*_words(passage, found)] if words else bits,
                    )
    return list((_word_rows if words else _rows)(table, layout, ours))


def _summary(passage: Passage, found: TextScore) -> Row:
    own = found.pieces(len(found.text) - len(passage.sentence), len(found.text))
    return {
        "sentence": passage.sentence,
        "logprob": found.total,
        "mean_logprob": found.mean,
        "tokens": len(own if passage.context else found.tokens),
        "unknown_tokens": found.unknown,
    }


def _words(passage: Passage, found: TextScore) -> Iterator[Row]:
    pieces, words = passage.pieces, word_surprisals(found.text, found.offsets, found.logprobs)
    owners = [n - 1 for n, piece in enumerate(pieces) for _ in piece]  # of each character
    scored = (word for word in words if owners[word[0][0]] >= 0)
    for number, ((start, end), bits) in enumerate(scored, 1):
        row = {"word_number": number, "word": found.text[start:end], "surprisal": bits}
        yield row | {"region": owners[start]}


def _rows(table: Table, layout: Layout, ours: dict[Passage, Any]) -> Iterator[Row]:
    """A region's surprisal stands on its row if it has one, and else in a column of its own."""
    regions = merged_order([*bits] for _, bits in ours.values())
    added: dict[int, Row] = {}
    for passage, rows in zip(layout.passages, layout.rows, strict=True):
        summary, bits = ours[passage]
        if layout.by_row:
            added |= {
                row: summary | {"surprisal": x} for row, x in zip(rows, bits.values(), strict=True)
            }
        else:
            added[rows[0]] = summary | {f"surprisal_{name}": bits.get(name) for name in regions}
    headings = _headings(table, layout, [*added[0]])
    for row, (_, cells) in enumerate(table.rows):
        yield dict(zip(headings, cells, strict=True)) | added[row]


def _word_rows(table: Table, layout: Layout, ours: dict[Passage, Any]) -> Iterator[Row]:
    """Text is not repeated on each row, or the output would grow with the square of its length."""
    named = not layout.by_row and any(passage.has_regions for passage in ours)
    summary, [word, *_] = ours[layout.passages[0]]
    names = ["sentence_number", *summary, *(name for name in word if named or name != "region")]
    headings = _headings(table, layout, names)
    for number, (passage, rows) in enumerate(zip(layout.passages, layout.rows, strict=True), 1):
        summary, words = ours[passage]
        for word in words:
            _, cells = table.rows[rows[word["region"] if layout.by_row else 0]]
            row: Row = dict(zip(headings, cells, strict=True))
            if word["word_number"] > 1:
                row = {name: None if len(cell) > REPEATED else cell for name, cell in row.items()}
            own = {"sentence_number": number} | summary | word
            own["sentence"] = summary["sentence"] if word["word_number"] == 1 else None
            own["region"] = passage.regions[word["region"]][0]
            yield row | {name: own[name] for name in names}


def _headings(table: Table, layout: Layout, ours: list[str]) -> list[str]:
    """The column of sentences becomes ours, unless it has marks or parts that ours lacks."""
    headings = distinct_names(table.columns, ours)
    if layout.column is not None and not any(passage.has_regions for passage in layout.passages):
        headings[layout.column] = "sentence"
    return headings
