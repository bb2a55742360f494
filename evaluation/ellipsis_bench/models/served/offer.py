"""Find out what a server gives, by asking it."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from statistics import median
from typing import Any
from urllib.parse import quote

from ellipsis_bench.errors import BenchError, TooLong
from ellipsis_bench.models.answers import THINKING_TOKENS
from ellipsis_bench.models.folders import telling_end
from ellipsis_bench.models.served import replies
from ellipsis_bench.models.served.client import Client, Refused

COMPLETIONS, CHAT = "/completions", "/chat/completions"
SAMPLE = "The keeper of the old lighthouse counted seven ships, and his daughter counted"
QUESTION = "Say yes or no: is a week longer than a day?"
TOP_TOKENS = (1000, 100, 20, 10, 5)  # servers differ in how many they allow
SAMPLED_TOKENS = 5
SAMPLINGS = 3  # so that one noisy reply does not pass for another model
LETTER_TOKENS = 3  # at most, of a prompt of one letter: a start token, a space, and the letter
ROOMS = tuple(THINKING_TOKENS >> n for n in range(4))  # a limit must fit in the context
GREEDY: tuple[dict[str, Any], ...] = ({"temperature": 0}, {})
PATH = re.compile(r"^[/~.]|\\|/.*/|^\w:/")
UNREADABLE = (LookupError, TypeError, ValueError, AttributeError)

Body = dict[str, Any]


@dataclass
class Offer:
    """How to ask for each thing that the server gives."""

    client: Client
    name: str
    report: dict[str, Any] = field(default_factory=dict)  # what it says of its model
    start: str = ""  # a start token that we must write, since the server adds none
    echo: Body | None = None
    top: Body | None = None
    takes_top_k: bool = False
    chat: Body | None = None
    limit_name: str | None = None  # what it calls a chat's max_tokens
    thinks: bool = False
    room: int = ROOMS[2]
    no_chat: str = ""  # why not
    chat_failed = False  # by a fault that may pass, and not by a refusal
    scores_first_token: bool = False
    _faults: list[str] = field(default_factory=list)

    @property
    def method(self) -> str:
        """The best that it gives, as the signature names it."""
        best = "prompt-logprobs" if self.echo else "chat"
        best = f"top-{self.top['logprobs']}-logprobs" if self.top else best
        lacks = ",no-temperature" * (self.chat == {})
        return best + lacks + ",no-top-k" * bool(self.echo and not self.takes_top_k)

    def completion(self, prompt: str, start: bool = True, **settings: Any) -> Body:
        return {"model": self.name, "prompt": self.start * start + prompt, **settings}

    def turn(self, question: str, limit: int) -> Body:
        body = {"model": self.name, "messages": [{"role": "user", "content": question}]}
        return body | (self.chat or {}) | ({self.limit_name: limit} if self.limit_name else {})

    def sample(self) -> list[float]:
        """Some log-probabilities, by which to notice another model under the same name."""
        if not (settings := self.echo or self.top):
            return []
        body = self.completion(SAMPLE, **settings)
        found = [self._logprobs(self.client.ask(COMPLETIONS, body)) for _ in range(SAMPLINGS)]
        return [*map(median, zip(*found, strict=False))]

    def _logprobs(self, reply: Any) -> list[float]:
        try:
            if self.top:
                return sorted(replies.next_tokens(reply).values(), reverse=True)[:SAMPLED_TOKENS]
            return replies.prompt_logprobs(reply, self.start + SAMPLE)["logprobs"][1:]
        except UNREADABLE as error:
            raise BenchError(unreadable(error)) from None

    def survey(self) -> None:
        listed = self._list_models()
        if self.report.get("owned_by") == "llamacpp":
            self._find_start()
        self._try_completions()
        try:
            self._try_chat()
        except BenchError as error:  # a base model's chat can crash a server that scores well
            if not (self.echo or self.top):
                raise
            self.chat, self.no_chat, self.chat_failed = None, str(error), True
        if not (self.echo or self.top or self.chat is not None):
            known = f" It lists {', '.join(listed[:10])}." * (
                self.name not in listed and bool(listed)
            )
            raise BenchError(f"{self.name} cannot be evaluated. {self.no_chat}{known}")

    def _list_models(self) -> list[str]:
        try:
            listed = {m["id"]: m for m in self.client.ask("/models", retries=2)["data"]}
        except (Refused, KeyError, TypeError):  # not every server has a list
            return []
        # llama.cpp answers to any name with its one model. A list's dates are those of the request.
        entry = listed.get(self.name) or (next(iter(listed.values())) if len(listed) == 1 else {})
        self.report |= {n: entry[n] for n in ("owned_by", "root", "parent") if entry.get(n)}
        meta = entry.get("meta") or {}
        self.report |= {n: meta[n] for n in ("n_params", "size") if n in meta}
        return list(listed)

    def _find_start(self) -> None:
        """llama.cpp adds one only if the tokenizer does, and a local model always gets one."""
        body = {"model": self.name, "content": "", "add_special": True}
        with suppress(Refused, KeyError):
            if not self.client.ask(f"{self.client.root}/tokenize", body)["tokens"]:
                props = self.client.ask(f"{self.client.root}/props?model={quote(self.name)}")
                self.start = self.report["start"] = props["bos_token"] or props["eos_token"]

    def _try_completions(self) -> None:
        def echoes(reply: Any) -> None:
            found = replies.prompt_logprobs(reply, self.start + SAMPLE)
            self.scores_first_token = bool(self.start) or found["logprobs"][0] is not None

        def lists(reply: Any) -> None:
            # Some servers put a completion's prompt in the chat template, and so answer it.
            used = (reply.get("usage") or {}).get("prompt_tokens", 0)
            if len(replies.next_tokens(reply)) < 2 or used > LETTER_TOKENS:
                raise ValueError("it gives no log-probabilities of a plain prompt's next token")

        one = [{"max_tokens": 1, **greedy} for greedy in GREEDY]
        ask = partial(self._first, COMPLETIONS, lambda each: self.completion(SAMPLE, **each))
        self.echo = ask((each | {"echo": True, "logprobs": 1} for each in one), echoes)
        if self.echo:
            self.takes_top_k = bool(ask([{"max_tokens": 1, "top_k": 3}], replies.completion))
        else:
            ways = (each | {"logprobs": k} for each, k in product(one, TOP_TOKENS))
            self.top = self._first(
                COMPLETIONS, lambda way: self.completion("I", **way), ways, lists
            )

    def _try_chat(self) -> None:
        turns: list[dict[str, Any]] = []

        def read(reply: Any) -> None:
            turns.append(replies.chat_turn(reply))

        def body(settings: tuple[Body, str | None]) -> Body:
            self.chat, self.limit_name = settings
            return self.turn(QUESTION, 16)

        self._faults.clear()
        names = ("max_tokens", "max_completion_tokens", None)
        if self._first(CHAT, body, product(GREEDY, names), read):
            # A template may open the thought itself, so that only its end shows. llama.cpp tells.
            if (
                turns[0]["full"]
                and not turns[0]["cut"]
                and self.report.get("owned_by") != "llamacpp"
            ):
                self._first(CHAT, partial(self.turn, QUESTION), ROOMS[-1:], read)
            self.thinks = turns[-1]["thought"] or turns[-1]["cut"]
            if self.thinks:
                self.room = self._first(CHAT, partial(self.turn, QUESTION), ROOMS, read) or 0
            if turns[-1]["answer"].strip() and self.room:
                return
            fault = "was cut off in mid-thought" if turns[-1]["cut"] else "is empty"
            self._faults.append(f"The server's reply to a simple question {fault}.")
        self.chat, self.no_chat = None, self._faults[-1]

    def _first[T](
        self, path: str, body: Callable[[T], Body], ways: Iterable[T], read: Callable[[Any], Any]
    ) -> T | None:
        """The first way of asking that the server takes, and answers as it should."""
        for way in ways:
            try:
                reply = self.client.ask(path, body(way))
            except (Refused, TooLong) as refusal:
                self._faults.append(str(refusal))
                continue
            try:
                read(reply)
            except UNREADABLE as error:
                self._faults.append(unreadable(error))
                continue
            self.report |= {n: reply[n] for n in ("model", "system_fingerprint") if reply.get(n)}
            return way
        return None


def unreadable(error: Exception) -> str:
    cause = error if isinstance(error, ValueError) else "it is empty, or lacks a part"
    return f"The server's reply cannot be used: {cause}."


def without_paths(value: Any) -> Any:
    """Results get shared, and a server may name its model by a path."""
    if not (isinstance(value, str) and PATH.search(value)):
        return value
    return "/".join(telling_end([part for part in re.split(r"[/\\]", value) if part])) or "model"
