"""Write the tables and the figure that the README and the docs take from `leaderboard/`."""

import re
from pathlib import Path

from ellipsis_bench.reports.leaderboard import board_table
from ellipsis_bench.reports.plots import dots
from ellipsis_bench.reports.rankings import Board, ranked_boards
from ellipsis_bench.reports.tables import Table
from ellipsis_bench.results.lookup import bundled_folder
from ellipsis_bench.results.store import result_files
from ellipsis_bench.tasks.views import Dots
from ellipsis_metrics import Estimate

DOCS = Path(__file__).parent
GENERATED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
HEADLINE = {
    "size": "Size",
    "antecedents accuracy": "Accuracy",
    "antecedents effect": "Effect (nats)",
    "antecedents accuracy_overt": "Accuracy, overt",
    "ellie typicality": "ELLie typicality",
    "ellie verb_retrieval": "ELLie retrieval",
}
SERIES = {"accuracy": "gap elided", "accuracy_overt": "gap spelled out"}


def boards() -> list[Board]:
    return ranked_boards(result_files(bundled_folder()), [])[0]


def headline(board: Board) -> str:
    table = board_table(board)
    rows = []
    for label, *cells in table.rows[: len(board.models)]:
        by_column = dict(zip(table.columns[1:], cells, strict=True))
        shown = (by_column.get(column) for column in HEADLINE)
        rows.append([label, *(c["value"] if isinstance(c, dict) else c for c in shown)])
    kind = board.name.removeprefix("english-").capitalize()
    return Table("", "", [f"{kind} model", *HEADLINE.values()], rows).markdown()


def updated_pages(found: list[Board]) -> dict[Path, str]:
    blocks = {
        DOCS.parent / "README.md": [headline(b) for b in found if b.name.startswith("english")],
        DOCS / "leaderboard.md": [
            f"{t.caption}\n\n{t.markdown()}" for t in map(board_table, found)
        ],
    }
    return {
        page: "\n".join(tables).join(GENERATED.split(page.read_text("utf-8")))
        for page, tables in blocks.items()
    }


def figure(found: list[Board]) -> bytes:
    rows: dict[str, dict[str, Estimate]] = {}
    for board in found:
        for ranking in (r for r in board.rankings if r.title == "antecedents"):
            rows[f"{ranking.first.kind.upper()} MODELS"] = {}  # the two kinds do not compare
            rows |= {
                model.label.partition("/")[2]: {
                    series: ranking.results[key].metrics[m] for m, series in SERIES.items()
                }
                for key, model in board.models.items()
                if key in ranking.results
            }
    return dots("", Dots("", "", rows, "accuracy on antecedents", chance=0.5)).svg


if __name__ == "__main__":
    found = boards()
    for page, text in updated_pages(found).items():
        page.write_text(text, "utf-8")
    (DOCS / "antecedents.svg").write_bytes(figure(found))
