"""The one line that a run leads with: a score, and what to read it against."""

from operator import itemgetter

from ellipsis_bench.reports.tables import interval
from ellipsis_bench.results.lookup import bundled_folder
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.store import load_summary


def lead_line(result: Result) -> str:
    metric, estimate = next(iter(result.headline_metrics.items()))
    score = f"{result.title} {metric}{result.limit_note}: {estimate['value']:.3f}"
    parts = [f"{score} {interval(estimate)}"]
    if (chance := result.details["baselines"].get("chance", {}).get(metric)) is not None:
        parts.append(f"chance {chance:.3f}")
    if nearest := _neighbours(result, metric):
        parts.append("nearest " + " and ".join(f"{name} {value:.3f}" for name, value in nearest))
    return "; ".join(parts)


def _neighbours(result: Result, metric: str) -> list[tuple[str, float]]:
    """The two bundled models with the closest scores, of those that it can be ranked with."""
    paths = [] if result.limit else sorted(bundled_folder().glob(f"*/{result.task}-*.json"))
    scores = [
        (other.label.rpartition("/")[2], other.metrics[metric]["value"])
        for other in map(load_summary, paths)
        if other.protocol == result.protocol
        and metric in other.metrics
        and other.revision != result.revision
    ]
    scores.sort(key=lambda score: abs(score[1] - result.metrics[metric]["value"]))
    return sorted(scores[:2], key=itemgetter(1))
