"""A rerun finds its results with no import of torch, and only for the same weights."""

import shutil
import subprocess
import sys

import pytest

import ellipsis_bench as eb

RERUN = """
import sys
from ellipsis_bench.cli import app
app(["run", sys.argv[1], "-t", "antecedents", "--limit", "1"], standalone_mode=False)
assert "numpy" not in sys.modules
app(["report"], standalone_mode=False)
assert not {"torch", "transformers"} & sys.modules.keys()
"""


def evaluate(model, **options):
    return eb.evaluate(model, "antecedents", limit=1, **options)[0]


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_rerun_and_a_report_import_no_torch(causal_folder):
    evaluate(causal_folder)
    done = subprocess.run(
        [sys.executable, "-c", RERUN, causal_folder], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Reusing" in done.stderr


def test_a_hub_model_is_known_by_its_commit(monkeypatch):
    def run():
        return eb.evaluate("distilbert/distilgpt2", "dutch-pairs", limit=1)

    first = run()
    monkeypatch.setattr("ellipsis_bench.running.runner.find_model", None)
    assert run() == first
    monkeypatch.setattr("ellipsis_bench.running.rerun._version", lambda *_: "a later commit")
    with pytest.raises(TypeError, match="not callable"):
        run()


def test_other_weights_or_another_dtype_are_run_anew(causal_folder, masked_folder):
    shutil.copytree(causal_folder, "model")
    first = evaluate("model")
    assert evaluate("model", dtype="bfloat16").settings["dtype"] == "bfloat16"
    assert evaluate("model") == first
    shutil.copytree(masked_folder, "model", dirs_exist_ok=True)
    assert evaluate("model").kind == "masked"
