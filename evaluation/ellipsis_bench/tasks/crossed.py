"""The crossed task: does the preference between two remnants follow the elided verb?"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod
from operator import itemgetter
from statistics import fmean
from typing import TYPE_CHECKING, Any

from ellie_dataset.crossing import CrossedItem
from ellipsis_bench.models.types import Kind, Span
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.minimal_pairs import deciding_rule, deciding_scores
from ellipsis_bench.tasks.task import Baselines, Run, TaskProtocol
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.typicality import win

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

LABELS = ("group", "position", "role", "construction", "tier", "verb", "decoy", "good", "bad")
LABELS_FOR_BASELINES = ("first_verb_favours", "nearest_verb_favours")
# Each is the good member's score less the bad one's.
MARGINS = ("margin", "overt_margin", "retrieval_margin", "no_context_margin")
FAVOUR = {"good": 1, "bad": -1, "neither": 0}
CHANCE = {
    "resolution": 0.25,
    "resolution_overt": 0.25,
    "shift_before": 0.5,
    "shift_between": 0.5,
    "strict_reversal": 0.0625,
    "verb_retrieval": 0.5,
}

Margin = Callable[[Record], float]
BASELINES: dict[str, Margin] = {
    # A preference that ignores word order is the same in both contexts, so their margins cancel.
    "bag_of_words": lambda record: 1 if record["verb"] < record["decoy"] else -1,
    "first_verb": lambda record: FAVOUR[record["first_verb_favours"]],
    "nearest_verb": lambda record: FAVOUR[record["nearest_verb_favours"]],
}


class CrossedProtocol(TaskProtocol):
    design = "crossed"
    evidence = ("group", "position", "verb", "decoy", *LABELS_FOR_BASELINES, *MARGINS)

    def rule(self, kind: Kind) -> str:
        return deciding_rule(kind, "remnant")

    def run(self, lm: LanguageModel, items: Sequence[CrossedItem], run: Run) -> list[Record]:
        texts, spans = zip(*(region for item in items for region in _regions(item)), strict=True)
        scores = iter(deciding_scores(lm, texts, spans, run.advance))
        records = []
        for item in items:
            pairs = {name: (next(scores), next(scores)) for name in MARGINS}
            record = {label: getattr(item, label) for label in (*LABELS, *LABELS_FOR_BASELINES)}
            record |= {name: good.total - bad.total for name, (good, bad) in pairs.items()}
            good, bad = pairs["margin"]
            records.append(record | {"unknown_tokens": good.unknown + bad.unknown})
        return records

    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        return _samples([_observed(rows) for rows in split(records, "group").values()])

    def baselines(self, records: Sequence[Record]) -> Baselines:
        pairs, baselines = split(records, "group").values(), {"chance": CHANCE}
        for name, margin in BASELINES.items():
            found = [outcomes(rows, margin) for rows in pairs]
            baselines[name] = {m: fmean(each[m] for each in found) for m in found[0]}
        return baselines

    def details(self, records: Sequence[Record], seed: int) -> dict[str, Any]:
        pairs = [_observed(rows) for rows in split(records, "group").values()]
        details: dict[str, Any] = {}
        for label in ("tier", "role", "construction"):
            parts = split(pairs, label)
            details[f"by_{label}"] = {
                name: estimates(_samples(part), seed) for name, part in parts.items()
            }
        details["counts"] = {
            "groups": len(pairs),
            "sets": len(records) // 2,
            "unknown_tokens": sum(record["unknown_tokens"] for record in records),
        }
        return details


def _regions(item: CrossedItem) -> Iterator[tuple[str, Span]]:
    """The good and the bad member for each of MARGINS."""
    for prefix, context in (
        ("", ""),
        ("overt_", ""),
        ("answer_", item.question + " "),
        ("answer_", ""),
    ):
        for member in (prefix + "good", prefix + "bad"):
            start, end = getattr(item, f"{member}_span")
            yield context + getattr(item, member), (len(context) + start, len(context) + end)


def _observed(pair: Sequence[Record]) -> Record:
    """A verb pair's labels, with its value for each metric under "observed"."""
    found = outcomes(pair, itemgetter("margin"))
    overt = outcomes(pair, itemgetter("overt_margin"))
    found |= {f"{name}_overt": overt[name] for name in ("resolution", "strict_reversal")}
    parts = {"": pair} | {f"_{name}": rows for name, rows in split(pair, "position").items()}
    for suffix, rows in parts.items():
        found[f"verb_retrieval{suffix}"] = fmean(win(r["retrieval_margin"], 0) for r in rows)
    found["verb_retrieval_no_context"] = fmean(win(r["no_context_margin"], 0) for r in pair)
    return pair[0] | {"observed": found}


def _samples(pairs: Sequence[Record]) -> dict[str, Sample]:
    return {
        name: Sample.of_dyads([(p["verb"], p["decoy"], p["observed"][name]) for p in pairs])
        for name in pairs[0]["observed"]
    }


def outcomes(pair: Sequence[Record], margin: Margin) -> dict[str, float]:
    """One verb pair's two sets. A tie counts half, so indifference scores chance."""
    sets = {position: list(map(margin, rows)) for position, rows in split(pair, "position").items()}
    # The preference shifts the right way if the two contexts' margins sum to more than nothing.
    shifts = {f"shift_{position}": win(sum(margins), 0) for position, margins in sets.items()}
    reversals = {
        f"strict_reversal_{position}": prod(win(each, 0) for each in margins)
        for position, margins in sets.items()
    }
    return {
        "resolution": prod(shifts.values()),
        **shifts,
        "strict_reversal": prod(reversals.values()),
        **reversals,
    }
