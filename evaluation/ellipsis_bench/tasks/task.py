"""What a task is: data, a protocol that turns it into records, and a version."""

import hashlib
import json
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ellipsis_bench.models.types import Advance, Kind, ModelInfo
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.grouping import split
from ellipsis_metrics import Estimate, Sample, estimates

Design = Literal["quintuplets", "crossed", "pairs", "probe"]  # the shape of a task's records
Baselines = dict[str, dict[str, float]]  # by scorer, then by metric


@dataclass(frozen=True)
class Sources:
    """What a task may need to find or make its data."""

    data_dir: Path | None = None
    treebank: Sequence[Path] = ()
    seed: int = 0
    items: Any = None  # a user's own table
    sheet: str | None = None


@dataclass(frozen=True)
class Run:
    seed: int
    advance: Advance
    probe_file: Path | None  # where trained weights are kept, if results are saved
    retrain: bool = False


class TaskProtocol(ABC):
    """How a task is scored. All that a result reports follows from the records that `run` gives."""

    design: Design
    evidence: tuple[str, ...]  # patterns for the fields that `samples` and `baselines` read

    @abstractmethod
    def rule(self, kind: Kind) -> str:
        """The scoring rule, as it stands in the signature."""

    @abstractmethod
    def run(self, model: Any, items: Sequence[Any], run: Run, /) -> list[Record]:
        """One record for each item that is evaluated."""

    @abstractmethod
    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        """Each metric's observations, which give its interval and its paired tests."""

    @abstractmethod
    def baselines(self, records: Sequence[Record]) -> Baselines:
        """What chance and simple rules score on these items."""

    @abstractmethod
    def details(self, records: Sequence[Record], seed: int) -> dict[str, Any]:
        """Breakdowns, tests and counts."""

    def analyse(
        self, records: Sequence[Record], seed: int
    ) -> tuple[dict[str, Estimate], dict[str, Any]]:
        """A result's metrics and details."""
        details = self.details(records, seed) | {"baselines": self.baselines(records)}
        return estimates(self.samples(records), seed), details


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    version: int
    description: str
    headline: tuple[str, ...]
    sources: tuple[str, ...]  # BibTeX for the work that the task rests on
    dataset: str | None = None  # the repository that `export` writes for it
    withheld: tuple[str, ...] = ()  # fields of a record that hold other people's text
    language: str = "en"
    default: bool = True  # whether it runs when only its language is named
    needs_head: bool = True  # it gets a LanguageModel if so, and an Encoder if not
    load: Callable[[Sources], Sequence[Any]]  # dataclasses with a `group`, and perhaps a `subset`
    protocol: TaskProtocol


@dataclass(frozen=True)
class Job:
    """A task with its data at hand, and the settings that can change its numbers."""

    task: Task
    items: Sequence[Any]
    seed: int = 0
    limit: int | None = None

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
