"""Enough of the Hub's HTTP interface, on loopback, for the real client to publish to."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Repository:
    private: bool
    commits: list = field(default_factory=list)  # the files of each
    tags: dict = field(default_factory=dict)  # the number of each one's commit


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.fail_once = None  # a part of the path of a request to refuse

    def answer(self, method, path, body):
        if self.fail_once and self.fail_once in path:
            self.fail_once = None
            return 400, {"error": "The stand-in refuses."}
        if path == "/api/repos/create":
            request = json.loads(body)
            name = f"{request['type']}s/{request['organization']}/{request['name']}"
            private = request.get("private") or request.get("visibility") == "private"
            self.repositories.setdefault(name, Repository(private))
            return 200, {"url": f"{self.url}/{name}"}
        if not (match := re.fullmatch(r"/api/(\w+/[^/]+/[^/]+)/?(\w*)/?(.*)", path)):
            return 200, {}
        name, action, revision = match.groups()
        if (repository := self.repositories.get(name)) is None:
            return 404, {"error": "Repository not found"}
        return 200, getattr(self, f"_{action or 'info'}")(name, repository, revision, body)

    def _info(self, name, repository, revision, body):
        return {"id": name.split("/", 1)[1], "private": repository.private}

    def _refs(self, name, repository, revision, body):
        tags = [
            {"name": tag, "ref": tag, "targetCommit": str(n)} for tag, n in repository.tags.items()
        ]
        return {"branches": [], "converts": [], "tags": tags}

    def _tree(self, name, repository, revision, body):
        return [
            {"type": "file", "path": path, "size": len(content), "oid": _blob_id(content)}
            for path, content in (repository.commits or [{}])[
                repository.tags.get(revision, -1)
            ].items()
        ]

    def _preupload(self, name, repository, revision, body):
        paths = [file["path"] for file in json.loads(body)["files"]]
        return {
            "files": [{"path": p, "uploadMode": "regular", "shouldIgnore": False} for p in paths]
        }

    def _commit(self, name, repository, revision, body):
        files = [
            line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"
        ]
        repository.commits.append(
            {file["path"]: base64.b64decode(file["content"]) for file in files}
        )
        oid = f"{len(repository.commits) - 1:040}"
        return {"commitUrl": f"{self.url}/{name}/commit/{oid}", "commitOid": oid}

    def _tag(self, name, repository, revision, body):
        repository.tags[json.loads(body)["tag"]] = int(revision)
        return {}


def _blob_id(content):
    return hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.answer(self.command, self.path.partition("?")[0], body)
        content = json.dumps(answer).encode()
        self.send_response(status)
        if status == 404:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = respond

    def log_message(self, *args):
        pass
