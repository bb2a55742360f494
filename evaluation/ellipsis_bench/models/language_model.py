"""The object that users and tasks hold: text in, scores and continuations out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.causal import Reading, run_causal
from ellipsis_bench.models.decoding import Continuation
from ellipsis_bench.models.encoder import Encoder
from ellipsis_bench.models.masked import Masking, best_fillers, pseudo_logprobs
from ellipsis_bench.models.tokenizer import Encoded, Ids, Tokenizer
from ellipsis_bench.models.types import Advance, Decoding, Kind, ModelInfo, Span, TextScore, ignore
from ellipsis_bench.models.verification import verified_network

GAP = "[MASK]"
PLL_RULES = ("word-l2r", "original")


class LanguageModel:
    """A causal or masked model. Make one with `load_model`."""

    def __init__(
        self,
        model: Any,
        tokenizer: Tokenizer,
        kind: Kind,
        info: Callable[[], ModelInfo],
        batch_size: int | None,
    ) -> None:
        self._model, self.tokenizer, self.kind, self._info = model, tokenizer, kind, info
        self._network = verified_network(model, tokenizer, kind, batch_size)

    def encoder(self) -> Encoder:
        """The same model as a source of features."""
        return Encoder(
            self._model, self.tokenizer, self.kind, self._info, self._network.budget.sequences
        )

    @property
    def info(self) -> ModelInfo:
        return self._info()

    @property
    def device(self) -> str:
        return str(self._network.device)

    @property
    def shortcuts(self) -> list[str]:
        """The ways of saving work that matched the plain forward pass at load."""
        return [name for name, used in asdict(self._network.shortcuts).items() if used]

    def score(
        self,
        texts: Iterable[str],
        *,
        start_token: bool = True,
        pll: str = "word-l2r",
        spans: Sequence[Span] | None = None,
        advance: Advance = ignore,
    ) -> list[TextScore]:
        """Log-likelihoods under a causal model, pseudo-log-likelihoods under a masked one.

        `start_token=False` leaves a causal model's first token unscored. `pll="original"` masks
        one token at a time, where "word-l2r" masks the later pieces of its word too. `spans` gives
        a character span for each text, and saves time by leaving its other tokens unscored.
        """
        if pll not in PLL_RULES:
            raise BenchError(f"pll is {pll!r}, but must be one of {', '.join(PLL_RULES)}.")
        if self.kind == "causal":
            return self.score_and_continue(texts, [], [], start_token, advance, spans)[0]
        regions, shift = self._regions(texts, spans), len(self.tokenizer.prefix)
        maskings = []
        for index, (text, tokens) in enumerate(regions):
            ends = text.word_ends() if pll == "word-l2r" else range(1, len(text.ids) + 1)
            ranges = tuple((shift + token, shift + ends[token]) for token in tokens)
            maskings.append(Masking(self._enclosed(index, text, text.ids), ranges))
        logprobs = pseudo_logprobs(self._network, maskings, self._mask_id, advance)
        return [
            self.tokenizer.scored(text, logprobs[masking], tokens.stop)
            for (text, tokens), masking in zip(regions, maskings, strict=True)
        ]

    def check(self, texts: Sequence[str], *, start_token: bool = True) -> None:
        """Refuse at once, and in little memory, any text that `score` would refuse."""
        for index, text in enumerate(self.tokenizer.encode_each(texts)):
            if self.kind == "causal":
                self._reading(index, text, text.tokens_of(None), self._start(start_token))
            else:
                self._enclosed(index, text, text.ids)

    def complete(
        self, prompts: Iterable[str], *, max_new_tokens: int = 5, start_token: bool = True
    ) -> list[str]:
        """Each prompt's greedy continuation or, for a masked model, the token for its "[MASK]"."""
        if self.kind == "masked":
            return [best for [best] in self.fill(prompts, top_k=1)]
        _, answers = self.score_and_continue([], prompts, [Decoding(max_new_tokens)], start_token)
        return [greedy for [[greedy]] in answers]

    def score_and_continue(
        self,
        texts: Iterable[str],
        prompts: Iterable[str],
        decodings: Sequence[Decoding],
        start_token: bool = True,
        advance: Advance = ignore,
        spans: Sequence[Span] | None = None,
    ) -> tuple[list[TextScore], list[list[list[str]]]]:
        """Both jobs from one pass. Continuations are indexed by prompt, decoding and sample."""
        self._require("causal", "continue a prompt")
        start, regions = self._start(start_token), self._regions(texts, spans)
        readings = [self._reading(index, *region, start) for index, region in enumerate(regions)]
        room = max((decoding.max_new_tokens for decoding in decodings), default=1) - 1
        contexts = [
            self._network.capacity.checked(index, prompt.text, start + prompt.ids, room)
            for index, prompt in enumerate(self._encode(prompts))
        ]
        nested = [
            [[Continuation(ids, rule, n) for n in range(rule.samples)] for rule in decodings]
            for ids in contexts
        ]
        flat = [sample for by_prompt in nested for samples in by_prompt for sample in samples]
        logprobs = run_causal(self._network, readings, flat, self.tokenizer.end_id, advance)
        scores = [
            self.tokenizer.scored(text, logprobs[reading], tokens.stop)
            for (text, tokens), reading in zip(regions, readings, strict=True)
        ]
        decode = self.tokenizer.continuation
        return scores, [
            [[decode(c.prompt, tuple(c.tokens)) for c in samples] for samples in by_prompt]
            for by_prompt in nested
        ]

    def ask(
        self, questions: Sequence[str], max_new_tokens: int, advance: Advance = ignore
    ) -> list[str]:
        """The greedy answer to each question, put as a user's turn in the model's chat template."""
        self._require("causal", "answer a question")
        turns = [
            Continuation(
                self._network.capacity.checked(
                    index, text, self.tokenizer.chat(text), max_new_tokens
                ),
                Decoding(max_new_tokens),
                0,
            )
            for index, text in enumerate(questions)
        ]
        run_causal(self._network, [], turns, self.tokenizer.end_id, advance)
        return [self.tokenizer.answer(turn.prompt, turn.tokens) for turn in turns]

    def fill(
        self, prompts: Iterable[str], *, top_k: int = 5, advance: Advance = ignore
    ) -> list[list[str]]:
        """The likeliest tokens for the "[MASK]" of each prompt, whatever the model's mask token."""
        self._require("masked", "fill a gap")
        prompts = _as_list(prompts)
        if top_k < 1:
            raise BenchError(f"top_k is {top_k}, but must be at least 1.")
        for index, prompt in enumerate(prompts):
            if str(prompt).count(GAP) != 1:
                raise BenchError(f"Prompt {index} ({prompt!r}) must have exactly one {GAP}.")
        # A word holds the gap open, so that its neighbours are tokenised as in running text.
        encoded = self._encode([prompt.replace(GAP, "a") for prompt in prompts])
        copies = []
        for index, (prompt, text) in enumerate(zip(prompts, encoded, strict=True)):
            gap = text.tokens_of((prompt.index(GAP), prompt.index(GAP) + 1))
            ids = (*text.ids[: gap[0]], self._mask_id, *text.ids[gap[-1] + 1 :])
            copies.append((self._enclosed(index, text, ids), len(self.tokenizer.prefix) + gap[0]))
        best = best_fillers(self._network, copies, top_k, advance)
        return [[self.tokenizer.word(token) for token, _ in best[copy]] for copy in copies]

    @property
    def _mask_id(self) -> int:
        if self.tokenizer.mask_id is None:
            raise BenchError("The tokenizer has no mask token. Use the model's own tokenizer.")
        return self.tokenizer.mask_id

    def _require(self, kind: Kind, action: str) -> None:
        if self.kind != kind:
            raise BenchError(f"Only a {kind} model can {action}, and this one is {self.kind}.")

    def _encode(self, texts: Iterable[str]) -> list[Encoded]:
        return self.tokenizer.encode(_as_list(texts))

    def _regions(
        self, texts: Iterable[str], spans: Sequence[Span] | None
    ) -> list[tuple[Encoded, range]]:
        encoded = self._encode(texts)
        if spans is not None and len(spans) != len(encoded):
            raise BenchError(f"Got {len(encoded)} texts and {len(spans)} spans. Give one for each.")
        return [
            (text, text.tokens_of(spans[i] if spans else None)) for i, text in enumerate(encoded)
        ]

    def _start(self, wanted: bool) -> Ids:
        return self.tokenizer.start(self._network.capacity.vocabulary_size) if wanted else ()

    def _reading(self, index: int, text: Encoded, tokens: range, start: Ids) -> Reading:
        ids = self._network.capacity.checked(index, text.text, start + text.ids[: tokens.stop])
        if len(ids) < 2:
            raise BenchError(
                f"Text {index} ({text.text!r}) has one token to score, and without a start "
                "token the first is not scored. Give a longer text."
            )
        return ids, max(1, len(start) + tokens.start)

    def _enclosed(self, index: int, text: Encoded, ids: Ids) -> Ids:
        enclosed = self.tokenizer.prefix + ids + self.tokenizer.suffix
        return self._network.capacity.checked(index, text.text, enclosed)


def _as_list(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
