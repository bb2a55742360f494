"""Each row of a run of `ellie-paper` beside the authors' stored output."""

import re
from collections.abc import Iterator, Sequence

from ellie_dataset import ReleasedItem
from ellie_dataset.ellie.released import StoredOutput
from ellipsis_bench.reports.terminal import console
from ellipsis_bench.results.result import Record, Result

TOLERANCE = 1e-4
SCORES = {"score": "sentence", "antecedent_score": "antecedent", "elliptical_score": "elliptical"}


def print_rows(
    result: Result, items: Sequence[ReleasedItem], stored: Sequence[StoredOutput]
) -> bool:
    """True if every score and every verdict agrees."""
    out = console()
    out.print("Row by row, against the authors' stored outputs")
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
