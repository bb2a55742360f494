"""What a task is: data, a protocol that turns it into records, and a version."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ellipsis_bench.models.types import Advance, Kind, ModelInfo
from ellipsis_bench.results.result import Record
from ellipsis_metrics import Estimate

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

Analysis = tuple[dict[str, Estimate], dict[str, Any]]  # a result's metrics and details


class TaskProtocol(Protocol):
    def rule(self, kind: Kind) -> str:
        """The scoring rule, as it stands in the signature."""

    def run(
        self, lm: LanguageModel, items: Sequence[Any], seed: int, advance: Advance
    ) -> list[Record]:
        """One record for each item."""

    def analyse(self, records: Sequence[Record], seed: int) -> Analysis:
        """Everything that a result reports, from its records alone."""


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    version: int
    description: str
    headline: tuple[str, ...]
    default: bool  # whether it runs when no task is named
    load: Callable[[Path | None], Sequence[Any]]  # dataclasses that have a `group`
    protocol: TaskProtocol


@dataclass(frozen=True)
class Job:
    """A task with its data at hand, and the settings that can change its numbers."""

    task: Task
    items: Sequence[Any]
    seed: int = 0
    limit: int | None = None

    @property
    def data_hash(self) -> str:
        rows = json.dumps([vars(item) for item in self.items], sort_keys=True)
        return hashlib.sha256(rows.encode()).hexdigest()[:12]

    def selected(self) -> list[Any]:
        """Whole groups, spread evenly, since the first few of a set are all of one kind."""
        groups = list(dict.fromkeys(item.group for item in self.items))
        count = min(self.limit or len(groups), len(groups))
        kept = {groups[index * len(groups) // count] for index in range(count)}
        return [item for item in self.items if item.group in kept]

    def signature(self, model: ModelInfo) -> str:
        parts = {
            "task": self.task.name,
            "version": self.task.version,
            "data": self.data_hash,
            "scoring": self.task.protocol.rule(model.kind),
            "dtype": model.dtype,
            "seed": self.seed,
            "limit": self.limit or "none",
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items())
