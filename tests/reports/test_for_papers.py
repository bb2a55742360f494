"""Figures hold their tables' numbers, name their source, and go into LaTeX."""

import csv
import logging
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

import ellipsis_bench as eb
import tiny
from ellipsis_bench.reports.figures import draw_figure
from ellipsis_bench.reports.rankings import ranked_boards
from ellipsis_bench.reports.tables import PValue
from ellipsis_bench.reports.trends import trends
from ellipsis_bench.results.lookup import bundled_folder, find_results
from ellipsis_bench.tasks.catalogue import task_of
from ellipsis_bench.tasks.views import Dots

GPT2 = "openai-community/gpt2"


@pytest.fixture
def drawn(monkeypatch):
    """The figures that are saved, which is skipped here, as it is most of the time."""
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    return figures


def numbers_drawn(figure, axis):
    found = []
    for axes in figure.axes:
        for line in axes.lines:
            if line.get_transform() == axes.transData:  # and not the line of chance
                found += list(line.get_xydata()[:, axis])
        for each in axes.collections:
            if isinstance(each, LineCollection | PolyCollection):
                found += [x for path in each.get_paths() for x in path.vertices[:, axis]]
    return {round(float(x), 9) for x in found if np.isfinite(x)}


def numbers_in(table):
    cells = [cell for row in table.rows for cell in row if not isinstance(cell, PValue)]
    found = [c for c in cells if isinstance(c, float)]
    found += [c[key] for c in cells if isinstance(c, dict) for key in ("value", "low", "high")]
    return {round(x, 9) for x in found if x is not None}


def test_each_figures_table_holds_exactly_the_numbers_drawn(saved, probed, causal_folder, drawn):
    rows = [
        {"item": n, "e": e, "sentence": f"Ann fed {n} | and Bo {e}.", "rating": n * len(e) % 5}
        for n in range(4)
        for e in ("did", "fed it")
    ]
    results = [*find_results(saved / "masked"), probed]
    results += eb.evaluate(
        causal_folder,
        "antecedents",
        limit=1,
        items=rows,
        factors="e",
        rating="rating",
        output_dir=None,
    )
    results += eb.evaluate(causal_folder, "quintuplets", limit=1, output_dir=None)
    kinds = set()
    for result in results:
        for figure in task_of(result).family.figures(result):
            table = draw_figure(figure, "", "").table
            kinds.add(type(figure).__name__)
            axis = 0 if isinstance(figure, Dots) else 1
            assert numbers_drawn(drawn[-1], axis) == numbers_in(table), figure.name
    assert kinds == {"Dots", "Boxes", "Curves", "Lines"}
    [board], _ = ranked_boards(bundled_folder().glob("*gpt2*/crossed-*.json"), [])
    [trend] = trends(board, board.rankings[0])
    assert numbers_drawn(drawn[-1], 1) == numbers_in(trend.table)


def test_the_layer_figure_pools_seeds_as_the_headline_does(probed):
    by_layer = next(task_of(probed).family.figures(probed))
    for name, points in by_layer.series.items():
        assert points[by_layer.marked][0] == pytest.approx(probed.metrics[f"{name}_f1"]["value"])


@pytest.fixture(scope="module")
def paper(saved, tmp_path_factory):
    """A masked model's report."""
    folder = tmp_path_factory.mktemp("paper")
    eb.report(sorted(saved.glob("masked/[qd]*.json")), folder)
    return folder


