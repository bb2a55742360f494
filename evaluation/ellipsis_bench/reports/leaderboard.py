"""The leaderboard: one static page of a user's results among ours, with its tables and figures."""

import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ellipsis_bench.citation import bibtex, methods_sentence
from ellipsis_bench.errors import BenchError
from ellipsis_bench.folders import Folder, write_folder
from ellipsis_bench.naming import REPORTS, RESULTS
from ellipsis_bench.reports.pages import page, size_text
from ellipsis_bench.reports.spreadsheet import write_csv
from ellipsis_bench.reports.standings import Board, standings
from ellipsis_bench.reports.tables import Cell, Table
from ellipsis_bench.reports.trends import trends
from ellipsis_bench.results.finding import Sources, bundled_folder, located
from ellipsis_bench.results.store import result_files

log = logging.getLogger(__name__)


def leaderboard(
    results: Sources | None = None, output_dir: Folder | None = None, *, bundled: bool = True
) -> Path:
    """Write the page and give its path. By default the results are any in the folder `results`."""
    own = result_files(RESULTS) if results is None else results
    files = leaderboard_files(own, bundled)
    return write_folder(output_dir or REPORTS / "leaderboard", files, "leaderboard") / "index.html"


def leaderboard_files(own: Sources, bundled: bool = True) -> dict[str, bytes]:
    boards, left_out = standings(result_files(bundled_folder()) if bundled else (), located(own))
    for reason in left_out:
        log.warning("Left out: %s", reason)
    if not boards:
        raise BenchError("There is no result to rank. Evaluate a model with `run`, and no --limit.")
    figures = {
        board.name: [(c, plot) for c in board.contests for plot in trends(board, c)]
        for board in boards
    }
    contests = [contest for board in boards for contest in board.contests]
    tasks = {contest.first.task: contest.first.task_version for contest in contests}
    write_csv([row for board in boards for row in _scores(board)], scores := io.StringIO())
    files = {
        "scores.csv": scores.getvalue().encode(),
        "index.html": page(
            "leaderboard.html",
            boards=boards,
            figures=figures,
            tasks=list(tasks),
            marks_own=bundled and any(m.is_own for b in boards for m in b.models.values()),
            left_out=left_out,
            methods_sentence=methods_sentence,
            bibtex=bibtex(list(tasks.items())),
        ),
    }
    for board in boards:
        files |= board_table(board).files()
        for _, plot in figures[board.name]:
            files |= plot.files()
    return files


def board_table(board: Board) -> Table:
    columns = [(contest, metric) for contest in board.contests for metric in contest.metrics]
    rows: list[list[Cell]] = [
        [model.label, size_text(model.parameters)]
        + [c.results[key].metrics.get(m) if key in c.results else None for c, m in columns]
        for key, model in board.models.items()
    ]
    rows += [
        [
            f"({name.replace('_', ' ')})",
            None,
            *(c.baselines.get(name, {}).get(m) for c, m in columns),
        ]
        for name in board.baselines
    ]
    header = ["model", "size", *(f"{contest.title} {metric}" for contest, metric in columns)]
    return Table(board.name, f"{board.title}, by {board.method}.", header, rows)


def _scores(board: Board) -> Iterator[dict[str, Any]]:
    """A row for each model, task and metric, for a user's own plots."""
    for contest in board.contests:
        for key, result in contest.results.items():
            model = board.models[key]
            for metric, estimate in result.metrics.items():
                yield {
                    "model": model.label,
                    "kind": model.kind,
                    "parameters": model.parameters,
                    "step": model.step,
                    "task": contest.title,
                    "metric": metric,
                    **estimate,
                    "rank": contest.ranks.get(metric, {}).get(key),
                    "revision": result.revision,
                    "signature": result.signature,
                }
