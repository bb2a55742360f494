"""Tell saved results apart by model and by run, and choose among runs of the same task."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import inf
from operator import attrgetter

from ellipsis_bench.errors import BenchError
from ellipsis_bench.results.result import Result

Identity = tuple[str, str, str]
VERSION = attrgetter("task_version")


def identity(result: Result) -> Identity:
    """The same for all results of one model."""
    return result.model, result.revision, result.settings["dtype"]


def check_one_model(results: Iterable[Result], need: str) -> None:
    models = {identity(result): result for result in results}
    if len(models) != 1:
        found = [f"{r.model}@{r.ref or r.short_revision} ({key[2]})" for key, r in models.items()]
        raise BenchError(
            f"{need}, but there are results for {', '.join(found[:10]) or 'none'}. "
            "Name one as MODEL@REVISION, or name its .json files."
        )


def most_complete(results: Iterable[Result]) -> list[Result]:
    """For each protocol, the result with most items. Ties go by limit, and then by metrics."""
    best: dict[tuple[str, ...], Result] = {}
    for result in sorted(results, key=completeness, reverse=True):
        best.setdefault(result.protocol, result)
    return list(best.values())


def completeness(result: Result) -> tuple[float, ...]:
    return len(result.items), result.limit or inf, len(result.metrics)


def latest(results: Sequence[Result]) -> list[Result]:
    """Leaves out a result if the same model has one of a later version of the task."""
    newest = {(identity(r), r.task): r.task_version for r in sorted(results, key=VERSION)}
    return [r for r in results if r.task_version == newest[identity(r), r.task]]


def current(results: Sequence[Result]) -> list[Result]:
    """Leaves out a result on a user's items if there is one on a later edit of them."""
    named = (result for result in results if items_source(result))
    by_age = sorted(named, key=lambda result: result.environment["items_modified"])
    last = {items_source(result): result.settings["data"] for result in by_age}
    return [
        r for r in results if not items_source(r) or r.settings["data"] == last[items_source(r)]
    ]


def items_source(result: Result) -> str | None:
    """What the versions of a user's named items share."""
    return result.environment.get("items_source")


def distinct_labels(models: Sequence[Result]) -> list[str]:
    """A name for the model of each result, with its revision and dtype if another has that name."""
    repeats = Counter(result.label for result in models)
    return [
        r.label + f" ({r.short_revision}, {r.settings['dtype']})" * (repeats[r.label] > 1)
        for r in models
    ]


def distinct_titles(results: Sequence[Result]) -> list[str]:
    """Each result's title, with its version, seed or data hash where that is needed."""
    newest = {result.task: result.task_version for result in sorted(results, key=VERSION)}
    titles = [
        r.title
        + f"-v{r.task_version}" * (r.task_version < newest[r.task])
        + f"-seed-{r.seed}" * bool(r.seed)
        for r in results
    ]
    return [
        title + f"-{result.settings['data'][:6]}" * (titles.count(title) > 1)
        for title, result in zip(titles, results, strict=True)
    ]
