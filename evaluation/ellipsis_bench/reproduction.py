"""Repeat the published experiments, and compare."""

import logging
from pathlib import Path
from typing import Any

from ellie_dataset import DataError, stored_outputs
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.checkpoint import find_checkpoint
from ellipsis_bench.reports.dutch_paper import BERTJE, print_dutch_reproduction
from ellipsis_bench.reports.ellie_paper import print_reproduction
from ellipsis_bench.runner import evaluate, prepare, run_jobs
from ellipsis_bench.tasks.task import Sources

log = logging.getLogger(__name__)

# The ELLie paper's models, by the names that its output files use.
MODELS = {"GPT": "openai-community/gpt2-large", "BERT": "google-bert/bert-base-cased"}
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"


def reproduce_ellie(data_dir: Path | None, **options: Any) -> bool:
    """Print Tables 4 and 5 of Testa et al. (2023) beside ours. True if every row agrees."""
    [job] = prepare("ellie-paper", Sources(data_dir))
    try:
        stored = {model: stored_outputs(name, data_dir) for name, model in MODELS.items()}
    except DataError as error:
        raise BenchError(str(error)) from error
    agrees = True
    for model, outputs in stored.items():
        [result] = run_jobs(model, [job], **options)
        agrees &= print_reproduction(result, job.items, outputs)
    return agrees


def reproduce_dutch(model: str | None, **options: Any) -> None:
    """Print Tables 3 to 5 of Haagen et al. (2022) beside ours, for BERTje if it can be had."""
    if model is None:
        try:
            model = find_checkpoint(BERTJE).source
        except BenchError:
            log.warning("%s cannot be had, so %s stands in for it.", BERTJE, MULTILINGUAL_BERT)
            model = MULTILINGUAL_BERT
    [result] = evaluate(model, "dutch-probe", **options)
    print_dutch_reproduction(result)
