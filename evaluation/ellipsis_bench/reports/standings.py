"""Sort results into tables and columns in which they compare, and rank them there."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.reports.pages import KINDS
from ellipsis_bench.results.choosing import Identity, distinct_labels, distinct_titles, identity
from ellipsis_bench.results.finding import loaded
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks import TASKS, task_of, task_order
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.task import Baselines
from ellipsis_metrics import Sample
from ellipsis_metrics.paired import ranks

LANGUAGES = {"en": "English", "nl": "Dutch", "own": "Own items"}
UNRANKED = {"ellipsis_cost"}  # a model that fails with and without the verb has no cost either
STEP = re.compile(r"(?:(?:^|[-_/@])checkpoint|(?:^|[-_@])step)[-_]?(\d+)(k(?![a-z]))?", re.I)


@dataclass(frozen=True)
class Model:
    label: str
    kind: str
    parameters: int | None
    is_own: bool  # the user's, and not one that we ship

    @property
    def step(self) -> int | None:
        """Of a training checkpoint, from a name such as checkpoint-500 or a branch step500."""
        match = STEP.search(self.label)
        return int(match[1]) * (1000 if match[2] else 1) if match else None

    @property
    def run(self) -> str:
        return STEP.split(self.label)[0]


@dataclass
class Contest:
    """Results of one task under one protocol, which can therefore be ranked together."""

    title: str
    baselines: Baselines
    results: dict[Identity, Result] = field(default_factory=dict)  # without their items
    samples: dict[Identity, dict[str, Sample]] = field(default_factory=dict)
    ranks: dict[str, dict[Identity, int]] = field(default_factory=dict)  # by metric

    @property
    def first(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def metrics(self) -> list[str]:
        return list({name: None for r in self.results.values() for name in r.headline_metrics})

    def rank(self) -> None:
        for metric in set(self.metrics) - UNRANKED:
            samples = {model: s[metric] for model, s in self.samples.items() if metric in s}
            found = ranks(list(samples.values()), self.first.seed)
            self.ranks[metric] = dict(zip(samples, found, strict=True))


@dataclass(frozen=True)
class Board:
    """One table: the models of one kind on the tasks of one language, or all under the probe."""

    name: str
    title: str
    method: str
    contests: list[Contest]
    models: dict[Identity, Model]  # best first, by the first column

    @property
    def baselines(self) -> list[str]:
        """Those that have a score in some column."""
        scored = (
            name
            for contest in self.contests
            for name, scores in contest.baselines.items()
            if scores.keys() & contest.metrics
        )
        return list(dict.fromkeys(scored))


def standings(
    bundled: Iterable[Result | Path], own: Iterable[Result | Path]
) -> tuple[list[Board], list[str]]:
    """The boards, and why each result that is not on one was left out."""
    contests: dict[tuple[Any, ...], Contest] = {}
    ours, left_out = set(), []
    for is_own, sources in ((False, bundled), (True, own)):
        for source in sources:
            try:
                _enter(result := loaded(source), contests)
            except BenchError as error:
                left_out.append(str(error).replace(str(source), _shareable(source)))
            else:
                ours |= {identity(result)} if is_own else set()
    for contest in contests.values():
        contest.rank()
    keys = sorted(contests, key=lambda key: task_order(contests[key].first))
    boards = [
        _board(language, kind, [contests[key] for key in found], ours)
        for (language, kind), found in sorted(split(keys, lambda key: key[:2]).items())
    ]
    return boards, list(dict.fromkeys(left_out))


def _shareable(source: Result | Path) -> str:
    """A page may be published, so it names a file and not the path to it."""
    return "/".join(source.parts[-2:]) if isinstance(source, Path) else source.label


def _enter(result: Result, contests: dict[tuple[Any, ...], Contest]) -> None:
    """A model's later result takes the place of an earlier one, unless that has more metrics."""
    task, model = task_of(result), identity(result)
    if result.limit:
        raise BenchError(f"{result.label} ran {result.task} with --limit {result.limit}.")
    kind = result.kind if task.needs_head else "probe"
    key = (task.language if task.name in TASKS else "own", kind, result.protocol)
    samples = task.protocol.samples(result.items)
    if key not in contests:
        contests[key] = Contest(result.task, task.protocol.baselines(result.items))
    contest = contests[key]
    rivals = next(iter(contest.samples.values()), {})
    if any(samples[name].units != rivals[name].units for name in samples.keys() & rivals):
        raise BenchError(f"{result.label} lacks or adds items of {result.task}.")
    if len(result.headline) >= len(contest.results.get(model, result).headline):
        contest.results[model] = replace(result, items=[], details={})
        contest.samples[model] = {name: samples[name] for name in result.headline_metrics}


def _board(language: str, kind: str, contests: Sequence[Contest], ours: set[Identity]) -> Board:
    for contest, title in zip(contests, distinct_titles([c.first for c in contests]), strict=True):
        contest.title = title
    results = {model: r for contest in contests for model, r in contest.results.items()}
    labels = dict(zip(results, distinct_labels(list(results.values())), strict=True))
    lead = contests[0]

    def standing(model: Identity) -> float:
        found = lead.results.get(model)
        return -found.metrics[lead.metrics[0]]["value"] if found else float("inf")

    models = {}
    for model in sorted(sorted(results), key=standing):
        result = results[model]
        models[model] = Model(labels[model], result.kind, result.parameters, model in ours)
    name = f"{LANGUAGES[language]}, {'probe' if kind == 'probe' else f'{kind} models'}"
    method = KINDS.get(kind, "links read from hidden states, whatever the kind of model")
    return Board(
        f"{LANGUAGES[language].split()[0].lower()}-{kind}", name, method, list(contests), models
    )
