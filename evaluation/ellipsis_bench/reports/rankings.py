"""Sort results into tables and columns in which they compare, and rank them there."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.folders import STEP
from ellipsis_bench.results.lookup import loaded
from ellipsis_bench.results.result import Result, split
from ellipsis_bench.results.selection import (
    Identity,
    current,
    distinct_labels,
    distinct_titles,
    identity,
    items_source,
)
from ellipsis_bench.tasks.catalogue import task_of, task_order
from ellipsis_bench.tasks.task import Baselines, Family
from ellipsis_metrics import Sample
from ellipsis_metrics.paired import ranks

LANGUAGES = {
    "en": "English",
    "nl": "Dutch",
    "de": "German",
    "tr": "Turkish",
    "zh": "Chinese",
    "mul": "Many languages",
    "own": "Own items",
}


@dataclass(frozen=True)
class Model:
    label: str
    result: Result  # any one of its results
    is_own: bool  # the user's, and not one that we ship

    @property
    def step(self) -> int | None:
        """Of a training checkpoint, from a name such as checkpoint-500 or a branch step500."""
        parts = STEP.split(self.result.label)
        return int(parts[-3]) * (1000 if parts[-2] else 1) if parts[1:] else None

    @property
    def run(self) -> tuple[Any, ...]:
        """Identifies the training run of a checkpoint. It starts with the run's name."""
        *before, after = STEP.split(self.result.label)[::3]
        name = "".join(before) + re.sub(r"[\d.]", "", after)
        dtype, folder = self.result.settings["dtype"], self.result.environment.get("training_run")
        return name or "(unnamed)", self.result.parameters, dtype, folder


@dataclass
class Ranking:
    """Results of one task under one protocol, which can therefore be ranked together."""

    title: str
    family: Family
    baselines: Baselines
    results: dict[Identity, Result] = field(default_factory=dict)  # without their items
    samples: dict[Identity, dict[str, Sample]] = field(default_factory=dict)

    @property
    def first(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def metrics(self) -> list[str]:
        names = {name: None for r in self.results.values() for name in r.headline_metrics}
        return [name for name in names if name not in self.family.partial_metrics]

    @cached_property
    def ranks(self) -> dict[str, dict[Identity, int]]:
        """By metric, and then by model."""
        found = {}
        for metric in filter(self.family.is_ranked, self.metrics):
            samples = {model: s[metric] for model, s in self.samples.items() if metric in s}
            found[metric] = dict(zip(samples, ranks(list(samples.values())), strict=True))
        return found


@dataclass(frozen=True)
class Board:
    """One table: the models of one kind on the tasks of one language or one family."""

    name: str
    title: str
    method: str
    rankings: list[Ranking]
    models: dict[Identity, Model]  # best first, by the first column

    @property
    def baselines(self) -> list[str]:
        """Those that have a score in some column."""
        scored = (
            name
            for ranking in self.rankings
            for name, scores in ranking.baselines.items()
            if scores.keys() & ranking.metrics
        )
        return list(dict.fromkeys(scored))


def ranked_boards(
    bundled: Iterable[Result | Path], own: Iterable[Result | Path]
) -> tuple[list[Board], list[str]]:
    """The boards, and why each result that is not on one was left out."""
    rankings: dict[tuple[Any, ...], Ranking] = {}
    ours, left_out, read = set(), [], []
    for is_own, sources in ((False, bundled), (True, own)):
        for source in sources:
            try:
                _add_result(result := loaded(source), rankings)
            except BenchError as error:
                left_out.append(str(error).replace(str(source), _shareable(source)))
            else:
                ours |= {identity(result)} if is_own else set()
                read.append(replace(result, items=[], details={}))
    left_out += _drop_superseded(rankings, read)
    keys = sorted(rankings, key=lambda key: task_order(rankings[key].first))
    boards = [
        _board(language, kind, [rankings[key] for key in found], ours)
        for (language, kind, _), found in sorted(split(keys, lambda key: key[:3]).items())
    ]
    return boards, list(dict.fromkeys(left_out))


def _drop_superseded(rankings: dict[tuple[Any, ...], Ranking], results: list[Result]) -> list[str]:
    """Of a user's edited items, only the last version is shown."""
    shown = current(results)
    protocols, up_to_date = (
        {r.protocol for r in shown},
        {(identity(r), items_source(r)) for r in shown},
    )
    for key in [key for key in rankings if key[-1] not in protocols]:
        del rankings[key]
    stale = (r for r in results if (identity(r), items_source(r)) not in up_to_date)
    return [f"{r.label} ran an earlier version of {r.title}." for r in stale]


def _shareable(source: Result | Path) -> str:
    """A page may be published, so it names a file and not the path to it."""
    return "/".join(source.parts[-2:]) if isinstance(source, Path) else source.label


def _add_result(result: Result, rankings: dict[tuple[Any, ...], Ranking]) -> None:
    """A model's later result takes the place of an earlier one, unless that has more metrics."""
    task, model = task_of(result), identity(result)
    # A training run's checkpoints make a curve on a subset too, in a table of their own.
    if result.limit and not STEP.search(result.label):
        raise BenchError(f"{result.label} ran {result.task} with --limit {result.limit}.")
    if result.headline_metrics.keys() <= {*task.family.partial_metrics}:
        raise BenchError(f"{result.label} has scores for only a part of {result.task}.")
    key = (task.language, task.family.board or result.kind, result.limit or 0, result.protocol)
    samples = task.family.samples(result.items)
    samples = {name: samples[name] for name in samples.keys() - {*task.family.partial_metrics}}
    if key not in rankings:
        rankings[key] = Ranking(result.task, task.family, task.family.baselines(result.items))
    ranking = rankings[key]
    rivals = next(iter(ranking.samples.values()), {})
    if any(samples[name].units != rivals[name].units for name in samples.keys() & rivals):
        raise BenchError(f"{result.label} lacks or adds items of {result.task}.")
    if len(result.headline) >= len(ranking.results.get(model, result).headline):
        ranking.results[model] = replace(result, items=[], details={})
        ranking.samples[model] = {n: samples[n] for n in result.headline_metrics if n in samples}


def _board(language: str, kind: str, rankings: Sequence[Ranking], ours: set[Identity]) -> Board:
    for ranking, title in zip(rankings, distinct_titles([r.first for r in rankings]), strict=True):
        ranking.title = title + ranking.first.limit_note
    results = {model: r for ranking in rankings for model, r in ranking.results.items()}
    labels = dict(zip(results, distinct_labels(list(results.values())), strict=True))
    lead = rankings[0]

    def lead_score(model: Identity) -> float:
        found = lead.results.get(model)
        return -found.metrics[lead.metrics[0]]["value"] if found else float("inf")

    order = sorted(sorted(results), key=lead_score)
    models = {model: Model(labels[model], results[model], model in ours) for model in order}
    title = LANGUAGES.get(language, language)
    name = f"{title.split()[0].lower()}-{kind}"
    name += f"-limit-{lead.first.limit}" * bool(lead.first.limit)
    title += f", {lead.family.board or f'{kind} models'}{lead.first.limit_note}"
    return Board(name, title, lead.family.method(lead.first.kind), list(rankings), models)
