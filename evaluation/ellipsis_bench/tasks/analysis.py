"""From the records of a quintuplet task to its metrics, breakdowns and tests."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.grouping import Observations, means, split
from ellipsis_metrics import Estimate, Sample, condition_tests, estimates
from ellipsis_metrics.typicality import (
    PAIRS,
    Pair,
    Scores,
    first_outcomes,
    pair_outcomes,
    scores_by_group,
)

CLAUSES = ("antecedent", "elliptical")
RETRIEVALS = ("verb_retrieval", "object_retrieval")
SCORES = ("total", "mean", "antecedent_score", "elliptical_score", "overt_score")
BREAKDOWNS = ("role", "construction", "contrast")
BROKEN_DOWN = ("typicality", "filler_typicality", "ellipsis_cost", *RETRIEVALS, *SCORES)


def samples(records: Sequence[Record]) -> dict[str, Sample]:
    observations = _rankings(records, PAIRS) | _columns(records, RETRIEVALS)
    observations["typical_first"] = list(first_outcomes(score_table(records, "score")))
    return means(observations)


def details(records: Sequence[Record], seed: int) -> dict[str, Any]:
    details: dict[str, Any] = {
        "by_pair": {p.name: estimates(means(_rankings(records, [p])), seed) for p in PAIRS},
        "by_condition": {
            condition: estimates(means(_columns(rows, (*SCORES, *RETRIEVALS))), seed)
            for condition, rows in split(records, "condition").items()
        },
    }
    for label in BREAKDOWNS:
        details[f"by_{label}"] = {
            name: _summary(rows, seed) for name, rows in split(records, label).items()
        }
    doubtful = {record["group"] for record in records if record["doubtful"]}
    if doubtful and (sound := [record for record in records if record["group"] not in doubtful]):
        details["without_doubtful"] = _summary(sound, seed)
    details["tests"] = {
        column: condition_tests(table)
        for column in ("score", "antecedent_score", "elliptical_score")
        if (table := score_table(records, column))
    }
    return details | {"counts": _counts(records)}


def _summary(records: Sequence[Record], seed: int) -> dict[str, Estimate]:
    observations = _rankings(records, PAIRS) | _columns(records, (*SCORES, *RETRIEVALS))
    return estimates(means({name: observations.get(name, []) for name in BROKEN_DOWN}), seed)


def _rankings(records: Sequence[Record], pairs: Sequence[Pair]) -> Observations:
    def outcomes(column: str, clause: str | None = None) -> list[tuple[Hashable, float]]:
        chosen = [pair for pair in pairs if clause in (None, pair.clause)]
        return list(pair_outcomes(score_table(records, column), chosen))

    sentence, overt = outcomes("score"), outcomes("overt_score")
    antecedent, elliptical = (outcomes(f"{clause}_score", clause) for clause in CLAUSES)
    return {
        "typicality": sentence,
        "typicality_total": outcomes("total"),
        "typicality_mean": outcomes("mean"),
        "filler_typicality": antecedent + elliptical,
        "filler_typicality_antecedent": antecedent,
        "filler_typicality_elliptical": elliptical,
        "typicality_overt": overt,
        "filler_typicality_overt": outcomes("overt_filler_score", "elliptical"),
        "ellipsis_cost": [
            (group, spelled_out - elided)
            for (group, spelled_out), (_, elided) in zip(overt, sentence, strict=bool(overt))
        ],
    }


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
    ids = {(record["group"], record["condition"]): record["tokens_digest"] for record in records}
    groups = split(records, "group")
    counts: dict[str, Any] = {
        "groups": len(groups),
        "items": len(records),
        "unknown_tokens": sum(record["unknown_tokens"] for record in records),
        "identical_pairs": sum(
            ids[group, pair.better] == ids[group, pair.worse] for group in groups for pair in PAIRS
        ),
    }
    if "verb_rank" in records[0]:
        ranks = Counter(record["verb_rank"] for record in records)
        counts["verb_ranks"] = [ranks[n + 1] for n in range(len(records[0]["predictions"]))]
        counts["no_one_token_verb"] = sum(not record["verb_is_one_token"] for record in records)
    return counts
