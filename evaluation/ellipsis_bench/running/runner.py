"""Run jobs on a model, reusing the results that already exist."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from ellipsis_bench import progress
from ellipsis_bench.errors import BenchError, Unable
from ellipsis_bench.models import ABILITIES, ModelInfo, ModelOptions, lack
from ellipsis_bench.models.loading import Found, find_model
from ellipsis_bench.paths import Folder
from ellipsis_bench.results import store
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.running import served
from ellipsis_bench.running.distributed import Processes
from ellipsis_bench.running.rerun import saved_model
from ellipsis_bench.tasks.job import Job
from ellipsis_bench.tasks.task import Run
from ellipsis_bench.version import __version__

log = logging.getLogger(__name__)

LIBRARIES = ("torch", "transformers", "tokenizers", "lemminflect", "numpy", "scipy")

Share = tuple[list[Record], dict[str, Any]]  # one process's records, and what they were computed on


@dataclass(frozen=True)
class Runner:
    output_dir: Folder | None
    overwrite: bool = False
    options: ModelOptions = field(default_factory=ModelOptions)
    processes: Processes = field(default_factory=Processes)
    name: str | None = None  # for the results, in place of the model's own

    def __post_init__(self) -> None:
        if self.name is not None and not any(map(str.isalnum, self.name)):
            raise BenchError(f"The name {self.name!r} must have a letter or a digit.")
        if self.options.base_url and self.processes.size > 1:
            raise BenchError("One process is enough for a server. Raise --concurrency instead.")

    def run(self, model: Any, jobs: Sequence[Job]) -> Iterator[Result]:
        """Each result is saved as it is finished. Weights are loaded only if one is missing.

        A task that fails is an error only after the other tasks have run.
        """
        found, failures, left_out = self._saved_model(model, jobs) or self._find(model), [], []
        info = self._labelled(found.info)
        for job in (job.fitted(info.kind) for job in jobs):
            path = self._path(job, info)
            try:
                if not (result := self.processes.first(partial(self._saved, job, path))):
                    shares = self.processes.gather(partial(self._share, job, found, path))
                    result = self.processes.first(
                        partial(self._finish, job, info, found.info.name, shares, path)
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

    def _saved_model(self, model: Any, jobs: Sequence[Job]) -> Found | None:
        if self.output_dir is None or self.overwrite or self.processes.size > 1:
            return None
        folder = Path(self.output_dir).expanduser()
        info = saved_model(model, self.options, folder, self.name, jobs)
        return Found(info, lambda: self._find(model).load()) if info else None

    def _find(self, model: Any) -> Found:
        own: list[Found] = []

        def find() -> ModelInfo:
            own.append(find_model(model, self.options))
            return own[0].info

        [info, *others] = dict.fromkeys(self.processes.gather(find))
        if others:
            raise BenchError(f"The processes have different models: {info} and {others[0]}.")
        return own[0]

    def _labelled(self, info: ModelInfo) -> ModelInfo:
        info = replace(info, name=self.name.strip(), ref=None) if self.name else info
        if info.server and self.output_dir is not None:
            return served.told_apart(info, Path(self.output_dir).expanduser())
        return info

    def _path(self, job: Job, info: ModelInfo) -> Path | None:
        if self.output_dir is None:
            return None
        folder = Path(self.output_dir).expanduser()
        return store.result_path(
            folder, info.name, info.revision, job.task.name, job.signature(info)
        )

    def _saved(self, job: Job, path: Path | None) -> Result | None:
        if path and path.exists() and not self.overwrite:
            log.info("Reusing %s", path)
            result = store.load_result(path, remedy="Delete it, or run with --overwrite.")
            if "server" in result.environment:
                log.warning(
                    "That result is from %s. The server reports the same model, but cannot prove "
                    "it. To ask it again, pass --overwrite.",
                    result.date,
                )
            if (environment := result.environment | job.label) != result.environment:
                return store.save_result(replace(result, environment=environment), path, True)
            return result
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
            raise Unable(f"{lack(lm, lacking)}, and {job.task.name} needs that.")
        run = Run(job.seed, job.chat, path and store.probe_path(path), self.overwrite)
        work = partial(family.run, lm, items, run)
        shown = progress.shown(
            f"Running {job.task.name} on {getattr(lm, 'device', found.info.name)}"
        )
        if found.info.server:
            replies = path and store.replies_path(path, self.overwrite)
            records = served.run_on_server(lm, job.task.name, replies, work, shown)
        else:
            with shown:
                records = work()
        return records, {n: getattr(lm, n) for n in ("device", "shortcuts") if hasattr(lm, n)}

    def _finish(
        self, job: Job, info: ModelInfo, source: str, shares: list[Share], path: Path | None
    ) -> Result:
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
        environment = {"date": datetime.now(UTC).date().isoformat(), "libraries": libraries}
        environment |= next(where for rows, where in shares if rows) | job.label
        more = {"training_run": info.run, "server": info.server, "model": self.name and source}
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
            headline=job.headline(metrics),
            metrics=metrics,
            details=details,
            environment=environment | {name: value for name, value in more.items() if value},
            items=records,
        )
        if path:
            result = store.save_result(result, path, self.overwrite)
            for anew in (False, True):
                store.replies_path(path, anew).unlink(missing_ok=True)
        return result
