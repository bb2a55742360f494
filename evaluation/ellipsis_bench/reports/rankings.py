"""Sort results into tables and columns in which they compare, and rank them there."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.regions import natural_order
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
from ellipsis_bench.tasks.task import Baselines, Family, Task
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
CHAT = "chat"
KINDS = {  # their boards come first
    "causal": "They read from left to right.",
    "masked": "They fill a blank, and see both sides of it.",
    CHAT: "They are asked, here or on a server.",
}


@dataclass(frozen=True)
class Model:
    label: str
    result: Result  # any one of its results
    is_own: bool  # the user's, and not one that we ship
    number: int  # on its board

    @property
    def short_label(self) -> str:
        return self.label.split("/", 0 if self.result.is_local else 1)[-1]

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
        return name.strip("/-_@") or "checkpoints", self.result.parameters, dtype, folder


@dataclass
class Ranking:
    """Results of one task under one protocol, which can therefore be ranked together."""

    title: str
    task: Task
    baselines: Baselines
    results: dict[Identity, Result] = field(default_factory=dict)  # without their items
    samples: dict[Identity, dict[str, Sample]] = field(default_factory=dict)
    by_kind: dict[Identity, dict[str, list[float]]] = field(default_factory=dict)  # and its twin

    @property
    def family(self) -> Family:
        return self.task.family

    @property
    def first(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def metrics(self) -> list[str]:
        return list({name: None for r in self.results.values() for name in r.headline})

    @property
    def order(self) -> list[Identity]:
        """Best first, by the first metric."""
        metric, models = self.metrics[0], sorted(self.results, key=self._natural)
        if not self.family.is_ranked(metric):
            return models
        return sorted(models, key=lambda model: -self.results[model].metrics[metric]["value"])

    @property
    def baseline_rows(self) -> list[tuple[list[str], tuple[float | None, ...]]]:
        """Each row of scores, with the baselines that get it."""
        rows = {
            name: tuple(map(scores.get, self.metrics)) for name, scores in self.baselines.items()
        }
        alike = split(rows, lambda name: tuple(x and round(x, 3) for x in rows[name]))
        return [(names, scores) for scores, names in alike.items() if {*scores} != {None}]

    def _natural(self, model: Identity) -> list[Any]:
        return natural_order(self.results[model].label)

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
    kind_meaning: str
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
        for (language, kind, _), found in sorted(
            split(keys, lambda key: key[:3]).items(), key=_board_order
        )
    ]
    return boards, list(dict.fromkeys(left_out))


def _board_order(board: tuple[tuple[Any, ...], Any]) -> tuple[Any, ...]:
    (language, kind, limit), _ = board
    return [*LANGUAGES, language].index(language), language, [*KINDS, kind].index(kind), kind, limit


def _drop_superseded(rankings: dict[tuple[Any, ...], Ranking], results: list[Result]) -> list[str]:
    """Of a user's edited items, only the last version is shown."""
    shown = current(results)
    protocols = {protocol for r in shown for protocol in (r.protocol, r.same_items)}
    up_to_date = {(identity(r), items_source(r)) for r in shown}
    for key in [key for key in rankings if key[-1] not in protocols]:
        del rankings[key]
    stale = (r for r in results if (identity(r), items_source(r)) not in up_to_date)
    return [f"{r.label} ran an earlier version of {r.title}." for r in stale]


def _shareable(source: Result | Path) -> str:
    """A page may be published, so it names a file and not the path to it."""
    return "/".join(source.parts[-2:]) if isinstance(source, Path) else source.label


def _add_result(result: Result, rankings: dict[tuple[Any, ...], Ranking]) -> None:
    """A model's later result takes the place of an earlier one."""
    task, model = task_of(result), identity(result)
    # A training run's checkpoints make a curve on a subset too, in a table of their own.
    if result.limit and not STEP.search(result.label):
        raise BenchError(f"{result.label} ran {result.task} with --limit {result.limit}.")
    if result.headline_metrics.keys() <= {*task.family.partial_metrics}:
        raise BenchError(f"{result.label} has scores for only a part of {result.task}.")
    family, samples = task.family, task.family.samples(result.items)
    # Answers in chat compare whatever the kind of model, so they have a board of their own.
    in_chat = [name for name in result.headline_metrics if name in family.chat_metrics]
    others = [n for n in result.headline_metrics if n not in (*in_chat, *family.partial_metrics)]
    for kind, protocol, names in (
        (family.board or result.kind, result.protocol, others),
        (CHAT, result.same_items, in_chat),
    ):
        if not names:
            continue
        key = (task.language, kind, result.limit or 0, protocol)
        if key not in rankings:
            rankings[key] = Ranking(result.task, task, family.baselines(result.items))
        ranking = rankings[key]
        rivals = next(iter(ranking.samples.values()), {})
        if any(samples[name].units != rivals[name].units for name in rivals.keys() & names):
            raise BenchError(f"{result.label} lacks or adds items of {result.task}.")
        kept = {
            n: e for n, e in result.metrics.items() if n.endswith("_chat") == (names is in_chat)
        }
        ranking.results[model] = replace(result, items=[], details={}, headline=names, metrics=kept)
        ranking.samples[model] = {name: samples[name] for name in names}
        ranking.by_kind[model] = _by_kind(family, result, names[0])


def _by_kind(family: Family, result: Result, metric: str) -> dict[str, list[float]]:
    names = family.twins if metric in family.twins else [metric]
    parts = {kind: family.samples(rows) for kind, rows in family.by_kind(result.items).items()}
    return {kind: [part[n].value for n in names if n in part] for kind, part in parts.items()}


def _board(language: str, kind: str, rankings: Sequence[Ranking], ours: set[Identity]) -> Board:
    for ranking, title in zip(rankings, distinct_titles([r.first for r in rankings]), strict=True):
        ranking.title = title + ranking.first.limit_note
    results = {model: r for ranking in rankings for model, r in ranking.results.items()}
    labels = dict(zip(results, distinct_labels(list(results.values())), strict=True))
    lead = rankings[0]
    rest = sorted(results, key=lambda model: natural_order(labels[model]))
    order = enumerate(dict.fromkeys([*lead.order, *rest]))
    models = {model: Model(labels[model], results[model], model in ours, n) for n, model in order}
    title = LANGUAGES.get(language, language)
    name = f"{title.split()[0].lower()}-{kind}"
    name += f"-limit-{lead.first.limit}" * bool(lead.first.limit)
    title += f", {lead.family.board or f'{kind} models'}{lead.first.limit_note}"
    return Board(
        name,
        title,
        lead.family.method(CHAT if kind == CHAT else lead.first.kind),
        KINDS.get(kind, ""),
        list(rankings),
        models,
    )
