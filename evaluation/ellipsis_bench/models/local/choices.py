"""Tokenize the options for a blank, and read only as much of the head as they need."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import chain

from ellipsis_bench import progress
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import Span
from ellipsis_bench.models.blanks import filled, log_softmax
from ellipsis_bench.models.local.forward.network import Network
from ellipsis_bench.models.local.tokenizer import Encoded, Tokenizer

Filled = list[tuple[Encoded, Span]]  # one text with each of its options, and where that stands


def filled_in(
    tokenizer: Tokenizer, texts: Sequence[str], options: Sequence[Sequence[str]]
) -> list[Filled]:
    rows = filled(texts, options)
    encoded = tokenizer.encode_each([text for row in rows for text, _ in row])
    found = [[(next(encoded), span) for _, span in row] for row in rows]
    for whole, span in chain.from_iterable(found):
        if any(whole.ids[token] == tokenizer.unknown_id for token in whole.tokens_of(span)):
            raise BenchError(
                f"The option {whole.text[slice(*span)]!r} in {whole.text!r} is unknown to the "
                "tokenizer, so it has no probability. Use another word or another model."
            )
    return found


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
    return [log_softmax(row) for row in scores]
