"""Our client beside lm-eval's, each with its defaults, on a server that takes 100 ms to answer.

    python -m benchmarks.server [-n 200]

The server is a stand-in on loopback, in a process of its own, and computes nothing.
"""

import argparse
import json
import multiprocessing
import re
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import ellipsis_bench as eb
from benchmarks.inputs import texts
from benchmarks.measuring import timed
from ellipsis_bench.models import ModelOptions

LATENCY = 0.1
TOKENIZER = "openai-community/gpt2"  # lm-eval's client sends token ids


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.send(200, {"data": [{"id": "model"}]})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        time.sleep(LATENCY)
        if (prompt := body.get("prompt")) is None:
            return self.send(404, {"error": {"message": "This model does not chat."}})
        if isinstance(prompt, str):
            tokens = ["<s>", *re.findall(r"\s*\S+", prompt), "."]
        else:
            tokens = [*map(str, prompt[0] if isinstance(prompt[0], list) else prompt), "."]
        logprobs = {
            "tokens": tokens,
            "token_logprobs": [None] + [-1.0] * len(tokens[1:]),
            "top_logprobs": [None] + [{token: -1.0} for token in tokens[1:]],
        }
        return self.send(200, {"choices": [{"index": 0, "text": "", "logprobs": logprobs}]})

    def send(self, status: int, reply: Any) -> None:
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args: Any) -> None:
        pass


def serve(ports: Any) -> None:
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        ports.put(server.server_port)
        server.serve_forever()


def main() -> None:
    from lm_eval.api.instance import Instance
    from lm_eval.models.openai_completions import LocalCompletionsAPI

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", "--size", type=int, default=200, help="how many texts")
    sentences = texts("unrelated", parser.parse_args().size)
    multiprocessing.Process(
        target=serve, args=[ports := multiprocessing.Queue()], daemon=True
    ).start()
    url = f"http://127.0.0.1:{ports.get()}/v1"
    ours, _ = timed(partial(eb.load_model("model", base_url=url).score, sentences))
    peer = LocalCompletionsAPI(base_url=f"{url}/completions", model="model", tokenizer=TOKENIZER)
    requests = [Instance("loglikelihood", {}, ("", text), 0) for text in sentences]
    theirs, _ = timed(partial(peer.loglikelihood, requests, disable_tqdm=True))
    least = len(sentences) * LATENCY / ModelOptions.concurrency
    print(
        f"{len(sentences)} texts: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.2f}x; "
        f"{least / ours:.0%} of what {ModelOptions.concurrency} requests at a time allow"
    )


if __name__ == "__main__":
    main()