def test_each_file_names_its_model_version_and_limit(paper):
    files = [*paper.glob("tables/*"), *paper.glob("figures/*.svg")]
    assert "pseudo-log-likelihood" in (paper / "figures/quintuplets-sentence-scores.svg").read_text(
        "utf-8"
    )
    for path in files:
        text = path.read_text("utf-8")
        assert all(words in text for words in ("masked (", "version 2", "limit 6")), path.name


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_figures_and_bibtex_build_in_latex(paper, rival, tmp_path):
    from ellipsis_bench.reports.citation import bibtex
    from ellipsis_bench.tasks import TASKS

    folder = shutil.copytree(paper, tmp_path / "paper")
    eb.compare(rival("a_b & 50%", 100), rival("#b", 70)).save(folder)
    (folder / "all.bib").write_text(bibtex([(name, 1, "0") for name in TASKS]), "utf-8")
    parts = [rf"\input{{tables/{path.stem}}}" for path in folder.glob("tables/*.tex")]
    parts += [rf"\includegraphics{{figures/{path.name}}}" for path in folder.glob("figures/*.pdf")]
    (folder / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        + "\n\n".join(parts)
        + r"\nocite{*}\bibliographystyle{plain}\bibliography{all}\end{document}"
    )
    latex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    for command in (latex, ["bibtex", "paper"], latex):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        assert "Warning--" not in done.stdout
    assert "Poppels" in (folder / "paper.bbl").read_text("utf-8")


def test_a_long_or_chinese_label_is_whole(caplog):
    caplog.set_level(logging.WARNING)
    estimate = {"value": 0.5, "low": None, "high": None, "n": 1}
    long = "a construction whose name runs on for far more than one line of a figure"
    rows = {label: {"x": estimate} for label in (long, "动词短语省略")}
    svg = draw_figure(Dots("", "", rows, "accuracy"), "", "").plot.svg.decode()
    assert ">动词短语省略</text>" in svg
    assert all(word in svg for word in long.split())


def test_a_model_on_the_leaderboard_has_a_report_before_any_run(tmp_path, no_upstream, drawn):
    [page] = eb.report(GPT2, tmp_path / "report", results_dir=tmp_path)
    assert "This is a submitted result" in page.read_text("utf-8")
    for name in (
        "antecedents-by-family",
        "crossed-effect",
        "quintuplets-by-role",
        "voice-mismatch-expt2-interaction",
    ):
        assert (page.parent / f"tables/{name}.csv").exists()


def test_names_are_found_or_suggested(tmp_path):
    with pytest.raises(eb.BenchError, match=f"Did you mean {GPT2}"):
        eb.compare("GPT2", "distilgpt2", results_dir=tmp_path)
    page = eb.leaderboard(
        "FacebookAI/xlm-roberta-base", tmp_path, bundled=False, results_dir=tmp_path
    )
    assert page.read_text("utf-8").count('class="own"') == 0
    assert {row["model"] for row in csv.DictReader((tmp_path / "scores.csv").open())} == {
        "FacebookAI/xlm-roberta-base"
    }


def test_checkpoints_from_hub_branches_make_a_curve(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    repository, saved = tmp_path / "models--lab--tiny", tmp_path / "results"
    (repository / "refs").mkdir(parents=True)
    for step in (1000, 10000, 500):
        model, commit = tiny.causal("llama"), f"{step:1>40}"
        model.lm_head.weight.data[:: step // 100] *= -1
        tiny.save(model, tiny.bpe(), repository / "snapshots" / commit)
        (repository / "refs" / f"step{step}").write_text(commit)
        eb.evaluate("lab/tiny", "crossed", revision=f"step{step}", limit=2, output_dir=saved)
    eb.leaderboard(saved, tmp_path / "site", bundled=False)
    [table] = (tmp_path / "site/tables").glob("*-steps.csv")
    rows = list(csv.DictReader(table.open()))
    assert [row["model"] for row in rows] == [f"lab/tiny@step{n}" for n in (500, 1000, 10000)]
    assert len({row["effect"] for row in rows}) == 3


def test_a_curve_of_bare_step_folders_has_a_legend_and_greys_nobody(rival, drawn):
    own = [replace(rival(f"step{n}", n // 10), revision=f"sha256:{n}") for n in (500, 1000)]
    [board], _ = ranked_boards(bundled_folder().glob("*gpt2*/quintuplets-*.json"), own)
    list(trends(board, board.rankings[0]))
    by_size, by_step = ([text.get_text() for text in f.legends[0].texts] for f in drawn[::2])
    assert set(by_size) == {"step1000", "gpt2", "gpt2-large", "distilgpt2", "chance"}
    assert by_step == ["checkpoints", "chance"]
