"""The few kinds of plot that reports use, sized for one column of a paper."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil, nan
from statistics import fmean
from typing import Any, Literal

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ellipsis_bench.tasks.views import Boxes, Curves, Dots, Lines
from ellipsis_metrics import Estimate

# Okabe and Ito's colours, which stay apart under colour blindness. Each has its own marker too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
DASHES = ("-", "--", ":", "-.")
GREY = "#8c8c8c"
WIDTH, HEIGHT = 4.2, 2.9  # inches
STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "lines.markersize": 5,
    "lines.linewidth": 1.2,
    "text.parse_math": False,  # or a dollar sign in a name would start a formula
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "ellipsis-bench",  # with no date, the same results give the same bytes
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
LABEL_LENGTH = 36
SIDES: tuple[Literal["low", "high"], ...] = ("low", "high")


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    svg: bytes
    pdf: bytes

    def files(self) -> dict[str, bytes]:
        return {f"figures/{self.name}.svg": self.svg, f"figures/{self.name}.pdf": self.pdf}


def plot(
    name: str, caption: str, draw: Callable[..., None], height: float = HEIGHT, panels: int = 1
) -> Plot:
    """The legend goes above the axes, where it can hide nothing."""
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(figsize=(WIDTH, height), layout="constrained")
        draw(*figure.subplots(ncols=panels, squeeze=False)[0])
        handles, labels = figure.axes[0].get_legend_handles_labels()
        if len(labels) > 1:
            columns = max(1, min(3, 64 // (max(map(len, labels)) + 6)))
            rows = ceil(len(labels) / columns)
            figure.legend(
                handles, labels, loc="outside upper center", ncols=ceil(len(labels) / rows)
            )
            figure.set_figheight(height + 0.17 * rows)
        saved = {}
        for form, metadata in UNDATED.items():
            figure.savefig(file := io.BytesIO(), format=form, metadata=metadata)
            figure.set_layout_engine("none")  # laying out is half the time, and once is enough
            saved[form] = file.getvalue()
    return Plot(name, caption, **saved)


def styles() -> Iterator[dict[str, Any]]:
    return cycle({"color": c, "marker": m} for c, m in zip(COLOURS, MARKERS, strict=True))


def shortened(label: str) -> str:
    """Also keeps matplotlib from hiding a label that starts with an underscore."""
    return (label if len(label) <= LABEL_LENGTH else f"…{label[1 - LABEL_LENGTH :]}").lstrip("_")


def error_bars(estimates: Sequence[Estimate]) -> list[list[float]]:
    """An estimate with no interval gets no bar."""
    return [
        [nan if (end := e[side]) is None else abs(end - e["value"]) for e in estimates]
        for side in SIDES
    ]


def dots(name: str, figure: Dots) -> Plot:
    rows, chance = figure.rows, figure.chance
    series = list(dict.fromkeys(key for row in rows.values() for key in row))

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
        axes.set_yticks(range(len(rows)), [shortened(label) for label in rows])
        axes.set(
            xlabel=figure.axis,
            ylim=(len(rows) - 0.5, -0.5),
            xlim=(-0.02, 1.02) if figure.share else None,
        )
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")

    return plot(name, figure.caption, draw, 0.7 + len(rows) * max(0.28, 0.12 * len(series) + 0.08))


def boxes(name: str, figure: Boxes) -> Plot:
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
                flierprops={"marker": ".", "markersize": 3, "markeredgecolor": GREY},
            )
        axes.set_xticks(range(len(labels)), labels)
        axes.set_ylabel(figure.axis)
        axes.grid(axis="y")

    return plot(name, figure.caption, draw)


def lines(name: str, figure: Lines) -> Plot:
    def draw(*panels: Axes) -> None:
        for axes, (axis, rows) in zip(panels, figure.panels.items(), strict=True):
            for index, (key, style) in enumerate(zip(series, styles(), strict=False)):
                shift = (index - (len(series) - 1) / 2) * 0.24 / max(3, len(series))
                found = {x + shift: row[key] for x, row in enumerate(rows.values()) if key in row}
                values, errors = [e["value"] for e in found.values()], error_bars([*found.values()])
                dashes = DASHES[index % len(DASHES)]
                axes.errorbar([*found], values, errors, ls=dashes, label=shortened(key), **style)
            slanted = sum(map(len, rows)) * len(panels) > 48
            turn: Any = {"rotation": 30, "ha": "right"} if slanted else {}
            axes.set_xticks(range(len(rows)), [*map(shortened, rows)], **turn)
            axes.set(xlabel=figure.heading, ylabel=axis, xlim=(-0.4, len(rows) - 0.6))
            axes.grid(axis="y")

    rows = (row for panel in figure.panels.values() for row in panel.values())
    series = list(dict.fromkeys(key for row in rows for key in row))
    return plot(name, figure.caption, draw, panels=len(figure.panels))


def curves(name: str, figure: Curves) -> Plot:
    def draw(axes: Axes) -> None:
        for (label, steps), style in zip(figure.series.items(), styles(), strict=False):
            axes.plot([fmean(values) for values in steps], label=label, markersize=3, **style)
            low, high = ([end(values) for values in steps] for end in (min, max))
            axes.fill_between(range(len(steps)), low, high, color=style["color"], alpha=0.15, lw=0)
        axes.axvline(figure.marked, color=GREY, linestyle="--", linewidth=1)
        axes.set(xlabel=figure.step, ylabel=figure.axis, ylim=(0, 1))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y")

    return plot(name, figure.caption, draw)
