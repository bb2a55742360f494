"""Which results a model's folder stands for, and what earlier releases stored."""

import json
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import ellipsis_bench as eb
import tiny
from ellipsis_bench.cli import app
from ellipsis_bench.results.lookup import find_results
from ellipsis_bench.tasks.catalogue import task_of


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch, no_upstream, short_leaderboard):
    monkeypatch.chdir(tmp_path)


def train(folder, scale):
    model = tiny.causal("gpt2")
    model.transformer.wpe.weight.data *= scale
    return tiny.save(model, tiny.bpe(), Path(folder))


def run(folder):
    return eb.evaluate(folder, items=[{"good": tiny.TEXTS[0], "bad": tiny.TEXTS[1]}])[0]


def refusals(folder):
    commands = (["report"], ["leaderboard"], ["compare", "runA/final"], ["cite"])
    outcomes = (CliRunner().invoke(app, [*command, folder]) for command in commands)
    return [outcome.exit_code == 1 and "holds now" in outcome.stderr for outcome in outcomes]


def test_a_folder_does_not_get_the_results_of_its_namesake():
    first, second = train("runA/final", 1), train("runB/final", 2)
    run(first)
    assert refusals("runB/final") == [True] * 4
    run(second.resolve())
    comparison = eb.compare("runA/final", "./runB/final/")
    assert (comparison.a, comparison.b) == ("runA/final", "runB/final")
    assert {result.model for result in find_results("final")} == {"runA/final", "runB/final"}


def test_a_folder_means_the_weights_that_it_holds_now():
    before = run(train("runA/final", 1))
    train("runA/final", 2)
    assert refusals("runA/final") == [True] * 4
    after = run("runA/final")
    assert find_results("runA/final") == [after]
    assert find_results(f"runA/final@{before.short_revision}") == [before]
    Path("runA").rename("moved")
    assert find_results("moved/final") == [replace(after, model="moved/final")]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("here/a/tuned", "a/tuned"),
        ("away/tuned", "tuned"),
        ("away/runA/final", "runA/final"),
        ("away/small/checkpoints/checkpoint-500", "small/checkpoints/checkpoint-500"),
        ("away/small/output/best_model", "small/output/best_model"),
        ("home/out/final", "out/final"),
    ],
)
def test_a_folders_name_tells_its_run_and_not_where_it_lies(path, name, tmp_path, monkeypatch):
    Path("here").mkdir()
    monkeypatch.chdir("here")
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    assert eb.load_model(train(tmp_path / path, 1)).info.name == name


def unpacked(release):
    with tarfile.open(Path(__file__).parents[1] / f"stored/release-{release}.tar.xz") as archive:
        archive.extractall(filter="data")
    return sorted(Path("results").glob("*/*.json"))


@pytest.fixture
def stored():
    return unpacked("1.0.0")


def test_results_of_2_0_0_open_whole_and_give_their_metrics_and_views():
    paths = unpacked("2.0.0")
    assert len(paths) == 8
    for path in paths:
        result, saved = eb.load_result(path), json.loads(path.read_text())
        assert result.to_dict() | {"items_sha256": saved["items_sha256"]} == saved
        family = task_of(result).family
        found = family.samples(result.items)
        for name, estimate in result.metrics.items():
            assert found[name].value == pytest.approx(estimate["value"])
        assert [*family.figures(result)]
        assert [*family.item_views(result.items)]


def test_results_of_1_0_0_open_whole_and_go_through_every_command(stored):
    assert len(stored) == 11
    for path in stored:
        result, saved = eb.load_result(path), json.loads(path.read_text())
        assert result.to_dict() | {"items_sha256": saved["items_sha256"]} == saved
        assert result.items == list(
            map(json.loads, path.with_suffix(".jsonl").read_text().splitlines())
        )
    eb.report("masked", "paper")
    assert Path("paper/figures/dutch-probe-by-layer.pdf").exists()
    assert Path("paper/figures/crossed-by-tier.pdf").exists()
    tasks = {row["task"].partition("-")[0] for row in eb.compare("causal", "masked").differences}
    assert tasks == {"quintuplets", "crossed", "dutch", "items"}
    assert 'data-name="causal"' in eb.leaderboard(bundled=False).read_text()


def test_a_report_shows_each_version_of_a_task(stored, causal_folder):
    for path in stored:
        if not path.match("causal/crossed*"):
            path.unlink()
    [new] = eb.evaluate(shutil.copytree(causal_folder, "causal"), "crossed", limit=2)
    [old] = [result for result in find_results("results") if result.task_version == 1]
    signature = new.signature.replace(f"version:{new.task_version}", "version:99")
    later = replace(new, task_version=99, signature=signature)
    page = eb.report([replace(old, revision=new.revision), new, later], "paper")[0].read_text()
    assert all(result.signature in page for result in (old, new, later))
    assert {path.stem for path in Path("paper/figures").glob("*by-tier.pdf")} == {
        "crossed-v1-by-tier",
        f"crossed-v{new.task_version}-by-tier",
    }
