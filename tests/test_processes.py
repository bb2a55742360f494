"""Runs that share their work or their folder, and runs that are killed."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ellipsis_bench as eb

KILLS = int(os.environ.get("ELLIPSIS_BENCH_KILLS", 2))
TASKS = ["quintuplets", "crossed", "dutch-pairs"]
LIMIT = 9


def arguments(model, folder):
    return [
        "-m",
        "ellipsis_bench",
        "run",
        str(model),
        "-t",
        ",".join(TASKS),
        "--limit",
        str(LIMIT),
        "-o",
        str(folder),
        "--json",
    ]


def start(model, folder):
    command = [sys.executable, *arguments(model, folder)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def saved(folder):
    return {result.task: result for result in map(eb.load_result, Path(folder).glob("*/*.json"))}


@pytest.fixture(scope="module")
def undisturbed(causal_folder):
    return {r.task: r for r in eb.evaluate(causal_folder, TASKS, limit=LIMIT, output_dir=None)}


def test_two_processes_give_the_results_of_one(causal_folder, undisturbed, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    output = subprocess.check_output(
        [sys.executable, *launcher, *arguments(causal_folder, tmp_path)], env=os.environ | loopback
    )
    assert [result["task"] for result in json.loads(output)] == TASKS
    for task, result in saved(tmp_path).items():
        alone = undisturbed[task]
        assert result.signature == alone.signature
        # An effect is a mean of scores, and so has their rounding.
        assert result.metrics == {n: pytest.approx(m, abs=1e-4) for n, m in alone.metrics.items()}
        for found, expected in zip(result.items, undisturbed[task].items, strict=True):
            for name, value in expected.items():
                numeric = isinstance(value, float) or name == "logprobs"
                assert found[name] == (pytest.approx(value, abs=1e-3) if numeric else value)


def test_two_runs_can_share_a_folder(causal_folder, undisturbed, tmp_path):
    runs = [start(causal_folder, tmp_path) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert first == second
    assert saved(tmp_path) == undisturbed


@pytest.mark.parametrize("attempt", range(KILLS))
def test_a_killed_run_carries_on(causal_folder, undisturbed, tmp_path, attempt):
    rng, run = random.Random(attempt), start(causal_folder, tmp_path)
    # Counted from the start of a task, so that the kill lands in the work and not in the imports.
    task = rng.choice(TASKS)
    next(line for line in run.stderr if line.startswith(f"Running {task}"))
    time.sleep(rng.random() * (1.5 if task == TASKS[0] else 0.1))
    run.send_signal(signal.SIGINT if attempt % 2 else signal.SIGKILL)
    assert "Traceback" not in run.communicate()[1] or run.returncode == -signal.SIGINT
    kept = saved(tmp_path)
    assert set(kept) >= set(TASKS[: TASKS.index(task)])
    assert all(result == undisturbed[name] for name, result in kept.items())
    eb.evaluate(causal_folder, TASKS, limit=LIMIT, output_dir=tmp_path)
    assert saved(tmp_path) == undisturbed
    assert list(tmp_path.rglob("*.partial")) == []
