"""From the margins of each verb pair to its metrics, and those of rules with no syntax."""

from collections.abc import Callable, Sequence
from math import prod
from operator import itemgetter
from statistics import fmean
from typing import Any

from ellipsis_bench.results.result import Record, split
from ellipsis_bench.tasks.task import Baselines
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.resampling import SHARE, UNBOUNDED
from ellipsis_metrics.typicality import win

CELL = ("role", "construction", "tier")  # the design fixes the number of verb pairs in each
FAVOUR = {"good": 1, "bad": -1, "neither": 0}
CHANCE = {
    "effect": 0.0,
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
    # The right remnant is always of the class of the main clause's noun, whatever the verbs are.
    "main_clause_noun": lambda record: 1,
}


def samples(records: Sequence[Record]) -> dict[str, Sample]:
    return _samples([_observed(rows) for rows in split(records, "group").values()])


def baselines(records: Sequence[Record]) -> Baselines:
    pairs, baselines = split(records, "group").values(), {"chance": CHANCE}
    for name, margin in BASELINES.items():
        found = [outcomes(rows, margin) for rows in pairs]
        baselines[name] = {m: fmean(each[m] for each in found) for m in found[0]}
    return baselines


def details(records: Sequence[Record]) -> dict[str, Any]:
    pairs = [_observed(rows) for rows in split(records, "group").values()]
    details: dict[str, Any] = {}
    for label in ("tier", "role", "construction"):
        parts = split(pairs, label)
        details[f"by_{label}"] = {name: estimates(_samples(part)) for name, part in parts.items()}
    details["counts"] = {
        "groups": len(pairs),
        "sets": len(records) // 2,
        "unknown_tokens": sum(record.get("unknown_tokens", 0) for record in records),
    }
    return details


def _observed(pair: Sequence[Record]) -> Record:
    """A verb pair's labels, with its value for each metric under "observed"."""
    found = outcomes(pair, itemgetter("margin"))
    overt = outcomes(pair, itemgetter("overt_margin"))
    found |= {f"{name}_overt": overt[name] for name in ("resolution", "strict_reversal")}
    for suffix, margin in (("", "margin"), ("_overt", "overt_margin")):
        found[f"effect{suffix}"] = sum(row[margin] for row in pair) / 2  # the mean of two shifts
    parts = {"": pair} | {f"_{name}": rows for name, rows in split(pair, "position").items()}
    for suffix, rows in parts.items():
        found[f"verb_retrieval{suffix}"] = fmean(win(r["retrieval_margin"], 0) for r in rows)
    found["verb_retrieval_no_context"] = fmean(win(r["no_context_margin"], 0) for r in pair)
    return pair[0] | {"observed": found}


def _samples(pairs: Sequence[Record]) -> dict[str, Sample]:
    """A seed draws verb pairs for each cell from a fixed lexicon, so pairs are what is sampled."""
    # Results that 1.0.0 submitted have no cells. They make one stratum, which errs wide.
    cells = {pair["group"]: tuple(map(pair.get, CELL)) for pair in pairs}
    return {
        name: Sample.of_means(
            ((pair["group"], pair["observed"][name]) for pair in pairs),
            cells,
            UNBOUNDED if name.startswith("effect") else SHARE,
        )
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
