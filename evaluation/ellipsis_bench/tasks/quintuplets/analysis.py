"""From the records of a quintuplet task to its metrics, breakdowns and tests."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from ellipsis_bench.results.result import Record, split
from ellipsis_metrics import Estimate, Sample, condition_tests, estimates
from ellipsis_metrics.resampling import SIGNED
from ellipsis_metrics.typicality import (
    PAIRS,
    Pair,
    Scores,
    checked_group,
    first_outcomes,
    pair_outcomes,
    scores_by_group,
)

Outcomes = list[tuple[Hashable, float]]  # values, each with its group
Observations = dict[str, Outcomes]  # by metric

CLAUSES = ("antecedent", "elliptical")
RETRIEVALS = ("verb_retrieval", "object_retrieval")
SCORES = ("total", "mean", "antecedent_score", "elliptical_score", "overt_score")
BREAKDOWNS = ("role", "construction", "contrast")
BROKEN_DOWN = ("typicality", "filler_typicality", "ellipsis_cost", *RETRIEVALS, *SCORES)


def samples(records: Sequence[Record]) -> dict[str, Sample]:
    observations = _rankings(records, PAIRS) | _columns(records, RETRIEVALS)
    observations["typical_first"] = list(first_outcomes(score_table(records, "score")))
    return _means(observations, records)


def details(records: Sequence[Record]) -> dict[str, Any]:
    details: dict[str, Any] = {
        "by_pair": {p.name: estimates(_means(_rankings(records, [p]), records)) for p in PAIRS},
        "by_condition": {
            condition: estimates(_means(_columns(rows, (*SCORES, *RETRIEVALS)), rows))
            for condition, rows in split(records, "condition").items()
        },
    }
    for label in BREAKDOWNS:
        details[f"by_{label}"] = {
            name: _summary(rows) for name, rows in split(records, label).items()
        }
    doubtful = {record["group"] for record in records if record["doubtful"]}
    if doubtful and (sound := [record for record in records if record["group"] not in doubtful]):
        details["without_doubtful"] = _summary(sound)
    details["tests"] = {
        column: condition_tests(table)
        for column in ("score", "antecedent_score", "elliptical_score")
        if (table := score_table(records, column))
    }
    return details | {"counts": _counts(records)}


def _summary(records: Sequence[Record]) -> dict[str, Estimate]:
    observations = _rankings(records, PAIRS) | _columns(records, (*SCORES, *RETRIEVALS))
    return estimates(_means({name: observations.get(name, []) for name in BROKEN_DOWN}, records))


def _means(observations: Observations, records: Sequence[Record]) -> dict[str, Sample]:
    """Roles are strata, where the records have them. A metric with no observations is left out."""
    roles = {record["group"]: record.get("role") for record in records}
    # A score table names its groups by strings.
    roles |= {checked_group(group): role for group, role in roles.items()}
    return {
        name: Sample.of_means(values, roles, SIGNED if name.endswith("ellipsis_cost") else None)
        for name, values in observations.items()
        if values
    }


def _rankings(records: Sequence[Record], pairs: Sequence[Pair]) -> Observations:
    def outcomes(column: str, clause: str | None = None) -> Outcomes:
        chosen = [pair for pair in pairs if clause in (None, pair.clause)]
        return list(pair_outcomes(score_table(records, column), chosen))

    sentence, overt = outcomes("score"), outcomes("overt_score")
    antecedent, elliptical = (outcomes(f"{clause}_score", clause) for clause in CLAUSES)
    overt_fillers = outcomes("overt_filler_score", "elliptical")
    twinned = {group for group, _ in overt_fillers}
    return {
        "typicality": sentence,
        "typicality_total": outcomes("total"),
        "typicality_mean": outcomes("mean"),
        "filler_typicality": antecedent + elliptical,
        "filler_typicality_antecedent": antecedent,
        "filler_typicality_elliptical": elliptical,
        "typicality_overt": overt,
        "filler_typicality_overt": overt_fillers,
        "ellipsis_cost": _less(overt, sentence),
        "filler_ellipsis_cost": _less(overt_fillers, [o for o in elliptical if o[0] in twinned]),
    }


def _less(overt: Outcomes, elided: Outcomes) -> Outcomes:
    return [(group, a - b) for (group, a), (_, b) in zip(overt, elided, strict=bool(overt))]


def _columns(records: Sequence[Record], prefixes: tuple[str, ...]) -> Observations:
    observations: Observations = {}
    for record in records:
        for name, value in record.items():
            if name.startswith(prefixes) and value is not None:
                observations.setdefault(name, []).append((record["group"], float(value)))
    return observations


def score_table(records: Sequence[Record], column: str) -> Scores:
    """The groups that have this score. A causal model has none for some fillers."""
    rows = [(r[column], r["condition"], r["group"]) for r in records if r.get(column) is not None]
    return scores_by_group(*zip(*rows, strict=True)) if rows else {}


def _counts(records: Sequence[Record]) -> dict[str, Any]:
    ids = {
        (record["group"], record["condition"]): record.get("tokens_digest", n)
        for n, record in enumerate(records)
    }
    groups = split(records, "group")
    counts: dict[str, Any] = {
        "groups": len(groups),
        "items": len(records),
        "unknown_tokens": sum(record.get("unknown_tokens", 0) for record in records),
        "identical_pairs": sum(
            ids[group, pair.better] == ids[group, pair.worse] for group in groups for pair in PAIRS
        ),
    }
    if "verb_rank" in records[0]:
        ranks = Counter(record["verb_rank"] for record in records)
        counts["verb_ranks"] = [ranks[n + 1] for n in range(len(records[0]["predictions"]))]
        counts["no_one_token_verb"] = sum(not record["verb_is_one_token"] for record in records)
    return counts
