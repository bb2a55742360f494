"""What causal and masked models share in choosing between the options for a blank."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import chain, islice

from ellipsis_bench import progress
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import Span
from ellipsis_bench.models.local.forward.network import Network
from ellipsis_bench.models.local.tokenizer import Encoded, Tokenizer

BLANK = "___"

Filled = list[tuple[Encoded, Span]]  # one text with each of its options, and where that stands


def filled_in(
    tokenizer: Tokenizer, texts: Sequence[str], options: Sequence[Sequence[str]]
) -> list[Filled]:
    if len(texts) != len(options):
        raise BenchError(
            f"Got {len(texts)} texts and {len(options)} lists of options. Give one for each."
        )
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
    rows = [
        (text, [option.strip() for option in row]) for text, row in zip(texts, options, strict=True)
    ]
    encoded = tokenizer.encode_each([text.replace(BLANK, o) for text, row in rows for o in row])
    filled = [
        [
            (each, (start := text.index(BLANK), start + len(o)))
            for o, each in zip(row, islice(encoded, len(row)), strict=True)
        ]
        for text, row in rows
    ]
    for whole, span in chain.from_iterable(filled):
        if any(whole.ids[token] == tokenizer.unknown_id for token in whole.tokens_of(span)):
            raise BenchError(
                f"The option {whole.text[slice(*span)]!r} in {whole.text!r} is unknown to the "
                "tokenizer, so it has no probability. Use another word or another model."
            )
    return filled


def normalised[T](
    network: Network,
    requests: Sequence[Sequence[T]],
    rivals: Sequence[Sequence[int] | None],
    read: Callable[[list[T]], dict[T, list[float]]],
) -> list[list[float]]:
    """Each text's log-probabilities over its options, each of which is one of the `requests`.

    A text has `rivals` if its options are single tokens at one position. Only their rows of the
    head are then needed, since the rest adds the same constant to each.
    """
    totals: dict[tuple[bool, T], float] = {}
    tokens = sorted({token for row in rivals for token in row or ()})
    for narrow in (True, False):
        rows = [row for row, own in zip(requests, rivals, strict=True) if bool(own) == narrow]
        if rows:
            with (
                progress.part(len(rows) / len(requests)),
                network.only(tokens) if narrow else nullcontext(),
            ):
                found = read([request for row in rows for request in row])
            totals |= {(narrow, request): math.fsum(values) for request, values in found.items()}
    scores = [
        [totals[bool(own), r] for r in row] for row, own in zip(requests, rivals, strict=True)
    ]
    return [_log_softmax(row) for row in scores]


def _log_softmax(scores: list[float]) -> list[float]:
    whole = max(scores) + math.log(sum(math.exp(score - max(scores)) for score in scores))
    return [score - whole for score in scores]
