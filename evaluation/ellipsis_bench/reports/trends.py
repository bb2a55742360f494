"""A leaderboard's figures: a task's first metric against model size, and against training step."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from ellipsis_bench.reports import plots
from ellipsis_bench.reports.pages import size_text
from ellipsis_bench.reports.rankings import Board, Model, Ranking
from ellipsis_bench.results.result import split
from ellipsis_bench.results.store import file_name
from ellipsis_metrics import Estimate

NAMED = len(plots.COLOURS)  # more models than this cannot be told apart, so the rest are grey
LOG_STEPS = 100  # steps that span this factor get a logarithmic axis


class Point(NamedTuple):
    model: Model
    estimate: Estimate
    style: dict[str, Any] | None


def trends(board: Board, ranking: Ranking) -> Iterator[plots.Plot]:
    metric = ranking.metrics[0]
    # The user's own models are named first, and a model keeps its colour from task to task.
    named = sorted(board.models, key=lambda key: not board.models[key].is_own)[:NAMED]
    styles = dict(zip(named, plots.styles(), strict=False))
    points = [
        Point(model, ranking.results[key].metrics[metric], styles.get(key))
        for key, model in board.models.items()
        if key in ranking.results
    ]
    name = file_name(f"{board.name}-{ranking.title}")
    caption = f"{ranking.title}: {metric} against {{}}."
    if sized := [point for point in points if point.model.result.parameters]:
        yield plots.plot(
            f"{name}-size", caption.format("size"), lambda axes: _by_size(axes, sized, ranking)
        )
    runs = split((p for p in points if p.model.step is not None), lambda p: p.model.run)
    runs = {run: found for run, found in runs.items() if len(found) > 1}
    names = [name for name, *_ in runs]
    labels = [
        name if names.count(name) == 1 else f"{name} ({size_text(size)}, {folder or dtype})"
        for name, size, dtype, folder in runs
    ]
    if curves := list(zip(labels, runs.values(), strict=True)):
        yield plots.plot(
            f"{name}-steps",
            caption.format("training step"),
            lambda axes: _by_step(axes, curves, ranking),
        )


def _by_size(axes: Axes, points: Sequence[Point], ranking: Ranking) -> None:
    if rest := [(p.model.result.parameters, p.estimate["value"]) for p in points if not p.style]:
        axes.plot(*zip(*rest, strict=True), ".", color=plots.GREY, label="other models")
    for point in points:
        if point.style:
            label = point.model.label.split("/", 0 if point.model.result.is_local else 1)[-1]
            _draw(axes, [point.model.result.parameters], [point], label, point.style)
    sizes = [point.model.result.parameters or 1 for point in points]
    low, high = min(sizes), max(sizes)
    axes.set(xscale="log", xlabel="parameters", xlim=(low / 1.4, high * 1.4))
    ticks = (1, 1.5, 2, 3, 5, 7) if high < 5 * low else (1, 2, 5) if high < 50 * low else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=ticks))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: size_text(size)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    _finish_y_axis(axes, ranking)


def _by_step(axes: Axes, curves: list[tuple[str, list[Point]]], ranking: Ranking) -> None:
    for (run, points), style in zip(curves, plots.styles(), strict=False):
        points = sorted(points, key=lambda point: point.model.step or 0)
        _draw(axes, [point.model.step for point in points], points, run, style)
    steps = [p.model.step for _, points in curves for p in points if p.model.step] or [1]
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
    found = [point.estimate for point in points]
    values, errors = [estimate["value"] for estimate in found], plots.error_bars(found)
    line = "-" if len(set(xs)) == len(xs) > 1 else ""  # repeated steps are from different runs
    axes.errorbar(xs, values, yerr=errors, linestyle=line, label=plots.shortened(label), **style)


def _finish_y_axis(axes: Axes, ranking: Ranking) -> None:
    metric = ranking.metrics[0]
    if (chance := ranking.baselines.get("chance", {}).get(metric)) is not None:
        axes.axhline(chance, color=plots.GREY, linestyle="--", linewidth=1, label="chance")
        axes.autoscale(axis="y")  # or a line at the lowest value would lie on the axis
    axes.set_ylabel(metric)
    axes.grid(axis="y")
