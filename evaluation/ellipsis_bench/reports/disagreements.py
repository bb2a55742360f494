"""The items on which two models differ, by any kind of error, each with both answers."""

from dataclasses import dataclass
from typing import Any

from ellipsis_bench.paths import Folder
from ellipsis_bench.reports.sentences import with_text
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.catalogue import task_of
from ellipsis_bench.tasks.task import Task
from ellipsis_bench.tasks.views import ItemView

Pair = tuple[ItemView, ItemView]


@dataclass(frozen=True)
class Differing:
    """The largest differences come first."""

    task: Task
    version: int  # that the results are of
    pairs: list[Pair]
    shareable: list[Pair]  # the same, without text that may not be passed on

    def top(self, count: int) -> list[dict[str, Any]]:
        return [
            {"item": a.name, "text": a.text, "a": a.outcome, "b": b.outcome}
            | {"a_errors": "; ".join(a.errors.values()), "b_errors": "; ".join(b.errors.values())}
            | {"private": self.task.private}
            for a, b in self.pairs[:count]
            if a.outcome != b.outcome
        ]

    def browsable(self, private: bool) -> dict[str, Any]:
        views = [
            {"name": a.name, "labels": a.labels, "errors": _differences(a, b), "sides": [a, b]}
            for a, b in (self.pairs if private else self.shareable)
        ]
        return {"legend": self.task.family.legend, "views": views}


def differing_items(results: tuple[Result, Result], data_dir: Folder | None) -> Differing:
    task = task_of(results[0])
    pairs = _pairs(task, with_text(results, data_dir))
    shareable = _pairs(task, [result.items for result in results]) if task.private else pairs
    return Differing(task, results[0].task_version, pairs, shareable)


def _pairs(task: Task, records: list[list[Record]]) -> list[Pair]:
    ours, theirs = map(task.family.item_views, records)
    # One model may have no score, and so no view, for some items.
    named = split(theirs, lambda view: view.name)
    both = ((a, named[a.name].pop(0)) for a in ours if named.get(a.name))
    return sorted(((a, b) for a, b in both if _differences(a, b)), key=_size, reverse=True)


def _size(pair: Pair) -> tuple[float, float]:
    a, b = pair
    return round(abs(a.outcome - b.outcome), 9), abs(a.margin - b.margin)


def _differences(a: ItemView, b: ItemView) -> dict[str, str]:
    """What a reader can filter by."""
    found = [kind for kind in a.errors | b.errors if a.errors.get(kind) != b.errors.get(kind)]
    found = [f"they differ in: {kind}" for kind in found]
    if not found and [line.wrong for line in a.lines] != [line.wrong for line in b.lines]:
        found.append("as many errors, on other lines")
    if a.outcome != b.outcome:
        found.insert(0, f"{'A' if a.outcome > b.outcome else 'B'} does better")
    return {kind: kind for kind in found}
