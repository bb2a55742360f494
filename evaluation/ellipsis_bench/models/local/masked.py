"""A model that fills masks: pseudo-likelihoods, and the likeliest tokens for a gap."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import Span, TextScore, as_texts
from ellipsis_bench.models.local.choices import filled_in, normalised
from ellipsis_bench.models.local.forward.masked import Masking, best_fillers, pseudo_logprobs
from ellipsis_bench.models.local.model import PLL_RULES, LocalModel

GAP = "[MASK]"


class MaskedModel(LocalModel):
    @property
    def abilities(self) -> set[str]:
        return {"score", "choose", "fill", "states"}

    def score(
        self,
        texts: Iterable[str],
        *,
        start_token: bool = True,
        pll: str = PLL_RULES[0],
        spans: Sequence[Span] | None = None,
    ) -> list[TextScore]:
        """`pll="original"` masks one token at a time, and "word-l2r" the rest of its word too."""
        regions, shift = self._regions(texts, spans, pll), len(self.tokenizer.prefix)
        maskings = []
        for index, (text, tokens) in enumerate(regions):
            ends = text.word_ends() if pll == "word-l2r" else range(1, len(text.ids) + 1)
            ranges = tuple((shift + token, shift + ends[token]) for token in tokens)
            maskings.append(Masking(self.enclosed(index, text), ranges))
        logprobs = pseudo_logprobs(self.network, maskings, self._mask_id)
        return [
            self.tokenizer.scored(text, logprobs[masking], tokens.stop)
            for (text, tokens), masking in zip(regions, maskings, strict=True)
        ]

    def choose(self, texts: Sequence[str], options: Sequence[Sequence[str]]) -> list[list[float]]:
        """An option of several tokens is read from left to right, with the rest of it masked."""
        shift, maskings, rivals = len(self.tokenizer.prefix), [], []
        for index, row in enumerate(filled_in(self.tokenizer, texts, options)):
            own = []
            for text, span in row:
                tokens = text.tokens_of(span)
                ranges = tuple((shift + token, shift + tokens.stop) for token in tokens)
                own.append(Masking(self.enclosed(index, text), ranges))
            copies = {copy for masking in own for copy in masking.copies(self._mask_id)}
            maskings.append(own)
            rivals.append([m.ids[m.ranges[0][0]] for m in own] if len(copies) == 1 else None)
        read = partial(pseudo_logprobs, self.network, mask_id=self._mask_id)
        return normalised(self.network, maskings, rivals, read)

    def check(self, texts: Sequence[str], **_: Any) -> None:
        """Refuse at once, and in little memory, any text that `score` would refuse."""
        for index, text in enumerate(self.tokenizer.encode_each(texts)):
            self.enclosed(index, text)

    def complete(self, prompts: Iterable[str], **_: Any) -> list[str]:
        return [best for [best] in self.fill(prompts, top_k=1)]

    def fill(self, prompts: Iterable[str], *, top_k: int = 5) -> list[list[str]]:
        """The likeliest tokens for the "[MASK]" of each prompt, whatever the model's mask token."""
        if top_k < 1:
            raise BenchError(f"top_k is {top_k}, but must be at least 1.")
        copies = []
        for index, prompt in enumerate(as_texts(prompts)):
            if prompt.count(GAP) != 1:
                raise BenchError(f"Prompt {index} ({prompt!r}) must have exactly one {GAP}.")
            before, after = prompt.split(GAP)
            copies.append(self._with_gap(index, before, self._mask_id, after))
        best = best_fillers(self.network, copies, top_k)
        return [[self.tokenizer.word(token) for token, _ in best[copy]] for copy in copies]

    @property
    def _mask_id(self) -> int:
        if self.tokenizer.mask_id is None:
            raise BenchError("The tokenizer has no mask token. Use the model's own tokenizer.")
        return self.tokenizer.mask_id
