"""A model that reads a text and writes another: it fills a blank, and follows instructions."""

from collections.abc import Sequence

from ellipsis_bench.models import ABILITIES
from ellipsis_bench.models.blanks import log_softmax
from ellipsis_bench.models.local.chat import end_ids, final_answers
from ellipsis_bench.models.local.choices import Filled, filled_in
from ellipsis_bench.models.local.forward.decoder import Infilling, target_logprobs
from ellipsis_bench.models.local.forward.generation import generate
from ellipsis_bench.models.local.kinds import MASKED
from ellipsis_bench.models.local.model import LocalModel

SENTINELS = ("<extra_id_0>", "<extra_id_1>")


class EncoderDecoderModel(LocalModel):
    @property
    def abilities(self) -> set[str]:
        return {"chat", *["choose"] * (self._blank is not None)}

    @property
    def shortcuts(self) -> list[str]:
        return []

    def lack(self, ability: str) -> str:
        return f"is an encoder-decoder, which {ABILITIES[ability].partition(',')[0]}"

    def choose(self, texts: Sequence[str], options: Sequence[Sequence[str]]) -> list[list[float]]:
        """As each was trained: T5 writes the option between sentinels, and BART the whole text."""
        if self._blank is None:
            self._unable()
        rows = filled_in(self.tokenizer, texts, options)
        requests = [self._infilling(index, row, self._blank) for index, row in enumerate(rows)]
        scores = target_logprobs(self._model, self._options, requests)
        return [log_softmax(scores[request]) for request in requests]

    def chat(self, questions: Sequence[str], *, max_new_tokens: int) -> list[str]:
        """With no chat template, as for Flan-T5, the question is the whole input."""
        prompts = [
            self._capacity.checked(index, text.text, self.tokenizer.chat(text.text))
            if self.tokenizer.has_chat
            else self.enclosed(index, text)
            for index, text in enumerate(self._encode(questions))
        ]
        model, options = self._model, self._options
        replies = generate(model, options, prompts, max_new_tokens, end_ids(model, self.tokenizer))
        return final_answers(model, self.tokenizer, options, prompts, replies, max_new_tokens)

    @property
    def _sentinels(self) -> list[int]:
        return [token for token in map(self.tokenizer.id_of, SENTINELS) if token is not None]

    @property
    def _blank(self) -> int | None:
        """Other types may have a mask token too, but were not trained to fill it."""
        fills_masks = self._model.config.model_type in MASKED
        return next(iter(self._sentinels), self.tokenizer.mask_id if fills_masks else None)

    def _infilling(self, index: int, row: Filled, blank: int) -> Infilling:
        whole, (start, end) = row[0]
        source, _ = self._with_gap(index, whole.text[:start], blank, whole.text[end:])
        targets = [
            (blank, *(text.ids[n] for n in text.tokens_of(span)), *self._sentinels[1:])
            if self._sentinels
            else self.enclosed(index, text)
            for text, span in row
        ]
        return Infilling(source, tuple(targets))
