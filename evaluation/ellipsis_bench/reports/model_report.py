"""One model's report: a page with an item browser, and its figures, tables and citation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.paths import REPORTS, RESULTS, Folder
from ellipsis_bench.reports.citation import bibtex, pinned, version_to_cite
from ellipsis_bench.reports.figures import DrawnFigure, draw_figure
from ellipsis_bench.reports.output import manifest_name, write_folder
from ellipsis_bench.reports.pages import page
from ellipsis_bench.reports.row_files import exact_files
from ellipsis_bench.reports.sentences import with_text
from ellipsis_bench.reports.tables import Table
from ellipsis_bench.results import selection
from ellipsis_bench.results.lookup import Wanted, find_results
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.results.store import file_name
from ellipsis_bench.tasks.catalogue import task_of, task_order
from ellipsis_bench.tasks.task import Family, Task

PRIVATE_FILE = "private-do-not-share.html"
CITED = ("figures/", "tables/")  # a paper may include these, so a later report removes none


@dataclass(frozen=True)
class Section:
    name: str
    result: Result
    notes: list[str]
    metrics: Table
    task: Task | None = None
    meanings: Mapping[str, list[str]] = field(default_factory=dict)  # each with its metrics
    figures: Sequence[DrawnFigure] = ()
    items: dict[str, Any] | None = None  # a legend, and each item's view
    private_items: dict[str, Any] | None = None  # the same, with text that may not be passed on
    data: dict[str, bytes] = field(default_factory=dict)  # files for a user's own statistics

    @property
    def chance(self) -> dict[str, float]:
        return dict(self.result.details.get("baselines", {}).get("chance", {}))


def report(
    results: Wanted = RESULTS,
    output_dir: Folder | None = None,
    *,
    results_dir: Folder = RESULTS,
    data_dir: Folder | None = None,
) -> list[Path]:
    """Write each model's report, and give the paths of the pages.

    One model's goes in `output_dir`. Several get a folder each there, by default under `reports`.
    """
    found, folder = find_results(results, results_dir, or_bundled=True), Path(output_dir or REPORTS)
    if (folder.expanduser() / manifest_name("report")).exists():
        # Several models would go in subfolders, and the old report's figures would go stale.
        selection.check_one_model(found, f"{folder} holds the report of one model")
    models = list(split(found, selection.identity).values())
    pages = []
    for own, name in zip(models, selection.distinct_labels([m[0] for m in models]), strict=True):
        target = folder if output_dir and len(models) == 1 else folder / file_name(name)
        shown = sorted(selection.most_complete(selection.current(own)), key=task_order)
        files = _files(shown, data_dir)
        pages.append(write_folder(target, files, "report", keep=CITED) / "index.html")
    return pages


def _files(results: Sequence[Result], data_dir: Folder | None) -> dict[str, bytes]:
    named = zip(results, selection.distinct_titles(results), strict=True)
    sections = [_section(result, name, data_dir) for result, name in named]
    source = "; ".join([_model(results[0]), *(_task(s.result, s.name) for s in sections)])
    summary = Table(
        "summary",
        f"{source}. The headline metrics, with 95% intervals.",
        ("task", "metric", "score", "n", "chance"),
        [
            (s.name + s.result.limit_note, metric, estimate, estimate["n"], s.chance.get(metric))
            for s in sections
            for metric, estimate in s.result.headline_metrics.items()
        ],
        labels=2,
        source=source,
    )
    references = bibtex([*map(pinned, results)], version_to_cite(results[0]))
    files = summary.files()
    for section in sections:
        files |= section.metrics.files() | section.data
        for figure in section.figures:
            files |= figure.files()
    if private := {s.name: s.private_items for s in sections if s.private_items}:
        files[PRIVATE_FILE] = page("private.html", title=results[0].label, items=private, sides=[])
    return files | {
        "references.bib": f"{references}\n".encode(),
        "index.html": page(
            "report.html",
            model=results[0],
            summary=summary,
            sections=sections,
            items={section.name: section.items for section in sections if section.items},
            bibtex=references,
            sides=[],
        ),
    }


def _model(result: Result) -> str:
    return f"{result.label} ({result.short_revision})"


def _task(result: Result, name: str) -> str:
    return f"{name}, task version {result.task_version}{result.limit_note}"


def _section(result: Result, name: str, data_dir: Folder | None) -> Section:
    source = f"{_model(result)} on {_task(result, name)}"
    try:
        task = task_of(result)
    except BenchError:
        notice = "This release does not have this version of the task, so only scores are shown"
        return Section(name, result, [notice], _metrics(result, name, source))
    family, [records] = task.family, with_text([result], data_dir)
    notes = [f"{task.description}. Scored by {family.method(result.kind)}"]
    figures: list[DrawnFigure] = []
    data: dict[str, bytes] = {}
    if submitted := not result.details:
        notes.append(
            "This is a submitted result, which keeps only what its metrics need. For the whole "
            f"report, run: ellipsis-bench run {result.model} -t {result.task}"
        )
        details = _details(task, records)
        result = replace(result, details=details or {"baselines": family.baselines(records)})
    if not submitted or details:
        figures = [draw_figure(figure, name, source) for figure in family.figures(result)]
    notes += family.warnings(result)
    if result.task_version < task.version:
        notes.append(
            f"This result is of version {result.task_version}, and stands as it was saved. "
            f"Run the model again for version {task.version}"
        )
    public, private = browsable(family, records), None
    if task.private and records is not result.items:
        public, private = browsable(family, result.items), public
        notes.append(f"Its sentences have no licence, so they are in {PRIVATE_FILE} alone")
    for part, rows in ({} if submitted else family.data(result.items)).items():
        data |= exact_files(f"tables/{name}-{part}", rows)
    metrics, meanings = _metrics(result, name, source), split(result.metrics, family.meaning)
    return Section(name, result, notes, metrics, task, meanings, figures, public, private, data)


def browsable(family: Family, records: Sequence[Record]) -> dict[str, Any] | None:
    views = list(family.item_views(records))
    return {"legend": family.legend, "views": views} if views else None


def _details(task: Task, records: Sequence[Record]) -> dict[str, Any] | None:
    """A submitted result's, if its records and their items have all that those need."""
    try:
        return task.family.details(records) | {"baselines": task.family.baselines(records)}
    except KeyError:
        return None


def _metrics(result: Result, name: str, source: str) -> Table:
    baselines = result.details.get("baselines", {})
    return Table(
        f"{name}-metrics",
        f"{source}. Every metric with its 95% interval, beside the baselines.",
        ("metric", "score", "n", *(baseline.replace("_", " ") for baseline in baselines)),
        [
            (metric, estimate, estimate["n"], *(row.get(metric) for row in baselines.values()))
            for metric, estimate in result.metrics.items()
        ],
        source=source,
    )
