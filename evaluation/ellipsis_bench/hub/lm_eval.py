"""Write `antecedents` and ELLie's typicality as tasks for lm-evaluation-harness."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from ellie_dataset import Item
from ellie_dataset.antecedents.variants import Variant
from ellipsis_bench.models.blanks import filled, last_word_end
from ellipsis_bench.reports.output import stage
from ellipsis_bench.results.result import split
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.sources import Sources
from ellipsis_metrics.typicality import PAIRS

FOLDER = "lm-eval"
# lm-eval reads a data file's path from the current folder, which would tie the tasks to one place.
LOADER = b"""\
from pathlib import Path

import datasets


def load(file, **_):
    return datasets.load_dataset("json", data_files={"test": str(Path(__file__).with_name(file))})
"""


def write_tasks(folder: Path, names: Iterable[str], data_dir: Path | None) -> None:
    files = {"loader.py": LOADER}
    for name in WRITERS.keys() & names:
        files |= WRITERS[name](TASKS[name].items(Sources(data_dir)), TASKS[name].version)
    stage(folder, files)


def _antecedents(items: Sequence[Variant], version: int) -> dict[str, bytes]:
    """A task for each family, and a group in which they weigh equally."""
    families = split((item for item in items if item.level == "plain"), lambda item: item.family)
    names = {family: f"antecedents_{family.replace('-', '_')}" for family in families}
    group = {
        "group": "antecedents",
        "task": list(names.values()),
        "aggregate_metric_list": [{"metric": "acc", "weight_by_size": False}],
        "metadata": {"version": version},
    }
    files = {"antecedents.yaml": yaml.safe_dump(group, sort_keys=False).encode()}
    for family, rows in families.items():
        texts = filled([row.text for row in rows], [(row.right, row.wrong) for row in rows])
        pairs = [[text[: last_word_end(text)] for text, _ in row] for row in texts]
        files |= _task(names[family], pairs, version)
    return files


def _typicality(items: Sequence[Item], version: int) -> dict[str, bytes]:
    groups = split(items, lambda item: item.group).values()
    sentences = ({item.condition: item.sentence for item in group} for group in groups)
    pairs = [[each[pair.better], each[pair.worse]] for each in sentences for pair in PAIRS]
    return _task("ellie_typicality", pairs, version)


def _task(name: str, pairs: list[list[str]], version: int) -> dict[str, bytes]:
    """With an empty context, lm-eval puts a start token before each text, as we do."""
    settings: dict[str, Any] = {
        "task": name,
        "dataset_kwargs": {"file": f"{name}.jsonl"},
        "test_split": "test",
        "output_type": "multiple_choice",
        "doc_to_text": "",
        "target_delimiter": "",
        "doc_to_choice": "texts",
        "doc_to_target": "right",
        "num_fewshot": 0,
        "metric_list": [{"metric": "acc", "aggregation": "mean", "higher_is_better": True}],
        "metadata": {"version": version},
    }
    text = yaml.safe_dump(settings, sort_keys=False) + "custom_dataset: !function loader.load\n"
    # lm-eval gives a tie to the first text, so the right one must not always be that.
    rows = ({"texts": pair[:: -1 if n % 2 else 1], "right": n % 2} for n, pair in enumerate(pairs))
    data = "".join(json.dumps(row) + "\n" for row in rows)
    return {f"{name}.yaml": text.encode(), f"{name}.jsonl": data.encode()}


WRITERS: dict[str, Any] = {"antecedents": _antecedents, "ellie": _typicality}
