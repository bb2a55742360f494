"""The script that `evaluate.load` runs. It needs ellipsis-bench installed."""

from ellipsis_metrics.modules import TypicalityRanking  # noqa: F401
