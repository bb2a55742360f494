import copy
import os
import subprocess
import sys
import threading

import evaluate
import pytest

from ellipsis_bench.version import TAG
from hub_stand_in import Hub, Repository

SOME = ("--only", "quintuplets,verb_retrieval")
DATASET, METRIC = "datasets/lab/quintuplets", "spaces/lab/verb_retrieval"
WITH_ONE_BUNDLED_MODEL = """
from ellipsis_bench.__main__ import main
from ellipsis_bench.results import lookup
folder = lookup.bundled_folder() / "distilbert__distilgpt2"
lookup.bundled_folder = lambda: folder
main()
"""


@pytest.fixture
def hub():
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def publish(hub, tmp_path):
    """A process of its own, since the client reads its endpoint on import."""

    def publish(*arguments, token="hf_test"):
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path), "HF_TOKEN": token}
        command = [sys.executable, "-c", WITH_ONE_BUNDLED_MODEL, "publish", "lab", *arguments]
        return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)

    return publish


def test_each_repository_gets_one_tagged_commit_and_a_rerun_changes_nothing(publish, hub, tmp_path):
    assert publish(*SOME).returncode == 0
    assert list(hub.repositories) == [DATASET, METRIC]
    for repository in hub.repositories.values():
        assert (repository.private, len(repository.commits), repository.tags) == (
            False,
            1,
            {TAG: 0},
        )
    assert hub.repositories[DATASET].commits[0]["quintuplets/test.parquet"].startswith(b"PAR1")
    script = tmp_path / "verb_retrieval.py"
    script.write_bytes(hub.repositories[METRIC].commits[0][script.name])
    assert evaluate.load(str(script)).compute(predictions=[["fed"]], references=["feed"]) == {
        "accuracy": 1
    }
    for name in ("quintuplets/test.parquet", "ellipsis-bench.json"):  # as another pyarrow's would
        hub.repositories[DATASET].commits[0][name] += b" "
    before = copy.deepcopy(hub.repositories)
    assert publish(*SOME).stdout.count("Already published") == 2
    assert hub.repositories == before


def test_the_leaderboard_shows_own_results_only_if_asked_and_can_grow(publish, hub, saved):
    for arguments in ((), (), ("--results", saved / "causal")):
        assert publish("--only", "leaderboard", *arguments).returncode == 0
    space = hub.repositories["spaces/lab/ellipsis-bench-leaderboard"]
    assert [b'data-name="causal"' in files["index.html"] for files in space.commits] == [
        False,
        True,
    ]
    assert b"sdk: static" in space.commits[0]["README.md"]
    assert space.tags == {}


def test_ellie_is_private_unless_the_user_says_otherwise(publish, hub, data_dir):
    assert publish("--data-dir", data_dir).returncode == 0
    assert [name for name, r in hub.repositories.items() if r.private] == ["datasets/lab/ellie"]
    hub.repositories = {"datasets/lab/ellie": Repository(private=False)}
    assert "is public" in publish("--data-dir", data_dir).stderr
    assert hub.repositories == {"datasets/lab/ellie": Repository(private=False)}
    assert publish("--data-dir", data_dir, "--only", "ellie", "--public-ellie").returncode == 0
    assert hub.repositories["datasets/lab/ellie"].tags == {TAG: 0}


def test_a_private_repository_is_not_reported_as_public(publish, hub):
    hub.repositories[METRIC] = Repository(private=True)
    assert "is private" in publish("--only", "verb_retrieval").stderr


def test_with_no_token_only_a_dry_run_works(publish, hub):
    refused, dry = publish(*SOME, token=""), publish(*SOME, "--dry-run", token="")
    assert (refused.returncode, dry.returncode) == (1, 0)
    assert "hf auth login" in refused.stderr
    assert f"Would publish dataset lab/quintuplets (public, {TAG}): README.md" in dry.stdout
    assert hub.repositories == {}


@pytest.mark.parametrize(
    ("file", "cause"), [("ellipsis-bench.json", "never moved"), ("app.py", "not ours")]
)
def test_other_files_stop_everything_before_any_upload(publish, hub, file, cause):
    hub.repositories[METRIC] = Repository(False, [{file: b"{}"}], {TAG: 0})
    before, outcome = copy.deepcopy(hub.repositories), publish(*SOME)
    assert outcome.returncode == 1
    assert cause in outcome.stderr
    assert hub.repositories == before


@pytest.mark.parametrize("step", ["commit", "tag"])
def test_a_rerun_carries_on_after_a_failure_halfway(publish, hub, step):
    hub.fail_once = f"verb_retrieval/{step}"
    failed = publish(*SOME)
    assert failed.returncode == 1
    assert "same command again" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert [bool(repository.tags) for repository in hub.repositories.values()] == [True, False]
    assert publish(*SOME).returncode == 0
    assert len(hub.repositories[DATASET].commits) == 1
    assert TAG in hub.repositories[METRIC].tags
