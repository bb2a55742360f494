import gc
import logging
import os
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

with suppress(ImportError):  # GPU hosts lack it
    import pooch  # noqa: F401 (its logger keeps the stderr of its import, and not some test's)

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

# Before datasets and evaluate read them: no user's cache, and no download counter on another host.
CACHES = tempfile.TemporaryDirectory()
for name in ("HF_DATASETS_CACHE", "HF_METRICS_CACHE", "HF_MODULES_CACHE"):
    os.environ[name] = CACHES.name
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
# Some tests download through transformers alone, without the cap in models/local/hub.py.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "86400"

# Each worker has a core. This too must be set before torch is imported.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"

# As in the command's main, which gives the reasons.
gc.set_threshold(50_000, 20, 100)
bytes(31 * 2**20)

DATA = os.environ.get("ELLIPSIS_BENCH_DATA")


@pytest.fixture(scope="session")
def data_dir():
    if not DATA:
        pytest.skip("needs upstream data: set ELLIPSIS_BENCH_DATA")
    return Path(DATA).resolve()


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}/"


@pytest.fixture
def no_upstream(monkeypatch, tmp_path, closed_port):
    """No local copy, an empty cache, and a source that cannot be reached."""
    monkeypatch.delenv("ELLIPSIS_BENCH_DATA", raising=False)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setattr("ellie_dataset.upstream.pinned.BASE_URL", closed_port)


@pytest.fixture(scope="session")
def causal_folder(tmp_path_factory):
    import tiny

    return tiny.save(tiny.causal("gpt2"), tiny.bpe(), tmp_path_factory.mktemp("tiny") / "causal")


@pytest.fixture(scope="session")
def masked_folder(tmp_path_factory):
    import tiny

    folder = tmp_path_factory.mktemp("tiny") / "masked"
    return tiny.save(tiny.masked("bert"), tiny.wordpiece(), folder)


@pytest.fixture(scope="session")
def saved(causal_folder, masked_folder, tmp_path_factory):
    """A results folder: a whole `quintuplets` for the causal model, and limited runs."""
    import ellipsis_bench as eb

    folder = tmp_path_factory.mktemp("saved")
    eb.evaluate(causal_folder, "quintuplets", output_dir=folder)
    for model in (causal_folder, masked_folder):
        eb.evaluate(model, "quintuplets,crossed,dutch-pairs", limit=6, output_dir=folder)
    return folder


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    """Sentences in which the subject is always "de bakker", before or after its verb."""
    rows = []
    for index in range(200):
        other = (
            ["kok", "arts", "boer", "gids"][index % 4]
            + "abcdefghij"[index // 20]
            + "klmno"[index // 4 % 5]
        )
        phrases = [("bakker", "nsubj"), (other, "obj")][:: 1 if index % 3 else -1]
        (first, first_role), (second, second_role) = phrases
        words = [
            ("de", "DET", 2, "det"),
            (first, "NOUN", 3, first_role),
            ("groet", "VERB", 0, "root"),
        ]
        words += [("de", "DET", 5, "det"), (second, "NOUN", 3, second_role)]
        rows += [f"# sent_id = {index}"]
        for number, (form, tag, head, role) in enumerate(words, 1):
            rows.append(f"{number}\t{form}\t{form}\t{tag}\t_\t_\t{head}\t{role}\t{head}:{role}\t_")
        rows.append("")
    path = tmp_path_factory.mktemp("treebank") / "own.conllu"
    path.write_text("\n".join(rows) + "\n")
    return path


@pytest.fixture
def short_leaderboard(monkeypatch):
    """One bundled model's results, since ranking them all takes ten seconds."""
    folder = Path(__file__).parents[1] / "leaderboard" / "distilbert__distilgpt2"
    monkeypatch.setattr("ellipsis_bench.reports.leaderboard.bundled_folder", lambda: folder)


@pytest.fixture(autouse=True)
def library_logging(monkeypatch):
    """The command line takes over the package's logger; each test starts without that."""
    logger = logging.getLogger("ellipsis_bench")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)
