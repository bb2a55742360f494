"""ELLie's three tasks as Testa et al. (2023) ran them."""

from collections.abc import Sequence

from ellie_dataset import Item, ReleasedItem
from ellipsis_bench import progress
from ellipsis_bench.models import LanguageModel, TextScore
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.quintuplets.family import Quintuplets
from ellipsis_bench.tasks.task import Run
from ellipsis_metrics import stem_match

# The authors released token positions, which mean something for these two vocabularies only.
# A vocabulary is known by the ids that it gives a sample.
SAMPLE = "Ann fed the cat."
POSITIONS: dict[tuple[int, ...], str] = {
    (18858, 11672, 262, 3797, 13): "gpt2_positions",
    (5083, 7672, 1103, 5855, 119): "bert_positions",
}


class AuthorsQuintuplets(Quintuplets):
    chat_metrics = ()
    start_token = False
    pll = "original"
    sentence_score = "mean"
    matching = "stem"

    def __init__(self, positions: str | None = None) -> None:
        self.positions = positions

    def run(self, lm: LanguageModel, items: Sequence[Item], run: Run) -> list[Record]:
        with progress.part(0):
            [sample] = lm.score([SAMPLE])
        return Quintuplets.run(AuthorsQuintuplets(POSITIONS.get(tuple(sample.ids))), lm, items, run)

    def scored_text(self, item: ReleasedItem) -> str:
        return item.scored_sentence

    def filler_scores(
        self, item: ReleasedItem, masked: bool, score: TextScore
    ) -> Sequence[float | None]:
        """One token a filler: the authors' own where it is known, else the filler's last."""
        if not masked and item.role == "Agent":
            return None, None
        if self.positions:
            return [score.logprobs[position] for position in getattr(item, self.positions)]
        return score.pieces(*item.antecedent_span)[-1], score.pieces(*item.elliptical_span)[-1]

    def fills_verb(self, item: Item, token: str) -> bool:
        return stem_match.filled_verb_matches(token, item.verb)

    def has_verb(self, item: Item, prompt: str, continuation: str) -> bool:
        return stem_match.generated_verb_matches(item.sentence, prompt + continuation, item.verb)

    def has_object(self, item: Item, prompt: str, continuation: str) -> bool:
        """A row with no object counts as a miss."""
        text = prompt + continuation
        return item.object is not None and stem_match.generated_object_matches(text, item.object)
