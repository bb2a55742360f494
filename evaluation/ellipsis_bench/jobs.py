"""From the tasks that a user names to jobs with their data at hand."""

import logging
from collections.abc import Iterable
from dataclasses import replace

import dutch_ellipsis_cfg
import ellie_dataset
from ellipsis_bench.errors import BenchError
from ellipsis_bench.tasks import default_tasks, find_tasks
from ellipsis_bench.tasks.chat_protocol import ChatProtocol
from ellipsis_bench.tasks.own_items import own_task
from ellipsis_bench.tasks.protocol import QuintupletProtocol
from ellipsis_bench.tasks.task import Job, Sources, Task

log = logging.getLogger(__name__)


def prepare(
    names: str | Iterable[str] | None,
    sources: Sources,
    limit: int | None = None,
    language: str = "en",
    chat: bool = False,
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
    for task in _with_chat(tasks) if chat else tasks:
        try:
            jobs.append(Job(task, task.load(sources), sources.seed, limit))
        except (ellie_dataset.DataError, dutch_ellipsis_cfg.DataError) as error:
            if names is not None or sources.treebank:
                raise BenchError(str(error)) from error
            log.warning("Leaving out the task %s. %s", task.name, error)
    return jobs


def _with_chat(tasks: list[Task]) -> list[Task]:
    asked = [task for task in tasks if type(task.protocol) is QuintupletProtocol]
    if not asked:
        raise BenchError("Only ellie and quintuplets have a question for --chat. Name one with -t.")
    return [
        replace(task, protocol=ChatProtocol(), headline=(*task.headline, "verb_retrieval_chat"))
        if task in asked
        else task
        for task in tasks
    ]
