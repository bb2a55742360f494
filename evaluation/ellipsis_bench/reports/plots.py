"""The few kinds of plot that reports use."""

from collections.abc import Sequence
from math import nan
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ellipsis_bench.reports.canvas import COLOURS, DASHES, GREY, Plot, plot, styles, wrapped
from ellipsis_bench.tasks.views import Boxes, Curves, Dots, Lines, Rows
from ellipsis_metrics import Estimate

SIDES: tuple[Literal["low", "high"], ...] = ("low", "high")


def series_of(*tables: Rows) -> list[str]:
    return list(dict.fromkeys(key for rows in tables for row in rows.values() for key in row))


def five_numbers(values: Sequence[float]) -> list[float]:
    return list(np.percentile(values, [0, 25, 50, 75, 100]).tolist())


def error_bars(estimates: Sequence[Estimate]) -> list[list[float]]:
    """An estimate with no interval gets no bar."""
    return [
        [nan if (end := e[side]) is None else abs(end - e["value"]) for e in estimates]
        for side in SIDES
    ]


def dots(figure: Dots, source: str = "") -> Plot:
    rows, chance = figure.rows, figure.chance
    series, labels = series_of(rows), [*map(wrapped, rows)]

    def draw(axes: Axes) -> None:
        for index, (key, style) in enumerate(zip(series, styles(), strict=False)):
            shift = (index - (len(series) - 1) / 2) * 0.75 / max(3, len(series))
            found = {y + shift: row[key] for y, row in enumerate(rows.values()) if key in row}
            values, errors = [e["value"] for e in found.values()], error_bars([*found.values()])
            axes.errorbar(values, list(found), xerr=errors, linestyle="", label=key, **style)
        for y in range(1, len(rows), 2):
            axes.axhspan(y - 0.5, y + 0.5, color="#f4f4f4", zorder=0)
        if chance is not None:
            axes.axvline(chance, color=GREY, linestyle="--", linewidth=1, zorder=1)
        axes.set_yticks(range(len(rows)), labels)
        axes.set(
            xlabel=figure.axis,
            ylim=(len(rows) - 0.5, -0.5),
            xlim=(-0.02, 1.02) if figure.share else None,
        )
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")

    lines = max(label.count("\n") + 1 for label in labels)
    height = 0.85 + len(rows) * max(0.13 * lines + 0.15, 0.12 * len(series) + 0.08)
    return plot(figure.name, figure.caption, draw, source, height)


def boxes(figure: Boxes, source: str = "") -> Plot:
    """Later series are hatched."""
    series = figure.values
    labels = list(next(iter(series.values())))

    def draw(axes: Axes) -> None:
        width = 0.7 / len(series)
        for index, (key, values) in enumerate(series.items()):
            shift = (index - (len(series) - 1) / 2) * width
            axes.boxplot(
                [values[label] for label in labels],
                positions=[x + shift for x in range(len(labels))],
                widths=0.8 * width,
                label=key,
                patch_artist=True,
                boxprops={"facecolor": f"{COLOURS[index]}66", "hatch": "///" * index},
                medianprops={"color": "black", "linewidth": 1.5},
                whis=(0, 100),
            )
        axes.set_xticks(range(len(labels)), labels)
        axes.set_ylabel(figure.axis)
        axes.grid(axis="y")

    return plot(figure.name, figure.caption, draw, source)


def lines(figure: Lines, source: str = "") -> Plot:
    def draw(*panels: Axes) -> None:
        for axes, (axis, rows) in zip(panels, figure.panels.items(), strict=True):
            for index, (key, style) in enumerate(zip(series, styles(), strict=False)):
                shift = (index - (len(series) - 1) / 2) * 0.24 / max(3, len(series))
                found = {x + shift: row[key] for x, row in enumerate(rows.values()) if key in row}
                values, errors = [e["value"] for e in found.values()], error_bars([*found.values()])
                dashes = DASHES[index % len(DASHES)]
                axes.errorbar([*found], values, errors, ls=dashes, label=wrapped(key), **style)
            slanted = sum(map(len, rows)) * len(panels) > 48
            turn: Any = {"rotation": 30, "ha": "right"} if slanted else {}
            axes.set_xticks(range(len(rows)), [*map(wrapped, rows)], **turn)
            axes.set(xlabel=figure.heading, ylabel=axis, xlim=(-0.4, len(rows) - 0.6))
            axes.grid(axis="y")

    series = series_of(*figure.panels.values())
    return plot(figure.name, figure.caption, draw, source, panels=len(figure.panels))


def curves(figure: Curves, source: str = "") -> Plot:
    def draw(axes: Axes) -> None:
        for (label, steps), style in zip(figure.series.items(), styles(), strict=False):
            values, low, high = zip(*steps, strict=True)
            axes.plot(values, label=label, markersize=3, **style)
            axes.fill_between(range(len(steps)), low, high, color=style["color"], alpha=0.15, lw=0)
        axes.axvline(figure.marked, color=GREY, linestyle="--", linewidth=1)
        axes.set(xlabel=figure.step, ylabel=figure.axis, ylim=(0, 1))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y")

    return plot(figure.name, figure.caption, draw, source)
