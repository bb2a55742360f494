"""The commands that show saved results. None loads a model."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ellipsis_bench.cli import shared
from ellipsis_bench.paths import REPORTS, RESULTS
lazy from ellipsis_bench.reports.comparison import compare as compare_models
lazy from ellipsis_bench.reports.leaderboard import leaderboard as write_leaderboard
lazy from ellipsis_bench.reports.model_report import report as write_report
lazy from ellipsis_bench.reports.submission import submit as submit_results
lazy from ellipsis_bench.reports.terminal import print_comparison
lazy from ellipsis_bench.results.store import file_name

ResultsDir = Annotated[Path, Option(help="Where a model's name is looked up.")]


def report(
    results: Annotated[
        list[str] | None,
        Argument(metavar="[MODEL]...", help=f"{shared.SOURCES} Default: every model."),
    ] = None,
    output_dir: Annotated[
        Path | None, Option("--output-dir", "-o", help="Default: reports/MODEL.")
    ] = None,
    results_dir: ResultsDir = RESULTS,
    data_dir: shared.DataDir = None,
) -> None:
    """Write a model's page with an item browser, and its figures, tables and BibTeX."""
    sources = results or [str(results_dir)]
    for path in write_report(sources, output_dir, results_dir=results_dir, data_dir=data_dir):
        typer.echo(path)


def compare(
    a: Annotated[str, Argument(metavar="A", help=shared.SOURCES)],
    b: Annotated[str, Argument(metavar="B", help="The same. Either may be on our leaderboard.")],
    top: Annotated[int, Option(min=0, help="How many items of each task to list.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print a JSON object, not tables.")] = False,
    output_dir: Annotated[
        Path | None,
        Option("--output-dir", "-o", help="For its page and tables. Default: reports/A-vs-B."),
    ] = None,
    results_dir: ResultsDir = RESULTS,
    data_dir: shared.DataDir = None,
) -> None:
    """Test two models' differences on the same items, and list where they disagree most."""
    comparison = compare_models(a, b, top=top, results_dir=results_dir, data_dir=data_dir)
    if as_json:
        typer.echo(json.dumps(comparison.to_dict(), indent=1))
    else:
        print_comparison(comparison)
    if output_dir or not as_json:
        folder = output_dir or REPORTS / file_name(f"{comparison.a}-vs-{comparison.b}")[:200]
        page = comparison.save(folder).with_name("comparison.html")
        shared.log.info("Every metric, and every item on which they differ: %s", page)


def leaderboard(
    results: Annotated[
        list[str] | None,
        Argument(metavar="[RESULTS]...", help=f"{shared.SOURCES} Default: results."),
    ] = None,
    output_dir: Annotated[
        Path | None, Option("--output-dir", "-o", help="Default: reports/leaderboard.")
    ] = None,
    bundled: Annotated[bool, Option(help="Show the models that ship with the package.")] = True,
    results_dir: ResultsDir = RESULTS,
) -> None:
    """Write one static page that ranks your models among ours."""
    typer.echo(
        write_leaderboard(results or None, output_dir, bundled=bundled, results_dir=results_dir)
    )


def submit(
    results: Annotated[list[str], Argument(metavar="MODEL...", help=shared.SOURCES)],
    output_dir: Annotated[
        Path, Option("--output-dir", "-o", help="The leaderboard folder of a clone.")
    ] = Path("leaderboard"),
    results_dir: ResultsDir = RESULTS,
) -> None:
    """Copy results without their text, to be added to the shared leaderboard."""
    for path in submit_results(results, output_dir, results_dir):
        typer.echo(path)
