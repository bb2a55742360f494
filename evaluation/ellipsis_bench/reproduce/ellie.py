"""The tables of Testa et al. (2023) beside ours, and each row beside their stored output."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from ellie_dataset import CONDITIONS, ReleasedItem, stored_outputs
from ellie_dataset.ellie.released import StoredOutput
from ellipsis_bench.reports.terminal import console, table
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.running.runner import Runner
from ellipsis_bench.tasks.sources import Sources, reading_data

# The paper's models, by the names that its output files use.
MODELS = {"GPT": "openai-community/gpt2-large", "BERT": "google-bert/bert-base-cased"}
TOLERANCE = 1e-4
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
SCORES = {"score": "sentence", "antecedent_score": "antecedent", "elliptical_score": "elliptical"}


def reproduce_ellie(runner: Runner, data_dir: Path | None) -> bool:
    """Print Tables 4 and 5 of Testa et al. (2023) beside ours. True if every row agrees."""
    [job] = prepare("ellie-paper", Sources(data_dir))
    with reading_data():
        stored = {model: stored_outputs(name, data_dir) for name, model in MODELS.items()}
    agrees = True
    for model, outputs in stored.items():
        [result] = runner.run(model, [job])
        agrees &= print_reproduction(result, job.items, outputs)
    return agrees


def print_reproduction(
    result: Result, items: Sequence[ReleasedItem], stored: Sequence[StoredOutput]
) -> bool:
    """Print one model's comparison. True if every score and every verdict agrees."""
    out = console()
    out.print(f"\n{result.model}\n{result.signature}")
    origin = "as printed" if result.kind == "causal" else "stored (the paper prints none)"
    out.print(f"\nTable 4, mean log-probability per token: the authors' {origin}, and ours\n")
    out.print(table(("", "", *ROLES), _table_4(result, stored), labels=2))
    out.print("\nTable 5, retrieval accuracy: as printed, and ours\n")
    out.print(table(("", "", *CONDITIONS, "All"), _table_5(result), labels=2))
    out.print("\nRow by row, against the authors' stored outputs")
    agrees = True
    for column, name in SCORES.items():
        gaps = [
            (abs(record[column] - theirs), record)
            for record, output in zip(result.items, stored, strict=True)
            if (theirs := getattr(output, f"{name}_score")) is not None
        ]
        far = [(gap, record) for gap, record in gaps if gap > TOLERANCE]
        out.print(
            f"  {name} scores: {len(gaps) - len(far)}/{len(gaps)} within {TOLERANCE}, "
            f"largest difference {max(gap for gap, _ in gaps):.1e}"
        )
        for gap, record in far:
            out.print(f"    {_row(record)} differs by {gap:.1e}")
        agrees &= not far
    ours = [record["verb_retrieval"] for record in result.items]
    theirs = [output.verb_retrieved for output in stored]
    out.print(f"  verb retrieved: {sum(ours)}/{len(ours)} here, {sum(theirs)} there")
    for line in _answer_differences(result, items, stored):
        out.print(f"  {line}")
    return agrees and ours == theirs


def _table_4(result: Result, stored: Sequence[StoredOutput]) -> Iterator[list[str]]:
    pairs = zip(result.items, stored, strict=True)
    by_cell = split(pairs, lambda pair: (pair[0]["condition"], pair[0]["role"]))
    for condition in CONDITIONS:
        cells = [by_cell[condition, role] for role in ROLES]
        printed = TABLE_4.get(condition) if result.kind == "causal" else None
        theirs = printed or [fmean(output.sentence_score for _, output in cell) for cell in cells]
        ours = [fmean(record["score"] for record, _ in cell) for cell in cells]
        yield [condition, "paper" if printed else "stored", *(f"{mean:.6f}" for mean in theirs)]
        yield ["", "ours", *(f"{mean:.6f}" for mean in ours)]


def _table_5(result: Result) -> Iterator[list[str]]:
    for (kind, metric), printed in TABLE_5.items():
        if kind == result.kind:
            ours = [result.details["by_condition"][name][metric] for name in CONDITIONS]
            ours.append(result.metrics[metric])
            label = metric.replace("_retrieval", "").replace("_", ", ")
            yield [label, "paper", *(f"{value:.2f} " for value in printed)]
            yield ["", "ours", *(f"{estimate['value']:.3f}" for estimate in ours)]


def _answer_differences(
    result: Result, items: Sequence[ReleasedItem], stored: Sequence[StoredOutput]
) -> Iterator[str]:
    causal = result.kind == "causal"
    tidied, different = [], []
    for record, item, output in zip(result.items, items, stored, strict=True):
        ours = item.prompt + record["continuations"][0] if causal else record["predictions"][0]
        if ours == output.answer:
            continue
        if item.prompt + _tidy(ours)[len(_tidy(item.prompt)) :] == output.answer:
            tidied.append(_row(record))
        else:
            different.append(f"  {_row(record)}: {ours!r} here, {output.answer!r} there")
    yield f"answers: {len(stored) - len(tidied) - len(different)}/{len(stored)} the same"
    if tidied:
        yield f"  {'; '.join(tidied)}: the same tokens, but the authors' decoder"
        yield "  dropped a space before punctuation, and so cut the continuation one character late"
    yield from different
    if causal:
        yield "sampled text comes from another random stream, so those figures agree only roughly"


def _tidy(text: str) -> str:
    return re.sub(r" (?=[.,?!])", "", text)


def _row(record: Record) -> str:
    return f"quintuplet {record['group']}, {record['condition']}"
