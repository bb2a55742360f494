"""Run tasks on a model, reusing the results that already exist."""

import logging
import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.folders import Folder
from ellipsis_bench.jobs import prepare
from ellipsis_bench.models.identity import Load, identify
from ellipsis_bench.models.options import ModelOptions
from ellipsis_bench.models.types import ModelInfo
from ellipsis_bench.naming import RESULTS
from ellipsis_bench.progress import progress
from ellipsis_bench.results import store
from ellipsis_bench.results.result import Record, Result, Results
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.task import Job, Run, Sources
from ellipsis_bench.team import Team
from ellipsis_bench.version import __version__

log = logging.getLogger(__name__)

LIBRARIES = ("torch", "transformers", "tokenizers", "lemminflect", "numpy", "scipy")


def evaluate(
    model: Any,
    tasks: str | Iterable[str] | None = None,
    *,
    items: Any = None,
    sheet: str | None = None,
    language: str = "en",
    chat: bool = False,
    output_dir: Folder | None = RESULTS,
    data_dir: Folder | None = None,
    treebank: Folder | Sequence[Folder] = (),
    limit: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
    **model_options: Any,
) -> Results:
    """Evaluate a Hub name, a folder or the model that `load_model` gave: one result a task.

    Results are saved under `output_dir` and reused from there; None does neither. `limit` is a
    number of groups. `items` are your own: a file, a list of rows, a data frame or a dataset.
    `model_options` are those of `load_model`.
    """
    limit, seed = limit and operator.index(limit), operator.index(seed)  # numpy's are not JSON
    files = [treebank] if isinstance(treebank, str | os.PathLike) else treebank
    folder = Path(data_dir) if data_dir else None
    sources = Sources(folder, [Path(file) for file in files], seed, items, sheet)
    runner = Runner(output_dir, overwrite, ModelOptions.of(model_options))
    return Results(runner.run(model, prepare(tasks, sources, limit, language, chat)))


@dataclass(frozen=True)
class Runner:
    output_dir: Folder | None
    overwrite: bool = False
    options: ModelOptions = field(default_factory=ModelOptions)
    team: Team = field(default_factory=Team)

    def run(self, model: Any, jobs: Sequence[Job]) -> Iterator[Result]:
        """Each result is saved as it is finished. Weights are loaded only if one is missing.

        A task that the model cannot do is an error only after the other tasks have run.
        """
        info, load = self._identify(model)
        refusals = []
        for job in jobs:
            path = None
            if self.output_dir is not None:
                folder, signature = Path(self.output_dir).expanduser(), job.signature(info)
                path = store.result_path(folder, info.name, info.revision, job.task.name, signature)
            if saved := self.team.first(partial(self._saved, path)):
                yield saved
                continue
            try:
                shares = self.team.gather(partial(self._share, job, load, path))
            except BenchError as error:
                refusals.append(str(error))
                continue
            yield self.team.first(partial(self._finish, job, info, shares, path))
        if refusals:
            raise BenchError(" ".join(dict.fromkeys(refusals)))

    def _identify(self, model: Any) -> tuple[ModelInfo, Load]:
        loads: list[Load] = []

        def find() -> ModelInfo:
            info, load = identify(model, self.options)
            loads.append(load)
            return info

        [info, *others] = dict.fromkeys(self.team.gather(find))
        if others:
            raise BenchError(f"The processes have different models: {info} and {others[0]}.")
        return info, loads[0]

    def _saved(self, path: Path | None) -> Result | None:
        if path and path.exists() and not self.overwrite:
            log.info("Reusing %s", path)
            return store.load_result(path, remedy="Delete it, or run with --overwrite.")
        if path:
            store.check_writable(path.parent)
        return None

    def _share(
        self, job: Job, load: Load, path: Path | None
    ) -> tuple[list[Record], dict[str, Any]]:
        """This process's records, and what they were computed on."""
        task, items = job.task, job.selected()
        if task.needs_head:
            groups = self.team.share(list(split(items, lambda item: item.group).values()))
            items = [item for group in groups for item in group]
        elif self.team.rank:
            items = []  # a probe trains on all of its items, so the first process runs it alone
        if not items:
            return [], {}
        model, probe_file = load(task.needs_head), path and store.probe_path(path)
        with progress(f"Running {task.name} on {model.device}") as advance:
            run = Run(job.seed, advance, probe_file, self.overwrite)
            records = task.protocol.run(model, items, run)
        return records, {"device": model.device, "shortcuts": model.shortcuts}

    def _finish(
        self,
        job: Job,
        info: ModelInfo,
        shares: list[tuple[list[Record], dict[str, Any]]],
        path: Path | None,
    ) -> Result:
        records = [
            {name: value for name, value in record.items() if name not in job.task.withheld}
            for share, _ in shares
            for record in share
        ]
        metrics, details = job.task.protocol.analyse(records, job.seed)
        libraries = {"ellipsis-bench": __version__} | {name: version(name) for name in LIBRARIES}
        result = Result(
            task=job.task.name,
            model=info.name,
            signature=job.signature(info),
            revision=info.revision,
            ref=info.ref,
            kind=info.kind,
            parameters=info.parameters,
            task_version=job.task.version,
            seed=job.seed,
            limit=job.limit,
            headline=list(job.task.headline),
            metrics=metrics,
            details=details,
            environment={"libraries": libraries, **next(where for _, where in shares if where)},
            items=records,
        )
        return store.save_result(result, path, self.overwrite) if path else result
