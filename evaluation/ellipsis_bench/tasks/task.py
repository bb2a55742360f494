"""A task is a set of items with a version. Its family says how they are scored and shown."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.sources import Sources, reading_data
from ellipsis_bench.tasks.views import Figure, ItemView, Overview
from ellipsis_metrics import Estimate, Sample, estimates

Baselines = dict[str, dict[str, float]]  # by rule, then by metric

METHODS = {
    "causal": "likelihood and generation",
    "masked": "pseudo-likelihood and fill-mask",
    "encoder-decoder": "filling the blank",
    "no-start-token": "a server's likelihoods, which leave out the first token",
    "next-token": "a server's likeliest next tokens",
    "chat": "answers in chat",
}
WARNINGS = {
    "unknown_tokens": "{} tokens were unknown to the tokenizer",
    "identical_pairs": "{} pairs had the same tokens, and count as ties",
}


@dataclass(frozen=True)
class Run:
    seed: int = 0
    chat: bool = False
    weights_file: Path | None = None  # where what a task trains is kept, if results are saved
    retrain: bool = False


class Family(ABC):
    """Only `run` sees the model. All else follows from its records, each of which has a `group`.

    A family must go on reading the records of its tasks' earlier versions.
    """

    meanings: Mapping[str, str]  # a sentence for each metric; a name may have a * in it
    baseline_meanings: Mapping[str, str] = {}  # and for each baseline but chance
    kinds = ""  # the field by which scores are broken down, such as a construction
    kind_examples: Mapping[str, str] = {}  # a few words that show each of those
    twins: tuple[str, ...] = ()  # the first metric and its twin with the gap spelled out
    submitted: tuple[str, ...] = ("*",)  # the fields that `samples` and `baselines` read
    chat_metrics: tuple[str, ...] = ()  # what --chat adds to the headline
    partial_metrics: tuple[str, ...] = ()  # what leads if a model could score only some items
    unranked: tuple[str, ...] = ()  # metrics of which more is not better; a name may have a *
    legend = ""  # how to read its items
    board = ""  # the leaderboard's table for it; by default there is one for each kind of model
    divisible = True  # whether several processes can each take some of its groups
    warning_texts: Mapping[str, str] = WARNINGS  # for each of the details' `counts` that is over 0

    @abstractmethod
    def rule(self, kind: str) -> str:
        """The scoring rule, as it stands in the signature."""

    @abstractmethod
    def run(self, lm: LanguageModel, items: Sequence[Any], run: Run, /) -> list[Record]:
        """One record for each item."""

    @abstractmethod
    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        """Each metric's observations by group, which give its interval and its paired tests."""

    def needs(self, kind: str) -> set[str]:
        """The abilities that a model of this kind must have."""
        return {"score"}

    def method(self, kind: str) -> str:
        """The scoring rule in words. Scores by different methods do not compare."""
        return METHODS.get(kind, f"the {kind} model's own scores")

    def headline(self, declared: Sequence[str], metrics: Collection[str]) -> list[str]:
        """The metrics that lead a result, given those that its task declares."""
        return [*(declared or metrics)]

    def baselines(self, records: Sequence[Record]) -> Baselines:
        """What chance and simple rules score on these items."""
        return {}

    def details(self, records: Sequence[Record]) -> dict[str, Any]:
        """Breakdowns, tests and counts, which are saved with the result."""
        return {}

    def figures(self, result: Result) -> Iterable[Figure]:
        return ()

    def item_views(self, records: Sequence[Record]) -> Iterable[ItemView]:
        """The records come joined with their items' fields, where the items can be had."""
        return ()

    def data(self, records: Sequence[Record]) -> dict[str, list[dict[str, Any]]]:
        """Tables of rows by name, for a user's own statistics."""
        return {}

    def overview(self, result: Result) -> Overview | None:
        """A table for the terminal to print under the headline."""
        return None

    def analyse(self, records: Sequence[Record]) -> tuple[dict[str, Estimate], dict[str, Any]]:
        details = self.details(records) | {"baselines": self.baselines(records)}
        return estimates(self.samples(records)), details

    def meaning(self, metric: str) -> str:
        return next((text for name, text in self.meanings.items() if fnmatchcase(metric, name)), "")

    def by_kind(self, records: Sequence[Record]) -> dict[str, list[Record]]:
        """The records of each of the `kinds`, if there are several."""
        parts = split(records, self.kinds) if self.kinds in records[0] else {}
        return parts if len(parts) > 1 else {}

    def baseline_meaning(self, name: str) -> str:
        return self.baseline_meanings.get(name, "Guessing." if name == "chance" else "")

    def is_ranked(self, metric: str) -> bool:
        return not any(fnmatchcase(metric, name) for name in self.unranked)

    def warnings(self, result: Result) -> list[str]:
        counts = result.details.get("counts", {})
        return [text.format(counts[n]) for n, text in self.warning_texts.items() if counts.get(n)]


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    version: int  # raised with any change that moves its numbers
    language: str
    description: str
    shows: str = ""  # what a reader can learn from it, in a sentence or two
    example: str = ""  # an item of ours in its design, with the right answer
    family: Family
    headline: tuple[str, ...]  # models are sorted by the first; with none, it is every metric
    load: Callable[[Sources], Sequence[Any]]  # dataclasses with a `group`, and perhaps a `subset`
    options: tuple[str, ...] = ()  # the fields of `Sources` that only this task reads
    data_hash: str = ""  # of the standard items, which a submitted result must have been run on
    default: bool = False  # whether it runs when only its language is named
    citations: tuple[str, ...] = ()  # BibTeX for the work that the task rests on
    dataset: str | None = None  # the repository that `export` writes for it
    withheld: tuple[str, ...] = ()  # fields of a record that hold other people's text
    private: bool = False  # whether that text has no licence to be passed on

    def items(self, sources: Sources) -> Sequence[Any]:
        with reading_data():
            return self.load(sources)
