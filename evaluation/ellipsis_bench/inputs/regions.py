"""A sentence in regions, perhaps after a context, and each region's surprisal."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

from ellipsis_bench.models import LanguageModel, TextScore, is_unspaced_break

ATTACHED = re.compile(r"[,.;:!?)\]”’…]|'s\b|n['’]t\b")  # written with no space before it
OPENS = ("(", "[", "“", "‘", "¿", "¡")


@dataclass(frozen=True)
class Passage:
    regions: tuple[tuple[str, str], ...]  # each with its name. An elided one may be empty
    context: str = ""  # read before the sentence, but not scored

    @classmethod
    def whole(cls, sentence: str, context: str = "") -> Self:
        return cls((("", sentence),), context)

    @property
    def has_regions(self) -> bool:
        return bool(self.regions[0][0])

    @property
    def sentence(self) -> str:
        return "".join(self.pieces[1:]).lstrip()

    @property
    def pieces(self) -> list[str]:
        """The context and each region, with the space that comes before it."""
        pieces = [text := self.context]
        for _, region in self.regions:
            pieces.append(" " * _is_spaced(text, region) + region)
            text = region or text
        return pieces


def _is_spaced(left: str, right: str) -> bool:
    if not (left and right) or ATTACHED.match(right) or left.endswith(OPENS):
        return False
    return not is_unspaced_break(left[-1] + right[0], (0, 1), (1, 2))


def score_passages(
    lm: LanguageModel, passages: Sequence[Passage], **options: Any
) -> Iterator[tuple[TextScore, dict[str, float | None]]]:
    """Each passage's score, with the context left unscored, and its regions' surprisals in bits."""
    pieces = [passage.pieces for passage in passages]
    texts = ["".join(each) for each in pieces]
    if any(passage.context for passage in passages):
        pairs = zip(texts, passages, strict=True)
        options["spans"] = [(len(text) - len(p.sentence), len(text)) for text, p in pairs]
    for passage, parts, score in zip(passages, pieces, lm.score(texts, **options), strict=True):
        ends = list(accumulate(map(len, parts)))
        logprobs: list[list[Any]] = [[] for _ in parts]
        # A token that straddles two regions counts in the later, so that the regions add up.
        for (_, end), logprob in zip(score.offsets, score.logprobs, strict=True):
            logprobs[bisect_left(ends, end)].append(logprob)
        bits = {
            name: -math.fsum(own) / math.log(2) if own and None not in own else None
            for (name, _), own in zip(passage.regions, logprobs[1:], strict=True)
        }
        yield score, bits if passage.has_regions else {}


def natural_order(label: str) -> list[Any]:
    """Letter case aside, and with 2 before 10."""
    parts = re.split(r"(\d{1,18})", unicodedata.normalize("NFKC", label).casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)]


def merged_order(sequences: Iterable[Sequence[str]]) -> list[str]:
    """The names of all the regions in reading order, though a sentence may lack some."""
    merged: list[str] = []
    for names in dict.fromkeys(map(tuple, sequences)):
        at = 0
        for name in names:
            if name not in merged:
                merged.insert(at, name)
            at = merged.index(name) + 1
    return sorted(merged, key=natural_order) if all(map(str.isdecimal, merged)) else merged
