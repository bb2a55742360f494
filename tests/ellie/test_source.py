import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ellie_dataset import DataError
from ellie_dataset.upstream import ellie as source
from ellie_dataset.upstream import pinned as upstream

CONTENT = b'ID,Sentence\r\n1,"Ann fed the cat, and Bo the dog."\r\n'
ROWS = [{"ID": "1", "Sentence": "Ann fed the cat, and Bo the dog."}]
NAME = "folder/table.csv"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def pinned(no_upstream, monkeypatch):
    monkeypatch.setitem(source.ELLIE.sha256, NAME, hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def server(pinned, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = [], 200, CONTENT
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(upstream, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_good_file_is_downloaded_once(server):
    assert source.read_table(NAME) == source.read_table(NAME) == ROWS
    assert server.requests == [f"/{source.ELLIE.repository}/{source.ELLIE.commit}/{NAME}"]


def test_a_damaged_cache_is_replaced(server, tmp_path):
    source.read_table(NAME)
    cached(tmp_path)[0].write_bytes(b"damaged")
    assert source.read_table(NAME) == ROWS


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, CONTENT.replace(b"cat", b"bat"), "pinned SHA-256"),
        (200, CONTENT[:20], "Cannot download"),
        (404, CONTENT, "Cannot download"),
    ],
    ids=["wrong hash", "cut short", "not found"],
)
def test_a_bad_download_is_not_kept_and_the_next_succeeds(server, tmp_path, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(DataError, match=message):
        source.read_table(NAME)
    assert cached(tmp_path) == []
    server.status, server.body = 200, CONTENT
    assert source.read_table(NAME) == ROWS


def test_an_unreachable_source_names_the_remedy():
    with pytest.raises(DataError, match=r"Cannot download.*--data-dir"):
        source.read_table(NAME)


def test_a_local_folder_is_read_checked_and_never_filled(server, tmp_path, monkeypatch):
    folder = tmp_path / "data"
    with pytest.raises(DataError, match="Cannot read"):
        source.read_table(NAME, folder)
    assert not folder.exists()
    path = folder / "ellie" / NAME
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    monkeypatch.setenv("ELLIPSIS_BENCH_DATA", str(folder))
    assert source.read_table(NAME) == ROWS
    path.write_bytes(CONTENT + b"2,edited\r\n")
    with pytest.raises(DataError, match="SHA-256 differs"):
        source.read_table(NAME)
    assert server.requests == []
