"""Results as YAML for the `.eval_results` folder of a model's repository."""

from collections.abc import Sequence

import yaml
from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml

from ellipsis_bench.errors import BenchError
from ellipsis_bench.reports.citation import made_by
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.selection import latest
from ellipsis_bench.tasks.catalogue import TASKS, check_standard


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
                task_id=f"{result.task}_{metric}",
                value=result.metrics[metric]["value"],
                notes=notes,
            )
            for metric in result.headline_metrics
        ]
    return str(yaml.safe_dump(eval_result_entries_to_yaml(entries), sort_keys=False))
