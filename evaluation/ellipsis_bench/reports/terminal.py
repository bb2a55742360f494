"""Results as compact tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from ellipsis_bench.reports.tables import PValue, text
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks.grouping import split
from ellipsis_metrics import Estimate

if TYPE_CHECKING:
    from ellipsis_bench.reports.comparison import Comparison

PROBE_SETS = ("validation", "test", "base", "np", "vp", "hard")
CROSSED_COLUMNS = {
    "resolution": "resolution",
    "shift_before": "decoy before",
    "shift_between": "decoy between",
    "strict_reversal": "strict",
}
WARNINGS = {
    "unknown_tokens": "{} tokens were unknown to the tokenizer",
    "identical_pairs": "{} pairs had the same tokens, and count as ties",
    "no_one_token_verb": "{} items have a verb that no single token can fill",
}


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
        (result.task if name == result.headline[0] else "", name, *_cells(estimate))
        for result in results
        for name, estimate in result.headline_metrics.items()
    ]
    out.print(f"\n{first.label} ({first.kind}, {first.short_revision})\n")
    out.print(table(("task", "metric", "value", "95% interval", "n"), rows, labels=2))
    for result in results:
        if "chosen_layer" in result.details:
            out.print("\nThe probe's F1, beside its controls\n")
            out.print(table(("", *PROBE_SETS), _probe_rows(result.details)))
        if "by_tier" in result.details:
            out.print("\nThe crossed sets by tier, beside chance and scorers with no syntax\n")
            out.print(table(("", *CROSSED_COLUMNS.values()), _crossed_rows(result.details)))
    for result in results:
        out.print(f"\n{result.signature}", style="dim")
        for warning in warnings_of(result):
            out.print(f"  {warning}", style="dim")
        if result.path:
            out.print(f"  {result.path}", style="dim")


def warnings_of(result: Result) -> list[str]:
    counts = result.details["counts"]
    return [warning.format(counts[name]) for name, warning in WARNINGS.items() if counts.get(name)]


def print_comparison(comparison: "Comparison") -> None:
    out = console()
    out.print(f"\nA: {comparison.a}\nB: {comparison.b}")
    for task, rows in split(comparison.differences, "task").items():
        cells = [
            (
                row["metric"],
                *(f"{row[key]:z.3f}" for key in ("a", "b", "difference")),
                f"{row['low']:z.3f}, {row['high']:z.3f}",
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
        cells = [(row["item"], row["text"], f"{row['a']:.2f}", f"{row['b']:.2f}") for row in rows]
        out.print(table(("item", "text", "A", "B"), cells, labels=2), soft_wrap=False)
    for note in comparison.notes:
        out.print(f"\n{note}")


def _probe_rows(details: dict[str, Any]) -> Iterator[list[str]]:
    rows = {
        f"layer {details['layer']}, chosen": ("chosen_layer", "f1"),
        "  recall of elided links": ("chosen_layer", "elided_recall"),
        f"layer {details['last']}, last": ("last_layer", "f1"),
        "random encoder": ("random_encoder", "f1"),
        "word-order rule": ("word_order", "f1"),
    }
    for label, (system, measure) in rows.items():
        found = (details[system][name].get(measure) for name in PROBE_SETS)
        yield [label, *(f"{estimate['value']:.3f}" if estimate else "-" for estimate in found)]


def _crossed_rows(details: dict[str, Any]) -> Iterator[list[str]]:
    for tier, metrics in details["by_tier"].items():
        yield [tier, *(f"{metrics[name]['value']:.3f}" for name in CROSSED_COLUMNS)]
    for name, values in details["baselines"].items():
        yield [
            f"({name.replace('_', ' ')})",
            *(f"{values[column]:.3f}" for column in CROSSED_COLUMNS),
        ]


def _cells(metric: Estimate) -> tuple[str, str, str]:
    return (
        f"{metric['value']:.3f}",
        f"{metric['low']:.3f} to {metric['high']:.3f}",
        str(metric["n"]),
    )
