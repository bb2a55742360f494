import csv
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product

import pytest

import ellipsis_bench as eb
from ellipsis_bench.reports import trends
from ellipsis_bench.reports.rankings import ranked_boards
from ellipsis_bench.results.store import result_path, save_result


def signed(result, old, new, **changes):
    assert old in result.signature
    return replace(result, signature=result.signature.replace(old, new), **changes)


def test_ranks_are_shared_where_a_paired_test_finds_no_difference(rival):
    [board], _ = ranked_boards([], [rival("c", 80), rival("b", 149), rival("a", 150)])
    [ranking] = board.rankings
    assert [(m.label, ranking.ranks["typicality"][key]) for key, m in board.models.items()] == [
        ("a", 1),
        ("b", 1),
        ("c", 3),
    ]
    assert "ellipsis_cost" not in ranking.ranks


def test_only_results_of_one_version_and_protocol_are_ranked_together(rival, whole):
    results = [
        rival("standard", 10),
        signed(rival("half", 20), "float32", "bfloat16"),
        signed(rival("chat", 30), "lemma", "lemma,chat"),
        signed(rival("seeded", 160), "seed:0", "seed:1", seed=1),
        signed(rival("masked", 160), "start-token", "pll-word-l2r", kind="masked"),
        signed(rival("later", 160), "version:", "version:9", task_version=99),
        signed(rival("limited", 160), "limit:none", "limit:9", limit=9),
        replace(whole, model="cut", items=whole.items[5:]),
    ]
    boards, left_out = ranked_boards([], results)
    assert [[[key[0] for key in c.results] for c in board.rankings] for board in boards] == [
        [["standard", "half", "chat"], ["seeded"]],
        [["masked"]],
    ]
    assert boards[0].rankings[1].title == "quintuplets-seed-1"
    for reason, cause in zip(left_out, ("version 99", "--limit 9", "lacks or adds"), strict=True):
        assert cause in reason


def test_a_damaged_file_is_named_without_its_path_and_the_rest_is_ranked(whole, tmp_path):
    for name in ("sound", "damaged"):
        path = result_path(tmp_path / "results", name, "", whole.task, "")
        path.parent.mkdir(parents=True)
        save_result(replace(whole, model=name), path, overwrite=False)
    path.with_suffix(".jsonl").unlink()
    for name in ("config.json", "config.jsonl"):
        (tmp_path / "results" / name).write_text("{}")
    page = eb.leaderboard(tmp_path / "results", tmp_path / "site", bundled=False).read_text()
    assert f"damaged/{path.name} cannot be read" in page
    assert 'data-name="sound"' in page
    assert str(tmp_path) not in page
    assert "config.json" not in page


def test_checkpoints_get_steps_and_a_curve(rival, tmp_path):
    results = [rival(f"run/checkpoint-{step}", step // 10) for step in (500, 1000)]
    results += [rival("hub/model", n, ref=f"step{n}", revision=f"{n:07}") for n in (0, 1, 128)]
    eb.leaderboard(results, tmp_path, bundled=False)
    with (tmp_path / "scores.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["metric"] == "typicality"]
    assert [(row["model"], row["step"], float(row["value"])) for row in rows] == [
        ("run/checkpoint-500", "500", 50 / 160),
        ("run/checkpoint-1000", "1000", 100 / 160),
        ("hub/model@step0", "0", 0),
        ("hub/model@step1", "1", 1 / 160),
        ("hub/model@step128", "128", 0.8),
    ]
    assert (tmp_path / "figures" / "english-causal-quintuplets-steps.pdf").exists()


def test_a_file_of_the_users_is_never_overwritten(whole, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(eb.BenchError, match=r"index\.html is not as this command left it"):
        eb.leaderboard(whole, tmp_path, bundled=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_with_nothing_to_rank_the_cause_is_given(saved, tmp_path):
    with pytest.raises(eb.BenchError, match="no results in or for"):
        eb.leaderboard(tmp_path / "typo", tmp_path)
    with pytest.raises(eb.BenchError, match="no --limit"):
        eb.leaderboard(saved / "masked", tmp_path, bundled=False)


def test_the_commands_import_no_model_code_and_show_a_new_model_among_ours(saved, tmp_path):
    script = f"""
import sys
from ellipsis_bench.cli import app
for command in (
    ["leaderboard", {str(saved)!r}, "-o", "site"],
    ["compare", "causal", "openai-community/gpt2", "--results-dir", {str(saved)!r}],
    ["report", {str(next(saved.glob("masked/dutch-pairs*.json")))!r}],
):
    assert not app(command, standalone_mode=False)
assert not {{"torch", "transformers"}} & sys.modules.keys()
"""
    process = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert process.returncode == 0, process.stderr
    page = (tmp_path / "site" / "index.html").read_text()
    assert 'data-name="causal"' in page
    assert 'data-name="openai-community/gpt2"' in page
    assert b"B: openai-community/gpt2" in process.stdout
    assert (tmp_path / "reports" / "masked" / "index.html").exists()


@pytest.mark.parametrize("inside", [True, False])
def test_each_training_run_has_a_curve_of_its_own(
    inside, whole, causal_folder, tmp_path, monkeypatch
):
    """From outside, nothing in the names of these folders tells the runs apart."""
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path if inside else tmp_path / "elsewhere")
    results, curves = [], []
    for run, step in product(("small", "large"), (500, 1000)):
        folder = shutil.copytree(causal_folder, tmp_path / run / "kept" / f"checkpoint-{step}")
        (folder / "vocab.note").write_text(str(folder))
        [trial] = eb.evaluate(folder, "quintuplets", limit=1, output_dir=None)
        results.append(
            replace(whole, **{f: getattr(trial, f) for f in ("model", "revision", "environment")})
        )
    monkeypatch.setattr(trends, "_by_step", lambda axes, found, ranking: curves.extend(found))
    eb.leaderboard(results, "site", bundled=False)
    steps = {label: sorted(point.model.step for point in points) for label, points in curves}
    assert list(steps.values()) == [[500, 1000]] * 2
    assert not inside or set(steps) == {"small/kept", "large/kept"}
