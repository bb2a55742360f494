"""Say in a sentence which model leads, and whether the lead is real."""

from ellipsis_bench.reports.rankings import Board, Ranking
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
        return f"{lead} Its lead over {'every' if others[1:] else 'the'} other model is real."
    named = ", ".join(level[:5]) + f" and {len(level) - 5} more" * (len(level) > 5)
    rest = ", but its lead over the rest is real" * (len(level) < len(others))
    return f"{lead} The items cannot tell it from {named}{rest}."
