"""Add the sentences to saved records, which omit upstream ones, or all if they were submitted."""

import logging
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from ellipsis_bench.paths import Folder
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.job import Job
from ellipsis_bench.tasks.sources import DataUnavailable, Sources

log = logging.getLogger(__name__)


def with_text(results: Sequence[Result], data_dir: Folder | None) -> list[list[Record]]:
    """The records of results on the same items, joined with those items if they can be had."""
    items = split(_items(results[0], data_dir), lambda item: item.group)
    if not items:
        return [result.items for result in results]
    return [
        [
            _fields(item) | record
            for group, records in split(result.items, "group").items()
            for item, record in zip(items[group], records, strict=True)
        ]
        for result in results
    ]


def _items(result: Result, data_dir: Folder | None) -> Sequence[Any]:
    if (task := TASKS.get(result.task)) is None:
        return []  # a user's own items, whose records keep their text
    try:
        job = Job(task, task.items(Sources(data_dir, result.seed)))
    except DataUnavailable as error:
        log.warning("Leaving out the upstream sentences of %s. %s", task.name, error)
        return []
    if job.data_hash != result.settings["data"]:
        if task.withheld:
            log.warning(
                "Leaving out the upstream sentences of %s: it ran on other data.", task.name
            )
        return []
    return job.items


def _fields(item: Any) -> Record:
    """A dataclass's fields, with those of nested dataclasses flattened."""
    found: Record = {}
    for field in fields(item):
        value = getattr(item, field.name)
        found |= _fields(value) if is_dataclass(value) else {field.name: value}
    return found | ({"sentence": item.sentence} if hasattr(item, "sentence") else {})
