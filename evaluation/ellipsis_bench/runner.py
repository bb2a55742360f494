"""Run tasks on a model, reusing the results that already exist."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dutch_ellipsis_cfg
import ellie_dataset
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.identity import identify
from ellipsis_bench.models.types import ModelInfo
from ellipsis_bench.progress import progress
from ellipsis_bench.results import store
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks import default_tasks, find_tasks
from ellipsis_bench.tasks.own_items import own_task
from ellipsis_bench.tasks.task import Job, Run, Sources
from ellipsis_bench.version import __version__

if TYPE_CHECKING:
    from ellipsis_bench.models.identity import Loaded

log = logging.getLogger(__name__)

Folder = str | os.PathLike[str]
LIBRARIES = ("torch", "transformers", "tokenizers", "lemminflect", "numpy", "scipy")


def evaluate(
    model: Folder | Loaded,
    tasks: str | Iterable[str] | None = None,
    *,
    items: Any = None,
    sheet: str | None = None,
    language: str = "en",
    output_dir: Folder | None = "results",
    data_dir: Folder | None = None,
    treebank: Folder | Sequence[Folder] = (),
    limit: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
    **model_options: Any,
) -> list[Result]:
    """Evaluate a Hub name, a folder or the model that `load_model` gave: one result a task.

    Results are saved under `output_dir` and reused from there; None does neither. `limit` is a
    number of groups. `items` are your own: a file, a list of rows, a data frame or a dataset.
    `model_options` are `revision`, `device`, `dtype` and `batch_size`.
    """
    files = [treebank] if isinstance(treebank, str | os.PathLike) else treebank
    sources = Sources(
        Path(data_dir) if data_dir else None, [Path(file) for file in files], seed, items, sheet
    )
    jobs = prepare(tasks, sources, limit, language)
    return list(run_jobs(model, jobs, output_dir, overwrite, **model_options))


def prepare(
    names: str | Iterable[str] | None,
    sources: Sources,
    limit: int | None = None,
    language: str = "en",
) -> list[Job]:
    """Fetch all data before any model, so that missing data is known at once."""
    if (limit is not None and limit < 1) or sources.seed < 0:
        raise BenchError(
            f"The limit ({limit}) must be at least 1, and the seed ({sources.seed}) at least 0."
        )
    tasks = find_tasks(names) if names is not None else []
    if names is None and sources.items is None:
        tasks = default_tasks(language)
    if sources.treebank and all(task.needs_head for task in tasks):
        raise BenchError("Only dutch-probe reads a treebank. Add -t dutch-probe.")
    jobs = []
    if sources.items is not None:
        try:
            jobs.append(Job(*own_task(sources.items, sources.sheet), sources.seed, limit))
        except ellie_dataset.DataError as error:
            raise BenchError(str(error)) from error
    for task in tasks:
        try:
            jobs.append(Job(task, task.load(sources), sources.seed, limit))
        except (ellie_dataset.DataError, dutch_ellipsis_cfg.DataError) as error:
            if names is not None or sources.treebank:
                raise BenchError(str(error)) from error
            log.warning("Leaving out the task %s. %s", task.name, error)
    return jobs


def run_jobs(
    model: Folder | Loaded,
    jobs: Sequence[Job],
    output_dir: Folder | None,
    overwrite: bool = False,
    **model_options: Any,
) -> Iterator[Result]:
    """Each result is saved as it is finished. Weights are loaded only if one is missing."""
    info, load = identify(model, **model_options)
    for job in jobs:
        if output_dir is None:
            yield _run(job, info, load(job.task.needs_head), None)
            continue
        folder = Path(output_dir).expanduser()
        path = store.result_path(
            folder, info.name, info.revision, job.task.name, job.signature(info)
        )
        if path.exists() and not overwrite:
            log.info("Reusing %s", path)
            yield store.load_result(path)
            continue
        store.check_writable(folder)
        loaded = load(job.task.needs_head)
        if overwrite:
            store.probe_path(path).unlink(missing_ok=True)
        yield store.save_result(_run(job, info, loaded, store.probe_path(path)), path)


def _run(job: Job, info: ModelInfo, lm: Loaded, probe_file: Path | None) -> Result:
    task = job.task
    with progress(f"Running {task.name} on {lm.device}") as advance:
        records = task.protocol.run(lm, job.selected(), Run(job.seed, advance, probe_file))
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
