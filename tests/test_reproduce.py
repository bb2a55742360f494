"""`reproduce` as users call it, on a part of each task."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from ellipsis_bench.cli import app
from ellipsis_bench.reproduce import ellie
from ellipsis_bench.tasks import TASKS


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_reproduce_needs_no_model_and_no_data(no_upstream, monkeypatch):
    monkeypatch.setattr("ellipsis_bench.running.runner.find_model", None)
    outcome = CliRunner().invoke(app, ["reproduce"])
    assert outcome.exit_code == 0, outcome.stderr
    assert "±" in outcome.stdout
    folder = Path("reports/reproduction/tables")
    assert len([*folder.glob("*.tex")]) == 7
    table = pd.read_csv(folder / "ellie-table-4-causal.csv", index_col=["by", "condition"])
    gaps = table.loc["paper", "Agent"] - table.loc["ours", "Agent"]
    assert gaps.abs().max() < 1e-4
    dutch = pd.read_csv(folder / "dutch-table-3.csv", index_col=["by", "set"])
    assert [*dutch.loc["word order", "F1"]][1:] == [1, 1, 1]
    assert (dutch.loc["last layer", "F1 low"] < dutch.loc["last layer", "F1"]).all()


@pytest.mark.slow
def test_reproduce_finds_the_authors_scores(data_dir, tmp_path, monkeypatch):
    """BERT alone, on the first quintuplet of each role."""
    task, stored = TASKS["ellie-paper"], ellie.stored_outputs
    items = task.load(ellie.Sources(data_dir))
    groups = {item.role: item.group for item in reversed(items)}.values()
    rows = [n for n, item in enumerate(items) if item.group in groups]
    monkeypatch.setitem(TASKS, task.name, replace(task, load=lambda _: [items[n] for n in rows]))
    monkeypatch.setattr(ellie, "stored_outputs", lambda *a: [stored(*a)[n] for n in rows])
    monkeypatch.delitem(ellie.MODELS, "GPT")
    outcome = CliRunner().invoke(
        app, ["reproduce", "ellie", "--data-dir", str(data_dir), "-o", str(tmp_path)]
    )
    assert outcome.exit_code == 0, outcome.stdout
    assert "sentence scores: 25/25 within 0.0001" in outcome.stdout
    assert "answers: 25/25 the same" in outcome.stdout


def test_reproduce_prints_the_dutch_tables(masked_folder, treebank, tmp_path, monkeypatch):
    task = TASKS["dutch-probe"]
    load = task.load
    monkeypatch.setattr("ellipsis_bench.tasks.dutch_probe.items.PRESET_SIZE", 4)
    monkeypatch.setitem(
        TASKS, task.name, replace(task, load=lambda s: load(replace(s, treebank=[treebank])))
    )
    outcome = CliRunner().invoke(
        app, ["reproduce", "dutch", "--dutch-model", str(masked_folder), "-o", str(tmp_path)]
    )
    assert outcome.exit_code == 0, outcome.stderr
    paper, ours = (line.split() for line in outcome.stdout.split("Table 3")[1].splitlines()[4:6])
    assert (paper[:2], float(paper[4])) == (["validation", "paper"], pytest.approx(0.891))
    assert ours[1] == "last"
    assert "BERTje there, masked here" in outcome.stdout
