"""What goes into a model and what comes out, as plain data."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ellipsis_bench.errors import BenchError

Kind = Literal["causal", "masked", "encoder"]  # an encoder has no language-model head
Span = tuple[int, int]
Advance = Callable[[float], None]  # is told each further share of a job that is done


@dataclass(frozen=True)
class ModelInfo:
    """Which model made a number."""

    name: str
    kind: Kind
    revision: str  # the Hub commit, or "sha256:…" of local weights, config and tokenizer
    dtype: str
    parameters: int
    ref: str | None = None  # the branch or tag that was asked for


@dataclass(frozen=True)
class TextScore:
    """A text's tokens with their natural-log probabilities. An unscored token has None."""

    text: str
    tokens: list[str]
    ids: list[int]
    offsets: list[Span]
    logprobs: list[float | None]
    unknown: int  # how many tokens are the tokenizer's unknown token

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
    """How to continue a prompt. The defaults are greedy: the top token, once."""

    max_new_tokens: int = 5
    samples: int = 1
    top_k: int = 1
    top_p: float = 1.0
    temperature: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.max_new_tokens, self.samples, self.top_k) < 1:
            raise BenchError(f"max_new_tokens, samples and top_k must be at least 1 in {self}.")
        if self.temperature <= 0 or not 0 < self.top_p <= 1:
            raise BenchError(f"temperature must be above 0, and top_p in (0, 1], in {self}.")


def ignore(share: float) -> None:
    """The `Advance` of a caller that shows no progress."""


def scaled(advance: Advance, part: float) -> Advance:
    """The `Advance` of a step that is this part of the whole job."""
    return lambda share: advance(share * part)


def word_surprisals(
    text: str, offsets: Sequence[Sequence[int]], logprobs: Sequence[float | None]
) -> Iterator[tuple[re.Match[str], float | None]]:
    """Each word between spaces, with its surprisal in bits if all its tokens are scored."""
    starts, ends = zip(*offsets, strict=True)
    for word in re.finditer(r"\S+", text):
        first, stop = bisect_right(ends, word.start()), bisect_left(starts, word.end())
        logprob = _total(logprobs[first:stop])
        yield word, None if logprob is None else -logprob / math.log(2)


def _total(pieces: Sequence[float | None]) -> float | None:
    return None if None in pieces or not pieces else math.fsum(filter(None, pieces))


def tokens_of(text: str, offsets: list[Span], span: Span) -> range:
    """The tokens that overlap a span of characters."""
    start, end = span
    found = [index for index, (left, right) in enumerate(offsets) if left < end and start < right]
    if not (found and 0 <= start < end <= len(text)):
        raise BenchError(f"Characters {start} to {end} are not a span of {text!r}.")
    return range(found[0], found[-1] + 1)
