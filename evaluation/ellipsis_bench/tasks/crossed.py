"""The crossed task: does the preference between two remnants follow the elided verb?"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod
from statistics import fmean
from typing import TYPE_CHECKING, Any

from ellie_dataset.crossing import CrossedItem
from ellipsis_bench.models.types import Kind, Span
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.minimal_pairs import deciding_rule, deciding_scores
from ellipsis_bench.tasks.task import Analysis, Run
from ellipsis_metrics import Estimate
from ellipsis_metrics.statistics import estimate_dyads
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


class CrossedProtocol:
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

    def analyse(self, records: Sequence[Record], seed: int) -> Analysis:
        metrics = _metrics(records, seed)
        details: dict[str, Any] = {
            f"by_{label}": {
                name: _metrics(rows, seed) for name, rows in split(records, label).items()
            }
            for label in ("tier", "role", "construction")
        }
        pairs = split(records, "group").values()
        details["chance"] = CHANCE
        details["baselines"] = {}
        for name, margin in BASELINES.items():
            outcomes = [_outcomes(rows, margin) for rows in pairs]
            details["baselines"][name] = {
                m: fmean(each[m] for each in outcomes) for m in outcomes[0]
            }
        details["counts"] = {
            "groups": len(pairs),
            "sets": len(records) // 2,
            "unknown_tokens": sum(record["unknown_tokens"] for record in records),
        }
        return metrics, details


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


def _metrics(records: Sequence[Record], seed: int) -> dict[str, Estimate]:
    observed: dict[str, list[tuple[str, str, float]]] = {}
    for rows in split(records, "group").values():
        outcomes = _outcomes(rows, lambda record: record["margin"])
        overt = _outcomes(rows, lambda record: record["overt_margin"])
        outcomes |= {f"{name}_overt": overt[name] for name in ("resolution", "strict_reversal")}
        for suffix, part in {
            "": rows,
            **{f"_{p}": r for p, r in split(rows, "position").items()},
        }.items():
            outcomes[f"verb_retrieval{suffix}"] = fmean(win(r["retrieval_margin"], 0) for r in part)
        outcomes["verb_retrieval_no_context"] = fmean(win(r["no_context_margin"], 0) for r in rows)
        for name, value in outcomes.items():
            observed.setdefault(name, []).append((rows[0]["verb"], rows[0]["decoy"], value))
    return {name: estimate_dyads(values, seed) for name, values in observed.items()}


def _outcomes(pair: Sequence[Record], margin: Margin) -> dict[str, float]:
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
