"""A leaderboard's figures: a task's first metric against model size, and against training step."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from ellipsis_bench.reports import canvas
from ellipsis_bench.reports.figures import DrawnFigure
from ellipsis_bench.reports.pages import size_text
from ellipsis_bench.reports.rankings import Board, Model, Ranking
from ellipsis_bench.reports.tables import Cell, Table
from ellipsis_bench.results.result import split
from ellipsis_bench.results.store import file_name
from ellipsis_metrics import Estimate

NAMED = 21  # more than this make a legend larger than its figure, so the rest are grey
LOG_STEPS = 100  # steps that span this factor get a logarithmic axis


class Point(NamedTuple):
    model: Model
    estimate: Estimate


Series = list[tuple[str, list[Point]]]


def trends(board: Board, ranking: Ranking) -> Iterator[DrawnFigure]:
    metric = ranking.metrics[0]
    points = [
        Point(board.models[key], ranking.results[key].metrics[metric]) for key in ranking.order
    ]
    source = f"{ranking.title}, version {ranking.first.task_version}: {board.title}"

    def figure(suffix: str, axis: str, series: Series, draw: Any) -> DrawnFigure:
        name = file_name(f"{board.name}-{ranking.title}-{suffix}")
        caption = f"{source}. {metric} against {axis}, with 95% intervals."
        rows: list[list[Cell]] = [
            [
                p.model.label,
                p.model.step if suffix == "steps" else p.model.result.parameters,
                p.estimate,
            ]
            for _, own in series
            for p in own
        ]
        plot = canvas.plot(
            name, caption, lambda axes: draw(axes, series, ranking), source, legend_from=1
        )
        return DrawnFigure(plot, Table(name, caption, ("model", axis, metric), rows, source=source))

    runs = split((p for p in points if p.model.step is not None), lambda p: p.model.run)
    runs = {
        run: sorted(own, key=lambda p: p.model.step or 0) for run, own in runs.items() if own[1:]
    }
    # A training run has one size, so its last checkpoint stands for it.
    earlier = {point.model.label for own in runs.values() for point in own[:-1]}
    sized = [p for p in points if p.model.result.parameters and p.model.label not in earlier]
    if len(sized) > 1:
        sized.sort(key=lambda point: not point.model.is_own)
        yield figure("size", "parameters", [(p.model.short_label, [p]) for p in sized], _by_size)
    names = [name for name, *_ in runs]
    labels = [
        name if names.count(name) == 1 else f"{name} ({size_text(size)}, {folder or dtype})"
        for name, size, dtype, folder in runs
    ]
    if curves := list(zip(labels, runs.values(), strict=True)):
        yield figure("steps", "training step", curves, _by_step)


def _by_size(axes: Axes, series: Series, ranking: Ranking) -> None:
    for number, ((label, points), style) in enumerate(zip(series, canvas.styles(), strict=False)):
        if number >= NAMED:
            label, style = "other models" * (number == NAMED), {"color": canvas.GREY, "marker": "."}
        _draw(axes, [points[0].model.result.parameters], points, label, style)
    sizes = [point.model.result.parameters or 1 for _, [point] in series]
    low, high = min(sizes), max(sizes)
    axes.set(xscale="log", xlabel="parameters", xlim=(low / 1.4, high * 1.4))
    ticks = (1, 1.5, 2, 3, 5, 7) if high < 5 * low else (1, 2, 5) if high < 50 * low else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=ticks))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: size_text(size)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    _finish_y_axis(axes, ranking)


def _by_step(axes: Axes, series: Series, ranking: Ranking) -> None:
    for (run, points), style in zip(series, canvas.styles(), strict=False):
        _draw(axes, [point.model.step for point in points], points, run, style)
    steps = [p.model.step for _, points in series for p in points if p.model.step] or [1]
    if max(steps) >= LOG_STEPS * min(steps):
        axes.set_xscale("symlog", linthresh=min(steps))  # it has room for step 0
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlabel("training step")
    _finish_y_axis(axes, ranking)


def _draw(
    axes: Axes, xs: list[Any], points: list[Point], label: str, style: dict[str, Any]
) -> None:
    """The page finds the parts of each model's drawing by their id, to filter them."""
    gid = "models-" + "-".join(str(point.model.number) for point in points)
    line = "-" if len(set(xs)) == len(xs) > 1 else ""  # repeated steps are from different runs
    values = [point.estimate["value"] for point in points]
    axes.plot(xs, values, linestyle=line, label=canvas.wrapped(label, 40), gid=gid, **style)
    for x, (_, estimate) in zip(xs, points, strict=True):
        if estimate["low"] is not None:
            axes.plot(
                [x, x], [estimate["low"], estimate["high"] or 0], color=style["color"], gid=gid
            )


def _finish_y_axis(axes: Axes, ranking: Ranking) -> None:
    metric = ranking.metrics[0]
    if (chance := ranking.baselines.get("chance", {}).get(metric)) is not None:
        axes.axhline(chance, color=canvas.GREY, linestyle="--", linewidth=1, label="chance")
        axes.autoscale(axis="y")  # or a line at the lowest value would lie on the axis
    axes.set_ylabel(metric)
    axes.grid(axis="y")
