"""The `ellipsis-bench` command. Each command imports what it needs, so `--help` is quick."""

import gc
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ellipsis_bench.errors import BenchError
from ellipsis_bench.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
log = logging.getLogger("ellipsis_bench")

Output = Annotated[Path, Option("--output-dir", "-o", help="Where results are saved and reused.")]
DataDir = Annotated[
    Path | None,
    Option(help="Read upstream data here, not from the network. Also: ELLIPSIS_BENCH_DATA."),
]
Device = Annotated[
    str | None, Option(help="cpu, cuda, cuda:N or mps. Default: a GPU if there is one.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Compute a saved result again.")]


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        typer.echo(record.getMessage(), err=True)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"ellipsis-bench {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Does a language model understand ellipsis? "Ann fed the cat, and Bo the dog." """
    log.handlers, log.propagate = [_Stderr()], False
    log.setLevel(logging.INFO)


@app.command()
def run(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Hub names or folders.")],
    tasks: Annotated[
        list[str] | None,
        Option("--tasks", "-t", help="Names, with commas. Default: ellie and the bundled sets."),
    ] = None,
    output_dir: Output = Path("results"),
    as_json: Annotated[bool, Option("--json", help="Print a JSON list, not a table.")] = False,
    revision: Annotated[str | None, Option(help="A branch, tag or commit on the Hub.")] = None,
    device: Device = None,
    dtype: Annotated[str, Option(help="Lower precision changes the scores.")] = "float32",
    batch_size: Annotated[
        int | None, Option(min=1, help="Most sequences in a batch. Default: sized by tokens.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Only this many groups of each task.")] = None,
    seed: Annotated[int, Option(min=0, help="For sampling and for the intervals.")] = 0,
    data_dir: DataDir = None,
    overwrite: Overwrite = False,
) -> None:
    """Evaluate models, print their scores and save the results."""
    from ellipsis_bench.reports.terminal import print_results
    from ellipsis_bench.runner import prepare, run_jobs

    with _expected_failures():
        jobs = prepare(tasks, data_dir, limit, seed)
    options = {"revision": revision, "device": device, "dtype": dtype, "batch_size": batch_size}
    finished, failed = [], False
    for model in models:
        results = []
        try:
            for result in run_jobs(model, jobs, output_dir, overwrite, **options):
                results.append(result)
        except BenchError as error:
            log.error("Error: %s", error)
            failed = True
        if results and not as_json:
            print_results(results)
        finished += results
        gc.collect()  # modules refer to each other, and would keep the weights alive
    if as_json:
        typer.echo(json.dumps([result.to_dict() for result in finished], indent=1))
    raise typer.Exit(failed)


@app.command()
def reproduce(
    output_dir: Output = Path("results"),
    device: Device = None,
    data_dir: DataDir = None,
    overwrite: Overwrite = False,
) -> None:
    """Print the ELLie paper's tables beside ours, for GPT-2 large and BERT-base-cased."""
    from ellipsis_bench.reproduction import reproduce_ellie

    with _expected_failures():
        if not reproduce_ellie(output_dir, data_dir, overwrite, device=device):
            raise BenchError("Some rows differ from the authors' outputs; they are listed above.")


@app.command("tasks")
def list_tasks() -> None:
    """List the tasks."""
    from ellipsis_bench.tasks import TASKS

    for task in TASKS.values():
        typer.echo(f"{task.name} (version {task.version}{', default' if task.default else ''})")
        typer.echo(f"  {task.description}\n  {', '.join(task.headline)}")


@contextmanager
def _expected_failures() -> Iterator[None]:
    try:
        yield
    except BenchError as error:
        log.error("Error: %s", error)
        raise typer.Exit(1) from None
