"""The commands that run a model on tasks or on a user's sentences."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ellipsis_bench.cli import shared
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.paths import RESULTS
lazy from ellipsis_bench.inputs.reading import Reading
lazy from ellipsis_bench.reports.model_report import report as write_report
lazy from ellipsis_bench.reports.row_files import check_output, write_rows
lazy from ellipsis_bench.reports.tables import write_csv
lazy from ellipsis_bench.reports.terminal import print_results
lazy from ellipsis_bench.running.distributed import launched_processes
lazy from ellipsis_bench.running.jobs import prepare
lazy from ellipsis_bench.running.runner import Runner
lazy from ellipsis_bench.running.scoring import score as score_sentences
lazy from ellipsis_bench.tasks import TASKS
lazy from ellipsis_bench.tasks.sources import Sources


@shared.with_model_options
def run(
    models: Annotated[
        list[str],
        Argument(metavar="MODEL...", help="Hub names, folders, GGUF files, or a server's names."),
    ],
    tasks: Annotated[
        list[str] | None,
        Option(
            "--tasks", "-t", help="Names, with commas, or all. Default: the language's main ones."
        ),
    ] = None,
    items: Annotated[
        Path | None,
        Option(help="A table of your own: an experiment, choices, quintuplets or pairs."),
    ] = None,
    items_name: Annotated[
        str | None, Option(help="What to call them. Default: the file's name.")
    ] = None,
    factors: Annotated[
        str | None, Option(help="An experiment's factor columns, with commas.")
    ] = None,
    rating: Annotated[str | None, Option(help="Its column of ratings or reading times.")] = None,
    participant_column: Annotated[str | None, Option(help="Its column of participants.")] = None,
    regions: shared.Regions = None,
    context_column: shared.Context = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    column: shared.Column = None,
    good_column: Annotated[str | None, Option(help="The column of good sentences.")] = None,
    bad_column: Annotated[str | None, Option(help="The column of bad sentences.")] = None,
    condition_column: Annotated[str | None, Option(help="The column of conditions.")] = None,
    group_column: Annotated[str | None, Option(help="The column of a group's shared id.")] = None,
    language: Annotated[str, Option(help="en, nl, tr, zh or mul: whose tasks run.")] = "en",
    chat: Annotated[
        bool, Option("--chat", help="Also ask each item through the chat template.")
    ] = False,
    output_dir: shared.Output = RESULTS,
    as_json: Annotated[bool, Option("--json", help="Print a JSON list, not a table.")] = False,
    report: Annotated[bool, Option("--report", help="Also write the report of this run.")] = False,
    limit: Annotated[
        int | None, Option(min=1, help="Only this many groups of each subset.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="For generated items, sampling and probes.")] = 0,
    data_dir: shared.DataDir = None,
    treebank: shared.Treebank = None,
    grammar: shared.Grammar = None,
    lexicon: shared.Lexicon = None,
    clauses: Annotated[int | None, Option(help="Hard level: 0 to 3 rival passages.")] = None,
    aside: Annotated[int | None, Option(help="Hard level: an aside of 0 to 40 words.")] = None,
    links: Annotated[int | None, Option(help="Hard level: 1 to 6 links in a chain.")] = None,
    overwrite: shared.Overwrite = False,
    name: Annotated[str | None, Option(help="What to call the model in its results.")] = None,
    **model_options: Any,
) -> None:
    """Evaluate models, print their scores and save the results."""
    if stray := [model for model in models if model in TASKS and not Path(model).is_dir()]:
        raise BenchError(f"{stray[0]} is a task, not a model. Join tasks with commas: -t A,B.")
    if name is not None and len(models) > 1:
        raise BenchError("--name labels one model. Run each with its own.")
    reading = Reading(
        sheet,
        encoding,
        column,
        good_column,
        bad_column,
        condition_column,
        group_column,
        factors,
        regions,
        rating,
        participant_column,
        context_column,
        items_name,
    )
    sources = Sources(data_dir, seed, treebank or (), clauses, aside, links, grammar, lexicon)
    # Read the data first: importing torch is slow, and a mistake should be reported at once.
    jobs = prepare(tasks, sources, limit, language, chat, items, reading)
    finished, failed = [], False
    with launched_processes() as processes:
        shared.log.setLevel(logging.CRITICAL if processes.rank else logging.INFO)
        if processes.device and model_options["device"] in (None, "cuda"):
            model_options["device"] = processes.device
        runner = Runner(output_dir, overwrite, ModelOptions(**model_options), processes, name)
        for model in models:
            results = []
            try:
                for result in runner.run(model, jobs):
                    results.append(result)
            except Exception as error:  # one model's failure must not lose the others
                known = isinstance(error, BenchError)
                shared.log.error(
                    "Error: %s", error if known else f"{model} failed.", exc_info=not known
                )
                failed = True
            if results and not as_json and not processes.rank:
                print_results(results)
            finished += results
    if as_json and not processes.rank:
        typer.echo(json.dumps([result.to_dict() for result in finished], indent=1))
    if report and finished and not processes.rank:
        for page in write_report(finished, data_dir=data_dir):
            shared.log.info("The report: %s", page)
    raise typer.Exit(failed)


@shared.with_model_options
def score(
    model: Annotated[str, Argument(help="As for `run`.")],
    file: Annotated[
        Path, Argument(help="Text with a sentence a line, CSV, TSV, JSON Lines or xlsx.")
    ],
    words: Annotated[
        bool, Option("--words", help="A row for each word, with its surprisal.")
    ] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .xlsx, .parquet, .jsonl or .csv file to write."),
    ] = None,
    column: shared.Column = None,
    regions: shared.Regions = None,
    context_column: shared.Context = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    start_token: Annotated[bool, Option(help="Causal: score the first token too.")] = True,
    pll: Annotated[str, Option(help="Masked: word-l2r or original.")] = "word-l2r",
    **model_options: Any,
) -> None:
    """Print each sentence's log-probability as CSV, beside the file's other columns."""
    reading = {
        "column": column,
        "regions": regions,
        "context_column": context_column,
        "sheet": sheet,
        "encoding": encoding,
    }
    if output:
        check_output(output, file)
    rows = score_sentences(
        model, file, words=words, start_token=start_token, pll=pll, **reading, **model_options
    )
    if output:
        write_rows(rows, output)
    else:
        write_csv(rows, sys.stdout)


def tasks() -> None:
    """List the tasks."""
    for task in TASKS.values():
        default = f", default for {task.language}" if task.default else ""
        typer.echo(f"{task.name} (version {task.version}{default})")
        typer.echo(f"  {task.description}\n  {', '.join(task.headline)}")
