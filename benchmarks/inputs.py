"""Texts to time on: a task's sentences, and texts that have nothing in common."""

import random
import re
from itertools import batched
from typing import Any

import ellie_dataset
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.job import Job
from ellipsis_bench.tasks.sources import Sources

WORDS = {"unrelated": (5, 25), "paragraphs": (150, 300)}  # the least and the most in a text
INPUTS = ("ellie", "quintuplets", *WORDS)


def items(task: str, size: int | None = None) -> list[ellie_dataset.Item]:
    """About `size` of them, in whole quintuplets from all over the task."""
    found = ellie_dataset.corrected_ellie() if task == "ellie" else ellie_dataset.quintuplets()
    groups = list(batched(found, len(ellie_dataset.CONDITIONS)))
    return [
        item for group in groups[:: max(1, len(found) // (size or len(found)))] for item in group
    ]


def variants(limit: int | None) -> list[Any]:
    """The plain level of `antecedents`, as `--limit` picks it."""
    task = TASKS["antecedents"]
    job = Job(task, task.items(Sources()), limit=limit)
    return [item for item in job.selected() if item.level == "plain"]


def texts(name: str, size: int | None = None) -> list[str]:
    """The unrelated ones are random words, so that two rarely share more than the first."""
    if name not in WORDS:
        return [item.sentence for item in items(name, size)]
    rng = random.Random(0)
    running = re.findall(r"[a-z]+", " ".join(texts("quintuplets")).lower())
    openings = sorted(set(running))
    return [
        " ".join(
            [*rng.sample(openings, 2), *rng.choices(running, k=rng.randint(*WORDS[name]) - 2)]
        ).capitalize()
        + "."
        for _ in range(size or 200)
    ]
