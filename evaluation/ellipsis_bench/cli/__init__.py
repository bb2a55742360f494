"""The `ellipsis-bench` command. Each command imports what it needs, so `--help` is quick."""

import logging
from typing import Annotated

import typer

from ellipsis_bench.cli import dutch, evaluation, reporting, reproducing, sharing
from ellipsis_bench.cli.shared import log, reporting_failures
from ellipsis_bench.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for command in (
    evaluation.run,
    evaluation.score,
    reporting.report,
    reporting.compare,
    reporting.leaderboard,
    reporting.submit,
    reproducing.reproduce,
    evaluation.tasks,
    dutch.generate,
    dutch.link,
    sharing.export,
    sharing.publish,
    sharing.cite,
    sharing.eval_results,
):
    app.command()(reporting_failures(command))


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        typer.echo(self.format(record), err=True)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"ellipsis-bench {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Does a language model understand ellipsis? "Ann fed the cat, and Bo the dog." """
    log.handlers, log.propagate = [_Stderr()], False
    log.setLevel(logging.INFO)
