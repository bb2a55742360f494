"""Repeat the published experiments, and compare."""

from pathlib import Path
from typing import Any

from ellie_dataset import DataError, stored_outputs
from ellipsis_bench.errors import BenchError
from ellipsis_bench.reports.ellie_paper import print_reproduction
from ellipsis_bench.runner import prepare, run_jobs

# The paper's models, by the names that its output files use.
MODELS = {"GPT": "openai-community/gpt2-large", "BERT": "google-bert/bert-base-cased"}


def reproduce_ellie(
    output_dir: Path, data_dir: Path | None, overwrite: bool, **options: Any
) -> bool:
    """Print Tables 4 and 5 of Testa et al. (2023) beside ours. True if every row agrees."""
    [job] = prepare("ellie-paper", data_dir, limit=None, seed=0)
    try:
        stored = {model: stored_outputs(name, data_dir) for name, model in MODELS.items()}
    except DataError as error:
        raise BenchError(str(error)) from error
    agrees = True
    for model, outputs in stored.items():
        [result] = run_jobs(model, [job], output_dir, overwrite, **options)
        agrees &= print_reproduction(result, job.items, outputs)
    return agrees
