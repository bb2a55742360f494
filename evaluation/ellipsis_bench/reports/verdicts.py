"""Say in a sentence which model leads, and whether the lead is real."""

from ellipsis_bench.reports.rankings import Board, Ranking
from ellipsis_bench.reports.tables import p_text
from ellipsis_metrics.paired import difference
from ellipsis_metrics.resampling import ALPHA
from ellipsis_metrics.statistics import holm


def who_leads(board: Board, ranking: Ranking) -> str:
    """A lead is real if a corrected paired test finds it, and the two do not share a rank."""
    metric, (best, *others) = ranking.metrics[0], ranking.order
    if not (others and ranking.family.is_ranked(metric)):
        return ""
    samples, ranks = ranking.samples, ranking.ranks[metric]
    tests = holm([difference(samples[best][metric], samples[other][metric])[1] for other in others])
    level = [
        board.models[model].short_label
        for model, p in zip(others, tests, strict=True)
        if p >= ALPHA or ranks[model] == 1
    ]
    name = metric.replace("_", " ")
    value = samples[best][metric].value
    lead = f"{board.models[best].short_label} has the highest {name}, {value:.3f}."
    if not level:
        gap, p = value - samples[others[0]][metric].value, p_text(tests[0])
        runner_up = f"{gap:.3f} over {board.models[others[0]].short_label}, p {p}"
        whom = "every other model" if others[1:] else "the other model"
        return f"{lead} Its lead over {whom} here is real ({runner_up})."
    rest = ", but its lead over the rest is real" * (len(level) < len(others))
    return f"{lead} The items cannot tell it from {_listed(level)}{rest}."


def cautions(board: Board, ranking: Ranking) -> str:
    """Which baselines the best model does not clearly beat, and who has not run the task."""
    metric, said = ranking.metrics[0], []
    best = ranking.results[ranking.order[0]].metrics[metric]
    least = best["value"] if best["low"] is None else best["low"]
    rules = {name: row[metric] for name, row in ranking.baselines.items() if metric in row}
    level = [f"{name.replace('_', ' ')} ({x:.3f})" for name, x in rules.items() if x >= least]
    if level and ranking.family.is_ranked(metric):
        said.append(f"No model here is clearly above these baselines: {', '.join(level)}.")
    if absent := [m.short_label for key, m in board.models.items() if key not in ranking.results]:
        said.append(f"Not run on this task: {_listed(absent)}.")
    return " ".join(said)


def _listed(names: list[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
