"""`reproduce` as users call it, on a part of each task."""

from dataclasses import replace

import pytest
from typer.testing import CliRunner

from ellipsis_bench.cli import app
from ellipsis_bench.reproduce import ellie
from ellipsis_bench.tasks import TASKS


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
    monkeypatch.setattr("ellipsis_bench.tasks.dutch_probe.family.PRESET_SIZE", 4)
    monkeypatch.setitem(
        TASKS, task.name, replace(task, load=lambda s: load(replace(s, treebank=[treebank])))
    )
    outcome = CliRunner().invoke(
        app, ["reproduce", "dutch", "--dutch-model", str(masked_folder), "-o", str(tmp_path)]
    )
    assert outcome.exit_code == 0, outcome.stderr
    paper, ours = (line.split() for line in outcome.stdout.split("Table 3")[1].splitlines()[4:6])
    assert (paper[:2], float(paper[4])) == (["validation", "paper"], pytest.approx(0.891))
    assert ours[0] == "last"
    assert "BERTje there, masked here" in outcome.stdout
