"""One model's report: a page with an item browser, and its figures, tables and citation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ellipsis_bench.citation import bibtex_for, methods_sentence
from ellipsis_bench.errors import BenchError
from ellipsis_bench.folders import Folder, write_folder
from ellipsis_bench.naming import REPORTS, RESULTS
from ellipsis_bench.reports.entries import Entry, entries
from ellipsis_bench.reports.exhibits import Exhibit, exhibits
from ellipsis_bench.reports.pages import page
from ellipsis_bench.reports.sentences import with_text
from ellipsis_bench.reports.tables import Table
from ellipsis_bench.reports.terminal import warnings_of
from ellipsis_bench.results.finding import Sources, distinct_labels, find_results, identity
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.store import file_name, result_path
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
    models = list(split(find_results(results, [Path(results_dir)]), identity).values())
    pages = []
    for found, name in zip(models, distinct_labels([found[0] for found in models]), strict=True):
        folder = Path(output_dir or REPORTS)
        folder = folder if output_dir and len(models) == 1 else folder / file_name(name)
        files = _files(_fullest(found), Path(data_dir) if data_dir else None)
        pages.append(write_folder(folder, files) / "index.html")
    return pages


def _fullest(results: Sequence[Result]) -> list[Result]:
    """Of results that differ only in --limit, the one with most items."""
    alike = split(results, lambda result: tuple((result.settings | {"limit": ""}).values()))
    kept = [max(each, key=lambda result: len(result.items)) for each in alike.values()]
    return sorted(kept, key=task_order)


def _files(results: Sequence[Result], data_dir: Path | None) -> dict[str, bytes]:
    repeats = Counter(result.task for result in results)
    sections = [_section(result, repeats[result.task] > 1, data_dir) for result in results]
    summary = Table(
        "summary",
        f"{results[0].label}: the headline metrics, with 95% intervals.",
        ("task", "metric", "score", "n"),
        [
            (section.name, metric, estimate, estimate["n"])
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


def _section(result: Result, repeated: bool, data_dir: Path | None) -> Section:
    task = task_of(result)
    if not result.details:
        raise BenchError(
            f"{result.path} is a submitted result, which keeps only what its metrics need. "
            f"For a report, evaluate the model: ellipsis-bench run {result.model}"
        )
    saved_as = result_path(Path(), result.model, result.revision, result.task, result.signature)
    name = saved_as.stem if repeated else result.task
    baselines = task.protocol.baselines(result.items)
    metrics = Table(
        f"{name}-metrics",
        f"{result.label} on {result.task}, with 95% intervals.",
        ("metric", "score", "n", *(baseline.replace("_", " ") for baseline in baselines)),
        [
            (metric, estimate, estimate["n"], *(row.get(metric) for row in baselines.values()))
            for metric, estimate in result.metrics.items()
        ],
    )
    design, [records] = task.protocol.design, with_text([result], data_dir)
    shown = exhibits(result, design, name)
    return Section(name, result, task.description, metrics, shown, entries(records, design))
