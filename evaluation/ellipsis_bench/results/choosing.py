"""Tell apart the models and the runs among saved results, and choose between near twins."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ellipsis_bench.errors import BenchError
from ellipsis_bench.results.result import Result

Identity = tuple[str, str, str]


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


def fullest(results: Iterable[Result]) -> list[Result]:
    """One for each protocol: that with most items, then with most metrics, then the first."""
    best: dict[tuple[str, ...], Result] = {}
    for result in sorted(results, key=lambda r: (-len(r.items), -len(r.metrics))):
        best.setdefault(result.protocol, result)
    return list(best.values())


def distinct_labels(models: Sequence[Result]) -> list[str]:
    """A name for the model of each result, with its revision and dtype if another has that name."""
    repeats = Counter(result.label for result in models)
    return [
        r.label + f" ({r.short_revision}, {r.settings['dtype']})" * (repeats[r.label] > 1)
        for r in models
    ]


def distinct_titles(results: Sequence[Result]) -> list[str]:
    """A name for the task of each, with any seed, and with its data if another has that name."""
    titles = [r.task + f"-seed-{r.seed}" * bool(r.seed) for r in results]
    return [
        title + f"-{result.settings['data'][:6]}" * (titles.count(title) > 1)
        for title, result in zip(titles, results, strict=True)
    ]
