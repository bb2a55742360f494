"""Splitting sentences by document, with a tenth of each kind of ellipsis in each held-out split."""

from collections.abc import Sequence
from math import fsum

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.generation.wording import draw
from dutch_ellipsis_cfg.sentence import Sentence

SPLITS = ("train", "validation", "test")
_HELD_OUT = 0.1
_WEIGHTS = (3, 1, 1)  # of sentences, those with subject ellipsis, and those with gapping
_PASSES = 10

_Shares = list[float]


def split_by_document(sentences: Sequence[Sentence]) -> dict[str, list[Sentence]]:
    remaining = _shares(sentences)
    documents = {}
    for split in SPLITS[1:]:
        documents[split] = _hold_out(remaining)
        remaining = {name: remaining[name] for name in remaining if name not in documents[split]}
    if not remaining:
        raise DataError(
            "The documents with a subject-verb link are too few for three splits. "
            "Add files, or mark documents with '# newdoc id = ...'."
        )
    documents["train"] = set(remaining)
    return {split: [s for s in sentences if s.document in documents[split]] for split in SPLITS}


def _shares(sentences: Sequence[Sentence]) -> dict[str, _Shares]:
    """Each document's share of the sentences of each kind, in an order fixed by a hash."""
    rows: dict[str, list[tuple[bool, ...]]] = {}
    for s in sentences:
        rows.setdefault(s.document, []).append((True, s.has_subject_ellipsis, s.has_gapping))
    counts = {name: [sum(kind) for kind in zip(*rows[name], strict=True)] for name in rows}
    totals = [sum(kind) or 1 for kind in zip(*counts.values(), strict=True)]
    return {
        name: [count / total for count, total in zip(counts[name], totals, strict=True)]
        for name in sorted(counts, key=lambda name: draw(name, 2**64))
    }


def _hold_out(documents: dict[str, _Shares]) -> set[str]:
    """Add or drop one document at a time while that brings the shares nearer to a tenth.

    A document that would be over half the split is taken only if no other will do.
    """
    small = {name: shares for name, shares in documents.items() if shares[0] <= _HELD_OUT / 2}
    chosen: set[str] = set()
    held = [0.0] * len(_WEIGHTS)
    for _ in range(_PASSES):
        for name, shares in small.items():
            sign = -1 if name in chosen else 1
            changed = [old + sign * share for old, share in zip(held, shares, strict=True)]
            if _distance(changed) < _distance(held):
                held = changed
                chosen ^= {name}
    return chosen or set(sorted(documents, key=documents.__getitem__)[:1])


def _distance(shares: _Shares) -> float:
    # fsum, since the rounding of sum changed in Python 3.12
    gaps = [weight * (share - _HELD_OUT) for weight, share in zip(_WEIGHTS, shares, strict=True)]
    return fsum(gap * gap for gap in gaps)
