"""A model that reads from left to right: likelihoods, continuations and chat."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import Decoding, Span, TextScore
from ellipsis_bench.models.blanks import deciding_tokens
from ellipsis_bench.models.local.chat import final_answers, settling
from ellipsis_bench.models.local.choices import Filled, filled_in, normalised
from ellipsis_bench.models.local.forward.causal import Reading, run_causal
from ellipsis_bench.models.local.forward.decoding import Continuation
from ellipsis_bench.models.local.model import PLL_RULES, LocalModel
from ellipsis_bench.models.local.tokenizer import Encoded, Ids


class CausalModel(LocalModel):
    @property
    def abilities(self) -> set[str]:
        return {"score", "choose", "complete", "states", *["chat"] * self.tokenizer.has_chat}

    def score(
        self,
        texts: Iterable[str],
        *,
        start_token: bool = True,
        pll: str = PLL_RULES[0],
        spans: Sequence[Span] | None = None,
    ) -> list[TextScore]:
        """`start_token=False` leaves the first token unscored, and `spans` all but each span."""
        return self._run(self._regions(texts, spans, pll), [], start_token)

    def choose(self, texts: Sequence[str], options: Sequence[Sequence[str]]) -> list[list[float]]:
        """Each option is scored with the text after it, up to the last word."""
        rows = filled_in(self.tokenizer, texts, options)
        readings = [self._alternatives(index, row) for index, row in enumerate(rows)]
        rivals = [
            [ids[-1] for ids, _ in row]
            if all(len(ids) == first + 1 for ids, first in row)
            else None
            for row in readings
        ]
        return normalised(self.network, readings, rivals, partial(run_causal, self.network))

    def complete(
        self, prompts: Iterable[str], *, start_token: bool = True, **decoding: Any
    ) -> list[str]:
        """By default, five greedy tokens. The options are the fields of `Decoding`."""
        _, answers = self.score_and_complete([], prompts, [Decoding(**decoding)], start_token)
        return [answer for [answer] in answers]

    def score_and_complete(
        self,
        texts: Iterable[str],
        prompts: Iterable[str],
        decodings: Sequence[Decoding],
        start_token: bool = True,
    ) -> tuple[list[TextScore], list[list[str]]]:
        """Both jobs from one pass. Continuations are indexed by prompt and decoding."""
        start, room = self._start(start_token), max(d.max_new_tokens for d in decodings) - 1
        contexts = [
            self._capacity.checked(index, prompt.text, start + prompt.ids, room)
            for index, prompt in enumerate(self._encode(prompts))
        ]
        rows = [[Continuation(ids, decoding) for decoding in decodings] for ids in contexts]
        scores = self._run(
            self._regions(texts, None), [c for row in rows for c in row], start_token
        )
        decode = self.tokenizer.continuation
        return scores, [[decode(c.prompt, tuple(c.tokens)) for c in row] for row in rows]

    def chat(self, questions: Sequence[str], *, max_new_tokens: int) -> list[str]:
        """Each question is put as a user's turn. Thinking takes no part of the limit."""
        return self.chat_until(lambda text: False, questions, max_new_tokens=max_new_tokens)

    def chat_until(
        self, suffices: Callable[[str], bool], questions: Sequence[str], *, max_new_tokens: int
    ) -> list[str]:
        """As `chat`, but an answer ends as soon as what it has said `suffices`."""
        prompts = [
            self._capacity.checked(index, text, self.tokenizer.chat(text), max_new_tokens)
            for index, text in enumerate(questions)
        ]
        is_settled = settling(self._model, self.tokenizer, suffices)
        turns = [Continuation(ids, Decoding(max_new_tokens), is_settled) for ids in prompts]
        self._run([], turns)
        replies = [turn.tokens for turn in turns]
        return final_answers(
            self._model, self.tokenizer, self._options, prompts, replies, max_new_tokens
        )

    def check(self, texts: Sequence[str], *, start_token: bool = True) -> None:
        """Refuse at once, and in little memory, any text that `score` would refuse."""
        for index, text in enumerate(self.tokenizer.encode_each(texts)):
            self._reading(index, text, text.tokens_of(None), self._start(start_token))

    def _run(
        self,
        regions: list[tuple[Encoded, range]],
        growing: list[Continuation],
        start_token: bool = True,
    ) -> list[TextScore]:
        start = self._start(start_token)
        readings = [self._reading(index, *region, start) for index, region in enumerate(regions)]
        logprobs = run_causal(self.network, readings, growing, self.tokenizer.end_id)
        return [
            self.tokenizer.scored(text, logprobs[reading], tokens.stop)
            for (text, tokens), reading in zip(regions, readings, strict=True)
        ]

    def _alternatives(self, index: int, row: Filled) -> list[Reading]:
        start, ranges = self._prefix, deciding_tokens(index, row, bool(self._prefix))
        return [
            self._reading(index, text, tokens, start)
            for (text, _), tokens in zip(row, ranges, strict=True)
        ]

    def _start(self, wanted: bool) -> Ids:
        return self._prefix if wanted else ()

    def _reading(self, index: int, text: Encoded, tokens: range, start: Ids) -> Reading:
        ids = self._capacity.checked(index, text.text, start + text.ids[: tokens.stop])
        if len(ids) < 2:
            raise BenchError(
                f"Text {index} ({text.text!r}) has one token to score, and without a start "
                "token the first is not scored. Give a longer text."
            )
        return ids, max(1, len(start) + tokens.start)
