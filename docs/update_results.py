"""Write the tables and the picture that the README and the docs take from `leaderboard/`."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from ellipsis_bench.reports.leaderboard import board_table, leaderboard
from ellipsis_bench.reports.rankings import Board, ranked_boards
from ellipsis_bench.reports.tables import Table
from ellipsis_bench.results.lookup import bundled_folder
from ellipsis_bench.results.store import result_files

DOCS = Path(__file__).parent
GENERATED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
HEADLINE = {
    "size": "Size",
    "antecedents accuracy": "Accuracy",
    "antecedents effect": "Effect (nats)",
    "antecedents accuracy_overt": "Accuracy, overt",
    "voice-mismatch interaction": "Voice mismatch",
    "ellie typicality": "ELLie typicality",
    "ellie verb_retrieval": "ELLie retrieval",
}
HEADLINE_BOARDS = ("english-causal", "english-masked")


def boards() -> list[Board]:
    return ranked_boards(result_files(bundled_folder()), [])[0]


def headline(board: Board) -> str:
    table = board_table(board)
    rows = []
    for label, *cells in table.rows[: len(board.rankings[0].results)]:
        by_column = dict(zip(table.columns[1:], cells, strict=True))
        shown = (by_column.get(column) for column in HEADLINE)
        rows.append([label, *(c["value"] if isinstance(c, dict) else c for c in shown)])
    kind = board.name.removeprefix("english-").capitalize()
    return Table("", "", [f"{kind} model", *HEADLINE.values()], rows).markdown()


def by_task(board: Board) -> list[Table]:
    return [
        board_table(
            replace(board, rankings=[r], models={key: board.models[key] for key in r.order})
        )
        for r in board.rankings
    ]


def updated_pages(found: list[Board]) -> dict[Path, str]:
    blocks = {
        DOCS.parent / "README.md": [headline(b) for b in found if b.name in HEADLINE_BOARDS],
        DOCS / "leaderboard.md": [
            f"{t.caption}\n\n{t.markdown()}" for board in found for t in by_task(board)
        ],
    }
    return {
        page: "\n".join(tables).join(GENERATED.split(page.read_text("utf-8")))
        for page, tables in blocks.items()
    }


def picture(file: Path) -> None:
    """The first screen of the leaderboard, as Chromium draws it."""
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.goto(leaderboard([], folder).as_uri())
        end = page.locator(".kinds").first.bounding_box()
        height = end["y"] + end["height"] + 16
        page.screenshot(
            path=file, full_page=True, clip={"x": 0, "y": 0, "width": 1280, "height": height}
        )


if __name__ == "__main__":
    for page, text in updated_pages(boards()).items():
        page.write_text(text, "utf-8")
    picture(DOCS / "leaderboard.png")
