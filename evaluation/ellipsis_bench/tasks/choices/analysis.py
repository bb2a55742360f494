"""From each variant's margins to the metrics. Families weigh equally, and wordings are sampled."""

__lazy_modules__ = ["numpy"]

from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from ellie_dataset.antecedents.variants import FORM, MEANING
from ellipsis_bench.results.result import Record, split
from ellipsis_bench.tasks.task import Baselines
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.resampling import SHARE, UNBOUNDED, Bounds
from ellipsis_metrics.typicality import win

MARGINS = {  # by a metric's suffix
    "": "margin",
    "_overt": "overt_margin",
    "_chat": "chat_margin",
    "_overt_chat": "overt_chat_margin",
}
SET = itemgetter("group", "set")
RULES = (
    "constant",
    "first_mention",
    "nearest_mention",
    "bag_of_words",
    "main_clause",
    "clause_deleted",
    "negation",
)


def samples(records: Sequence[Record]) -> dict[str, Sample]:
    plain = _plain(records)
    found = _metrics(plain)
    kinds = _kinds(plain) if "accuracy" in found else {}
    return found | {f"accuracy_{kind}": _accuracy(rows, "margin") for kind, rows in kinds.items()}


def baselines(records: Sequence[Record]) -> Baselines:
    plain, found = _plain(records), samples(records)
    by_luck = _mean(_sets(plain), lambda each: 0.5 ** len(each["rows"])).value
    chances = {"accuracy": 0.5, "effect": 0.0, "consistency": by_luck}
    chance = {name: chances[key] for name in found if (key := name.partition("_")[0]) in chances}
    parts = {"accuracy": plain} | {f"accuracy_{kind}": rows for kind, rows in _kinds(plain).items()}
    scored = {name: _rules(rows) for name, rows in parts.items()}
    rules = {rule: {name: row[rule] for name, row in scored.items()} for rule in scored["accuracy"]}
    return {"chance": chance} | rules


def details(records: Sequence[Record]) -> dict[str, Any]:
    plain, hard = _plain(records), split(records, "level").get("hard", [])
    too_long = any("too_long" in record for record in hard)
    families = split(plain, "family")
    found: dict[str, Any] = {
        "by_family": {name: estimates(_metrics(rows)) for name, rows in families.items()},
        "rules_by_family": {name: _rules(rows) for name, rows in families.items()},
        "counts": {
            "items": len(plain),
            "groups": len(split(plain, "group")),
            "ties": sum(record.get("margin") == 0 for record in plain),
            "unanswered": sum(record.get("chat_margin") == 0 for record in plain),
            "unscored": len(plain) - len(_scored(plain, "margin")) if "margin" in plain[0] else 0,
            "too_long": len(hard) * too_long,
        },
    }
    return found | ({"hard": estimates(_metrics(hard))} if hard and not too_long else {})


def _plain(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record["level"] == "plain"]


def _kinds(records: Sequence[Record]) -> dict[str, list[Record]]:
    """A rule that copies from the main clause solves the form families, so they stand apart."""
    kinds = {"form": FORM, "meaning": MEANING}
    parts = {kind: [r for r in records if r["family"] in names] for kind, names in kinds.items()}
    return parts if all(parts.values()) else {}


def _metrics(records: Sequence[Record]) -> dict[str, Sample]:
    """A part of the items gets names of its own, so that it cannot pass for the whole."""
    found: dict[str, Sample] = {}
    for suffix, margin in MARGINS.items():
        scored = _scored(records, margin) if margin in records[0] else []
        if len(scored) == len(records):
            found |= {name + suffix: sample for name, sample in _of(records, margin).items()}
        elif scored and margin == "margin":
            found |= _of_part(records, scored)
    return found


def _of_part(records: Sequence[Record], scored: Sequence[Record]) -> dict[str, Sample]:
    part, kept = _of(scored, "margin"), set(map(SET, scored))
    found = {f"{name}_partial": part[name] for name in ("accuracy", "effect")}
    return found | {"scored": _mean(records, lambda record: SET(record) in kept)}


def _scored(records: Sequence[Record], margin: str) -> list[Record]:
    """Whole sets alone: only within a set does a constant answer get half."""
    lacking = {SET(record) for record in records if record.get(margin) is None}
    return [record for record in records if SET(record) not in lacking] if lacking else [*records]


def _of(records: Sequence[Record], margin: str) -> dict[str, Sample]:
    found, sets = {"accuracy": _accuracy(records, margin)}, _sets(records)
    if "chat" not in margin:
        found["effect"] = _mean(records, lambda record: record[margin], UNBOUNDED)
    if len(sets) < len(records):
        found["consistency"] = _mean(sets, lambda each: all(r[margin] > 0 for r in each["rows"]))
    if "chat" in margin:
        found["unanswered"] = _mean(records, lambda record: record[margin] == 0)
    return found


def _accuracy(records: Sequence[Record], margin: str) -> Sample:
    return _mean(records, lambda record: win(record[margin], 0))


def _rules(records: Sequence[Record]) -> dict[str, float]:
    known = (rule for rule in RULES if records[0].get(rule) is not None)
    return {rule: _mean(records, itemgetter(rule)).value for rule in known}


def _sets(records: Sequence[Record]) -> list[Record]:
    sets = split(records, SET)
    return [rows[0] | {"rows": rows} for rows in sets.values()]


def _mean(
    rows: Sequence[Record], value: Callable[[Record], float], bounds: Bounds = SHARE
) -> Sample:
    groups, families = ([row[name] for row in rows] for name in ("group", "family"))
    sizes = np.array([*map(Counter(families).get, families)])
    strata = dict(zip(groups, families, strict=True))
    return Sample.of_columns(groups, [*map(value, rows)] / sizes, 1 / sizes, strata, bounds)
