"""ELLie's three tasks as Testa et al. (2023) ran them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ellie_dataset import Item, ReleasedItem
from ellipsis_bench.models.types import TextScore
from ellipsis_bench.tasks.protocol import QuintupletProtocol
from ellipsis_metrics import stem_match

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

# The authors released token positions, which mean something for these two vocabularies only.
POSITIONS = {"71cca498f566": "gpt2_positions", "4764ab1c2aac": "bert_positions"}


class AuthorsProtocol(QuintupletProtocol):
    start_token = False
    pll = "original"
    sentence_score = "mean"
    matching = "stem"

    def scored_text(self, item: ReleasedItem) -> str:
        return item.scored_sentence

    def filler_scores(
        self, lm: LanguageModel, item: ReleasedItem, score: TextScore
    ) -> tuple[float | None, float | None]:
        """One token a filler: the authors' own where it is known, else the filler's last."""
        if lm.kind == "causal" and item.role == "Agent":
            return None, None
        if field := POSITIONS.get(lm.tokenizer.vocabulary_digest):
            first, second = getattr(item, field)
            return score.logprobs[first], score.logprobs[second]
        return score.pieces(*item.antecedent_span)[-1], score.pieces(*item.elliptical_span)[-1]

    def fills_verb(self, item: Item, token: str) -> bool:
        return stem_match.filled_verb_matches(token, item.verb)

    def has_verb(self, item: Item, prompt: str, continuation: str) -> bool:
        return stem_match.generated_verb_matches(item.sentence, prompt + continuation, item.verb)

    def has_object(self, item: Item, prompt: str, continuation: str) -> bool:
        """A row with no object counts as a miss."""
        text = prompt + continuation
        return item.object is not None and stem_match.generated_object_matches(text, item.object)
