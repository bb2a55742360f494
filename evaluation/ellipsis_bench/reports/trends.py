"""A leaderboard's figures: a task's first metric against model size, and against training step."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from ellipsis_bench.reports import plots
from ellipsis_bench.reports.pages import size_text
from ellipsis_bench.reports.standings import Board, Contest, Model
from ellipsis_bench.results.store import file_name
from ellipsis_bench.tasks.grouping import split
from ellipsis_metrics import Estimate

NAMED = len(plots.COLOURS)  # more models than this cannot be told apart, so the rest are grey
LOG_STEPS = 100  # steps that span this factor get a logarithmic axis


class Point(NamedTuple):
    model: Model
    estimate: Estimate
    style: dict[str, Any] | None


def trends(board: Board, contest: Contest) -> Iterator[plots.Plot]:
    metric = contest.metrics[0]
    # The user's own models are named first, and a model keeps its colour from task to task.
    named = sorted(board.models, key=lambda key: not board.models[key].is_own)[:NAMED]
    styles = dict(zip(named, plots.styles(), strict=False))
    points = [
        Point(model, contest.results[key].metrics[metric], styles.get(key))
        for key, model in board.models.items()
        if key in contest.results
    ]
    name = file_name(f"{board.name}-{contest.title}")
    caption = f"{contest.title}: {metric} against {{}}."
    if sized := [point for point in points if point.model.parameters]:
        yield plots.plot(
            f"{name}-size", caption.format("size"), lambda axes: _by_size(axes, sized, contest)
        )
    runs = split((p for p in points if p.model.step is not None), lambda p: p.model.run)
    if curves := {run: found for run, found in runs.items() if len(found) > 1}:
        yield plots.plot(
            f"{name}-steps",
            caption.format("training step"),
            lambda axes: _by_step(axes, curves, contest),
        )


def _by_size(axes: Axes, points: Sequence[Point], contest: Contest) -> None:
    if rest := [(p.model.parameters, p.estimate["value"]) for p in points if not p.style]:
        axes.plot(*zip(*rest, strict=True), ".", color=plots.GREY, label="other models")
    for point in points:
        if point.style:
            label = point.model.label.split("/", 1)[-1]
            _draw(axes, [point.model.parameters], [point], label, point.style)
    low, high = (end(point.model.parameters or 1 for point in points) for end in (min, max))
    axes.set(xscale="log", xlabel="parameters", xlim=(low / 1.4, high * 1.4))
    ticks = (1, 1.5, 2, 3, 5, 7) if high < 5 * low else (1, 2, 5) if high < 50 * low else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=ticks))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: size_text(size)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    _frame(axes, contest)


def _by_step(axes: Axes, curves: dict[str, list[Point]], contest: Contest) -> None:
    for (run, points), style in zip(curves.items(), plots.styles(), strict=False):
        points = sorted(points, key=lambda point: point.model.step or 0)
        _draw(axes, [point.model.step for point in points], points, run, style)
    steps = [p.model.step for points in curves.values() for p in points if p.model.step] or [1]
    if max(steps) >= LOG_STEPS * min(steps):
        axes.set_xscale("symlog", linthresh=min(steps))  # it has room for step 0
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlabel("training step")
    _frame(axes, contest)


def _draw(
    axes: Axes, xs: list[Any], points: list[Point], label: str, style: dict[str, Any]
) -> None:
    found = [point.estimate for point in points]
    values, errors = [estimate["value"] for estimate in found], plots.error_bars(found)
    line = "-" if len(set(xs)) == len(xs) > 1 else ""  # a step that repeats is of another run
    axes.errorbar(xs, values, yerr=errors, linestyle=line, label=plots.shortened(label), **style)


def _frame(axes: Axes, contest: Contest) -> None:
    metric = contest.metrics[0]
    if (chance := contest.baselines.get("chance", {}).get(metric)) is not None:
        axes.axhline(chance, color=plots.GREY, linestyle="--", linewidth=1, label="chance")
        axes.autoscale(axis="y")  # or a line at the lowest value would lie on the axis
    axes.set_ylabel(metric)
    axes.grid(axis="y")
