"""Two models on the same items: paired differences, and the items on which they disagree most."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.paths import RESULTS, Folder
from ellipsis_bench.reports.output import write_folder
from ellipsis_bench.reports.pages import page
from ellipsis_bench.reports.sentences import with_text
from ellipsis_bench.reports.tables import Cell, PValue, Table
from ellipsis_bench.results import lookup, selection
from ellipsis_bench.results.result import Result, split
from ellipsis_bench.results.store import file_name, load_result, result_files
from ellipsis_bench.tasks.catalogue import task_of, task_order
from ellipsis_metrics import Estimate
from ellipsis_metrics.paired import difference
from ellipsis_metrics.statistics import holm

Row = dict[str, Any]
Pairs = dict[str, tuple[Result, Result]]
SAME_DATA = ("task", "version", "data", "seed")
SIGNIFICANT = 0.05
WITHHELD = "(not licensed to be passed on)"
PRIVATE_FILE = "private-do-not-share.csv"


@dataclass(frozen=True)
class Comparison:
    """Differences are `a` less `b`.

    The p-values of a task's headline metrics are corrected together, as are those of the rest.
    """

    a: str
    b: str
    differences: list[Row]  # task, metric, a, b, difference, low, high, n, p, p_holm
    disagreements: list[Row]  # task, item, text, each outcome from 0 to 1 as a and b, private
    notes: list[str]
    verdict: str  # on the first headline metric, in a sentence

    @property
    def caption(self) -> str:
        return " ".join([f"A is {self.a}, and B is {self.b}.", *self.notes])

    def tables(self) -> list[Table]:
        columns = ("task", "metric", "A", "B", "A − B", "p (Holm)")
        rows = [_difference_cells(row) for row in self.differences]
        differences = Table("differences", self.caption, columns, rows, labels=2)
        public = [row | {"text": WITHHELD} if row["private"] else row for row in self.disagreements]
        return [table for table in (differences, _item_table(public, self.caption)) if table.rows]

    def save(self, folder: Folder) -> Path:
        """Write the tables as Markdown, CSV and LaTeX, and any unlicensed text in a file apart."""
        files = {name: text for table in self.tables() for name, text in table.files().items()}
        files["tables/notes.txt"] = f"{self.verdict}\n{self.caption}\n".encode()
        if private := [row for row in self.disagreements if row["private"]]:
            files[PRIVATE_FILE] = _item_table(private, "").csv().encode()
        return write_folder(folder, files, "compare") / "tables"

    def _repr_html_(self) -> str:
        return page("comparison.html", comparison=self).decode()


def _difference_cells(row: Row) -> list[Cell]:
    estimate = Estimate(value=row["difference"], low=row["low"], high=row["high"], n=row["n"])
    return [row["task"], row["metric"], row["a"], row["b"], estimate, PValue(row["p_holm"])]


def _item_table(disagreements: Sequence[Row], caption: str) -> Table:
    rows = [[row[key] for key in ("task", "item", "text", "a", "b")] for row in disagreements]
    return Table("disagreements", caption, ("task", "item", "text", "A", "B"), rows, labels=3)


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
    differences, disagreements = [], []
    for name, pair in pairs.items():
        rows, unpaired = _differences(*pair)
        differences += [{"task": name} | row for row in rows]
        if unpaired:
            notes.append(f"{name}: not measured on the same items are {', '.join(unpaired)}.")
        rows = _disagreements(pair, top, data_dir)
        private = task_of(pair[0]).private
        disagreements += [{"task": name} | row | {"private": private} for row in rows]
    label_a, label_b = selection.distinct_labels([first[0], second[0]])
    verdict = _verdict(label_a, label_b, pairs, differences)
    return Comparison(label_a, label_b, differences, disagreements, notes, verdict)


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
        f"{values[1]:.3f} (p {_p_text(row['p_holm'])}){caution}."
    )


def _p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def _candidates(side: lookup.Wanted, results_dir: Folder) -> list[list[Result]]:
    """A side's results and, if it was given by name, the bundled ones of the same model."""
    bundled = lookup.bundled_folder()
    try:
        own = lookup.find_results(side, results_dir)
    except lookup.NoResults as error:
        try:
            own = lookup.find_results(side, bundled)
        except lookup.NoResults:
            raise error from None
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
        return *(result.settings[name] for name in SAME_DATA), groups

    theirs = {items(result): result for result in sorted(second, key=selection.completeness)}
    ordered = sorted(
        selection.most_complete(selection.current([r for r in first if items(r) in theirs])),
        key=task_order,
    )
    named = zip(selection.distinct_titles(ordered), ordered, strict=True)
    return {name: (result, theirs[items(result)]) for name, result in named}


def _notes(first: Sequence[Result], second: Sequence[Result], pairs: Pairs) -> Iterator[str]:
    for name, [result, *_] in (("A", first), ("B", second)):
        if result.path and result.path.is_relative_to(lookup.bundled_folder()):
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
        found, p = difference(one, other)
        row = {"metric": metric, "a": one.value, "b": other.value, "difference": found["value"]}
        rows.append(row | {"low": found["low"], "high": found["high"], "n": found["n"], "p": p})
    for family in split(rows, lambda row: row["metric"] in a.headline).values():
        for row, p in zip(family, holm([row["p"] for row in family]), strict=True):
            row["p_holm"] = p
    return rows, unpaired


def _disagreements(pair: tuple[Result, Result], top: int, data_dir: Folder | None) -> list[Row]:
    """By the difference in outcome and, where that is equal, in margin."""
    ours, theirs = map(task_of(pair[0]).family.item_views, with_text(pair, data_dir))
    # One model may have no score, and so no view, for some items.
    named = split(theirs, lambda view: view.name)
    both = ((a, named[a.name].pop(0)) for a in ours if named.get(a.name))
    differing = [(a, b) for a, b in both if a.outcome != b.outcome]
    differing.sort(
        key=lambda e: (round(abs(e[0].outcome - e[1].outcome), 9), abs(e[0].margin - e[1].margin)),
        reverse=True,
    )
    return [
        {"item": a.name, "text": a.text, "a": a.outcome, "b": b.outcome} for a, b in differing[:top]
    ]
