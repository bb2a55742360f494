"""The Python calls that run tasks."""

__lazy_modules__ = ["ellipsis_bench.models.local.loading", "ellipsis_bench.probe.linking"]

import operator
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.reading import Reading
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.local.loading import load_encoder
from ellipsis_bench.paths import RESULTS, Folder
from ellipsis_bench.probe.linking import Linker, read_probes
from ellipsis_bench.results.result import Results
from ellipsis_bench.results.store import probe_path
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.running.runner import Runner
from ellipsis_bench.tasks.sources import Sources


def evaluate(
    model: Any,
    tasks: str | Iterable[str] | None = None,
    *,
    items: Any = None,
    language: str = "en",
    chat: bool = False,
    output_dir: Folder | None = RESULTS,
    data_dir: Folder | None = None,
    treebank: Folder | Sequence[Folder] = (),
    grammar: str | Path | None = None,
    lexicon: str | Path | None = None,
    clauses: int | None = None,
    aside: int | None = None,
    links: int | None = None,
    limit: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
    name: str | None = None,
    **options: Any,
) -> Results:
    """Evaluate a Hub name, a folder or any `LanguageModel`: one result a task.

    Results are saved under `output_dir` and reused from there; None does neither. `limit` is a
    number of groups, and `name` labels the results. `items` are your own: a file, a list of rows,
    a data frame or a dataset.
    The `options` are those of `load_model`, and for your own items `sheet`, `encoding`, `column`,
    `good_column`, `bad_column`, `condition_column`, `group_column`, `factors`, `regions`,
    `rating`, `participant_column`, `context_column` and `items_name`.
    """
    limit, seed = limit and operator.index(limit), operator.index(seed)  # numpy's are not JSON
    files = [treebank] if isinstance(treebank, str | os.PathLike) else treebank
    reading = Reading(**{key: options.pop(key) for key in vars(Reading()) if key in options})
    runner = Runner(output_dir, overwrite, ModelOptions.of(options), name=name)
    sources = Sources(data_dir, seed, files, clauses, aside, links, grammar, lexicon)
    jobs = prepare(tasks, sources, limit, language, chat, items, reading)
    return Results(runner.run(model, jobs))


def load_probe(model: Any, **options: Any) -> "Linker":
    """The model's saved probe, trained first if there is none. It takes `evaluate`'s options."""
    if options.get("output_dir", "") is None:
        raise BenchError("A probe is kept with its result, so output_dir cannot be None.")
    if isinstance(model, str | os.PathLike):
        own = {name: options.pop(name) for name in vars(ModelOptions()) if name in options}
        model = load_encoder(model, **own)
    [result] = evaluate(model, "dutch-probe", **options)
    assert result.path is not None
    return Linker(model, read_probes(probe_path(result.path)), result.details["layer"])
