"""The commands that share data and results: export, publish, cite."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ellipsis_bench.cli import shared
lazy from ellipsis_bench.hub.eval_results import eval_results as as_eval_results
lazy from ellipsis_bench.hub.export import export as export_datasets
lazy from ellipsis_bench.hub.publish import publish as publish_all
lazy from ellipsis_bench.reports.citation import bibtex, methods_sentence, pinned, version_to_cite
lazy from ellipsis_bench.results.lookup import find_results
lazy from ellipsis_bench.tasks.catalogue import TASKS, find_tasks
lazy from ellipsis_bench.version import __version__

Only = Annotated[list[str] | None, Option(help="Only these repositories: names, with commas.")]
Results = Argument(metavar="MODEL...", help=shared.SOURCES)


def export(
    folder: Annotated[Path, Argument(metavar="DIR")],
    only: Only = None,
    data_dir: shared.DataDir = None,
    grammar: shared.Grammar = None,
    lexicon: shared.Lexicon = None,
    depth: Annotated[int | None, Option(help="Dutch: this depth, not the presets.")] = None,
    size: Annotated[int | None, Option("-n", "--size", help="Dutch: this many sentences.")] = None,
    seed: Annotated[int | None, Option(help="Dutch: this seed.")] = None,
) -> None:
    """Write the datasets and metrics as Hub repositories, which load offline from DIR."""
    request = {"grammar": grammar, "depth": depth, "size": size, "seed": seed, "lexicon": lexicon}
    dutch = {name: value for name, value in request.items() if value is not None}
    for path in export_datasets(folder, _names(only), data_dir=data_dir, **dutch):
        typer.echo(path)


def publish(
    owner: Annotated[str, Argument(help="A user or an organisation on the Hub.")],
    only: Only = None,
    results: Annotated[
        list[str] | None, Option(help="Also put these results of yours on the leaderboard.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be uploaded.")] = False,
    private: Annotated[bool, Option("--private", help="Create every repository private.")] = False,
    public_ellie: Annotated[
        bool, Option("--public-ellie", help="Let ELLie be public. It states no licence.")
    ] = False,
    data_dir: shared.DataDir = None,
) -> None:
    """Upload the datasets, the metrics and the leaderboard to the Hub."""
    options = {"private": private, "public_ellie": public_ellie, "dry_run": dry_run}
    for line in publish_all(
        owner, _names(only), data_dir=data_dir, results=results or (), **options
    ):
        typer.echo(line)


def cite(
    results: Annotated[list[str] | None, Results] = None,
    tasks: Annotated[list[str] | None, Option("--tasks", "-t", help="Names, with commas.")] = None,
) -> None:
    """Print BibTeX for the benchmark and its sources and, for results, a methods sentence."""
    loaded = find_results(results or ())
    named = find_tasks(tasks) if tasks else [] if loaded else TASKS.values()
    used = [*map(pinned, loaded), *((task.name, task.version, task.data_hash) for task in named)]
    for result in loaded:
        typer.echo(f"% {methods_sentence(result)}\n")
    typer.echo(bibtex(used, version_to_cite(loaded[0]) if loaded else __version__))


def eval_results(
    results: Annotated[list[str], Results],
    owner: Annotated[str, Option(help="Who published the datasets on the Hub.")],
) -> None:
    """Print results as YAML for a model repository's .eval_results folder."""
    typer.echo(as_eval_results(find_results(results), owner), nl=False)


def _names(only: list[str] | None) -> list[str] | None:
    return [name.strip() for name in ",".join(only).split(",")] if only else None
