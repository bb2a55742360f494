"""A server on loopback for what llama-server will not do: fail, think, or echo as vLLM does."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import reference


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.keys = [], set()
        self.fault = lambda body: None  # or a status, a reply and perhaps headers
        self.message = lambda body: ({"content": "A"}, "stop")
        self.calls_itself = "mock-1"
        self.model = self.tokenizer = None  # to echo with
        self.start = [1]

    def handle_error(self, *args):
        """A client that has timed out is gone."""

    def answer(self, path, body):
        if body is None:
            return 200, {"data": [{"id": "mock", "root": "/home/someone/run7/weights"}]}
        self.requests.append(body)
        if fault := self.fault(body):
            return fault
        if path.endswith("/chat/completions"):
            message, reason = self.message(body)
            choice = {"message": message, "finish_reason": reason}
        elif self.model is not None:
            choice = self._completion(body)
        else:
            return 404, {"error": {"message": "This is a chat model."}}
        return 200, {"model": self.calls_itself, "choices": [choice]}

    def _completion(self, body):
        ids = self.start + self.tokenizer(body["prompt"]).input_ids
        if not body.get("echo"):
            return {"text": reference.greedy(self.model, self.tokenizer, ids, body["max_tokens"])}
        ids = [*ids, 5]
        logprobs = [None, *reference.causal_logprobs(self.model, ids)]
        tokens = [self.tokenizer.decode([token]) for token in ids]
        return {"text": "", "logprobs": {"tokens": tokens, "token_logprobs": logprobs}}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        self.server.keys.add(self.headers.get("Authorization"))
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply, *headers = self.server.answer(
            self.path.partition("?")[0], json.loads(sent or "null")
        )
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for header in ({"Content-Length": len(content)} | dict(*headers)).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = respond

    def log_message(self, *args):
        pass


@contextmanager
def running():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
