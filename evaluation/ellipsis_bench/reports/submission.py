"""Results as the shared leaderboard keeps them: no text, and only what the metrics need."""

from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from math import isclose
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.results.lookup import Wanted, find_results
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.selection import latest
from ellipsis_bench.results.store import check_writable, result_path, save_result
from ellipsis_bench.tasks.catalogue import check_standard, task_of
from ellipsis_metrics import estimates


def submit(sources: Wanted, folder: Path, results_dir: Path) -> Iterator[Path]:
    """Nothing is written unless every result can be submitted."""
    submitted = [_reduced(result) for result in latest(find_results(sources, results_dir))]
    paths = [result_path(folder, r.model, r.revision, r.task, r.signature) for r in submitted]
    for result, path in zip(submitted, paths, strict=True):
        check_submitted(result)
        if path.with_suffix(".jsonl").exists():
            raise BenchError(f"{path} is a whole result, and would be lost. Name another folder.")
    for result, path in zip(submitted, paths, strict=True):
        check_writable(path.parent)
        save_result(result, path, overwrite=True, packed=True)
        yield path


def check_submitted(result: Result) -> None:
    """It must be a standard run, with no other fields, whose metrics follow from its items."""
    where = f"{result.label} on {result.task}"
    check_standard(result)
    if _reduced(result) != result:
        raise BenchError(f"{where} holds more than its metrics need. Make it with `submit`.")
    found = estimates(task_of(result).family.samples(result.items))
    for name in found | result.metrics:
        stated: Any = result.metrics.get(name, {})
        expected: Any = found.get(name, {})
        if stated.keys() != expected.keys() or not all(
            stated[key] == value or isclose(stated[key] or 0, value or 0, abs_tol=1e-9)
            for key, value in expected.items()
        ):
            raise BenchError(f"{where} states {name} as {stated}, but its items give {expected}.")


def _reduced(result: Result) -> Result:
    patterns = task_of(result).family.submitted
    names = {name for record in result.items for name in record}
    kept = {name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)}
    items = [{name: value for name, value in r.items() if name in kept} for r in result.items]
    return replace(result, items=items, details={})
