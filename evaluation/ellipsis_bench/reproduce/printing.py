"""Find a bundled result, and print a paper's tables beside it."""

from collections.abc import Iterable, Iterator

from ellipsis_bench.reports.tables import Table, text
from ellipsis_bench.reports.terminal import console, table
from ellipsis_bench.results.lookup import bundled_folder
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.store import file_name, load_result
from ellipsis_metrics import Estimate


def bundled(model: str, task: str) -> Result:
    [path] = (bundled_folder() / file_name(model)).glob(f"{task}-*.json")
    return load_result(path)


def print_tables(result: Result, tables: Iterable[Table], notes: Iterable[str]) -> None:
    out = console()
    out.print(f"\n{result.model}\n{result.signature}")
    for each in tables:
        out.print(f"\n{each.caption}\n")
        grid = table(each.columns, _lines(each), each.labels)
        grid.collapse_padding = True  # to fit 80 columns
        out.print(grid)
    out.print("\n" + "\n".join(notes))


def _lines(each: Table) -> Iterator[list[str]]:
    """An interval is given as its larger distance from the value, under it."""
    for row in each.rows:
        yield [text(cell["value"] if isinstance(cell, dict) else cell) for cell in row]
        if any(isinstance(cell, dict) for cell in row):
            yield [_reach(cell) if isinstance(cell, dict) else "" for cell in row]


def _reach(cell: Estimate) -> str:
    value, low, high = cell["value"], cell["low"], cell["high"]
    return "" if low is None or high is None else f"±{max(value - low, high - value):.3f}"
