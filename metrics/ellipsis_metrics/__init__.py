"""The benchmark's metrics and statistics, as plain functions."""

from ellipsis_metrics.links import subject_verb_f1
from ellipsis_metrics.loading import load
from ellipsis_metrics.resampling import Estimate, Sample, estimate, estimates
from ellipsis_metrics.retrieval import verb_retrieval
from ellipsis_metrics.statistics import condition_tests
from ellipsis_metrics.typicality import typicality_ranking
