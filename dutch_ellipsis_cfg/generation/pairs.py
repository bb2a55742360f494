"""Minimal pairs in which a verb agrees with an elided subject."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.files import BUNDLED, read_toml
from dutch_ellipsis_cfg.generation.limits import check_integer
from dutch_ellipsis_cfg.generation.wording import STRIDE, Wording, write
from dutch_ellipsis_cfg.grammar.lexicon import Lexicon, load_lexicon
from dutch_ellipsis_cfg.grammar.slots import Phrase, parse_slot, with_numbers
from dutch_ellipsis_cfg.sentence import Span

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
        [_pair_maker(frame, number, attractor, lexicon, seed) for number, attractor in _CELLS]
        for frame in read_toml(BUNDLED / "pairs.toml")["frames"]
    ]
    return [pair(i) for i in range(size // len(_CELLS)) for pair in frames[i % len(frames)]]


def _pair_maker(
    frame: dict[str, str], number: str, attractor: bool, lexicon: Lexicon, seed: int
) -> Callable[[int], Pair]:
    """Makes a frame's pairs in one cell. An index gives the same nouns and verbs in every cell."""
    tokens = with_numbers(frame["slots"], number, _OTHER[number] if attractor else number).split()
    verb = next(i for i, token in enumerate(tokens) if token.startswith("verb:"))
    good_wording = _wording(tokens, lexicon, seed)
    tokens[verb] = tokens[verb].removesuffix(number) + _OTHER[number]
    bad_wording = _wording(tokens, lexicon, seed)
    separators = [" "] * (len(tokens) - 1) + ["."]

    def pair(index: int) -> Pair:
        good, good_spans = write(good_wording.choose(index), separators)
        bad, bad_spans = write(bad_wording.choose(index), separators)
        cluster = f"{frame['name']}-{index}"
        return Pair(
            id=f"{cluster}-{number}-{'attractor' if attractor else 'control'}",
            good=good,
            bad=bad,
            good_span=good_spans[verb],
            bad_span=bad_spans[verb],
            number=number,
            attractor=attractor,
            frame=frame["name"],
            cluster=cluster,
        )

    return pair


def _wording(tokens: list[str], lexicon: Lexicon, seed: int) -> Wording:
    slots = [parse_slot(token, {}) for token in tokens]
    return Wording([s for s in slots if not isinstance(s, Phrase)], lexicon, seed, STRIDE)
