"""The quintuplet tasks, with the retrieval question also put through a model's chat template."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ellie_dataset import Item
from ellie_dataset.spans import WORD
from ellipsis_bench.models.types import Kind, scaled
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.protocol import QuintupletProtocol
from ellipsis_bench.tasks.task import Run

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

QUESTION = (
    '"{sentence}"\n\nWhich verb is left unsaid in the last part of this sentence? '
    "Answer with that verb only."
)
ANSWER_TOKENS = 32  # chat models restate the question before they answer
ECHO_WORDS = 3
CHAT_SHARE = 0.5  # about its part of the time


class ChatProtocol(QuintupletProtocol):
    def rule(self, kind: Kind) -> str:
        return f"{super().rule(kind)},chat"

    def run(self, lm: LanguageModel, items: Sequence[Item], run: Run) -> list[Record]:
        questions = [QUESTION.format(sentence=item.sentence) for item in items]
        answers = lm.ask(questions, ANSWER_TOKENS, scaled(run.advance, CHAT_SHARE))
        rest = replace(run, advance=scaled(run.advance, 1 - CHAT_SHARE))
        return [
            record | {"chat_answer": answer, "verb_retrieval_chat": self._names_verb(item, answer)}
            for record, item, answer in zip(
                super().run(lm, items, rest), items, answers, strict=True
            )
        ]

    def _names_verb(self, item: Item, answer: str) -> bool:
        """Repeating the sentence would hit its verb too, so what is quoted from it is left out."""
        words, quotable = WORD.findall(answer.lower()), _runs(WORD.findall(item.sentence.lower()))
        starts = [start for start, run in enumerate(_runs(words)) if run in quotable]
        quoted = {start + offset for start in starts for offset in range(ECHO_WORDS)}
        own = " ".join(word for index, word in enumerate(words) if index not in quoted)
        return self.fills_verb(item, own)


def _runs(words: list[str]) -> list[list[str]]:
    return [words[start : start + ECHO_WORDS] for start in range(len(words) - ECHO_WORDS + 1)]
