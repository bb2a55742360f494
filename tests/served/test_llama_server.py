"""SmolLM2-135M as a GGUF file: on a real llama-server, and loaded here."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import gguf
import numpy as np
import pytest
import requests

import ellie_dataset
import ellipsis_bench as eb
import tiny
import to_gguf
from ellipsis_bench.reports.submission import submit
from ellipsis_bench.results.lookup import bundled_folder

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
VARIANTS = ellie_dataset.antecedents()
SETS = {item.set for item in VARIANTS[::220]}
ITEMS = [
    {name: getattr(item, name) for name in ("text", "right", "wrong", "set", "family")}
    for item in VARIANTS
    if item.set in SETS
]

pytestmark = pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server")


@contextmanager
def serving(file):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        "llama-server",
        "-m",
        file,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--offline",
        "-t",
        1,
    ]
    with subprocess.Popen([*map(str, command)], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(requests.ConnectionError):
                    if requests.get(f"http://127.0.0.1:{port}/health").ok:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return to_gguf.convert_checkpoint(NAME, tmp_path_factory.mktemp("gguf") / "smol.gguf")


@pytest.fixture(scope="module")
def url(file):
    with serving(file) as url:
        yield url


@pytest.fixture(scope="module")
def lm():
    return eb.load_model(NAME)


@pytest.fixture(scope="module")
def local(lm):
    return eb.evaluate(lm, items=ITEMS, output_dir=None)[0]


@pytest.mark.slow
def test_the_file_scores_as_its_checkpoint_does(file, local, tmp_path):
    [result] = eb.evaluate(file, items=ITEMS, output_dir=tmp_path)
    assert result.settings["dtype"] == "gguf-F32"
    margins = [[record["margin"] for record in each.items] for each in (result, local)]
    assert margins[0] == pytest.approx(margins[1], abs=1e-4)


def test_a_killed_run_carries_on_and_agrees_with_the_local_model(url, local, tmp_path):
    (items := tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, ITEMS)))
    command = [sys.executable, "-m", "ellipsis_bench", "run", "smol", "--base-url", url]
    command += ["--items", items, "-o", tmp_path]

    def kept():
        return sum(path.read_bytes().count(b"}") for path in tmp_path.glob("*/*.replies"))

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while kept() < 30 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    answered = kept()
    again = subprocess.run(command, capture_output=True, text=True, check=True)
    assert f"of which {answered} were answered before" in again.stderr
    assert "accuracy_partial" in again.stdout
    assert "only a part of the task" in again.stdout

    result = eb.load_result(next(tmp_path.glob("smol/*.json")))
    assert result.settings["server"] == "top-1000-logprobs"
    assert result.metrics.keys() == {"accuracy_partial", "effect_partial", "scored"}
    pairs = zip(result.items, local.items, strict=True)
    scored = [(a["margin"], b["margin"]) for a, b in pairs if a["margin"] is not None]
    assert len(ITEMS) / 2 < len(scored) < len(ITEMS)
    assert max(abs(served - own) for served, own in scored) < 0.02
    assert eb.report(result, tmp_path / "report")
    assert "no score in common" in eb.compare(result, local).verdict
    with pytest.raises(eb.BenchError, match="no result to rank"):
        eb.leaderboard(result, tmp_path / "site", bundled=False)
    whole = eb.load_result(next(bundled_folder().glob("*/antecedents-*.json")))
    whole.metrics.update(result.metrics)
    with pytest.raises(eb.BenchError, match="only a part"):
        list(submit(whole, tmp_path / "board", tmp_path))


def test_what_the_list_lacks_gets_no_score_and_chat_is_the_local_one(url, lm):
    served = eb.load_model("smol", base_url=url)
    texts = ["Ann fed the ___.", "Ann fed the ___.", "Ann fed the ___ at noon."]
    options = [("cat", "dog"), ("cat", "Zyzzyva"), ("cat", "dog")]
    expected = pytest.approx(lm.choose(texts, options)[0], abs=0.02)
    assert served.choose(texts, options) == [expected, None, None]
    questions = ["What is the capital of France?"]
    assert served.chat(questions, max_new_tokens=6) == lm.chat(questions, max_new_tokens=6)
    with pytest.raises(eb.BenchError, match="no prompt log-probabilities"):
        served.score(texts)


def linear(writer):
    writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
    writer.add_rope_scaling_factor(8.0)


def by_frequency(writer):
    writer.add_tensor("rope_freqs.weight", np.linspace(1, 32, 16, dtype=np.float32))


@pytest.mark.parametrize("scaling", [linear, by_frequency])
def test_a_files_scaled_positions_are_those_of_llama_cpp(scaling, tmp_path):
    model = tiny.causal("llama", hidden_size=128, head_dim=32)
    model.apply(lambda layer: hasattr(layer, "in_features") and layer.weight.data.mul_(0.4))
    file = to_gguf.convert(model, tiny.bpe(), tmp_path / "tiny.gguf", change=scaling)
    choice = ["Ann fed the cat, and Bo the ___."], [("cat", "dog")]
    with serving(file) as url:
        [expected] = eb.load_model("tiny", base_url=url).choose(*choice)
    assert eb.load_model(file).choose(*choice) == [pytest.approx(expected, abs=0.01)]
    unscaled = eb.load_model(model, tokenizer=tiny.bpe()).choose(*choice)
    assert unscaled != [pytest.approx(expected, abs=0.03)]
