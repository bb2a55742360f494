"""What every transformers model can do: say which it is, and give its hidden states."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NoReturn

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelInfo, ModelOptions, Span, as_texts, spans_of
from ellipsis_bench.models.local.fast.check import verified_network
from ellipsis_bench.models.local.forward.capacity import Capacity
from ellipsis_bench.models.local.forward.encoder import Encoder, untrained
from ellipsis_bench.models.local.forward.network import Network
from ellipsis_bench.models.local.tokenizer import SAMPLE, Encoded, Ids, Tokenizer

PLL_RULES = ("word-l2r", "original")


class LocalModel:
    """On its own, a model with no language-model head. Its subclasses have one."""

    def __init__(
        self,
        model: Any,
        tokenizer: Tokenizer,
        kind: str,
        info: Callable[[], ModelInfo],
        options: ModelOptions,
    ) -> None:
        self._model, self.tokenizer, self.kind, self._info = model, tokenizer, kind, info
        self._options, self._capacity = options, Capacity.of(model)
        self.device = str(model.device)

    @property
    def info(self) -> ModelInfo:
        return self._info()

    @property
    def abilities(self) -> set[str]:
        return {"states"}

    @property
    def shortcuts(self) -> list[str]:
        """The ways of saving work that matched the plain forward pass."""
        part = vars(self).get("network") or self.encoder
        return list(part.shortcuts)

    @cached_property
    def network(self) -> Network:
        return verified_network(self._model, self.tokenizer, self.kind, self._options)

    @cached_property
    def encoder(self) -> Encoder:
        return self._encoder_of(self._model.base_model)

    def states(
        self, texts: Sequence[str], spans: Sequence[Sequence[Span]], random_seed: int | None = None
    ) -> Iterator[tuple[int, list[Any]]]:
        body, encoded, shift = self._model.base_model, self._encode(texts), len(self._prefix)
        encoder = (
            self.encoder if random_seed is None else self._encoder_of(untrained(body, random_seed))
        )
        sequences = [self.enclosed(index, text) for index, text in enumerate(encoded)]
        for batch, states in encoder.hidden_states(sequences):
            for index, row in zip(batch, states.transpose(0, 1).cpu().numpy(), strict=True):
                found = map(encoded[index].tokens_of, spans[index])
                yield (
                    index,
                    [row[:, shift + tokens.start : shift + tokens.stop] for tokens in found],
                )

    def enclosed(self, index: int, text: Encoded, ids: Ids | None = None) -> Ids:
        """The text's ids, or others in their place, between the special tokens."""
        whole = self._prefix + (ids or text.ids) + self.tokenizer.suffix
        return self._capacity.checked(index, text.text, whole)

    def _with_gap(self, index: int, before: str, token: int, after: str) -> tuple[Ids, int]:
        """The enclosed ids of a text with a mask or a sentinel in it, and where that stands."""
        # A word holds the gap open, so that its neighbours are tokenised as in running text.
        [text] = self._encode([f"{before}a{after}"])
        gap = text.tokens_of((len(before), len(before) + 1))
        ids = (*text.ids[: gap.start], token, *text.ids[gap.stop :])
        return self.enclosed(index, text, ids), len(self._prefix) + gap.start

    def _unable(self, *args: Any, **options: Any) -> NoReturn:
        raise BenchError(
            f"This {self.kind} model can only do: {', '.join(sorted(self.abilities))}."
        )

    score: Any = _unable
    choose: Any = _unable
    complete: Any = _unable
    fill: Any = _unable
    chat: Any = _unable

    @property
    def _prefix(self) -> Ids:
        # Without a start token, a causal model's first word would serve as its attention sink.
        start = self.tokenizer.start(self._capacity.vocabulary_size)
        return start if self.kind == "causal" else self.tokenizer.prefix

    def _encoder_of(self, body: Any) -> Encoder:
        [sample] = self._encode(SAMPLE)
        return Encoder(body, self.enclosed(0, sample), self._options)

    def _encode(self, texts: Iterable[str]) -> list[Encoded]:
        return self.tokenizer.encode(as_texts(texts))

    def _regions(
        self, texts: Iterable[str], spans: Sequence[Span] | None, pll: str = PLL_RULES[0]
    ) -> list[tuple[Encoded, range]]:
        """Each text with the tokens that are to be scored."""
        if pll not in PLL_RULES:
            raise BenchError(f"pll is {pll!r}, but must be one of {', '.join(PLL_RULES)}.")
        encoded = self._encode(texts)
        regions = zip(encoded, spans_of([text.text for text in encoded], spans), strict=True)
        return [(text, text.tokens_of(span)) for text, span in regions]
