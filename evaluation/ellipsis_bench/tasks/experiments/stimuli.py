"""An experiment's sentences, each with what people made of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from ellipsis_bench.inputs.regions import Passage
from ellipsis_bench.results.result import split
from ellipsis_metrics.factorial import reliability


class Trial(NamedTuple):
    """A sentence in one cell of an item, perhaps with one participant's measures."""

    item: str
    levels: dict[str, str]
    passage: Passage
    participant: str | None = None
    rating: float | None = None
    region_ratings: dict[str, float] | None = None  # such as reading times


@dataclass(frozen=True, kw_only=True)
class Stimulus:
    """It holds means alone, and nothing of any one participant."""

    group: str
    levels: list[tuple[str, str]]  # each factor with its level
    passage: Passage
    rating: float | None = None
    raters: int = 0
    region_ratings: dict[str, float] = field(default_factory=dict)
    reliability: float | None = None  # of its experiment's mean ratings
    subset: str = ""  # its experiment, where a task has several


def stimuli(trials: Sequence[Trial], subset: str = "") -> list[Stimulus]:
    sentences = split(trials, lambda t: (t.item, *t.levels.items(), t.passage))
    ratings = [
        (trial.participant or str(number), key, trial.rating)
        for key, rows in sentences.items()
        for number, trial in enumerate(rows)
        if trial.rating is not None
    ]
    agreement = reliability(ratings) if ratings else None
    found = []
    for rows in sentences.values():
        rated = [trial.rating for trial in rows if trial.rating is not None]
        timed = split((p for trial in rows for p in (trial.region_ratings or {}).items()), _name)
        found.append(
            Stimulus(
                group=rows[0].item,
                levels=list(rows[0].levels.items()),
                passage=rows[0].passage,
                rating=fmean(rated) if rated else None,
                raters=len(rated),
                region_ratings={name: fmean(v for _, v in pairs) for name, pairs in timed.items()},
                reliability=agreement and round(agreement, 3),
                subset=subset,
            )
        )
    return found


def _name(pair: tuple[str, float]) -> str:
    return pair[0]
