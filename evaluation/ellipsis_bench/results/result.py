"""The result of one model on one task, and its records."""

from __future__ import annotations

__lazy_modules__ = ["pandas"]

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import Any

from pandas import DataFrame

from ellipsis_metrics import Estimate

SCHEMA = 1  # of the stored files; a task's version is about its numbers

Record = dict[str, Any]  # what a model gave for one item


@dataclass(frozen=True, kw_only=True)
class Result:
    task: str
    model: str
    signature: str  # all but the model that can change the numbers
    revision: str
    ref: str | None = None  # the branch or tag that the revision was asked for by
    kind: str
    parameters: int | None = None
    task_version: int
    seed: int
    limit: int | None
    headline: list[str]
    metrics: dict[str, Estimate]
    details: dict[str, Any] = field(repr=False)  # breakdowns, tests and counts
    environment: dict[str, Any] = field(repr=False)  # library versions, device, shortcuts
    items: list[Record] = field(repr=False)
    path: Path | None = field(default=None, compare=False)

    @property
    def settings(self) -> dict[str, str]:
        """The parts of the signature, by name."""
        return dict(part.split(":", 1) for part in self.signature.split("|"))

    @property
    def label(self) -> str:
        return f"{self.model}@{self.ref}" if self.ref else self.model

    @property
    def title(self) -> str:
        """The task's name, or that of a user's own items."""
        return str(self.environment.get("items_name", self.task))

    @property
    def date(self) -> str | None:
        """The day on which it was computed, in UTC. Release 1.0.0 did not record it."""
        return self.environment.get("date")

    @property
    def is_local(self) -> bool:
        """Whether the model came from a folder or from memory, and not from the Hub."""
        return self.revision.startswith("sha256:")

    @property
    def protocol(self) -> tuple[str, ...]:
        """What must be the same for scores to be ranked together. --chat only adds a metric."""
        parts = (self.settings[name] for name in ("task", "version", "data", "scoring", "seed"))
        return tuple(part.removesuffix(",chat") for part in parts)

    @property
    def same_items(self) -> tuple[str, ...]:
        """What must be the same for two results to be of the same items, a limit aside."""
        return tuple(self.settings[name] for name in ("task", "version", "data", "seed"))

    @property
    def limit_note(self) -> str:
        return f" (limit {self.limit})" if self.limit else ""

    @property
    def short_revision(self) -> str:
        return self.bare_revision[:7]

    @property
    def bare_revision(self) -> str:
        return self.revision.removeprefix("sha256:").removeprefix("served:")

    @property
    def headline_metrics(self) -> dict[str, Estimate]:
        """A user's own items, or what a server gives, may lack some of the task's headline."""
        return {name: self.metrics[name] for name in self.headline if name in self.metrics}

    def to_dict(self) -> dict[str, Any]:
        """The stored JSON object. The items are in a JSON Lines file beside it."""
        kept = {name: value for name, value in vars(self).items() if name not in ("items", "path")}
        return {"schema": SCHEMA, **kept}

    def to_frame(self) -> DataFrame:
        """A row for each item."""
        return DataFrame(self.items)

    def _repr_html_(self) -> str:
        return Results([self])._repr_html_()


class Results(list[Result]):
    """A list that a notebook shows as a table."""

    def to_frame(self) -> DataFrame:
        """A row for each headline metric."""
        return DataFrame(
            {"model": result.label, "task": result.task, "metric": name, **estimate}
            for result in self
            for name, estimate in result.headline_metrics.items()
        )

    def _repr_html_(self) -> str:
        return str(self.to_frame().to_html(index=False, float_format="{:.3f}".format))


def split[T](rows: Iterable[T], key: str | Callable[[T], Any]) -> dict[Any, list[T]]:
    """The rows by a field or a function of each, in order of first appearance."""
    label: Callable[[Any], Any] = itemgetter(key) if isinstance(key, str) else key
    parts: dict[Any, list[T]] = {}
    for row in rows:
        parts.setdefault(label(row), []).append(row)
    return parts
