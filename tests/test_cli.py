import configparser
import json
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ellipsis_bench.cli import app
from ellipsis_bench.running.distributed import Processes

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(causal_folder, tmp_path, no_upstream):
    def run(*arguments):
        common = ["--limit", "2", "-o", str(tmp_path / "results")]
        return CliRunner().invoke(app, ["run", str(causal_folder), *common, *map(str, arguments)])

    return run


def test_without_ellie_the_default_run_says_so_first_and_runs_the_bundled_tasks(run):
    outcome = run()
    assert outcome.exit_code == 0
    assert outcome.stderr.startswith("Leaving out the task ellie. Cannot download")
    assert "ELLIPSIS_BENCH_DATA" in outcome.stderr
    assert outcome.stdout.splitlines()[3].startswith("antecedents accuracy (limit 2): 0.")
    assert "ellie" not in outcome.stdout.replace("test_without_ellie", "")


def test_a_task_that_is_named_fails_without_its_data(run, tmp_path):
    outcome = run("-t", "quintuplets,ellie")
    assert (outcome.exit_code, outcome.stdout) == (1, "")
    assert outcome.stderr.startswith("Error: Cannot download")
    assert not (tmp_path / "results").exists()


def test_with_ellie_the_default_run_has_both(run, data_dir):
    outcome = run("--data-dir", data_dir, "--json")
    assert [result["task"] for result in json.loads(outcome.stdout)] == ["antecedents", "ellie"]


def test_all_is_every_task_of_the_language_that_can_be_run(run):
    outcome = run("-t", "all", "--json")
    tasks = [result["task"] for result in json.loads(outcome.stdout)]
    assert (outcome.exit_code, tasks) == (0, ["antecedents", "quintuplets", "crossed"])
    assert "Leaving out the task blimp-ellipsis" in outcome.stderr


def test_a_model_that_fails_does_not_lose_the_others(run, masked_folder, tmp_path):
    outcome = run(tmp_path / "missing", masked_folder, "-t", "quintuplets", "--json")
    assert outcome.exit_code == 1
    assert "missing is not a folder" in outcome.stderr
    assert [result["kind"] for result in json.loads(outcome.stdout)] == ["causal", "masked"]


@pytest.mark.parametrize("name", ["elie", ","])
def test_an_unknown_task_is_named(run, name):
    outcome = run("-t", name)
    assert outcome.exit_code == 1
    assert f"no task {name!r}. The tasks are antecedents, ellie" in outcome.stderr


@pytest.mark.parametrize("command", ["--help", "tasks"])
def test_light_commands_do_not_import_torch(command):
    script = (
        "import sys; from ellipsis_bench.cli import app;"
        f"app([{command!r}], standalone_mode=False);"
        "sys.exit('torch' in sys.modules or 'transformers' in sys.modules)"
    )
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    assert "ellie" in process.stdout.lower()


def test_every_package_folder_is_installed():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    roots = dict(line.split(" = ") for line in setup["options"]["package_dir"].strip().splitlines())
    folders = {
        ".".join([package, *path.parent.relative_to(ROOT / root).parts])
        for package, root in roots.items()
        for path in (ROOT / root).rglob("*")
        if path.suffix in (".py", ".toml", ".md", ".html")
    }
    assert folders == set(setup["options"]["packages"].split())


def test_a_task_that_a_model_cannot_do_does_not_lose_its_others(run):
    outcome = run("-t", "quintuplets,crossed", "--chat")
    assert outcome.exit_code == 1
    assert "no chat template" in outcome.stderr
    assert "task:crossed" in outcome.stdout


def test_tasks_parted_by_a_space_are_caught(run):
    assert "Join tasks with commas" in run("-t", "quintuplets", "crossed").stderr


@pytest.mark.parametrize(
    ("asked", "used"), [(None, "cuda:1"), ("cuda", "cuda:1"), ("cuda:0", "cuda:0"), ("cpu", "cpu")]
)
def test_a_launched_process_takes_its_own_card_unless_a_device_is_named(
    run, monkeypatch, asked, used
):
    processes, devices = Processes(device="cuda:1"), []
    monkeypatch.setattr(
        "ellipsis_bench.cli.evaluation.launched_processes", lambda: nullcontext(processes)
    )
    monkeypatch.setattr(
        "ellipsis_bench.running.runner.Runner.run",
        lambda runner, *_: devices.append(runner.options.device) or [],
    )
    run("-t", "quintuplets", *(["--device", asked] if asked else []))
    assert devices == [used]


def test_a_command_that_loads_a_model_ends_quietly_with_its_status(causal_folder, tmp_path):
    (file := tmp_path / "lines.txt").write_text("Bo did too.")
    command = [sys.executable, "-m", "ellipsis_bench", "score", causal_folder, file]
    process = subprocess.run(command, capture_output=True, text=True)
    assert (process.returncode, len(process.stdout.splitlines())) == (0, 2)
    assert process.stderr.splitlines()[-1] == "Scoring 1 sentences"
    assert subprocess.run([*command[:3], "report"], cwd=tmp_path).returncode == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_a_failure():
    with Path("/dev/full").open("w") as full:
        assert subprocess.run(
            [sys.executable, "-m", "ellipsis_bench", "cite"], stdout=full
        ).returncode


def test_what_a_gpu_host_imports_needs_no_library_that_it_lacks():
    """Python 3.12 runs every import at once."""
    script = """
import sys
sys.set_lazy_imports_filter(lambda *_: False)
lacking = "chardet conllu datasets evaluate lemminflect nltk openpyxl pooch"
sys.modules.update(dict.fromkeys(lacking.split()))
import ellipsis_bench as eb, benchmarks.scoring, benchmarks.three_tasks, benchmarks.random_model
eb.load_model, eb.evaluate, eb.score
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
