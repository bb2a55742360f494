"""What goes into a model and what comes out, as plain data."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ellipsis_bench.errors import BenchError

Span = tuple[int, int]

# Thai, Lao, Burmese, Khmer, and the characters and punctuation of Chinese and Japanese.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff01-\uff9f\U00020000-\U000323af]"
)


@dataclass(frozen=True)
class ModelInfo:
    """Which model made a number."""

    name: str
    kind: str  # causal, masked, encoder-decoder, encoder (with no head), a server's, or your own
    revision: str  # the Hub commit, or "sha256:…" of local weights, config and tokenizer
    dtype: str = "none"  # or the quantization
    parameters: int | None = None
    ref: str | None = None  # the branch or tag that was asked for
    run: str | None = field(default=None, compare=False)  # shared by one training's checkpoints
    server: dict[str, Any] | None = field(default=None, compare=False)  # what it reports and gives


@dataclass(frozen=True)
class TextScore:
    """A text's tokens with their natural-log probabilities. An unscored token has None."""

    text: str
    tokens: list[str]
    ids: list[int]
    offsets: list[Span]
    logprobs: list[float | None]
    unknown: int = 0  # how many tokens are the tokenizer's unknown token

    @property
    def total(self) -> float:
        return math.fsum(value for value in self.logprobs if value is not None)

    @property
    def mean(self) -> float:
        return self.total / sum(value is not None for value in self.logprobs)

    def pieces(self, start: int, end: int) -> list[float | None]:
        """The log-probabilities of the tokens that overlap `text[start:end]`."""
        tokens = tokens_of(self.text, self.offsets, (start, end))
        return self.logprobs[tokens.start : tokens.stop]

    def span(self, start: int, end: int) -> float | None:
        """The log-probability of `text[start:end]`, or None if a token of it is unscored."""
        return _total(self.pieces(start, end))


@dataclass(frozen=True)
class Decoding:
    """How to continue a prompt. The defaults are greedy: always the top token."""

    max_new_tokens: int = 5
    top_k: int = 1
    top_p: float = 1.0
    temperature: float = 1.0
    seed: int = 0
    draw: int = 0  # which of a prompt's samples under that seed

    def __post_init__(self) -> None:
        if min(self.max_new_tokens, self.top_k) < 1:
            raise BenchError(f"max_new_tokens and top_k must be at least 1 in {self}.")
        if self.temperature <= 0 or not 0 < self.top_p <= 1:
            raise BenchError(f"temperature must be above 0, and top_p in (0, 1], in {self}.")


def blocks[T](items: Iterable[T], cost: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Runs of items, each ended by the one that brings its cost to the limit."""
    block: list[T] = []
    size = 0
    for item in items:
        block.append(item)
        size += cost(item)
        if size >= limit:
            yield block
            block, size = [], 0
    if block:
        yield block


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def as_texts(texts: Iterable[str]) -> list[str]:
    listed = [texts] if isinstance(texts, str) else list(texts)
    for index, text in enumerate(listed):
        if not isinstance(text, str) or not text.strip():
            raise BenchError(f"Text {index} is {text!r}. Each must be a string with words.")
    return listed


def spans_of(texts: Sequence[str], spans: Sequence[Span] | None) -> Sequence[Span | None]:
    if spans is not None and len(spans) != len(texts):
        raise BenchError(f"Got {len(texts)} texts and {len(spans)} spans. Give one for each.")
    return spans or [None] * len(texts)


def word_surprisals(
    text: str, offsets: Sequence[Sequence[int]], logprobs: Sequence[float | None]
) -> Iterator[tuple[Span, float | None]]:
    """Each word's span, with its surprisal in bits if all its tokens are scored."""
    starts, ends = zip(*offsets, strict=True)
    cuts = [right[0] for left, right in pairwise(offsets) if is_unspaced_break(text, left, right)]
    for run in re.finditer(r"\S+", text):
        inner = cuts[bisect_right(cuts, run.start()) : bisect_left(cuts, run.end())]
        for start, end in pairwise([run.start(), *inner, run.end()]):
            logprob = _total(logprobs[bisect_right(ends, start) : bisect_left(starts, end)])
            yield (start, end), None if logprob is None else -logprob / math.log(2)


def is_unspaced_break(text: str, left: Sequence[int], right: Sequence[int]) -> bool:
    """In a script with no spaces, each token is a word, unless it splits a character."""
    return 0 < left[1] <= right[0] and bool(UNSPACED.search(text, left[1] - 1, right[0] + 1))


def _total(pieces: Sequence[float | None]) -> float | None:
    return None if None in pieces or not pieces else math.fsum(filter(None, pieces))


def tokens_of(text: str, offsets: list[Span], span: Span) -> range:
    """The tokens that overlap a span of characters."""
    start, end = span
    found = [index for index, (left, right) in enumerate(offsets) if left < end and start < right]
    if not (found and 0 <= start < end <= len(text)):
        raise BenchError(f"Characters {start} to {end} are not a span of {text!r}.")
    return range(found[0], found[-1] + 1)
