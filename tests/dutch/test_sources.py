"""Finding the pinned files. Downloads come from a loopback server that the tests start."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from dutch_ellipsis_cfg import DataError, sources

CONTENT = b"# a stand-in for a treebank\n"


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """The one pinned file, in a folder that is both served and laid out as a data folder."""
    file = tmp_path / "upstream" / "ud" / "nl.conllu"
    file.parent.mkdir(parents=True)
    file.write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=file.parents[1])
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(sources, "BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(
            sources, "PINNED", {"ud/nl.conllu": hashlib.sha256(CONTENT).hexdigest()}
        )
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / name)
        monkeypatch.delenv(sources.DATA_VARIABLE, raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield file
        server.shutdown()


def test_a_download_is_cached(upstream, tmp_path):
    [path] = sources.pinned_files()
    assert (path, path.read_bytes()) == (tmp_path / "ellipsis-bench" / "ud" / "nl.conllu", CONTENT)
    upstream.unlink()
    assert sources.pinned_files() == [path]


def test_a_data_folder_is_used_instead(upstream, tmp_path, monkeypatch):
    monkeypatch.setenv(sources.DATA_VARIABLE, str(upstream.parents[1]))
    assert sources.pinned_files() == [upstream]
    monkeypatch.setenv(sources.DATA_VARIABLE, str(tmp_path / "overridden"))
    assert sources.pinned_files(upstream.parents[1]) == [upstream]
    assert [path.name for path in tmp_path.iterdir()] == ["upstream"]


@pytest.mark.parametrize("local", [True, False])
def test_a_changed_or_missing_file_is_refused(upstream, local):
    folder = upstream.parents[1] if local else None
    upstream.write_bytes(b"changed")
    with pytest.raises(DataError, match="pinned SHA-256"):
        sources.pinned_files(folder)
    upstream.unlink()
    with pytest.raises(DataError, match="Cannot read" if local else "Cannot download"):
        sources.pinned_files(folder)
