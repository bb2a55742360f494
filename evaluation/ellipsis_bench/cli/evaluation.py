"""The commands that run tasks."""

import gc
import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ellipsis_bench.cli import shared
from ellipsis_bench.errors import BenchError


class Paper(StrEnum):
    ELLIE = "ellie"
    DUTCH = "dutch"


def run(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Hub names or folders.")],
    tasks: Annotated[
        list[str] | None,
        Option("--tasks", "-t", help="Names, with commas. Default: those of the language."),
    ] = None,
    items: Annotated[
        Path | None, Option(help="A table of your own quintuplets or minimal pairs.")
    ] = None,
    sheet: shared.Sheet = None,
    language: Annotated[str, Option(help="en or nl: whose tasks run when none is named.")] = "en",
    output_dir: shared.Output = shared.RESULTS,
    as_json: Annotated[bool, Option("--json", help="Print a JSON list, not a table.")] = False,
    revision: shared.Revision = None,
    device: shared.Device = None,
    dtype: shared.Dtype = "float32",
    batch_size: shared.BatchSize = None,
    limit: Annotated[int | None, Option(min=1, help="Only this many groups of each task.")] = None,
    seed: Annotated[int, Option(min=0, help="For generated items, sampling and intervals.")] = 0,
    data_dir: shared.DataDir = None,
    treebank: shared.Treebank = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Evaluate models, print their scores and save the results."""
    from ellipsis_bench.reports.terminal import print_results
    from ellipsis_bench.runner import prepare, run_jobs
    from ellipsis_bench.tasks.task import Sources

    jobs = prepare(tasks, Sources(data_dir, treebank or (), seed, items, sheet), limit, language)
    options = {"revision": revision, "device": device, "dtype": dtype, "batch_size": batch_size}
    finished, failed = [], False
    for model in models:
        results = []
        try:
            for result in run_jobs(model, jobs, output_dir, overwrite, **options):
                results.append(result)
        except BenchError as error:
            shared.log.error("Error: %s", error)
            failed = True
        if results and not as_json:
            print_results(results)
        finished += results
        gc.collect()  # modules refer to each other, and would keep the weights alive
    if as_json:
        typer.echo(json.dumps([result.to_dict() for result in finished], indent=1))
    raise typer.Exit(failed)


def reproduce(
    paper: Annotated[Paper | None, Argument(help="One of the two. Default: both.")] = None,
    dutch_model: Annotated[
        str | None, Option(help="Default: BERTje, or multilingual BERT if it cannot be had.")
    ] = None,
    output_dir: shared.Output = shared.RESULTS,
    device: shared.Device = None,
    data_dir: shared.DataDir = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Print the tables of the ELLie paper and the Dutch paper beside ours."""
    from ellipsis_bench.reproduction import reproduce_dutch, reproduce_ellie

    options = {"output_dir": output_dir, "overwrite": overwrite, "device": device}
    agrees = paper == Paper.DUTCH or reproduce_ellie(data_dir, **options)
    if paper != Paper.ELLIE:
        reproduce_dutch(dutch_model, data_dir=data_dir, **options)
    if not agrees:
        raise BenchError("Some of ELLie's rows differ from the authors' outputs, as listed above.")


def tasks() -> None:
    """List the tasks."""
    from ellipsis_bench.tasks import TASKS

    for task in TASKS.values():
        default = f", default for {task.language}" if task.default else ""
        typer.echo(f"{task.name} (version {task.version}{default})")
        typer.echo(f"  {task.description}\n  {', '.join(task.headline)}")
