"""Send many requests at once, and keep each reply as it arrives."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ellipsis_bench.errors import BenchError
from ellipsis_bench.progress import advance


class Request(NamedTuple):
    path: str
    body: dict[str, Any]
    read: Callable[[Any], Any]  # takes from a reply the little that is needed, as JSON
    stand_in: Any = ""  # for what it reads, while requests are only counted
    about: Any = None  # what else decides what it reads

    @property
    def key(self) -> str:
        text = json.dumps([self.path, self.body, self.about], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:32]


class Sender:
    def __init__(self, send: Callable[[Request], Any], concurrency: int) -> None:
        self._send, self._concurrency = send, concurrency
        self._replies: dict[str, Any] = {}
        self._file: Path | None = None
        self._counted: dict[str, bool] | None = None
        self._lock = threading.Lock()

    @contextmanager
    def keeping(self, file: Path | None) -> Iterator[None]:
        """Inside, replies are written to the file, and those already in it are not asked for."""
        self._file = file
        for line in file.read_bytes().splitlines() if file and file.exists() else ():
            with suppress(ValueError):  # a kill may have cut one short
                self._replies.update(json.loads(line))
        try:
            yield
        finally:
            self._file, self._replies = None, {}

    def count(self, work: Callable[[], object]) -> tuple[int, int]:
        """How many requests the work takes, and how many of those have their reply."""
        counted: dict[str, bool] = {}
        self._counted = counted
        try:
            with suppress(BenchError):  # stand-ins are no real replies; a real fault comes again
                work()
        finally:
            self._counted = None
        return len(counted), sum(counted.values())

    def replies(self, requests: Sequence[Request]) -> list[Any]:
        keys = [request.key for request in requests]
        found = {key: self._replies[key] for key in keys if self._replies.get(key) is not None}
        if self._counted is not None:
            self._counted |= {key: key in found for key in keys}
            return [request.stand_in for request in requests]
        waiting = {k: request for k, request in zip(keys, requests, strict=True) if k not in found}
        total, failed = len(found) + len(waiting), threading.Event()
        advance(len(found) / (total or 1))

        def fetch(key: str) -> None:
            try:
                if not failed.is_set():
                    found[key] = self._send(waiting[key])
                    self._keep(key, found[key])
            except BaseException:
                failed.set()
                raise

        # Prompts that begin alike go one after another, since servers cache a prompt's opening.
        order = sorted(waiting, key=lambda key: repr(waiting[key].body))
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                for done in as_completed([pool.submit(fetch, key) for key in order]):
                    done.result()
                    advance(1 / total)
            finally:
                failed.set()  # those under way still end, and are kept
        return [found[key] for key in keys]

    def forget(self, requests: Iterable[Request]) -> None:
        """So that the same command asks again, once the server has been set right."""
        for request in requests:
            self._keep(request.key, None)

    def _keep(self, key: str, reply: Any) -> None:
        if self._file:
            with self._lock, self._file.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps({key: reply}))
                self._replies[key] = reply
