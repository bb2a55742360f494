"""A table of labels and numbers, as Markdown, CSV and LaTeX with all text escaped."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TextIO

from ellipsis_metrics import Estimate

Cell = str | int | float | Estimate | None

MISSING = "–"
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?%?")
MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"*": "{*}", "−": "$-$", "–": "--", "“": "``", "”": "''"}
)


class PValue(float):
    """A number that stays readable when it is very small."""


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are text, and the others numbers."""

    name: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1
    source: str = ""  # whose numbers they are, for the CSV, which has no caption

    def files(self) -> dict[str, bytes]:
        forms = {
            "md": f"{markdown_text(self.caption)}\n\n{self.markdown()}",
            "csv": self.csv(),
            "tex": self.latex(),
        }
        return {f"tables/{self.name}.{suffix}": text.encode() for suffix, text in forms.items()}

    def texts(self) -> list[list[str]]:
        """The header, and then each row."""
        return [
            [" ".join(text(cell).split()) for cell in row] for row in (self.columns, *self.rows)
        ]

    def markdown(self) -> str:
        header, *rows = ([*map(markdown_text, row)] for row in self.texts())
        rule = self._alignments("---", "---:")
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))

    def latex(self) -> str:
        """Only the tabular, to be input in a table of the paper's own."""
        header, *rows = (
            " & ".join(cell.translate(LATEX) for cell in row) + r" \\" for row in self.texts()
        )
        start = rf"\begin{{tabular}}{{{''.join(self._alignments('l', 'r'))}}}"
        lines = [start, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        return "\n".join([f"% {' '.join(self.caption.split())} Needs booktabs.", *lines, ""])

    def csv(self) -> str:
        """Numbers are not rounded, and an interval's ends have columns of their own."""
        rows: list[dict[str, Any]] = [{} for _ in self.rows]
        for name, *cells in zip(self.columns, *self.rows, strict=True):
            if any(isinstance(cell, dict) for cell in cells):
                keys = {name: "value", f"{name} low": "low", f"{name} high": "high"}
            else:
                keys = {name: "value"}
            for row, cell in zip(rows, cells, strict=True):
                parts = cell if isinstance(cell, dict) else {"value": cell}
                row |= {column: parts.get(key) for column, key in keys.items()}
        return csv_text([row | {"source": self.source} for row in rows] if self.source else rows)

    def _alignments(self, left: str, right: str) -> list[str]:
        return [left] * self.labels + [right] * (len(self.columns) - self.labels)


def markdown_text(words: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(words.split()))


def text(cell: Cell) -> str:
    if isinstance(cell, dict):
        return f"{text(cell['value'])} {interval(cell)}"
    if isinstance(cell, PValue) and cell < 0.001:
        return f"{cell:.1e}"
    if isinstance(cell, float):
        return f"{cell:z.3f}".replace("-", "−")
    return MISSING if cell is None else str(cell)


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def interval(estimate: Estimate) -> str:
    if estimate["low"] is None:
        return "(no interval)"
    return f"({text(estimate['low'])}, {text(estimate['high'])})"


def csv_text(rows: Sequence[dict[str, Any]]) -> str:
    write_csv(rows, file := io.StringIO())
    return file.getvalue()


def write_csv(rows: Sequence[dict[str, Any]], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(escape_formula, rows[0]))
    writer.writerows(map(escape_formula, row.values()) for row in rows)


def escape_formula(value: Any) -> Any:
    """An apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value)
    return f"'{value}" if risky else value
