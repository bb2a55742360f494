"""Typicality ranking: how often a better-fitting filler gets the higher score."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

CONDITIONS = ("T-T", "T-AT", "AT-T", "AT-AT", "T-SP_v")
Scores = Mapping[Hashable, Mapping[str, float]]  # by group, then by condition


class Pair(NamedTuple):
    """Two conditions that differ in one filler, and the clause that holds it."""

    better: str
    worse: str
    clause: str

    @property
    def name(self) -> str:
        return f"{self.better} > {self.worse}"


PAIRS = (
    Pair("T-T", "T-AT", "elliptical"),
    Pair("T-T", "AT-T", "antecedent"),
    Pair("T-AT", "AT-AT", "antecedent"),
    Pair("AT-T", "AT-AT", "elliptical"),
    Pair("T-T", "T-SP_v", "elliptical"),
    Pair("T-AT", "T-SP_v", "elliptical"),
)


def typicality_ranking(
    scores: Sequence[float], conditions: Sequence[str], groups: Sequence[Hashable]
) -> dict[str, Any]:
    """The share of pairs in the expected order, overall and by pair. Chance is 0.5."""
    table = scores_by_group(scores, conditions, groups)
    pairs = {pair.name: fmean(won for _, won in pair_outcomes(table, [pair])) for pair in PAIRS}
    return {"accuracy": fmean(pairs.values()), "pairs": pairs}


def scores_by_group(
    scores: Sequence[float], conditions: Sequence[str], groups: Sequence[Hashable]
) -> Scores:
    """Rows as a table, which must have one finite score for each condition of each group."""
    if not len(scores) == len(conditions) == len(groups) > 0:
        raise ValueError(
            f"Got {len(scores)} scores, {len(conditions)} conditions and {len(groups)} groups. "
            "Give one of each for every sentence, and at least one group."
        )
    table: dict[Hashable, dict[str, float]] = {}
    for index, (score, condition, group) in enumerate(zip(scores, conditions, groups, strict=True)):
        if condition not in CONDITIONS:
            raise ValueError(
                f"Row {index} has the condition {condition!r}, not one of {CONDITIONS}."
            )
        if score is None or not math.isfinite(score):
            raise ValueError(f"Row {index} has the score {score}, which cannot be ranked.")
        if condition in table.setdefault(group, {}):
            raise ValueError(f"Group {group!r} has the condition {condition} twice.")
        table[group][condition] = float(score)
    for group, row in table.items():
        if missing := [condition for condition in CONDITIONS if condition not in row]:
            raise ValueError(f"Group {group!r} has no score for {', '.join(missing)}.")
    return table


def win(better: float, worse: float) -> float:
    """1 for the expected order, 0.5 for a tie and 0 otherwise."""
    return 0.5 if better == worse else float(better > worse)


def pair_outcomes(table: Scores, pairs: Iterable[Pair] = PAIRS) -> Iterator[tuple[Hashable, float]]:
    """A group and its `win` for each pair."""
    for better, worse, _ in pairs:
        for group, row in table.items():
            yield group, win(row[better], row[worse])


def first_outcomes(table: Scores) -> Iterator[tuple[Hashable, float]]:
    """Each group with whether T-T ranks first. Those that tie for first place share it."""
    for group, row in table.items():
        best = [condition for condition, score in row.items() if score == max(row.values())]
        yield group, ("T-T" in best) / len(best)
