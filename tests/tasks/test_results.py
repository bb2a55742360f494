import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import transformers

import ellipsis_bench as eb
import tiny
from ellipsis_bench.probe.linking import read_probes
from ellipsis_bench.results import store


@pytest.fixture
def run(causal_folder, tmp_path):
    def run(model=causal_folder, **options):
        options = {"limit": 2, "output_dir": tmp_path / "results"} | options
        return eb.evaluate(model, "quintuplets", **options)[0]

    return run


def forbid_loading(monkeypatch):
    monkeypatch.setattr("ellipsis_bench.models.loading.load_checkpoint", pytest.fail)


def test_a_result_is_stored_whole_and_reused_without_loading(run, monkeypatch):
    result = run()
    stored = json.loads(result.path.read_text())
    assert (stored["schema"], stored["task"], stored["model"]) == (1, "quintuplets", "causal")
    assert len(result.path.with_suffix(".jsonl").read_text().splitlines()) == 10
    forbid_loading(monkeypatch)
    assert run() == eb.load_result(result.path) == result


def test_a_result_that_differs_never_overwrites_another(run):
    results = [run(), run(seed=1), run(limit=1), run(dtype="float64")]
    assert len({result.signature for result in results}) == 4
    assert [eb.load_result(result.path) for result in results] == results


def test_weights_overwritten_in_place_are_scored_again(run, causal_folder, tmp_path):
    folder = shutil.copytree(causal_folder, tmp_path / "model")
    before, model = run(folder), tiny.causal("gpt2")
    model.transformer.wpe.weight.data *= 2
    model.save_pretrained(folder)
    after = run(folder)
    assert after.revision != before.revision
    assert after.items[0]["score"] != before.items[0]["score"]


def test_a_loaded_model_that_is_trained_on_is_scored_again(run):
    model = tiny.causal("gpt2")
    lm = eb.load_model(model, tokenizer=tiny.bpe())
    before = run(lm)
    model.transformer.h[0].mlp.c_fc.weight.data *= 2
    after = run(lm)
    assert after.path != before.path
    assert after.items[0]["score"] != before.items[0]["score"]


@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
def test_a_damaged_result_is_named_and_can_be_overwritten(run, suffix):
    result = run()
    result.path.with_suffix(suffix).write_text("{}\n")
    with pytest.raises(eb.BenchError, match="--overwrite"):
        run()
    assert run(overwrite=True).metrics == run().metrics == result.metrics


def test_a_failed_write_leaves_nothing_to_reuse(run, tmp_path, monkeypatch):
    calls = []

    def full_disk(descriptor):
        calls.append(descriptor)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(store.os, "fsync", full_disk)
    with pytest.raises(eb.BenchError, match="No space left"):
        run()
    assert list((tmp_path / "results").rglob("*.json*")) == []
    assert run().path.exists()


def test_an_unwritable_folder_is_found_before_the_model_loads(run, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    forbid_loading(monkeypatch)
    with pytest.raises(eb.BenchError, match="Cannot write"):
        run(output_dir=tmp_path / "file" / "results")


@pytest.mark.parametrize("step", [1, 2])
def test_dying_between_the_two_files_of_an_overwrite_leaves_no_mixed_result(run, monkeypatch, step):
    result, calls, move = run(), [], Path.replace

    def dying(staged, path):
        calls.append(path)
        if len(calls) == step:
            raise KeyboardInterrupt
        return move(staged, path)

    monkeypatch.setattr(Path, "replace", dying)
    with pytest.raises(KeyboardInterrupt):
        store.save_result(replace(result, items=[]), result.path, overwrite=True)
    assert run() == result


def test_files_of_schema_1_still_open():
    folder = Path(__file__).parents[1] / "stored" / "schema-1"
    result = eb.load_result(folder / "result.json")
    assert (result.task, len(result.items), result.metrics["typicality"]["n"]) == (
        "quintuplets",
        5,
        6,
    )
    stored = json.loads(result.path.read_text())
    assert result.to_dict() | {"items_sha256": stored["items_sha256"]} == stored
    assert read_probes(folder / "probes.safetensors").layers == [1]


def test_a_newer_schema_asks_for_an_upgrade(tmp_path):
    (tmp_path / "result.json").write_text('{"schema": 99}')
    with pytest.raises(eb.BenchError, match="Upgrade"):
        eb.load_result(tmp_path / "result.json")


def test_weights_that_were_replaced_after_loading_are_not_scored_stale(run):
    model = tiny.causal("gpt2")
    lm = eb.load_model(model, tokenizer=tiny.bpe())
    run(lm)
    model.load_state_dict(tiny.causal("gpt2").state_dict(), assign=True)
    for use in (lambda: run(lm), lambda: lm.score("Bo did.")):
        with pytest.raises(eb.BenchError, match="load_model again"):
            use()


def test_a_result_names_a_folder_and_not_its_path(run, causal_folder, monkeypatch):
    monkeypatch.chdir(causal_folder.parent)
    model = transformers.AutoModelForCausalLM.from_pretrained(causal_folder)
    assert run(eb.load_model(model, tokenizer=tiny.bpe()), limit=np.int64(1)).model == "causal"
