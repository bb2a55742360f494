"""A comparison of two models, with its tables and its page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ellipsis_bench.paths import Folder
from ellipsis_bench.reports.disagreements import Differing
from ellipsis_bench.reports.output import write_folder
from ellipsis_bench.reports.pages import page
from ellipsis_bench.reports.tables import Cell, PValue, Table
from ellipsis_metrics import Estimate

Row = dict[str, Any]

WITHHELD = "(not licensed to be passed on)"
PAGE, PRIVATE = "comparison.html", "private-do-not-share"
COLUMNS = ("A", "B", "A − B", "n", "p (Holm)")


@dataclass(frozen=True)
class Comparison:
    """Differences are `a` less `b`.

    The p-values of a task's headline metrics are corrected together, as are those of the rest.
    """

    a: str
    b: str
    differences: list[Row]  # task, metric, headline, a, b, difference, low, high, n, p, p_holm
    disagreements: list[Row]  # task, item, text, each outcome from 0 to 1 as a and b, private
    notes: list[str]
    verdict: str  # on the first headline metric, in a sentence
    by_kind: list[Row]  # the differences in each task's first metric, by `kind` of item
    items: dict[str, Differing] = field(repr=False)  # by task

    @property
    def source(self) -> str:
        versions = (f"{name} version {own.version}" for name, own in self.items.items())
        return f"A is {self.a}, and B is {self.b}, on {', '.join(versions)}"

    @property
    def caption(self) -> str:
        return " ".join([f"{self.source}.", *self.notes])

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "items"}

    def table(self, name: str, rows: Sequence[Row], labels: Sequence[str]) -> Table:
        cells = [[*(row[label] for label in labels), *_numbers(row)] for row in rows]
        return Table(name, self.caption, (*labels, *COLUMNS), cells, len(labels), self.source)

    def tables(self) -> list[Table]:
        public = [row | {"text": WITHHELD} if row["private"] else row for row in self.disagreements]
        tables = (
            self.table("differences", self.differences, ("task", "metric")),
            self.table("differences-by-kind", self.by_kind, ("task", "metric", "kind")),
            self._item_table(public),
        )
        return [table for table in tables if table.rows]

    def save(self, folder: Folder) -> Path:
        """Write the page, and the tables as Markdown, CSV and LaTeX, and give the tables' folder.

        Any unlicensed text goes in files apart.
        """
        files = {name: text for table in self.tables() for name, text in table.files().items()}
        files["tables/notes.txt"] = f"{self.verdict}\n{self.caption}\n".encode()
        if private := [row for row in self.disagreements if row["private"]]:
            files[f"{PRIVATE}.csv"] = self._item_table(private).csv().encode()
        shown = {name: own for name, own in self.items.items() if own.pairs}
        hidden = {name: own.browsable(True) for name, own in shown.items() if own.task.private}
        if hidden:
            files[f"{PRIVATE}-{PAGE}"] = page(
                "private.html", title=self.source, items=hidden, sides=[self.a, self.b]
            )
        items = {name: own.browsable(False) for name, own in shown.items()}
        more = hidden and f"{PRIVATE}-{PAGE}"
        files[PAGE] = page(PAGE, comparison=self, items=items, private=more, sides=[self.a, self.b])
        return write_folder(folder, files, "compare") / "tables"

    def _item_table(self, disagreements: Sequence[Row]) -> Table:
        keys = ("task", "item", "text", "a_errors", "b_errors", "a", "b")
        columns = ("task", "item", "text", "A's errors", "B's errors", "A", "B")
        rows = [[row[key] for key in keys] for row in disagreements]
        return Table("disagreements", self.caption, columns, rows, 5, self.source)

    def _repr_html_(self) -> str:
        return page("notebook.html", comparison=self).decode()


def _numbers(row: Row) -> list[Cell]:
    estimate = Estimate(value=row["difference"], low=row["low"], high=row["high"], n=row["n"])
    return [row["a"], row["b"], estimate, row["n"], PValue(row["p_holm"])]
