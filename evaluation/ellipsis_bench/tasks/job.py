"""A task with its items at hand, and the settings that can change its numbers."""

import hashlib
import json
import random
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from ellipsis_bench.models import ModelInfo
from ellipsis_bench.results.result import split
from ellipsis_bench.tasks.task import Task


@dataclass(frozen=True)
class Job:
    task: Task
    items: Sequence[Any]
    seed: int = 0
    limit: int | None = None
    chat: bool = False
    named: bool = True  # if it was not, a model that cannot do it just leaves it out
    label: dict[str, Any] = field(default_factory=dict)  # the name and time of a user's items

    @cached_property
    def data_hash(self) -> str:
        rows = json.dumps([vars(item) for item in self.items], sort_keys=True, default=asdict)
        return hashlib.sha256(rows.encode()).hexdigest()[:12]

    def selected(self) -> list[Any]:
        """Whole groups, one from each stretch of a subset, as the first few are all of one kind."""
        kept, rng = set(), random.Random(0)
        for subset in split(self.items, lambda item: getattr(item, "subset", None)).values():
            groups = list(dict.fromkeys(item.group for item in subset))
            count = min(self.limit or len(groups), len(groups))
            for index in range(count):
                # An even stride would keep step with any cycle in the data, such as its frames.
                offset = int(rng.random() * (len(groups) // count)) if index else 0
                kept.add(groups[index * len(groups) // count + offset])
        return [item for item in self.items if item.group in kept]

    def fitted(self, kind: str) -> "Job":
        """A model that can do the task only in chat is asked in chat."""
        must_chat = not self.chat and "chat" in self.task.family.needs(kind)
        return replace(self, chat=True) if must_chat else self

    def headline(self, metrics: Collection[str]) -> list[str]:
        family = self.task.family
        partial = [name for name in family.partial_metrics if name in metrics]
        leading = family.headline(self.task.headline, metrics)
        return [*leading, *family.chat_metrics * self.chat, *partial]

    def signature(self, model: ModelInfo) -> str:
        parts = {
            "task": self.task.name,
            "version": self.task.version,
            "data": self.data_hash,
            "scoring": self.task.family.rule(model.kind) + ",chat" * self.chat,
            "dtype": model.dtype,
            "seed": self.seed,
            "limit": self.limit or "none",
        } | ({"server": model.server["gives"]} if model.server else {})
        return "|".join(f"{name}:{value}" for name, value in parts.items())
