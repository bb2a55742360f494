"""The tasks that a user's own items run as. Their records keep the text as it was typed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ellie_dataset import Item
from ellie_dataset.antecedents.variants import Variant
from ellie_dataset.upstream.blimp import MinimalPair
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.choices.family import Choices
from ellipsis_bench.tasks.experiments.family import Experiment
from ellipsis_bench.tasks.pairs.family import Pairs
from ellipsis_bench.tasks.quintuplets.family import Quintuplets
from ellipsis_bench.tasks.task import Run, Task


@dataclass(frozen=True)
class OwnPair(MinimalPair):
    id: str


class OwnPairs(Pairs):
    fillers = True

    def run(self, lm: LanguageModel, items: Sequence[OwnPair], run: Run) -> list[Record]:
        scored = [replace(p, good=straight(p.good), bad=straight(p.bad)) for p in items]
        records = zip(super().run(lm, scored, run), items, strict=True)
        return [record | {"id": p.id, "good": p.good, "bad": p.bad} for record, p in records]


class OwnQuintuplets(Quintuplets):
    chat_metrics = ()

    def needs(self, kind: str) -> set[str]:
        return {"score"}

    def run(self, lm: LanguageModel, items: Sequence[Item], run: Run) -> list[Record]:
        scored = [replace(item, sentence=straight(item.sentence)) for item in items]
        records = zip(super().run(lm, scored, run), items, strict=True)
        return [record | {"sentence": item.sentence} for record, item in records]


class OwnChoices(Choices):
    def run(self, lm: LanguageModel, items: Sequence[Variant], run: Run) -> list[Record]:
        records = zip(super().run(lm, [*map(_straightened, items)], run), items, strict=True)
        return [
            record | {"text": v.text, "right": v.right, "wrong": v.wrong} for record, v in records
        ]


def _straightened(item: Variant) -> Variant:
    text, right, wrong = map(straight, (item.text, item.right, item.wrong))
    overt = item.overt and straight(item.overt)
    return replace(item, text=text, right=right, wrong=wrong, overt=overt)


def straight(text: str) -> str:
    """Autocorrect curls some apostrophes and not others, and each costs tokens."""
    return re.sub(r"(?<=\w)’(?=\w)", "'", text)


QUINTUPLETS = Task(
    name="items",
    version=2,
    description="Your own items",
    headline=("typicality", "filler_typicality"),
    language="own",
    load=lambda sources: (),
    family=OwnQuintuplets(),
)
PAIRS = replace(QUINTUPLETS, headline=("accuracy", "filler_accuracy"), family=OwnPairs())
CHOICES = replace(
    QUINTUPLETS,
    headline=("accuracy", "effect", "consistency", "accuracy_overt"),
    family=OwnChoices(),
)
EXPERIMENT = replace(QUINTUPLETS, headline=(), family=Experiment())  # its factors name its metrics
OWN_TASKS = (QUINTUPLETS, PAIRS, CHOICES, EXPERIMENT)
