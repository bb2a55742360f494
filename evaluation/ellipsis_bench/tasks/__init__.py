"""The benchmark's tasks. They know ellipsis, and no tokenizer or device."""

from collections.abc import Iterable

import ellie_dataset
from ellipsis_bench.errors import BenchError
from ellipsis_bench.tasks.authors_protocol import AuthorsProtocol
from ellipsis_bench.tasks.protocol import QuintupletProtocol
from ellipsis_bench.tasks.task import Task

HEADLINE = ("typicality", "filler_typicality", "verb_retrieval")

# Raise a task's version with any change that moves its numbers.
TASKS = {
    task.name: task
    for task in (
        Task(
            name="ellie",
            version=1,
            description="ELLie (Testa et al. 2023), corrected: 115 quintuplets, downloaded",
            headline=HEADLINE,
            default=True,
            load=ellie_dataset.corrected_ellie,
            protocol=QuintupletProtocol(),
        ),
        Task(
            name="ellie-paper",
            version=1,
            description="ELLie as its authors ran it, faults included",
            headline=HEADLINE,
            default=False,
            load=ellie_dataset.released_ellie,
            protocol=AuthorsProtocol(),
        ),
        Task(
            name="quintuplets",
            version=1,
            description="160 model-written quintuplets with overt twins, bundled",
            headline=(*HEADLINE, "ellipsis_cost"),
            default=True,
            load=lambda data_dir: ellie_dataset.quintuplets(),
            protocol=QuintupletProtocol(),
        ),
    )
}


def find_tasks(names: str | Iterable[str]) -> list[Task]:
    """Tasks by name. Any entry may be several names with commas between them."""
    listed = names if isinstance(names, str) else ",".join(names)
    wanted = dict.fromkeys(filter(None, (name.strip().lower() for name in listed.split(","))))
    if unknown := [name for name in wanted or [listed] if name not in TASKS]:
        raise BenchError(f"There is no task {unknown[0]!r}. The tasks are {', '.join(TASKS)}.")
    return [TASKS[name] for name in wanted]
