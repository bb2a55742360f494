"""Run jobs on a model, reusing the results that already exist."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from ellipsis_bench import progress
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ABILITIES, ModelInfo, ModelOptions
from ellipsis_bench.models.loading import Found, find_model
from ellipsis_bench.paths import Folder
from ellipsis_bench.results import store
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.running.distributed import Processes
from ellipsis_bench.tasks.job import Job
from ellipsis_bench.tasks.task import Run
from ellipsis_bench.version import __version__

log = logging.getLogger(__name__)

LIBRARIES = ("torch", "transformers", "tokenizers", "lemminflect", "numpy", "scipy")

Share = tuple[list[Record], dict[str, Any]]  # one process's records, and what they were computed on


class Unable(BenchError):
    """The model lacks an ability that a task needs."""


@dataclass(frozen=True)
class Runner:
    output_dir: Folder | None
    overwrite: bool = False
    options: ModelOptions = field(default_factory=ModelOptions)
    processes: Processes = field(default_factory=Processes)

    def run(self, model: Any, jobs: Sequence[Job]) -> Iterator[Result]:
        """Each result is saved as it is finished. Weights are loaded only if one is missing.

        A task that fails is an error only after the other tasks have run.
        """
        found, failures, left_out = self._find(model), [], []
        for job in jobs:
            path = self._path(job, found.info)
            try:
                if not (result := self.processes.first(partial(self._saved, path))):
                    shares = self.processes.gather(partial(self._share, job, found, path))
                    result = self.processes.first(
                        partial(self._finish, job, found.info, shares, path)
                    )
            except BenchError as error:
                if job.named or not isinstance(error, Unable):
                    failures.append(str(error))
                else:
                    left_out.append(str(error))
                    log.warning("Leaving out the task %s. %s", job.task.name, error)
            else:
                yield result
        if failures or len(left_out) == len(jobs):
            raise BenchError(
                " ".join(dict.fromkeys(failures or left_out)) or "No task has its data."
            )

    def _find(self, model: Any) -> Found:
        own: list[Found] = []

        def find() -> ModelInfo:
            own.append(find_model(model, self.options))
            return own[0].info

        [info, *others] = dict.fromkeys(self.processes.gather(find))
        if others:
            raise BenchError(f"The processes have different models: {info} and {others[0]}.")
        return own[0]

    def _path(self, job: Job, info: ModelInfo) -> Path | None:
        if self.output_dir is None:
            return None
        folder = Path(self.output_dir).expanduser()
        return store.result_path(
            folder, info.name, info.revision, job.task.name, job.signature(info)
        )

    def _saved(self, path: Path | None) -> Result | None:
        if path and path.exists() and not self.overwrite:
            log.info("Reusing %s", path)
            return store.load_result(path, remedy="Delete it, or run with --overwrite.")
        if path:
            store.check_writable(path.parent)
        return None

    def _share(self, job: Job, found: Found, path: Path | None) -> Share:
        family, items = job.task.family, job.selected()
        if family.divisible:
            groups = self.processes.share(list(split(items, lambda item: item.group).values()))
            items = [item for group in groups for item in group]
        if not items or (self.processes.rank and not family.divisible):
            return [], {}
        lm, needs = found.load(), family.needs(found.info.kind) | ({"chat"} if job.chat else set())
        if lacking := next((a for a in ABILITIES if a in needs and a not in lm.abilities), None):
            raise Unable(f"{found.info.name} {ABILITIES[lacking]}, and {job.task.name} needs that.")
        run = Run(job.seed, job.chat, path and store.probe_path(path), self.overwrite)
        with progress.shown(f"Running {job.task.name} on {getattr(lm, 'device', found.info.name)}"):
            records = family.run(lm, items, run)
        return records, {n: getattr(lm, n) for n in ("device", "shortcuts") if hasattr(lm, n)}

    def _finish(self, job: Job, info: ModelInfo, shares: list[Share], path: Path | None) -> Result:
        records = [
            {name: value for name, value in record.items() if name not in job.task.withheld}
            for share, _ in shares
            for record in share
        ]
        metrics, details = job.task.family.analyse(records)
        libraries = {"ellipsis-bench": __version__}
        for name in LIBRARIES:
            with suppress(PackageNotFoundError):
                libraries[name] = version(name)
        environment = {"libraries": libraries, **next(where for rows, where in shares if rows)}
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
            headline=[*job.task.headline, *job.task.family.chat_metrics * job.chat],
            metrics=metrics,
            details=details,
            environment=environment | ({"training_run": info.run} if info.run else {}),
            items=records,
        )
        return store.save_result(result, path, self.overwrite) if path else result
