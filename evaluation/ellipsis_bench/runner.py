"""Run tasks on a model, reusing the results that already exist."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import Progress

from ellie_dataset import DataError
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.checkpoint import find_checkpoint
from ellipsis_bench.models.types import Advance, ModelInfo
from ellipsis_bench.results import store
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks import TASKS, find_tasks
from ellipsis_bench.tasks.task import Job
from ellipsis_bench.version import __version__

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

log = logging.getLogger(__name__)

Folder = str | os.PathLike[str]
LIBRARIES = ("torch", "transformers", "tokenizers", "lemminflect", "numpy", "scipy")


def evaluate(
    model: Folder | LanguageModel,
    tasks: str | Iterable[str] | None = None,
    *,
    output_dir: Folder | None = "results",
    data_dir: Folder | None = None,
    limit: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
    **model_options: Any,
) -> list[Result]:
    """Evaluate a Hub name, a folder or the model that `load_model` gave: one result a task.

    Results are saved under `output_dir` and reused from there; None does neither. `limit` is a
    number of groups. `model_options` are `revision`, `device`, `dtype` and `batch_size`.
    """
    jobs = prepare(tasks, data_dir, limit, seed)
    return list(run_jobs(model, jobs, output_dir, overwrite, **model_options))


def prepare(
    names: str | Iterable[str] | None, data_dir: Folder | None, limit: int | None, seed: int
) -> list[Job]:
    """Fetch all data before any model, so that missing data is known at once."""
    if (limit is not None and limit < 1) or seed < 0:
        raise BenchError(
            f"The limit ({limit}) must be at least 1, and the seed ({seed}) at least 0."
        )
    tasks = (
        [task for task in TASKS.values() if task.default] if names is None else find_tasks(names)
    )
    jobs = []
    for task in tasks:
        try:
            jobs.append(Job(task, task.load(Path(data_dir) if data_dir else None), seed, limit))
        except DataError as error:
            if names is not None:
                raise BenchError(str(error)) from error
            log.warning("Leaving out the task %s. %s", task.name, error)
    return jobs


def run_jobs(
    model: Folder | LanguageModel,
    jobs: Sequence[Job],
    output_dir: Folder | None,
    overwrite: bool = False,
    **model_options: Any,
) -> Iterator[Result]:
    """Each result is saved as it is finished. Weights are loaded only if one is missing."""
    info, load = _identify(model, **model_options)
    for job in jobs:
        if output_dir is None:
            yield _run(job, info, load())
            continue
        folder = Path(output_dir).expanduser()
        path = store.result_path(
            folder, info.name, info.revision, job.task.name, job.signature(info)
        )
        if path.exists() and not overwrite:
            log.info("Reusing %s", path)
            yield store.load_result(path)
        else:
            store.check_writable(folder)
            yield store.save_result(_run(job, info, load()), path)


def _identify(
    model: Folder | LanguageModel,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
    batch_size: int | None = None,
) -> tuple[ModelInfo, Callable[[], LanguageModel]]:
    if not isinstance(model, str | os.PathLike):
        if not hasattr(model, "score") or revision or device or dtype or batch_size:
            raise BenchError(
                "Give a Hub name, a folder, or what load_model(model, tokenizer=…) returns. "
                "A loaded model takes its revision, device, dtype and batch size there."
            )
        return model.info, lambda: model
    checkpoint = find_checkpoint(model, revision, dtype)

    @cache
    def load() -> LanguageModel:
        from ellipsis_bench.models.loading import load_checkpoint

        log.info("Loading %s", checkpoint.info.name)
        return load_checkpoint(checkpoint, device, batch_size)

    return checkpoint.info, load


def _run(job: Job, info: ModelInfo, lm: LanguageModel) -> Result:
    task = job.task
    with _progress(f"{task.name} on {lm.device}") as advance:
        records = task.protocol.run(lm, job.selected(), job.seed, advance)
    metrics, details = task.protocol.analyse(records, job.seed)
    libraries = {"ellipsis-bench": __version__} | {name: version(name) for name in LIBRARIES}
    return Result(
        task=task.name,
        model=info.name,
        signature=job.signature(info),
        revision=info.revision,
        kind=info.kind,
        task_version=task.version,
        seed=job.seed,
        limit=job.limit,
        headline=list(task.headline),
        metrics=metrics,
        details=details,
        environment={"libraries": libraries, "device": lm.device, "shortcuts": lm.shortcuts},
        items=records,
    )


@contextmanager
def _progress(description: str) -> Iterator[Advance]:
    log.info("Running %s", description)
    console = Console(stderr=True)
    hidden = not (console.is_terminal or console.is_jupyter)
    with Progress(console=console, transient=True, disable=hidden, redirect_stdout=False) as bar:
        row = bar.add_task(description, total=1)
        yield lambda share: bar.advance(row, share)
