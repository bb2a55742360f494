"""Repeat the published experiments, and compare."""

import logging
from pathlib import Path

from ellie_dataset import DataError, stored_outputs
from ellipsis_bench.errors import BenchError
from ellipsis_bench.jobs import prepare
from ellipsis_bench.models.sources import find_source
from ellipsis_bench.reports.dutch_paper import BERTJE, print_dutch_reproduction
from ellipsis_bench.reports.ellie_paper import print_reproduction
from ellipsis_bench.runner import Runner
from ellipsis_bench.tasks.task import Sources

log = logging.getLogger(__name__)

# The ELLie paper's models, by the names that its output files use.
MODELS = {"GPT": "openai-community/gpt2-large", "BERT": "google-bert/bert-base-cased"}
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"


def reproduce_ellie(runner: Runner, data_dir: Path | None) -> bool:
    """Print Tables 4 and 5 of Testa et al. (2023) beside ours. True if every row agrees."""
    [job] = prepare("ellie-paper", Sources(data_dir))
    try:
        stored = {model: stored_outputs(name, data_dir) for name, model in MODELS.items()}
    except DataError as error:
        raise BenchError(str(error)) from error
    agrees = True
    for model, outputs in stored.items():
        [result] = runner.run(model, [job])
        agrees &= print_reproduction(result, job.items, outputs)
    return agrees


def reproduce_dutch(runner: Runner, data_dir: Path | None, model: str | None) -> None:
    """Print Tables 3 to 5 of Haagen et al. (2022) beside ours, for BERTje if it can be had."""
    jobs = prepare("dutch-probe", Sources(data_dir))
    if model is None:
        try:
            model = find_source(BERTJE, None).name
        except BenchError:
            log.warning("%s cannot be had, so %s stands in for it.", BERTJE, MULTILINGUAL_BERT)
            model = MULTILINGUAL_BERT
    [result] = runner.run(model, jobs)
    print_dutch_reproduction(result)
