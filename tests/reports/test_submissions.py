import gzip
import runpy
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from typer.testing import CliRunner

import ellipsis_bench as eb
from ellipsis_bench.cli import app
from ellipsis_bench.models import ModelInfo
from ellipsis_bench.reports.submission import check_submitted
from ellipsis_bench.results import store
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.tasks.public import PUBLIC_TESTS
from ellipsis_bench.tasks.sources import Sources

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "leaderboard"
FILES = sorted(FOLDER.glob("*/*.json"))
UPSTREAM = ("ellie", "ellie-paper", "dutch-probe", *(task.name for task in PUBLIC_TESTS))
TRAINING = ("train", "taught")


@cache
def job_of(task, data_dir):
    return prepare(task, Sources(data_dir))[0]


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_submitted_result_is_a_standard_run_whose_metrics_follow_from_its_items(path, request):
    result = eb.load_result(path)
    check_submitted(result)
    where = (result.model, result.revision, result.task, result.signature)
    assert path == store.result_path(FOLDER, *where)
    job = job_of(
        result.task, request.getfixturevalue("data_dir") if result.task in UPSTREAM else None
    )
    info = ModelInfo(result.model, result.kind, result.revision, result.settings["dtype"], 0)
    assert result.signature.replace(",chat", "") == job.signature(info)
    tested = [item.group for item in job.items if getattr(item, "subset", "") not in TRAINING]
    assert [record["group"] for record in result.items] == tested


def test_the_folder_holds_only_submitted_results():
    expected = {*FILES, *(path.with_suffix(".jsonl.gz") for path in FILES)}
    found = {path for path in FOLDER.glob("*/*") if path.name != ".lock"}
    assert {path for path in found if path.parent.name != "__pycache__"} == expected


def test_the_docs_show_the_submitted_results():
    script = runpy.run_path(str(ROOT / "docs" / "update_results.py"))
    for page, text in script["updated_pages"](script["boards"]()).items():
        assert page.read_text("utf-8") == text, "run python docs/update_results.py"


@pytest.fixture
def submit(tmp_path):
    return lambda source: CliRunner().invoke(app, ["submit", str(source), "-o", str(tmp_path)])


def test_a_submission_keeps_the_metrics_and_no_text(submit, whole, tmp_path):
    result = eb.load_result(submit(whole.path).stdout.strip())
    assert result.metrics == whole.metrics
    texts = {v for record in result.items for v in record.values() if isinstance(v, str | list)}
    roles = {"Agent", "Patient", "Instrument", "Time", "Location"}  # the strata of the intervals
    assert texts == {"T-T", "T-AT", "AT-T", "AT-AT", "T-SP_v"} | roles
    [page] = eb.report(result, tmp_path / "report")
    assert "This is a submitted result" in page.read_text("utf-8")


def test_a_limited_run_stops_the_whole_submission(submit, saved, tmp_path):
    assert "--limit" in submit(saved / "causal").stderr
    assert list(tmp_path.iterdir()) == []


def test_a_whole_result_is_not_replaced_by_its_submission(submit, whole, tmp_path):
    shutil.copytree(whole.path.parent, tmp_path / "causal")
    assert "would be lost" in submit(whole.path).stderr
    assert eb.load_result(tmp_path / "causal" / whole.path.name) == whole


def test_the_check_catches_edited_metrics_and_added_text():
    result = eb.load_result(FILES[0])
    name, stated = next(iter(result.metrics.items()))
    for key in stated:
        edited = result.metrics | {name: stated | {key: stated[key] + 0.001}}
        with pytest.raises(eb.BenchError, match=f"states {name} as"):
            check_submitted(replace(result, metrics=edited))
    with pytest.raises(eb.BenchError, match="more than its metrics need"):
        check_submitted(replace(result, items=[r | {"sentence": "Bo did."} for r in result.items]))


def test_items_that_unpack_without_end_are_refused(tmp_path, monkeypatch):
    path = Path(shutil.copy(FILES[0], tmp_path))
    path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(b" " * 3_000_000))
    monkeypatch.setattr(store, "MAX_UNPACKED", 2_000_000)
    with pytest.raises(eb.BenchError, match="unpack to over 2 MB"):
        eb.load_result(path)


def test_a_run_on_another_treebank_is_not_passed_off_as_the_task(probed, tmp_path):
    path = store.save_result(probed, tmp_path / "probe.json", overwrite=False).path
    for command in (["submit", "-o", str(tmp_path / "board")], ["eval-results", "--owner", "lab"]):
        outcome = CliRunner().invoke(app, [*command, str(path)])
        assert (outcome.exit_code, outcome.stdout) == (1, "")
        assert "other data" in outcome.stderr
