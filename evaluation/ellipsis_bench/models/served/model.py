"""A model behind a server, which can do what the server gives."""

import hashlib
import json
import logging
import zlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from ellipsis_bench import progress
from ellipsis_bench.errors import BenchError, Unable
from ellipsis_bench.models import (
    ABILITIES,
    Decoding,
    ModelInfo,
    ModelOptions,
    Span,
    TextScore,
    answers,
    as_texts,
    blanks,
    spans_of,
    tokens_of,
)
from ellipsis_bench.models.served import replies
from ellipsis_bench.models.served.client import RESUME, Client
from ellipsis_bench.models.served.offer import (
    CHAT,
    COMPLETIONS,
    UNREADABLE,
    Offer,
    unreadable,
    without_paths,
)
from ellipsis_bench.models.served.requests import Request, Sender

log = logging.getLogger(__name__)


class ServedModel:
    device = "a server"

    def __init__(self, name: str, options: ModelOptions) -> None:
        self._client = Client(options.base_url or "", options.timeout)
        self.offer = Offer(self._client, name)
        self.offer.survey()
        self.sender = Sender(self._send, options.concurrency)
        self.info = self._info()

    @property
    def abilities(self) -> set[str]:
        offer = self.offer
        given = {"score": offer.echo, "complete": offer.echo, "choose": offer.echo or offer.top}
        given["chat"] = (
            {} if offer.chat_failed else offer.chat
        )  # so that it fails, and is not left out
        return {name for name, way in given.items() if way is not None}

    def lack(self, ability: str) -> str:
        """Why it cannot do this."""
        if ability == "chat":
            return f"does not chat on this server ({self.offer.no_chat.rstrip('.')})"
        needed = "log-probabilities" if ability == "choose" else "prompt log-probabilities"
        usual = ability in ("fill", "states")
        return ABILITIES[ability] if usual else f"gets no {needed} from its server"

    def score(
        self,
        texts: Iterable[str],
        *,
        start_token: bool = True,
        pll: str = "",
        spans: Sequence[Span] | None = None,
    ) -> list[TextScore]:
        """If the server adds no start token, the first token is not scored."""
        settings, texts = self._way("score", self.offer.echo), as_texts(texts)
        regions, start = spans_of(texts, spans), self._start(start_token)
        requests = [
            Request(
                COMPLETIONS,
                self.offer.completion(text, start_token, **settings),
                partial(replies.prompt_logprobs, text=start + text),
                {"offsets": [(len(start), len(start + text))], "logprobs": [0.0]},
            )
            for text in texts
        ]
        return [*map(partial(_scored, len(start)), texts, regions, self.sender.replies(requests))]

    def choose(
        self, texts: Sequence[str], options: Sequence[Sequence[str]]
    ) -> list[list[float] | None]:
        """From next tokens alone, a text gets None unless it ends in its blank, and each option is
        one of the listed tokens.
        """
        rows = blanks.filled(texts, options)
        if not self.offer.echo:
            return self._by_next_token(rows)
        scores = iter(self.score([text for row in rows for text, _ in row]))
        found: list[list[float] | None] = []
        for index, row in enumerate(rows):
            scored = [(next(scores), span) for _, span in row]
            ranges = blanks.deciding_tokens(index, scored, self.offer.scores_first_token)
            pairs = zip(scored, ranges, strict=True)
            totals = [sum(score.logprobs[n] or 0 for n in read) for (score, _), read in pairs]
            found.append(blanks.log_softmax(totals))
        return found

    def complete(
        self, prompts: Iterable[str], *, start_token: bool = True, **options: Any
    ) -> list[str]:
        self._way("complete", self.offer.echo)
        self._start(start_token)
        decoding = Decoding(**options)
        settings: dict[str, Any] = {"max_tokens": decoding.max_new_tokens, "temperature": 0}
        if decoding.top_k > 1:
            settings |= {"temperature": decoding.temperature, "top_p": decoding.top_p}
            settings |= {"top_k": decoding.top_k} if self.offer.takes_top_k else {}
            settings["seed"] = zlib.crc32(repr((decoding.seed, decoding.draw)).encode()) >> 1
        bodies = (self.offer.completion(p, start_token, **settings) for p in as_texts(prompts))
        return self.sender.replies([Request(COMPLETIONS, b, replies.completion) for b in bodies])

    def chat(self, questions: Sequence[str], *, max_new_tokens: int) -> list[str]:
        """Thinking takes no part of the limit, and is not returned."""
        self._way("chat", self.offer.chat)
        questions, roomy = as_texts(questions), self.offer.room
        requests = [
            self._turn(q, roomy if self.offer.thinks else max_new_tokens) for q in questions
        ]
        turns = self.sender.replies(requests)
        # A model may think on some questions alone.
        if again := [n for n, turn in enumerate(turns) if turn["cut"] and not self.offer.thinks]:
            log.info("The model thought first, so %d questions are asked again.", len(again))
            for n in again:
                requests[n] = self._turn(questions[n], roomy)
            with progress.part(0):
                longer = self.sender.replies([requests[n] for n in again])
            for n, turn in zip(again, longer, strict=True):
                turns[n] = turn
        found = [
            turn["answer"] if turn["answer"].strip() or not turn["cut"] else None for turn in turns
        ]
        try:
            answers.check_few(found.count(""), len(found), answers.EMPTY)
            return answers.finished(found)
        except BenchError:
            pairs = zip(requests, found, strict=True)
            self.sender.forget(request for request, answer in pairs if not (answer or "").strip())
            raise

    def _turn(self, question: str, limit: int) -> Request:
        def read(reply: Any) -> dict[str, Any]:
            turn = replies.chat_turn(reply)
            if self.offer.thinks and turn["full"] and not turn["thought"]:  # its end never came
                turn |= {"answer": "", "cut": True}
            return turn | {"answer": self._client.without_key(turn["answer"])}

        return Request(CHAT, self.offer.turn(question, limit), read, {"answer": "A", "cut": False})

    def _by_next_token(self, rows: list[list[tuple[str, Span]]]) -> list[list[float] | None]:
        settings, requests = self._way("choose", self.offer.top), {}
        for index, row in enumerate(rows):
            text, (start, end) = row[0]
            before = text[:start].rstrip(" ")
            if blanks.last_word_end(text) <= end and (before or self.offer.start):
                tokens = [filled[len(before) : span[1]] for filled, span in row]
                body = self.offer.completion(before, **settings)
                requests[index] = Request(COMPLETIONS, body, partial(_listed, tokens), [], tokens)
        found = dict(zip(requests, self.sender.replies(list(requests.values())), strict=True))
        return [blanks.log_softmax(found[n]) if found.get(n) else None for n in range(len(rows))]

    def _way(self, ability: str, settings: dict[str, Any] | None) -> dict[str, Any]:
        if settings is None:
            kind = BenchError if ability in self.abilities else Unable
            raise kind(f"{self.info.name} {self.lack(ability)}.")
        return settings

    def _start(self, wanted: bool) -> str:
        if not wanted and self.offer.scores_first_token and not self.offer.start:
            raise Unable("The server always adds a start token, so it cannot score without one.")
        return self.offer.start * wanted

    def _send(self, request: Request) -> Any:
        reply, known = self._client.ask(request.path, request.body), self.offer.report.get("model")
        try:
            found = request.read(reply)
        except BenchError:
            raise
        except UNREADABLE as error:
            raise BenchError(f"{unreadable(error)} {RESUME}") from None
        if known and (now := reply.get("model") or known) != known:
            change = self._client.without_key(
                f"from {without_paths(known)} to {without_paths(now)}"
            )
            raise BenchError(f"The server's model changed {change}. Run the command again.")
        return found

    def _info(self) -> ModelInfo:
        offer = self.offer
        kind = "next-token" if offer.top else "chat"
        if offer.echo:
            kind = "causal" if offer.scores_first_token else "no-start-token"
        report = json.loads(self._client.without_key(json.dumps(offer.report)))
        # A large service's fingerprint differs from one request to the next.
        lasting = [self._client.url, report | {"system_fingerprint": None}]
        revision = hashlib.sha256(json.dumps(lasting, sort_keys=True).encode()).hexdigest()
        server: dict[str, Any] = {
            "gives": offer.method,
            "reports": {name: without_paths(value) for name, value in report.items()},
            "sample": offer.sample(),
        }
        name = without_paths(offer.name)
        called = server["reports"].get("model", name)
        log.info("The server gives %s, and calls its model %s.", offer.method, called)
        return ModelInfo(
            name, kind, f"served:{revision}", "served", report.get("n_params"), server=server
        )


def _listed(tokens: list[str], reply: Any) -> list[float]:
    """Empty unless every token is listed: nothing is known of one that is not."""
    listed = replies.next_tokens(reply)
    return [listed[token] for token in tokens] if all(t in listed for t in tokens) else []


def _scored(shift: int, text: str, span: Span | None, found: dict[str, Any]) -> TextScore:
    """The first `shift` characters of the prompt are a start token that we wrote."""
    pairs = [
        each for each in zip(found["offsets"], found["logprobs"], strict=True) if each[0][1] > shift
    ]
    offsets = [(start - shift, end - shift) for (start, end), _ in pairs]
    read = tokens_of(text, offsets, span) if span else range(len(pairs))
    logprobs = [logprob if n in read else None for n, (_, logprob) in enumerate(pairs)]
    if all(logprob is None for logprob in logprobs):
        raise BenchError(f"{text!r} has one token to score, and the server does not score a first.")
    tokens = [text[start:end] for start, end in offsets]
    # Servers give no ids. These tell the tokens apart, as ids would.
    return TextScore(text, tokens, [zlib.crc32(t.encode()) for t in tokens], offsets, logprobs)
