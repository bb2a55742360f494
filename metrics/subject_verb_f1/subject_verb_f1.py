"""The script that `evaluate.load` runs. It needs ellipsis-bench installed."""

from ellipsis_metrics.modules import SubjectVerbF1  # noqa: F401
