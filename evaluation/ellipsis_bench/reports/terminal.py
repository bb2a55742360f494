"""Results as compact tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from ellipsis_bench.results.result import Result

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
        (result.task if name == result.headline[0] else "", name, *_cells(result, name))
        for result in results
        for name in result.headline
        if name in result.metrics
    ]
    out.print(f"\n{first.model} ({first.kind}, {first.revision.removeprefix('sha256:')[:7]})\n")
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
        for name, warning in WARNINGS.items():
            if count := result.details["counts"].get(name):
                out.print(f"  {warning.format(count)}", style="dim")
        if result.path:
            out.print(f"  {result.path}", style="dim")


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


def _cells(result: Result, name: str) -> tuple[str, str, str]:
    metric = result.metrics[name]
    return (
        f"{metric['value']:.3f}",
        f"{metric['low']:.3f} to {metric['high']:.3f}",
        str(metric["n"]),
    )
