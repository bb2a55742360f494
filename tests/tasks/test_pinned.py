"""Each task's figures on small real models, so that no change moves a number unseen.

After raising a task's version, run this file as a script with the task's name to pin it anew.
"""

import json
import sys
from functools import cache
from pathlib import Path
from statistics import fmean

import pytest

import ellipsis_bench as eb
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.public import PUBLIC_TESTS

FILE = Path(__file__).with_name("pinned.json")
MODELS = {"causal": "distilbert/distilgpt2", "masked": "distilbert/distilbert-base-uncased"}
UPSTREAM = ("ellie", "ellie-paper", "dutch-probe", *(task.name for task in PUBLIC_TESTS))
LIMITS = {
    "antecedents": 1,
    "dutch-antecedents": 1,
    "voice-mismatch": 2,
    "hardt": 2,
    "hoosier": 1,
    "quintuplets": 2,
}  # and 4 for the others
ONLY = {"dutch-probe": ["masked"], "dutch-antecedents": ["causal"]} | {
    task: ["causal"]
    for task in ("voice-mismatch", "turblimp-ellipsis", "zhoblimp-ellipsis", "hoosier")
}
RUNS = [(task, kind) for task in TASKS for kind in ONLY.get(task, MODELS)]
load = cache(eb.load_model)


def figures(task, kind, data_dir=None):
    """A share of a few items is coarse, so the mean of each of the records' scores is kept too."""
    [result] = eb.evaluate(
        load(MODELS[kind]), task, limit=LIMITS.get(task, 4), data_dir=data_dir, output_dir=None
    )
    scores = {}
    for record in result.items:
        for name, value in record.items():
            if isinstance(value, float):
                scores.setdefault(f"mean:{name}", []).append(value)
    found = {name: list(estimate.values()) for name, estimate in result.metrics.items()}
    found |= {name: [fmean(values)] for name, values in scores.items()}
    return {"version": [result.task_version]} | found


@pytest.mark.parametrize(("task", "kind"), RUNS)
def test_a_task_gives_its_pinned_figures(task, kind, request):
    data_dir = request.getfixturevalue("data_dir") if task in UPSTREAM else None
    found, pinned = figures(task, kind, data_dir), json.loads(FILE.read_text())
    expected = {key.split()[2]: v for key, v in pinned.items() if key.startswith(f"{task} {kind} ")}
    # Training lets the last digits of a processor's arithmetic flip a link or two.
    tolerance = 0.03 if task == "dutch-probe" else 1e-3
    assert found == {name: pytest.approx(v, abs=tolerance) for name, v in expected.items()}


if __name__ == "__main__":
    pinned = json.loads(FILE.read_text())
    pinned = {key: value for key, value in pinned.items() if key.split()[0] not in sys.argv}
    for task, kind in (run for run in RUNS if run[0] in sys.argv):
        for name, values in figures(task, kind).items():
            pinned[f"{task} {kind} {name}"] = [value and round(value, 4) for value in values]
    lines = (f"{json.dumps(key)}: {json.dumps(pinned[key])}" for key in sorted(pinned))
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
