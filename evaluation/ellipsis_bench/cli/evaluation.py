"""The commands that run tasks."""

import json
import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ellipsis_bench.cli import shared
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.options import ModelOptions
from ellipsis_bench.naming import RESULTS
from ellipsis_bench.team import launched_team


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
    chat: Annotated[
        bool, Option("--chat", help="Also ask for the verb through the chat template.")
    ] = False,
    output_dir: shared.Output = RESULTS,
    as_json: Annotated[bool, Option("--json", help="Print a JSON list, not a table.")] = False,
    revision: shared.Revision = None,
    device: shared.Device = None,
    dtype: shared.Dtype = None,
    trust_remote_code: shared.Trust = False,
    batch_size: shared.BatchSize = None,
    limit: Annotated[
        int | None, Option(min=1, help="Only this many groups of each subset.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="For generated items, sampling and intervals.")] = 0,
    data_dir: shared.DataDir = None,
    treebank: shared.Treebank = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Evaluate models, print their scores and save the results."""
    from ellipsis_bench.jobs import prepare
    from ellipsis_bench.tasks import TASKS
    from ellipsis_bench.tasks.task import Sources

    if stray := [model for model in models if model in TASKS and not Path(model).is_dir()]:
        raise BenchError(f"{stray[0]} is a task, not a model. Join tasks with commas: -t A,B.")
    sources = Sources(data_dir, treebank or (), seed, items, sheet)
    jobs = prepare(tasks, sources, limit, language, chat)

    from ellipsis_bench.reports.terminal import print_results
    from ellipsis_bench.runner import Runner  # imports torch, so it comes after any bad news

    finished, failed = [], False
    with launched_team() as team:
        shared.log.setLevel(logging.CRITICAL if team.rank else logging.INFO)
        options = ModelOptions(
            revision=revision,
            device=(team.device or device) if device in (None, "cuda") else device,
            dtype=dtype,
            batch_size=batch_size,
            trust_remote_code=trust_remote_code,
        )
        for model in models:
            results = []
            try:
                for result in Runner(output_dir, overwrite, options, team).run(model, jobs):
                    results.append(result)
            except Exception as error:  # one model's failure must not lose the others
                known = isinstance(error, BenchError)
                shared.log.error(
                    "Error: %s", error if known else f"{model} failed.", exc_info=not known
                )
                failed = True
            if results and not as_json and not team.rank:
                print_results(results)
            finished += results
    if as_json and not team.rank:
        typer.echo(json.dumps([result.to_dict() for result in finished], indent=1))
    raise typer.Exit(failed)


def reproduce(
    paper: Annotated[Paper | None, Argument(help="One of the two. Default: both.")] = None,
    dutch_model: Annotated[
        str | None, Option(help="Default: BERTje, or multilingual BERT if it cannot be had.")
    ] = None,
    output_dir: shared.Output = RESULTS,
    device: shared.Device = None,
    data_dir: shared.DataDir = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Print the tables of the ELLie paper and the Dutch paper beside ours."""
    from ellipsis_bench.reproduction import reproduce_dutch, reproduce_ellie
    from ellipsis_bench.runner import Runner

    runner = Runner(output_dir, overwrite, ModelOptions(device=device))
    agrees = paper == Paper.DUTCH or reproduce_ellie(runner, data_dir)
    if paper != Paper.ELLIE:
        reproduce_dutch(runner, data_dir, dutch_model)
    if not agrees:
        raise BenchError("Some of ELLie's rows differ from the authors' outputs, as listed above.")


def tasks() -> None:
    """List the tasks."""
    from ellipsis_bench.tasks import TASKS

    for task in TASKS.values():
        default = f", default for {task.language}" if task.default else ""
        typer.echo(f"{task.name} (version {task.version}{default})")
        typer.echo(f"  {task.description}\n  {', '.join(task.headline)}")
