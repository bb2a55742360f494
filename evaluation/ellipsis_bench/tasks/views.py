"""Figures and items as plain data: a family states them, and the reports draw them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ellipsis_metrics import Estimate

Rows = Mapping[str, Mapping[str, Estimate]]  # by label, then by series

NO_TEXT = "(the sentence is not in this file)"
UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class Dots:
    """A dot with its interval for each label and series. A `share` runs from 0 to 1."""

    name: str
    caption: str
    rows: Rows
    axis: str
    chance: float | None = None
    share: bool = True
    heading: str = "part"  # of the labels, in its table
    p_values: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # more columns there


@dataclass(frozen=True)
class Boxes:
    """A box for the `values` of each series and label, with whiskers to the least and the most."""

    name: str
    caption: str
    axis: str
    values: Mapping[str, Mapping[str, Sequence[float]]]


@dataclass(frozen=True)
class Curves:
    """For each series, a share at each step from 0, with the low and high end of its band."""

    name: str
    caption: str
    series: Mapping[str, Sequence[tuple[float, float, float]]]
    step: str
    axis: str
    marked: int


@dataclass(frozen=True)
class Lines:
    """A line for each series, through its estimate at each label. Panels stand side by side."""

    name: str
    caption: str
    heading: str  # of the labels
    panels: Mapping[str, Rows]  # by what their axis shows


Figure = Dots | Boxes | Curves | Lines


class Overview(NamedTuple):
    title: str
    rows: Mapping[str, Mapping[str, float]]  # by label, then by column


class Piece(NamedTuple):
    text: str
    marked: bool = False
    surprisal: float | None = None  # in bits


class Line(NamedTuple):
    label: str
    pieces: list[Piece]
    score: str = ""  # with its unit
    note: str = ""
    wrong: bool | None = None  # whether the note tells of an error, if it tells of a result


@dataclass(frozen=True)
class ItemView:
    """An item as a reader judges it: what the model saw, what it gave, and what was wrong."""

    name: str
    outcome: float  # from 0 to 1, on the task's first metric
    lines: list[Line]
    errors: dict[str, str] = field(default_factory=dict)  # each kind, with what went wrong
    labels: dict[str, str] = field(default_factory=dict)  # what it can be filtered by
    margin: float = 0  # breaks ties between equal outcomes
    # To draw links in the first line: the spans `sources` and `targets`, and as pairs of their
    # indices the `links`, those of them to draw `dashed`, and the `predicted` ones.
    arcs: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.lines[0].pieces)


def picked(parts: Rows, series: Mapping[str, str]) -> Rows:
    """Those of the metrics that each part has, under the names that a reader sees."""
    return {
        label: {shown: row[metric] for metric, shown in series.items() if metric in row}
        for label, row in parts.items()
    }


def labels_of(record: Mapping[str, Any], *fields: str) -> dict[str, str]:
    return {name: record[name] for name in fields if record.get(name, UNLABELLED) != UNLABELLED}


def surprisal_text(logprob: float) -> str:
    """Whole sentences are shown in bits, as their words are."""
    return f"{-logprob / math.log(2):.2f} bits"
