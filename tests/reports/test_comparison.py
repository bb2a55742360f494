import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import ellipsis_bench as eb
from ellipsis_bench.cli import app
from ellipsis_bench.results.lookup import bundled_folder, find_results
from ellipsis_bench.results.store import result_path, save_result
from ellipsis_bench.tasks.views import NO_TEXT


def test_differences_are_paired_and_corrected(rival, whole):
    comparison = eb.compare(rival("<a>", 100), rival("b", 88), top=20)
    first, *others = comparison.differences
    assert (first["metric"], first["a"], first["b"]) == ("typicality", 100 / 160, 88 / 160)
    assert 0.03 < first["low"] < first["difference"] < first["high"] < 0.13
    assert first["p"] < first["p_holm"] <= 4 * first["p"] < 0.01
    assert {row["metric"] for row in (first, *others)} == set(whole.metrics)
    assert all(row["p_holm"] == 1 for row in others if row["metric"].startswith("verb"))
    listed = {int(row["item"]): row["text"] for row in comparison.disagreements}
    typical = (item for item in whole.items if item["condition"] == "T-T")
    assert listed == {i["group"]: i["sentence"] for i in typical if 88 < i["group"] <= 100}
    assert "&lt;a&gt;" in comparison._repr_html_()


def test_a_model_does_not_differ_from_itself(probed, tmp_path):
    comparison = eb.compare(probed, probed, data_dir=tmp_path)
    assert {(row["difference"], row["p_holm"]) for row in comparison.differences} == {(0, 1)}
    assert comparison.disagreements == []


def test_the_command_matches_limits_and_says_what_does_not_compare(saved, tmp_path):
    arguments = ["compare", "causal", "masked", "--results-dir", str(saved), "-o", str(tmp_path)]
    found = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    notes = " ".join(found["notes"])
    assert "quintuplets was run with --limit 6" in notes
    assert "B by pseudo-likelihood and fill-mask" in notes
    assert "not measured on the same items are filler_typicality" in notes
    assert "filler_typicality" not in [row["metric"] for row in found["differences"]]
    assert r"\begin{tabular}" in (tmp_path / "tables" / "differences.tex").read_text()
    assert "disagree most on quintuplets" in CliRunner().invoke(app, arguments).stdout


def test_runs_on_other_items_are_refused_with_the_cause(whole, saved):
    with pytest.raises(eb.BenchError, match=r"differ in limit \(none, 6\)"):
        eb.compare(whole, find_results(saved / "masked"))


def test_a_name_with_several_revisions_must_say_which(whole, tmp_path):
    (tmp_path / "m").mkdir()
    for revision, ref in (("aaaaaaaa", "step1"), ("bbbbbbbb", None)):
        path = result_path(tmp_path, "m", revision, whole.task, whole.signature)
        save_result(replace(whole, model="m", revision=revision, ref=ref), path, overwrite=False)
    with pytest.raises(eb.BenchError, match="m@step1"):
        eb.compare("m", whole, results_dir=tmp_path)
    comparison = eb.compare("m@step1", "m@bbbbbbb", results_dir=tmp_path)
    assert (comparison.a, comparison.b) == ("m@step1", "m")


def test_a_trial_run_does_not_hide_the_results_that_we_ship(tmp_path):
    [ours] = find_results(next(bundled_folder().glob("*distilgpt2/crossed*.json")))
    trial = replace(ours, limit=1, signature=ours.signature.replace("none", "1"))
    path = result_path(tmp_path, trial.model, trial.revision, trial.task, trial.signature)
    path.parent.mkdir()
    save_result(replace(trial, items=ours.items[:4]), path, overwrite=False)
    comparison = eb.compare(f"{ours.model}@main", ours, results_dir=tmp_path)
    assert comparison.differences[0]["n"] == 512
    assert "A's results are from the bundled leaderboard" in comparison.notes[0]
    own = eb.compare(ours.model, ours.model, results_dir=tmp_path)
    assert {(row["task"], row["n"]) for row in own.differences} == {("crossed", 1)}
    assert "leaderboard" not in " ".join(own.notes)


@pytest.mark.parametrize("limits", [[(None,), (1000,)], [(None, 1000), (1000, None)]])
def test_a_limit_that_leaves_nothing_out_pairs_with_a_whole_run(rival, limits):
    def run(result, limit):
        signature = result.signature.replace("limit:none", f"limit:{limit or 'none'}")
        return replace(result, limit=limit, signature=signature)

    models = rival("a", 100), rival("b", 88)
    sides = [[run(m, limit) for limit in own] for m, own in zip(models, limits, strict=True)]
    assert eb.compare(*sides).differences == eb.compare(*models).differences


def test_items_whose_data_is_gone_are_listed_by_number():
    a, b = (
        replace(result, signature=result.signature.replace("data:", "data:0"))
        for result in find_results(sorted(bundled_folder().glob("*gpt2/crossed*.json")))
    )
    assert {row["text"] for row in eb.compare(a, b).disagreements} == {NO_TEXT}
