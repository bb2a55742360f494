"""Two models on the same items: paired differences, and the items on which they disagree most."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.paths import RESULTS, Folder
from ellipsis_bench.reports.comparison_page import Comparison, Row
from ellipsis_bench.reports.disagreements import differing_items
from ellipsis_bench.reports.tables import p_text
from ellipsis_bench.results import lookup, selection
from ellipsis_bench.results.result import Result, split
from ellipsis_bench.results.store import file_name, load_result, result_files
from ellipsis_bench.tasks.catalogue import task_of, task_order
from ellipsis_metrics import Sample
from ellipsis_metrics.paired import difference
from ellipsis_metrics.statistics import holm

Pairs = dict[str, tuple[Result, Result]]
SAME_DATA = ("task", "version", "data", "seed")
SIGNIFICANT = 0.05


def compare(
    a: lookup.Wanted,
    b: lookup.Wanted,
    *,
    top: int = 5,
    results_dir: Folder = RESULTS,
    data_dir: Folder | None = None,
) -> Comparison:
    """Each side is one model's results, or its name here or on the leaderboard.

    `top` is how many items of each task to list.
    """
    # Prefer the user's own results. Fall back on the bundled ones if those share no items.
    options = list(product(_candidates(a, results_dir), _candidates(b, results_dir)))
    first, second = next((sides for sides in options if _matched(*sides)), options[0])
    pairs = _matched(first, second)
    notes = list(_notes(first, second, pairs))
    if not pairs:
        raise BenchError(" ".join(["The two have no results on the same items.", *notes]))
    differences: list[Row] = []
    by_kind: list[Row] = []
    items = {}
    for name, pair in pairs.items():
        rows, unpaired = _differences(*pair)
        differences += [{"task": name} | row for row in rows]
        if unpaired:
            notes.append(f"{name}: not measured on the same items are {', '.join(unpaired)}.")
        kinds = _by_kind(*pair, rows[0]["metric"]) if rows else ()
        by_kind += [{"task": name} | row for row in kinds]
        items[name] = differing_items(pair, data_dir)
    disagreements = [{"task": name} | row for name, own in items.items() for row in own.top(top)]
    label_a, label_b = selection.distinct_labels([first[0], second[0]])
    verdict = _verdict(label_a, label_b, pairs, differences)
    return Comparison(label_a, label_b, differences, disagreements, notes, verdict, by_kind, items)


def _verdict(a: str, b: str, pairs: Pairs, differences: Sequence[Row]) -> str:
    if not differences:
        return f"{a} and {b} have no score in common."
    row = differences[0]
    first, second = pairs[row["task"]]
    values = [row["a"], row["b"]]
    claim = f"{a} and {b} do not differ significantly"
    if row["p_holm"] < SIGNIFICANT:
        claim = (
            f"{a} scores higher than {b}"
            if values[0] > values[1]
            else f"{b} scores higher than {a}"
        )
        values.sort(reverse=True)
    method = task_of(first).family.method
    caution = ", but they are scored in different ways" * (
        method(first.kind) != method(second.kind)
    )
    return (
        f"On {row['task']}{first.limit_note}, {claim}: {row['metric']} {values[0]:.3f} against "
        f"{values[1]:.3f} (p {p_text(row['p_holm'])}){caution}."
    )


def _candidates(side: lookup.Wanted, results_dir: Folder) -> list[list[Result]]:
    """A side's results and, if it was given by name, the bundled ones of the same model."""
    bundled, own = lookup.bundled_folder(), lookup.find_results(side, results_dir, or_bundled=True)
    selection.check_one_model(own, "Each side must be one model")
    if not isinstance(side, str) or Path(side).exists():
        return [own]
    ours = map(load_result, result_files(bundled / file_name(own[0].model)))
    return [own, [r for r in ours if selection.identity(r) == selection.identity(own[0])]]


def _matched(first: Sequence[Result], second: Sequence[Result]) -> Pairs:
    """Results on the same items, by a name for them. Of several limits, the largest is taken."""

    def items(result: Result) -> tuple[Any, ...]:
        # Compare the groups and not the limit, since a large limit leaves nothing out.
        groups = tuple(record["group"] for record in result.items)
        return *result.same_items, groups

    theirs = {items(result): result for result in sorted(second, key=selection.completeness)}
    ordered = sorted(
        selection.most_complete(selection.current([r for r in first if items(r) in theirs])),
        key=task_order,
    )
    named = zip(selection.distinct_titles(ordered), ordered, strict=True)
    return {name: (result, theirs[items(result)]) for name, result in named}


def _notes(first: Sequence[Result], second: Sequence[Result], pairs: Pairs) -> Iterator[str]:
    for name, [result, *_] in (("A", first), ("B", second)):
        if lookup.is_bundled(result):
            yield f"{name}'s results are from the bundled leaderboard, not from a run of yours."
    ours, theirs = split(first, lambda r: r.task), split(second, lambda r: r.task)
    for task in sorted((ours.keys() | theirs.keys()) - {a.task for a, _ in pairs.values()}):
        if task in ours and task in theirs:
            a, b = ours[task][0].settings, theirs[task][0].settings
            causes = [
                f"{name} ({a[name]}, {b[name]})"
                for name in (*SAME_DATA, "limit")
                if a[name] != b[name]
            ]
            yield f"{task} is left out: the runs differ in {' and '.join(causes)}."
        else:
            yield f"{task} is left out: only {(ours.get(task) or theirs[task])[0].label} has it."
    for name, pair in pairs.items():
        for limit in dict.fromkeys(result.limit for result in pair if result.limit):
            yield f"{name} was run with --limit {limit}."
    methods = ([task_of(a).family.method(r.kind) for r in (a, b)] for a, b in pairs.values())
    for one, other in dict.fromkeys((one, other) for one, other in methods if one != other):
        yield (
            f"A is scored by {one}, and B by {other}. "
            "A difference may come from that, and not from the models."
        )


def _differences(a: Result, b: Result) -> tuple[list[Row], list[str]]:
    """A row for each metric that can be paired, headline first, and the names of the others."""
    ours, theirs = (task_of(result).family.samples(result.items) for result in (a, b))
    rows: list[Row] = []
    unpaired = []
    for metric in (name for name in a.headline_metrics | a.metrics if name in theirs):
        one, other = ours[metric], theirs[metric]
        if (one.units, one.n) != (other.units, other.n) or metric in task_of(
            a
        ).family.partial_metrics:
            unpaired.append(metric)
            continue
        rows.append(_paired(metric, one, other) | {"headline": metric in a.headline})
    for family in split(rows, "headline").values():
        for row, p in zip(family, holm([row["p"] for row in family]), strict=True):
            row["p_holm"] = p
    return rows, unpaired


def _by_kind(a: Result, b: Result, metric: str) -> Iterator[Row]:
    """The first metric for each construction or family, with the tests corrected together."""
    family = task_of(a).family
    ours, theirs = (family.by_kind(result.items) for result in (a, b))
    parts = (
        (kind, family.samples(ours[kind]), family.samples(theirs[kind]))
        for kind in ours
        if kind in theirs
    )
    rows: list[Row] = [
        {"kind": kind} | _paired(metric, one[metric], other[metric])
        for kind, one, other in parts
        if metric in one and metric in other
    ]
    for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True):
        yield row | {"p_holm": p}


def _paired(metric: str, one: Sample, other: Sample) -> Row:
    found, p = difference(one, other)
    row = {"metric": metric, "a": one.value, "b": other.value, "difference": found["value"]}
    return row | {"low": found["low"], "high": found["high"], "n": found["n"], "p": p}
