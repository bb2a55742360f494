"""What every back end shares in choosing between the options for a blank."""

import math
import re
from collections.abc import Sequence
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.types import Span, shared_length, tokens_of

BLANK = "___"


def filled(texts: Sequence[str], options: Sequence[Sequence[str]]) -> list[list[tuple[str, Span]]]:
    """Each text with each of its options in the blank, and where that stands."""
    if len(texts) != len(options):
        raise BenchError(
            f"Got {len(texts)} texts and {len(options)} lists of options. Give one for each."
        )
    rows = []
    for index, (text, row) in enumerate(zip(texts, options, strict=True)):
        if str(text).count(BLANK) != 1 or f"{BLANK}_" in text:
            raise BenchError(f"Text {index} ({text!r}) must have exactly one {BLANK}.")
        if (
            isinstance(row, str)
            or len(row) < 2
            or not all(isinstance(o, str) and o.strip() for o in row)
        ):
            raise BenchError(
                f"Text {index} needs a list of two or more options with words, not {row!r}."
            )
        start = text.index(BLANK)
        rows.append(
            [(text.replace(BLANK, o), (start, start + len(o))) for o in map(str.strip, row)]
        )
    return rows


def last_word_end(text: str) -> int:
    return len(re.sub(r"\W+$", "", text))


def deciding_tokens(index: int, row: Sequence[tuple[Any, Span]], has_start: bool) -> list[range]:
    """What a left-to-right model reads of each filled text, which has `text`, `ids` and `offsets`.

    That is from the first token in which the texts differ, up to the last word.
    """
    ends = [max(end, last_word_end(each.text)) for each, (_, end) in row]
    cut = [
        each.ids[: tokens_of(each.text, each.offsets, (0, end)).stop]
        for (each, _), end in zip(row, ends, strict=True)
    ]
    # "would" would always beat "wouldn't", so there the closing punctuation is read too.
    if _nested(cut) and _nested(cut := [each.ids for each, _ in row]):
        raise BenchError(
            f"In text {index} ({row[0][0].text!r}), one option is the start of another and "
            "would always win. Put a full stop after the blank."
        )
    first = first_difference(cut)
    if not (first or has_start):
        raise BenchError(f"Text {index} opens with its blank, and the model has no start token.")
    return [range(first, len(ids)) for ids in cut]


def first_difference(sequences: Sequence[Any]) -> int:
    """Or the last position, if they are all the same."""
    return min(shared_length(min(sequences), max(sequences)), min(map(len, sequences)) - 1)


def log_softmax(scores: Sequence[float]) -> list[float]:
    whole = max(scores) + math.log(sum(math.exp(score - max(scores)) for score in scores))
    return [score - whole for score in scores]


def _nested(sequences: Sequence[Sequence[int]]) -> bool:
    return any(len(a) < len(b) and b[: len(a)] == a for a in sequences for b in sequences)
