"""Minimal pairs in which a verb agrees with an elided subject."""

from dataclasses import dataclass
from itertools import product

from .errors import DataError
from .files import BUNDLED, read_toml
from .lexicon import Lexicon, load_lexicon
from .limits import check_integer
from .sentence import Span
from .slots import Phrase, parse_slot, with_numbers
from .wording import STRIDE, Wording, write

MAX_PAIRS = 100_000
_OTHER = {"sg": "pl", "pl": "sg"}
_CELLS = list(product(_OTHER, (True, False)))  # subject number, attractor


@dataclass(frozen=True)
class Pair:
    """Two sentences that differ only in the number of the verb at `good_span` and `bad_span`.

    With `attractor`, every noun but the subject has the other number; without it, in the control
    half, the same number. The four pairs of a `cluster` share their frame and words.
    """

    id: str
    good: str
    bad: str
    good_span: Span
    bad_span: Span
    number: str
    attractor: bool
    frame: str
    cluster: str


def agreement_pairs(size: int = 1200, seed: int = 0) -> list[Pair]:
    """`size` pairs in clusters of four: singular or plural subject, with or without attractor.

    Within each cluster, "always singular" and "nearest noun" are right exactly twice.
    """
    check_integer("number of pairs", size, len(_CELLS), MAX_PAIRS)
    if size % len(_CELLS):
        raise DataError(f"{size} pairs cannot be balanced. Use a multiple of {len(_CELLS)}.")
    lexicon = load_lexicon()
    frames = [
        [_Cell(frame, number, attractor, lexicon, seed) for number, attractor in _CELLS]
        for frame in read_toml(BUNDLED / "pairs.toml")["frames"]
    ]
    return [cell.pair(i) for i in range(size // len(_CELLS)) for cell in frames[i % len(frames)]]


class _Cell:
    """A frame with its numbers filled in. The same index gives the same entries in every cell."""

    def __init__(
        self, frame: dict[str, str], number: str, attractor: bool, lexicon: Lexicon, seed: int
    ) -> None:
        self._frame, self._number, self._attractor = frame["name"], number, attractor
        others = _OTHER[number] if attractor else number
        good = with_numbers(frame["slots"], number, others).split()
        self._verb = next(i for i, token in enumerate(good) if token.startswith("verb:"))
        bad = good.copy()
        bad[self._verb] = good[self._verb].removesuffix(number) + _OTHER[number]
        self._wordings = [_wording(tokens, lexicon, seed) for tokens in (good, bad)]
        self._separators = [" "] * (len(good) - 1) + ["."]

    def pair(self, index: int) -> Pair:
        (good, good_spans), (bad, bad_spans) = (
            write(wording.choose(index), self._separators) for wording in self._wordings
        )
        cluster = f"{self._frame}-{index}"
        return Pair(
            id=f"{cluster}-{self._number}-{'attractor' if self._attractor else 'control'}",
            good=good,
            bad=bad,
            good_span=good_spans[self._verb],
            bad_span=bad_spans[self._verb],
            number=self._number,
            attractor=self._attractor,
            frame=self._frame,
            cluster=cluster,
        )


def _wording(tokens: list[str], lexicon: Lexicon, seed: int) -> Wording:
    slots = [parse_slot(token, {}) for token in tokens]
    return Wording([s for s in slots if not isinstance(s, Phrase)], lexicon, seed, STRIDE)
