"""Draw a family's figure, and put its numbers in a table."""

from dataclasses import dataclass
from statistics import fmean

from ellipsis_bench.reports import plots
from ellipsis_bench.reports.tables import Cell, PValue, Table
from ellipsis_bench.tasks.views import Boxes, Curves, Figure, Lines

MAX_ROWS = 30  # of a figure; a longer breakdown is given as a table only


@dataclass(frozen=True)
class DrawnFigure:
    plot: plots.Plot | None
    table: Table


def draw_figure(figure: Figure, prefix: str) -> DrawnFigure:
    """Its files' names start with `prefix`."""
    name, caption = f"{prefix}-{figure.name}", figure.caption
    if isinstance(figure, Curves):
        steps = enumerate(zip(*figure.series.values(), strict=True))
        means = [(step, *map(fmean, row)) for step, row in steps]
        table = Table(name, caption, (figure.step, *figure.series), means)
        return DrawnFigure(plots.curves(name, figure), table)
    if isinstance(figure, Lines):
        return DrawnFigure(plots.lines(name, figure), _of_lines(name, figure))
    series = list(dict.fromkeys(key for row in figure.rows.values() for key in row))
    cells: list[list[Cell]] = [[label, *map(row.get, series)] for label, row in figure.rows.items()]
    if isinstance(figure, Boxes):
        table = Table(name, caption, ("part", *series), cells)
        return DrawnFigure(plots.boxes(name, figure), table)
    for column in figure.p_values.values():
        cells = [
            [*row, p if p is None else PValue(p)] for row, p in zip(cells, column, strict=True)
        ]
    caption = caption.split(". ")[0].rstrip(".") + "."  # what follows is about the drawing
    table = Table(name, caption, (figure.heading, *series, *figure.p_values), cells)
    return DrawnFigure(plots.dots(name, figure) if len(cells) <= MAX_ROWS else None, table)


def _of_lines(name: str, figure: Lines) -> Table:
    panels = figure.panels.values()
    keys = {(label, series): None for rows in panels for label in rows for series in rows[label]}
    cells: list[list[Cell]] = [
        [label, series, *(rows.get(label, {}).get(series) for rows in panels)]
        for label, series in keys
    ]
    return Table(
        name, figure.caption, (figure.heading, "condition", *figure.panels), cells, labels=2
    )
