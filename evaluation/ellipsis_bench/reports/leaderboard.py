"""The leaderboard: one static page of a user's results among ours, with its tables and figures."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.paths import REPORTS, RESULTS, Folder
from ellipsis_bench.reports.citation import bibtex, pinned
from ellipsis_bench.reports.output import write_folder
from ellipsis_bench.reports.pages import page, size_text
from ellipsis_bench.reports.rankings import Board, ranked_boards
from ellipsis_bench.reports.tables import Cell, Table, csv_text
from ellipsis_bench.reports.trends import trends
from ellipsis_bench.reports.verdicts import cautions, who_leads
from ellipsis_bench.results.lookup import Wanted, bundled_folder, is_bundled, located
from ellipsis_bench.results.result import split
from ellipsis_bench.results.store import result_files
from ellipsis_bench.tasks.catalogue import task_order

log = logging.getLogger(__name__)


def leaderboard(
    results: Wanted | None = None,
    output_dir: Folder | None = None,
    *,
    bundled: bool = True,
    results_dir: Folder = RESULTS,
) -> Path:
    """Write the page and give its path. By default the results are all in `results_dir`."""
    folder = Path(results_dir).expanduser()
    own = result_files(folder) if results is None else located(results, folder, or_bundled=True)
    files = leaderboard_files(own, bundled)
    return write_folder(output_dir or REPORTS / "leaderboard", files, "leaderboard") / "index.html"


def leaderboard_files(own: Wanted, bundled: bool = True) -> dict[str, bytes]:
    shipped = result_files(bundled_folder()) if bundled else ()
    named = list(located(own))
    ours = [each for each in named if is_bundled(each)]
    boards, left_out = ranked_boards(
        shipped or ours, [each for each in named if not is_bundled(each)]
    )
    for reason in left_out:
        log.warning("Left out: %s", reason)
    if not boards:
        raise BenchError("There is no result to rank. Evaluate a model with `run`, and no --limit.")
    rankings = [ranking for board in boards for ranking in board.rankings]
    tables: list[dict[str, Any]] = [
        {
            "board": board,
            "ranking": r,
            "verdict": who_leads(board, r),
            "cautions": cautions(board, r),
            "figures": [*trends(board, r)],
        }
        for board in boards
        for r in board.rankings
    ]
    tables.sort(key=lambda table: task_order(table["ranking"].first))
    views = split(tables, lambda table: table["ranking"].title)
    tasks = [pinned(ranking.first) for ranking in rankings]
    files = {
        "scores.csv": csv_text([row for board in boards for row in _scores(board)]).encode(),
        "index.html": page(
            "leaderboard.html",
            views=views,
            # Someone who has brought results on other tasks alone came to see those.
            opening=next(iter([*(title for title, own in views.items() if _has_own(own)), *views])),
            marks_own=bundled and any(m.is_own for b in boards for m in b.models.values()),
            left_out=left_out,
            bibtex=bibtex(tasks),
        ),
    }
    for board in boards:
        files |= board_table(board).files()
    for figure in (figure for table in tables for figure in table["figures"]):
        files |= figure.files()
    return files


def _has_own(tables: list[dict[str, Any]]) -> bool:
    return any(t["board"].models[key].is_own for t in tables for key in t["ranking"].results)


def board_table(board: Board) -> Table:
    columns = [(ranking, metric) for ranking in board.rankings for metric in ranking.metrics]
    rows: list[list[Cell]] = [
        [model.label, size_text(model.result.parameters)]
        + [r.results[key].metrics.get(m) if key in r.results else None for r, m in columns]
        for key, model in board.models.items()
    ]
    for name in board.baselines:
        scores = (ranking.baselines.get(name, {}).get(metric) for ranking, metric in columns)
        rows.append([f"({name.replace('_', ' ')})", None, *scores])
    header = ["model", "size", *(f"{ranking.title} {metric}" for ranking, metric in columns)]
    source = ", ".join(f"{r.title} version {r.first.task_version}" for r in board.rankings)
    caption = f"{board.title}, by {board.method}: {source}."
    return Table(board.name, caption, header, rows, source=source)


def _scores(board: Board) -> Iterator[dict[str, Any]]:
    """A row for each model, task and metric, for a user's own plots."""
    for ranking in board.rankings:
        for key, result in ranking.results.items():
            model = board.models[key]
            for metric, estimate in result.metrics.items():
                yield {
                    "model": model.label,
                    "kind": model.result.kind,
                    "parameters": model.result.parameters,
                    "step": model.step,
                    "task": ranking.title,
                    "metric": metric,
                    **estimate,
                    "rank": ranking.ranks.get(metric, {}).get(key),
                    "revision": result.revision,
                    "signature": result.signature,
                }
