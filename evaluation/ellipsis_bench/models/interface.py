"""All that a task sees of a model: text and character spans in, numbers and text out."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Protocol

from ellipsis_bench.models.types import ModelInfo, Span, TextScore

# What a model may be able to do, each with the usual reason why one cannot.
ABILITIES = {
    "score": "cannot score text, which takes a trained language-model head",
    "choose": "cannot choose between options",
    "complete": "cannot continue a prompt",
    "fill": "cannot fill a mask",
    "chat": "has no chat template",
    "states": "gives no hidden states",
}


def lack(lm: Any, ability: str) -> str:
    """Why the model cannot do this, in its own words if it has a method `lack`."""
    return f"{lm.info.name} {lm.lack(ability) if hasattr(lm, 'lack') else ABILITIES[ability]}"


class LanguageModel(Protocol):
    """`evaluate` takes any object with `info`, `abilities` and a method for each of those."""

    @property
    def info(self) -> ModelInfo: ...

    @property
    def abilities(self) -> Collection[str]: ...

    def score(self, texts: Sequence[str], **options: Any) -> list[TextScore]:
        """Each text's log-probabilities by token. Options: `spans`, `start_token` and `pll`."""

    def choose(
        self, texts: Sequence[str], options: Sequence[Sequence[str]]
    ) -> Sequence[list[float] | None]:
        """For the ___ of each text, the log-probabilities of its options, normalised over them.

        None is for a text whose options the model cannot all score.
        """

    def complete(self, prompts: Sequence[str], **options: Any) -> list[str]:
        """Each prompt's continuation. Options: `start_token`, and the fields of `Decoding`."""

    def fill(self, prompts: Sequence[str], *, top_k: int) -> list[list[str]]:
        """The likeliest tokens for the [MASK] of each prompt."""

    def chat(self, questions: Sequence[str], *, max_new_tokens: int) -> list[str]:
        """The greedy answer to each question."""

    def states(
        self, texts: Sequence[str], spans: Sequence[Sequence[Span]], random_seed: int | None = None
    ) -> Iterator[tuple[int, list[Any]]]:
        """In any order, each text's index and an array for each span, by layer, token and unit.

        With a seed they are those of the same network with random weights, as a control.
        """
