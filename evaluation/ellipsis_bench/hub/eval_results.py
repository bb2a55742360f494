"""Results as YAML for the `.eval_results` folder of a model's repository, and their tasks."""

from collections.abc import Sequence

import yaml
from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml

from ellipsis_bench.errors import BenchError
from ellipsis_bench.reports.citation import made_by
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.selection import latest
from ellipsis_bench.tasks.catalogue import TASKS, check_standard

# A task's config in its dataset, if that is not the default one.
CONFIGS = {"ellie-paper": "original"}


def task_id(task: str, metric: str) -> str:
    return f"{task}_{metric}"


def eval_yaml(dataset: str, default_config: str) -> bytes:
    """The Hub takes a result only for a task that the dataset's eval.yaml defines."""
    tasks = [task for task in TASKS.values() if task.dataset == dataset]
    entries = [
        {"id": task_id(task.name, metric), "config": CONFIGS.get(task.name, default_config)}
        | {"split": "test"}
        for task in tasks
        for metric in (*task.headline, *task.family.chat_metrics)
    ]
    settings = {
        "name": dataset,
        "description": tasks[0].shows,
        "evaluation_framework": "ellipsis-bench",
        "tasks": entries,
    }
    return yaml.safe_dump(settings, sort_keys=False).encode()


def eval_results(results: Sequence[Result], owner: str) -> str:
    """YAML with an entry for each headline metric, since an entry has no field for a metric."""
    if len({(result.model, result.revision) for result in results}) > 1:
        raise BenchError("The entries go in one model's repository. Give the results of one model.")
    entries = []
    for result in latest(results):
        check_standard(result)
        if not (dataset := TASKS[result.task].dataset):
            raise BenchError(f"{result.task} has no dataset on the Hub. Leave its result out.")
        notes = f"ellipsis-bench {made_by(result)}, {result.signature}, model {result.revision}"
        entries += [
            EvalResultEntry(
                dataset_id=f"{owner}/{dataset}",
                task_id=task_id(result.task, metric),
                value=result.metrics[metric]["value"],
                notes=notes,
            )
            for metric in result.headline_metrics
        ]
    return str(yaml.safe_dump(eval_result_entries_to_yaml(entries), sort_keys=False))
