"""One model's report: a page with an item browser, and its figures, tables and citation."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ellipsis_bench.citation import bibtex_for, methods_sentence
from ellipsis_bench.errors import BenchError
from ellipsis_bench.folders import Folder, manifest_name, write_folder
from ellipsis_bench.naming import REPORTS, RESULTS
from ellipsis_bench.reports.entries import Entry, entries
from ellipsis_bench.reports.exhibits import Exhibit, exhibits
from ellipsis_bench.reports.pages import page
from ellipsis_bench.reports.sentences import with_text
from ellipsis_bench.reports.tables import Table
from ellipsis_bench.reports.terminal import warnings_of
from ellipsis_bench.results import choosing
from ellipsis_bench.results.finding import Sources, find_results
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.store import file_name
from ellipsis_bench.tasks import task_of, task_order
from ellipsis_bench.tasks.grouping import split


@dataclass(frozen=True)
class Section:
    name: str
    result: Result
    description: str
    metrics: Table
    exhibits: list[Exhibit]
    entries: list[Entry]


def report(
    results: Sources = RESULTS,
    output_dir: Folder | None = None,
    *,
    results_dir: Folder = RESULTS,
    data_dir: Folder | None = None,
) -> list[Path]:
    """Write each model's report, and give the paths of the pages.

    One model's goes in `output_dir`. Several get a folder each there, by default under `reports`.
    """
    found, folder = find_results(results, [Path(results_dir)]), Path(output_dir or REPORTS)
    if (folder.expanduser() / manifest_name("report")).exists():
        # Folders beside the old report would leave a paper with stale figures.
        choosing.check_one_model(found, f"{folder} holds the report of one model")
    models = list(split(found, choosing.identity).values())
    pages = []
    for own, name in zip(models, choosing.distinct_labels([m[0] for m in models]), strict=True):
        target = folder if output_dir and len(models) == 1 else folder / file_name(name)
        shown = sorted(choosing.fullest(own), key=task_order)
        files = _files(shown, Path(data_dir) if data_dir else None)
        pages.append(write_folder(target, files, "report") / "index.html")
    return pages


def _files(results: Sequence[Result], data_dir: Path | None) -> dict[str, bytes]:
    named = zip(results, choosing.distinct_titles(results), strict=True)
    sections = [_section(result, name, data_dir) for result, name in named]
    summary = Table(
        "summary",
        f"{results[0].label}: the headline metrics, with 95% intervals.",
        ("task", "metric", "score", "n"),
        [
            (section.name + section.result.limit_note, metric, estimate, estimate["n"])
            for section in sections
            for metric, estimate in section.result.headline_metrics.items()
        ],
        labels=2,
    )
    methods, bibtex = [methods_sentence(result) for result in results], bibtex_for(results)
    files = summary.files()
    for section in sections:
        files |= section.metrics.files()
        for exhibit in section.exhibits:
            files |= exhibit.table.files() | (exhibit.plot.files() if exhibit.plot else {})
    return files | {
        "references.bib": f"{bibtex}\n".encode(),
        "index.html": page(
            "report.html",
            model=results[0],
            summary=summary,
            sections=sections,
            entries={section.name: section.entries for section in sections},
            methods=methods,
            bibtex=bibtex,
            warnings_of=warnings_of,
        ),
    }


def _section(result: Result, name: str, data_dir: Path | None) -> Section:
    task = task_of(result)
    if not result.details:
        raise BenchError(
            f"{result.path} is a submitted result, which keeps only what its metrics need. "
            f"For a report, evaluate the model: ellipsis-bench run {result.model}"
        )
    baselines = task.protocol.baselines(result.items)
    metrics = Table(
        f"{name}-metrics",
        f"{result.label} on {name}{result.limit_note}, with 95% intervals.",
        ("metric", "score", "n", *(baseline.replace("_", " ") for baseline in baselines)),
        [
            (metric, estimate, estimate["n"], *(row.get(metric) for row in baselines.values()))
            for metric, estimate in result.metrics.items()
        ],
    )
    design, [records] = task.protocol.design, with_text([result], data_dir)
    shown = exhibits(result, design, name)
    return Section(name, result, task.description, metrics, shown, entries(records, design))
