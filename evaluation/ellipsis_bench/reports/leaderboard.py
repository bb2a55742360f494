"""The leaderboard: one static page of a user's results among ours, with its tables and figures."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.paths import REPORTS, RESULTS, Folder
from ellipsis_bench.reports.citation import bibtex
from ellipsis_bench.reports.output import write_folder
from ellipsis_bench.reports.pages import page, size_text
from ellipsis_bench.reports.rankings import Board, ranked_boards
from ellipsis_bench.reports.tables import Cell, Table, csv_text
from ellipsis_bench.reports.trends import trends
from ellipsis_bench.results.lookup import Wanted, bundled_folder, located
from ellipsis_bench.results.store import result_files

log = logging.getLogger(__name__)


def leaderboard(
    results: Wanted | None = None,
    output_dir: Folder | None = None,
    *,
    bundled: bool = True,
    results_dir: Folder = RESULTS,
) -> Path:
    """Write the page and give its path. By default the results are all in `results_dir`."""
    own = result_files(Path(results_dir)) if results is None else located(results, results_dir)
    files = leaderboard_files(own, bundled)
    return write_folder(output_dir or REPORTS / "leaderboard", files, "leaderboard") / "index.html"


def leaderboard_files(own: Wanted, bundled: bool = True) -> dict[str, bytes]:
    shipped = result_files(bundled_folder()) if bundled else ()
    boards, left_out = ranked_boards(shipped, located(own))
    for reason in left_out:
        log.warning("Left out: %s", reason)
    if not boards:
        raise BenchError("There is no result to rank. Evaluate a model with `run`, and no --limit.")
    figures = {
        board.name: [(r, plot) for r in board.rankings for plot in trends(board, r)]
        for board in boards
    }
    rankings = [ranking for board in boards for ranking in board.rankings]
    tasks = [(ranking.first.task, ranking.first.task_version) for ranking in rankings]
    files = {
        "scores.csv": csv_text([row for board in boards for row in _scores(board)]).encode(),
        "index.html": page(
            "leaderboard.html",
            boards=boards,
            figures=figures,
            kinds=sorted(
                {model.result.kind for board in boards for model in board.models.values()}
            ),
            tasks=list(dict(tasks)),
            marks_own=bundled and any(m.is_own for b in boards for m in b.models.values()),
            left_out=left_out,
            bibtex=bibtex(tasks),
        ),
    }
    for board in boards:
        files |= board_table(board).files()
        for _, plot in figures[board.name]:
            files |= plot.files()
    return files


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
    return Table(board.name, f"{board.title}, by {board.method}.", header, rows)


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
