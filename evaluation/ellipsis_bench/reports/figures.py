"""Draw a family's figure, and put the numbers that it draws in a table."""

from dataclasses import dataclass, replace

from ellipsis_bench.reports import plots
from ellipsis_bench.reports.canvas import Plot
from ellipsis_bench.reports.tables import Cell, PValue, Table
from ellipsis_bench.tasks.views import Boxes, Curves, Dots, Figure, Lines

MAX_ROWS = 30  # of a figure; a longer breakdown is given as a table only


@dataclass(frozen=True)
class DrawnFigure:
    plot: Plot | None
    table: Table

    def files(self) -> dict[str, bytes]:
        return self.table.files() | (self.plot.files() if self.plot else {})


def draw_figure(figure: Figure, prefix: str, source: str) -> DrawnFigure:
    """Its files' names start with `prefix`. `source` names the model and the task in each."""
    figure = replace(figure, name=f"{prefix}-{figure.name}", caption=f"{source}. {figure.caption}")
    match figure:
        case Curves():
            plot, table = plots.curves(figure, source), _of_curves(figure)
        case Boxes():
            plot, table = plots.boxes(figure, source), _of_boxes(figure)
        case Lines():
            plot, table = plots.lines(figure, source), _of_lines(figure)
        case Dots() if len(figure.rows) > MAX_ROWS:
            return DrawnFigure(None, replace(_of_dots(figure), source=source))
        case Dots():
            plot, table = plots.dots(figure, source), _of_dots(figure)
    return DrawnFigure(plot, replace(table, source=source))


def _of_dots(figure: Dots) -> Table:
    series = plots.series_of(figure.rows)
    cells: list[list[Cell]] = []
    for number, (label, row) in enumerate(figure.rows.items()):
        sizes = list(dict.fromkeys(each["n"] for each in row.values() if each["n"]))
        tests = (column[number] for column in figure.p_values.values())
        n = sizes[0] if len(sizes) == 1 else ", ".join(map(str, sizes))
        cells.append(
            [label, *map(row.get, series), n, *(p if p is None else PValue(p) for p in tests)]
        )
    columns = (figure.heading, *series, "n", *figure.p_values)
    return Table(figure.name, figure.caption, columns, cells)


def _of_boxes(figure: Boxes) -> Table:
    cells: list[list[Cell]] = [
        [label, series, *plots.five_numbers(values[label]), len(values[label])]
        for label in next(iter(figure.values.values()))
        for series, values in figure.values.items()
    ]
    columns = ("part", "series", "least", "lower quartile", "median", "upper quartile", "most", "n")
    return Table(figure.name, figure.caption, columns, cells, labels=2)


def _of_curves(figure: Curves) -> Table:
    cells: list[list[Cell]] = [
        [series, step, *point]
        for series, points in figure.series.items()
        for step, point in enumerate(points)
    ]
    columns = ("series", figure.step, figure.axis, "lowest", "highest")
    return Table(figure.name, figure.caption, columns, cells)


def _of_lines(figure: Lines) -> Table:
    panels = figure.panels.values()
    keys = {(label, series): None for rows in panels for label in rows for series in rows[label]}
    cells: list[list[Cell]] = []
    for label, series in keys:
        found = [rows.get(label, {}).get(series) for rows in panels]
        cells.append([label, series, *found, ", ".join(str(each["n"]) for each in found if each)])
    columns = (figure.heading, "condition", *figure.panels, "n")
    return Table(figure.name, figure.caption, columns, cells, labels=2)
