"""Results as compact tables for a terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from ellipsis_bench.reports.lead import lead_line
from ellipsis_bench.reports.tables import PValue, text
from ellipsis_bench.results.result import Result, split
from ellipsis_bench.tasks.catalogue import task_of
from ellipsis_metrics import Estimate
lazy from ellipsis_bench.reports.comparison_page import Comparison


def console() -> Console:
    """Model names and generated text are printed as they are, never as markup."""
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Table:
    """The first `labels` columns are text, and the others numbers."""
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, header in enumerate(headers):
        grid.add_column(header, justify="left" if index < labels else "right", overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def print_results(results: Sequence[Result]) -> None:
    """One model's headline metrics, then each result's signature, warnings and file."""
    out, first = console(), results[0]
    rows = [
        ("" if number else result.title, name, *_cells(estimate))
        for result in results
        for number, (name, estimate) in enumerate(result.headline_metrics.items())
    ]
    out.print(f"\n{first.label} ({first.kind}, {first.short_revision})\n")
    out.print(f"{lead_line(first)}\n", style="bold")
    out.print(table(("task", "metric", "value", "95% interval", "n"), rows, labels=2))
    for result in results:
        if overview := task_of(result).family.overview(result):
            columns = list(dict.fromkeys(name for row in overview.rows.values() for name in row))
            cells = [(n, *(text(row.get(c)) for c in columns)) for n, row in overview.rows.items()]
            out.print(f"\n{overview.title}\n")
            out.print(table(("", *columns), cells))
    for result in results:
        out.print(f"\n{result.signature}", style="dim")
        for warning in task_of(result).family.warnings(result):
            out.print(f"  {warning}", style="dim")
        if result.path:
            out.print(f"  {result.path}", style="dim")


def print_comparison(comparison: Comparison) -> None:
    out = console()
    out.print(comparison.verdict, style="bold")
    out.print(f"\nA: {comparison.a}\nB: {comparison.b}")
    for task, rows in split(
        (row for row in comparison.differences if row["headline"]), "task"
    ).items():
        cells = [
            (
                row["metric"],
                *(f"{row[key]:z.3f}" for key in ("a", "b", "difference")),
                _interval(row, ", "),
                text(PValue(row["p_holm"])),
            )
            for row in rows
        ]
        grid = table((task, "A", "B", "A - B", "95% interval", "p (Holm)"), cells)
        grid.collapse_padding = True  # to fit 80 columns
        out.line()
        out.print(grid)
    for task, rows in split(comparison.disagreements, "task").items():
        out.print(f"\nWhere they disagree most on {task}, with 1 for all right\n")
        for row in rows:
            out.print(f"{row['item']}: {row['text']}")
            for side in "ab":
                errors = row[f"{side}_errors"] or "no error"
                out.print(f"  {side.upper()} {row[side]:.2f}, {errors}", style="dim")
    for note in comparison.notes:
        out.print(f"\n{note}")


def _interval(ends: Any, joint: str) -> str:
    return "none" if ends["low"] is None else f"{ends['low']:z.3f}{joint}{ends['high']:z.3f}"


def _cells(metric: Estimate) -> tuple[str, str, str]:
    return f"{metric['value']:.3f}", _interval(metric, " to "), str(metric["n"])
