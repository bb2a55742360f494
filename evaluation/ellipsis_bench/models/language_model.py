"""The object that users and tasks hold: text in, scores and continuations out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.causal import run_causal
from ellipsis_bench.models.decoding import Continuation
from ellipsis_bench.models.masked import Masking, best_fillers, pseudo_logprobs
from ellipsis_bench.models.network import Network
from ellipsis_bench.models.tokenizer import Encoded, Ids, Tokenizer
from ellipsis_bench.models.types import Advance, Decoding, Kind, ModelInfo, TextScore, ignore

GAP = "[MASK]"
PLL_RULES = ("word-l2r", "original")


class LanguageModel:
    """A causal or masked model. Make one with `load_model`."""

    def __init__(
        self, network: Network, tokenizer: Tokenizer, kind: Kind, info: Callable[[], ModelInfo]
    ) -> None:
        self._network, self.tokenizer, self.kind, self._info = network, tokenizer, kind, info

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
        advance: Advance = ignore,
    ) -> list[TextScore]:
        """Log-likelihoods under a causal model, pseudo-log-likelihoods under a masked one.

        `start_token=False` leaves a causal model's first token unscored. `pll="original"` masks
        one token at a time, where "word-l2r" masks the later pieces of its word too.
        """
        if pll not in PLL_RULES:
            raise BenchError(f"pll is {pll!r}, but must be one of {', '.join(PLL_RULES)}.")
        if self.kind == "causal":
            return self.score_and_continue(texts, [], [], start_token, advance)[0]
        encoded, shift = self._encode(texts), len(self.tokenizer.prefix)
        maskings = []
        for index, text in enumerate(encoded):
            ends = text.word_ends() if pll == "word-l2r" else range(1, len(text.ids) + 1)
            ranges = tuple((shift + start, shift + end) for start, end in enumerate(ends))
            maskings.append(Masking(self._enclosed(index, text, text.ids), ranges))
        logprobs = pseudo_logprobs(self._network, maskings, self._mask_id, advance)
        return [
            self.tokenizer.scored(text, logprobs[masking])
            for text, masking in zip(encoded, maskings, strict=True)
        ]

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
    ) -> tuple[list[TextScore], list[list[list[str]]]]:
        """Both jobs from one pass. Continuations are indexed by prompt, decoding and sample."""
        self._require("causal", "continue a prompt")
        start = self.tokenizer.start(self._network.vocabulary_size) if start_token else ()
        encoded = self._encode(texts)
        sequences = [self._fitting(i, text, start + text.ids) for i, text in enumerate(encoded)]
        for index, ids in enumerate(sequences):
            if len(ids) < 2:
                raise BenchError(
                    f"Text {index} ({encoded[index].text!r}) is one token, and without a start "
                    "token the first is not scored. Give a longer text."
                )
        room = max((decoding.max_new_tokens for decoding in decodings), default=1) - 1
        contexts = [
            self._fitting(index, prompt, start + prompt.ids, room)
            for index, prompt in enumerate(self._encode(prompts))
        ]
        nested = [
            [[Continuation(ids, rule, n) for n in range(rule.samples)] for rule in decodings]
            for ids in contexts
        ]
        flat = [sample for by_prompt in nested for samples in by_prompt for sample in samples]
        logprobs = run_causal(self._network, sequences, flat, self.tokenizer.end_id, advance)
        unscored = [] if start else [None]
        scores = [
            self.tokenizer.scored(text, [*unscored, *logprobs[ids]])
            for text, ids in zip(encoded, sequences, strict=True)
        ]
        decode = self.tokenizer.continuation
        return scores, [
            [[decode(c.prompt, tuple(c.tokens)) for c in samples] for samples in by_prompt]
            for by_prompt in nested
        ]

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
            at = prompt.index(GAP)
            gap = [i for i, (start, end) in enumerate(text.offsets) if start <= at < end]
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

    def _enclosed(self, index: int, text: Encoded, ids: Ids) -> Ids:
        return self._fitting(index, text, self.tokenizer.prefix + ids + self.tokenizer.suffix)

    def _fitting(self, index: int, text: Encoded, ids: Ids, room: int = 0) -> Ids:
        limit = self._network.context_length
        if limit and len(ids) + room > limit:
            raise BenchError(
                f"Text {index} ({text.text[:40]!r}…) needs {len(ids) + room} tokens, but the "
                f"model's context holds {limit}. Split it: nothing is truncated."
            )
        if max(ids) >= self._network.vocabulary_size:
            raise BenchError(
                f"Text {index} ({text.text[:40]!r}) has a token that the model has no embedding "
                "for. Use the model's own tokenizer."
            )
        return ids


def _as_list(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
