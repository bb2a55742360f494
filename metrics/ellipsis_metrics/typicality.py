"""Typicality ranking: how often a better-fitting filler gets the higher score."""

import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import index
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
    for row_number, (score, label, key) in enumerate(zip(scores, conditions, groups, strict=True)):
        try:
            value, condition = checked_score(score), checked_condition(label)
            group = checked_group(key)
        except ValueError as error:
            raise ValueError(f"Row {row_number}: {error}") from None
        if condition in table.setdefault(group, {}):
            raise ValueError(f"Group {group} has the condition {condition} twice.")
        table[group][condition] = value
    for name, row in table.items():
        if missing := [condition for condition in CONDITIONS if condition not in row]:
            raise ValueError(f"Group {name} has no score for {', '.join(missing)}.")
    return table


def checked_score(score: Any) -> float:
    if not (hasattr(score, "__float__") and math.isfinite(score)):
        raise ValueError(f"The score {score!r} is not a finite number, so it cannot be ranked.")
    return float(score)


def checked_condition(label: Any) -> str:
    """A condition from its name, from a spelling in ELLie's files, or from its class label."""
    if hasattr(label, "__index__") and 0 <= index(label) < len(CONDITIONS):
        return CONDITIONS[index(label)]
    if isinstance(label, str) and (name := _standard_spelling(label)) in CONDITIONS:
        return name
    raise ValueError(f"The condition {label!r} is not one of {', '.join(CONDITIONS)}.")


@lru_cache(maxsize=256)
def _standard_spelling(label: str) -> str:
    name = "-".join(re.findall("[A-Z0-9]+", label.upper()))
    return re.sub("SP-?V(IOL(ATION)?)?$", "SP_v", name)


def checked_group(group: Any) -> str:
    """1, 1.0 and "1" are one group: ELLie's own files differ in this."""
    group = group.item() if hasattr(group, "item") else group
    if group is None or group != group:
        raise ValueError(f"The group is {group}. Every row needs one.")
    return str(group).removesuffix(".0")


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
