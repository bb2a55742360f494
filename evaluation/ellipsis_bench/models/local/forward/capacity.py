"""What a model can take in. Anything more is refused, never truncated."""

from dataclasses import dataclass
from typing import Any, Self

from ellipsis_bench.errors import BenchError, TooLong
from ellipsis_bench.models.local.tokenizer import Ids

CONTEXT_KEYS = ("max_position_embeddings", "max_seq_len", "max_target_positions")


@dataclass(frozen=True)
class Capacity:
    context_length: int | None
    vocabulary_size: int

    @classmethod
    def of(cls, model: Any) -> Self:
        config = model.config.get_text_config()
        limits = (getattr(config, key, None) for key in CONTEXT_KEYS)
        limit = next((value for value in limits if value and value > 0), None)
        table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
        if limit and (padding := getattr(table, "padding_idx", None)) is not None:
            limit -= padding + 1  # RoBERTa numbers its positions from the padding id on
        return cls(limit, config.vocab_size)

    def checked(self, index: int, text: str, ids: Ids, room: int = 0) -> Ids:
        """The ids of a text, if they fit with `room` to spare."""
        if self.context_length and len(ids) + room > self.context_length:
            raise TooLong(
                f"Text {index} ({text[:40]!r}…) needs {len(ids) + room} tokens, but the model's "
                f"context holds {self.context_length}. Split it: nothing is truncated."
            )
        if max(ids) >= self.vocabulary_size:
            raise BenchError(
                f"Text {index} ({text[:40]!r}) has a token that the model has no embedding for. "
                "Use the model's own tokenizer."
            )
        return ids
