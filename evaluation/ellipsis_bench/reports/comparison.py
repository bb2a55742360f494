"""Two models on the same items: paired differences, and the items on which they disagree most."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.folders import Folder, write_folder
from ellipsis_bench.naming import RESULTS
from ellipsis_bench.reports.entries import entries
from ellipsis_bench.reports.pages import KINDS, page
from ellipsis_bench.reports.sentences import with_text
from ellipsis_bench.reports.tables import PValue, Table
from ellipsis_bench.results import choosing, finding
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks import task_of, task_order
from ellipsis_bench.tasks.grouping import split
from ellipsis_metrics.paired import difference
from ellipsis_metrics.statistics import holm

Row = dict[str, Any]
SAME_ITEMS = ("task", "version", "data", "seed", "limit")


@dataclass(frozen=True)
class Comparison:
    """Differences are `a` less `b`.

    The p-values of a task's headline metrics are corrected together, as are those of the rest.
    """

    a: str
    b: str
    differences: list[Row]  # task, metric, a, b, difference, low, high, n, p, p_holm
    disagreements: list[Row]  # task, item, text, and each model's outcome from 0 to 1 as a and b
    notes: list[str]

    def tables(self) -> list[Table]:
        caption = " ".join([f"A is {self.a}, and B is {self.b}.", *self.notes])
        differences: list[Any] = [
            (
                *(row[key] for key in ("task", "metric", "a", "b")),
                {"value": row["difference"], "low": row["low"], "high": row["high"], "n": row["n"]},
                PValue(row["p_holm"]),
            )
            for row in self.differences
        ]
        columns = ("task", "metric", "A", "B", "A − B", "p (Holm)")
        items = [list(row.values()) for row in self.disagreements]
        tables = [
            Table("differences", caption, columns, differences, labels=2),
            Table("disagreements", caption, ("task", "item", "text", "A", "B"), items, labels=3),
        ]
        return [table for table in tables if table.rows]

    def save(self, folder: Folder) -> Path:
        """Write the tables as Markdown, CSV and LaTeX."""
        files = {name: text for table in self.tables() for name, text in table.files().items()}
        files["tables/notes.txt"] = f"{self.tables()[0].caption}\n".encode()
        return write_folder(folder, files, "compare") / "tables"

    def _repr_html_(self) -> str:
        return page("comparison.html", comparison=self).decode()


def compare(
    a: finding.Sources,
    b: finding.Sources,
    *,
    top: int = 5,
    results_dir: Folder = RESULTS,
    data_dir: Folder | None = None,
) -> Comparison:
    """Each side is one model's results, or its name here or on the leaderboard.

    `top` is how many items of each task to list.
    """
    first, second = (_one_model(side, Path(results_dir)) for side in (a, b))
    pairs = _matched(first, second)
    notes = list(_notes(first, second, pairs))
    if not pairs:
        raise BenchError(" ".join(["The two have no results on the same items.", *notes]))
    differences, disagreements = [], []
    for name, pair in pairs.items():
        rows, unpaired = _differences(*pair)
        differences += [{"task": name} | row for row in rows]
        if unpaired:
            notes.append(f"{name}: not measured on the same items are {', '.join(unpaired)}.")
        rows = _disagreements(pair, top, Path(data_dir) if data_dir else None)
        disagreements += [{"task": name} | row for row in rows]
    names = choosing.distinct_labels([first[0], second[0]])
    return Comparison(names[0], names[1], differences, disagreements, notes)


def _one_model(side: finding.Sources, folder: Path) -> list[Result]:
    results = finding.find_results(side, [folder, finding.bundled_folder()])
    choosing.check_one_model(results, "Each side must be one model")
    return results


def _matched(first: Sequence[Result], second: Sequence[Result]) -> dict[str, tuple[Result, Result]]:
    """Results on the same items, by a name for them. Of several limits, the largest is taken."""

    def items(result: Result) -> tuple[str, ...]:
        return tuple(result.settings[name] for name in SAME_ITEMS)

    common = set(map(items, first)) & set(map(items, second))
    ours, theirs = (
        {items(r): r for r in choosing.fullest(r for r in side if items(r) in common)}
        for side in (first, second)
    )
    ordered = sorted(ours.values(), key=task_order)
    named = zip(choosing.distinct_titles(ordered), ordered, strict=True)
    return {name: (result, theirs[items(result)]) for name, result in named}


def _notes(
    first: Sequence[Result], second: Sequence[Result], pairs: dict[str, tuple[Result, Result]]
) -> Iterator[str]:
    ours, theirs = split(first, lambda r: r.task), split(second, lambda r: r.task)
    for task in sorted((ours.keys() | theirs.keys()) - {a.task for a, _ in pairs.values()}):
        if task in ours and task in theirs:
            a, b = ours[task][0].settings, theirs[task][0].settings
            causes = [f"{name} ({a[name]}, {b[name]})" for name in SAME_ITEMS if a[name] != b[name]]
            yield f"{task} is left out: the runs differ in {' and '.join(causes)}."
        else:
            yield f"{task} is left out: only {(ours.get(task) or theirs[task])[0].label} has it."
    for name, (one, _) in pairs.items():
        if one.limit:
            yield f"{name} was run with --limit {one.limit}."
    if any(a.kind != b.kind and task_of(a).needs_head for a, b in pairs.values()):
        yield (
            f"A is scored by {KINDS[first[0].kind]}, and B by {KINDS[second[0].kind]}. "
            "A difference may come from that, and not from the models."
        )


def _differences(a: Result, b: Result) -> tuple[list[Row], list[str]]:
    """A row for each metric that can be paired, headline first, and the names of the others."""
    ours, theirs = (task_of(result).protocol.samples(result.items) for result in (a, b))
    rows: list[Row] = []
    unpaired = []
    for metric in (name for name in a.headline_metrics | a.metrics if name in theirs):
        one, other = ours[metric], theirs[metric]
        if (one.units, one.n) != (other.units, other.n):
            unpaired.append(metric)
            continue
        found, p = difference(one, other, a.seed)
        row = {"metric": metric, "a": one.value, "b": other.value, "difference": found["value"]}
        rows.append(row | {"low": found["low"], "high": found["high"], "n": found["n"], "p": p})
    for family in split(rows, lambda row: row["metric"] in a.headline).values():
        for row, p in zip(family, holm([row["p"] for row in family]), strict=True):
            row["p_holm"] = p
    return rows, unpaired


def _disagreements(pair: tuple[Result, Result], top: int, data_dir: Path | None) -> list[Row]:
    """By the difference in outcome and, where that is equal, in margin."""
    design = task_of(pair[0]).protocol.design
    ours, theirs = (entries(records, design) for records in with_text(pair, data_dir))
    differing = [(a, b) for a, b in zip(ours, theirs, strict=True) if a.outcome != b.outcome]
    differing.sort(
        key=lambda e: (round(abs(e[0].outcome - e[1].outcome), 9), abs(e[0].margin - e[1].margin)),
        reverse=True,
    )
    return [
        {"item": a.name, "text": a.text, "a": a.outcome, "b": b.outcome} for a, b in differing[:top]
    ]
