"""From the tasks that a user names to jobs with their data at hand."""

import hashlib
import logging
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.reading import DEFAULT_READING, Reading, names_in
from ellipsis_bench.results.store import file_name
from ellipsis_bench.tasks.catalogue import TASKS, find_tasks, language_tasks
from ellipsis_bench.tasks.job import Job
from ellipsis_bench.tasks.own.reading import own_task
from ellipsis_bench.tasks.sources import DataUnavailable, Sources

log = logging.getLogger(__name__)


def prepare(
    names: str | Iterable[str] | None,
    sources: Sources,
    limit: int | None = None,
    language: str = "en",
    chat: bool = False,
    items: Any = None,
    reading: Reading = DEFAULT_READING,
) -> list[Job]:
    """Fetch all data before any model, so that missing data is known at once."""
    if (limit is not None and limit < 1) or sources.seed < 0:
        raise BenchError(
            f"The limit ({limit}) must be at least 1, and the seed ({sources.seed}) at least 0."
        )
    if items is None and reading != DEFAULT_READING:
        raise BenchError("A sheet, a name or a column belongs to your own table. Add --items.")
    listed = names if names is None or isinstance(names, str) else ",".join(names)
    given = {name for name, value in vars(sources).items() if value not in (None, (), [])}
    if listed is None and (own := given & {"grammar", "lexicon"}):  # only these would change
        listed = ",".join(task.name for task in TASKS.values() if own <= {*task.options})
    if named := listed is not None and listed.strip().lower() != "all":
        tasks = find_tasks(listed or "")
    else:
        tasks = language_tasks(language, every=bool(listed)) if listed or items is None else []
    for reader in TASKS.values():
        for option in sorted(given.intersection(reader.options)):
            if not any(option in task.options for task in tasks):
                raise BenchError(f"Only {reader.name} takes --{option}. Add -t {reader.name}.")
    loaded = [] if items is None else [own_task(items, reading)]
    if chat and not any(task.family.chat_metrics for task in [*tasks, *(own for own, _ in loaded)]):
        asking = ", ".join(task.name for task in TASKS.values() if task.family.chat_metrics)
        raise BenchError(f"Only {asking} have questions for --chat. Name one with -t.")
    for task in tasks:
        try:
            loaded.append((task, task.items(sources)))
        except DataUnavailable as error:
            if named or given.intersection(task.options):
                raise
            log.warning("Leaving out the task %s. %s", task.name, error)
    return [
        Job(
            task,
            rows,
            sources.seed,
            limit,
            chat and bool(task.family.chat_metrics),
            named or task.name not in TASKS,
            {} if task.name in TASKS else _label(items, reading),
        )
        for task, rows in loaded
    ]


def _label(items: Any, reading: Reading) -> dict[str, Any]:
    """Versions of one set of items share a source, and the last is known by its time."""
    name, path = reading.items_name, None
    if name is not None and not any(map(str.isalnum, name)):
        raise BenchError(f"The name {name!r} must have a letter or a digit.")
    if isinstance(items, str | os.PathLike):
        path = Path(items).expanduser().resolve()
    if not (label := name or (path and "-".join(filter(None, [path.stem, reading.sheet])))):
        return {}
    source = name or (str(path), reading.sheet, names_in(reading.factors), reading.rating)
    return {
        "items_name": file_name(label) or "items",
        "items_source": hashlib.sha256(repr(source).encode()).hexdigest()[:12],
        "items_modified": path.stat().st_mtime if path else time.time(),
    }
