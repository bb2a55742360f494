"""Tables 4 and 5 of Testa et al. (2023) beside ours."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from ellie_dataset import CONDITIONS, stored_outputs
from ellipsis_bench.reports.tables import Cell, Table
from ellipsis_bench.reproduce.ellie_rows import print_rows
from ellipsis_bench.reproduce.printing import bundled, print_tables
from ellipsis_bench.results.result import Result, split
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.running.runner import Runner
from ellipsis_bench.tasks.sources import Sources, reading_data

# The paper's models, by the names that its output files use.
MODELS = {"GPT": "openai-community/gpt2-large", "BERT": "google-bert/bert-base-cased"}
ROLES = ("Agent", "Patient", "Instrument", "Time", "Location")
# As printed: GPT-2 large only, and with no T-T row.
TABLE_4 = {
    "T-AT": (-4.650914, -4.825681, -4.391740, -4.660659, -4.308138),
    "AT-T": (-4.674135, -4.874788, -4.398410, -4.539760, -4.310295),
    "AT-AT": (-4.907347, -5.044332, -4.490215, -4.852760, -4.497562),
    "T-SP_v": (-4.863820, -5.106049, -4.613507, -4.959277, -4.526281),
}
# As printed, by condition and then in all. Each column has its kind of model and its metric.
TABLE_5 = {
    ("causal", "verb_retrieval_sampled"): (0.24, 0.19, 0.22, 0.18, 0.19, 0.20),
    ("causal", "object_retrieval_sampled"): (0.16, 0.19, 0.16, 0.19, 0.22, 0.18),
    ("causal", "verb_retrieval"): (0.18, 0.13, 0.16, 0.15, 0.14, 0.15),
    ("causal", "object_retrieval"): (0.16, 0.16, 0.16, 0.16, 0.17, 0.16),
    ("masked", "verb_retrieval"): (0.60, 0.58, 0.63, 0.56, 0.43, 0.56),
}


def reproduce_ellie(runner: Runner | None, data_dir: Path | None) -> tuple[list[Table], bool]:
    """Print the tables, from the bundled results or, with a runner, from the models.

    A run is also held to the authors' outputs, and the flag says whether every row agrees.
    """
    if runner is None:
        results = (bundled(model, "ellie-paper") for model in MODELS.values())
        return [table for result in results for table in _printed(result)], True
    [job] = prepare("ellie-paper", Sources(data_dir))
    with reading_data():
        stored = {model: stored_outputs(name, data_dir) for name, model in MODELS.items()}
    tables, agrees = [], True
    for model, outputs in stored.items():
        [result] = runner.run(model, [job])
        tables += _printed(result)
        agrees &= print_rows(result, job.items, outputs)
    return tables, agrees


def _printed(result: Result) -> list[Table]:
    parts = {
        4: ("mean log-probability per token", ("condition", "by", *ROLES), _table_4),
        5: ("retrieval accuracy", ("retrieved", "by", *CONDITIONS, "All"), _table_5),
    }
    tables = [
        Table(
            f"ellie-table-{number}-{result.kind}",
            f"Testa et al. (2023), Table {number}, {title}, beside {result.model}.",
            columns,
            [*rows(result)],
            labels=2,
            source=result.signature,
        )
        for number, (title, columns, rows) in parts.items()
    ]
    print_tables(result, tables, ["The paper's Table 4 has no T-T row, and no figures for BERT."])
    return tables


def _table_4(result: Result) -> Iterator[list[Cell]]:
    cells = split(result.items, lambda record: (record["condition"], record["role"]))
    for condition in CONDITIONS:
        if result.kind == "causal" and condition in TABLE_4:
            yield [condition, "paper", *TABLE_4[condition]]
        yield [condition, "ours", *(fmean(r["score"] for r in cells[condition, n]) for n in ROLES)]


def _table_5(result: Result) -> Iterator[list[Cell]]:
    by_condition = split(result.items, "condition")
    columns = [*(by_condition[name] for name in CONDITIONS), result.items]
    for (kind, metric), printed in TABLE_5.items():
        if kind == result.kind:
            label = metric.replace("_retrieval", "").replace("_", ", ")
            yield [label, "paper", *printed]
            yield [label, "ours", *(fmean(r[metric] for r in rows) for rows in columns)]
