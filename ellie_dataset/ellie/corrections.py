"""The corrected ELLie: the released rows, normalised and then patched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from ellie_dataset.bundled import read_bundled
from ellie_dataset.design.items import CONDITIONS, Item, sentence_fields
from ellie_dataset.design.prompts import build_prompts, split_prompt
from ellie_dataset.design.spans import filler_spans
from ellie_dataset.ellie.released import read_items
from ellie_dataset.errors import DataError
from ellie_dataset.upstream.pinned import DataDir


@dataclass(frozen=True)
class Patch:
    """Swap some words in some fields of a quintuplet's rows."""

    group: int
    fields: Sequence[str]
    old: str
    new: str
    reason: str
    conditions: Sequence[str] = CONDITIONS

    def apply(self, text: str) -> str:
        patched, count = re.subn(rf"(?<!\w){re.escape(self.old)}(?!\w)", self.new, text)
        if count != 1:
            raise DataError(f"{self} matches {count} times in {text!r}, not once.")
        return patched


def patches() -> list[Patch]:
    """Every patch, in the order in which they are applied."""
    return [
        Patch(**{"reason": kind["reason"], "fields": kind["fields"], **patch})
        for kind in read_bundled("ellie/corrections").values()
        for patch in kind["patches"]
    ]


def corrected_ellie(data_dir: DataDir = None) -> list[Item]:
    """The benchmark's version of ELLie, in the authors' row order."""
    every_patch = patches()
    return [
        item
        for group in batched(read_items(data_dir), len(CONDITIONS))
        for item in correct(group, [p for p in every_patch if p.group == group[0].group])
    ]


def correct(group: Sequence[Item], group_patches: Sequence[Patch]) -> Iterator[Item]:
    """One quintuplet. Prompts are rebuilt on the corrected sentence, so the two cannot differ."""
    rows = [_patched_fields(item, group_patches) for item in group]
    fillers = filler_spans([row["sentence"] for row in rows])
    for item, row, spans in zip(group, rows, fillers, strict=True):
        sentence = row["sentence"]
        yield replace(
            item,
            **sentence_fields(sentence, *spans),
            verb=row["verb"],
            object=row["object"] or None,
            **build_prompts(sentence, row["question"], row["complement"], item.construction),
        )


def _patched_fields(item: Item, group_patches: Sequence[Patch]) -> dict[str, str]:
    question, complement = split_prompt(item.prompt, item.masked_prompt)
    row = {
        "sentence": _normalised(item.sentence).removesuffix(".") + ".",
        "question": _normalised(question),
        "complement": complement.removesuffix(".").rstrip() + ".",
        "verb": _normalised(item.verb),
        "object": _normalised(item.object or ""),
    }
    for patch in group_patches:
        if item.condition in patch.conditions:
            row |= {field: patch.apply(row[field]) for field in patch.fields}
    return row


def _normalised(text: str) -> str:
    # Stray spaces and curly apostrophes add tokens, to some conditions more than to others.
    return " ".join(text.replace("’", "'").split())
