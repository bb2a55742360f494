"""Score a user's own sentences, keeping the other columns of their table."""

from typing import Any

from ellipsis_bench import progress
from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.reading import Reading, read_table
from ellipsis_bench.inputs.table import SENTENCE, key
from ellipsis_bench.models import ModelOptions, TextScore, blocks, lack, word_surprisals
from ellipsis_bench.models.loading import find_model

SENTENCE_COLUMNS = ("sentence", "logprob", "mean_logprob", "tokens", "unknown_tokens")
WORD_COLUMNS = ("word_number", "word", "surprisal")
BLOCK_CHARACTERS = 200_000  # the tokens of only so much text are in memory at a time


def score(
    model: Any,
    data: Any,
    *,
    column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    words: bool = False,
    start_token: bool = True,
    pll: str = "word-l2r",
    **model_options: Any,
) -> list[dict[str, Any]]:
    """A row for each sentence or, with `words`, for each word, with its surprisal in bits.

    `data` is a file, a list of sentences or of rows, a data frame or a dataset.
    """
    names = [column] if column else SENTENCE
    table = read_table(data, names, Reading(sheet, encoding))
    index = table.find(names)
    assert index is not None
    texts = table.values(index)
    lm = find_model(model, ModelOptions.of(model_options)).load()
    if "score" not in lm.abilities:
        raise BenchError(f"{lack(lm, 'score')}.")
    if hasattr(lm, "check"):  # so that a text that is too long fails before any is scored
        lm.check(texts, start_token=start_token)
    ours: dict[str, list[dict[str, Any]]] = {}
    distinct = sorted(set(texts))  # so that texts which share a prefix are in one block
    total = sum(map(len, distinct))
    with progress.shown(f"Scoring {len(texts):,} sentences"):
        for block in blocks(distinct, len, BLOCK_CHARACTERS):
            with progress.part(sum(map(len, block)) / total):
                scores = lm.score(block, start_token=start_token, pll=pll)
            ours |= {found.text: _rows(found, words) for found in scores}
    headings = _headings(
        table.columns, index, [*SENTENCE_COLUMNS, *(WORD_COLUMNS if words else ())]
    )
    return [
        dict(zip(headings, cells, strict=True)) | row
        for (_, cells), text in zip(table.rows, texts, strict=True)
        for row in ours[text]
    ]


def _headings(columns: list[str], sentence: int, ours: list[str]) -> list[str]:
    """The user's names, each made distinct from ours and from the others so that none is lost."""
    taken, headings = set(map(key, ours)), []
    for index, name in enumerate(columns):
        heading = name or f"column_{index + 1}"
        while index != sentence and key(heading) in taken:
            heading += "_input"
        taken.add(key(heading))
        headings.append("sentence" if index == sentence else heading)
    return headings


def _rows(found: TextScore, words: bool) -> list[dict[str, Any]]:
    values = (found.text, found.total, found.mean, len(found.tokens), found.unknown)
    row = dict(zip(SENTENCE_COLUMNS, values, strict=True))
    if not words:
        return [row]
    surprisals = word_surprisals(found.text, found.offsets, found.logprobs)
    return [
        row | dict(zip(WORD_COLUMNS, (number, word[0], bits), strict=True))
        for number, (word, bits) in enumerate(surprisals, 1)
    ]
