"""The result of one model on one task."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ellipsis_metrics import Estimate

SCHEMA = 1  # of the stored files; a task's version is about its numbers

Record = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Result:
    task: str
    model: str
    signature: str  # all but the model that can change the numbers
    revision: str
    kind: str
    task_version: int
    seed: int
    limit: int | None
    headline: list[str]
    metrics: dict[str, Estimate]
    details: dict[str, Any] = field(repr=False)  # breakdowns, tests and counts
    environment: dict[str, Any] = field(repr=False)  # library versions, device, shortcuts
    items: list[Record] = field(repr=False)
    path: Path | None = field(default=None, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The stored JSON object. The items are in a JSON Lines file beside it."""
        kept = {name: value for name, value in vars(self).items() if name not in ("items", "path")}
        return {"schema": SCHEMA, **kept}
