"""The corrected ELLie: the released rows, normalised and then patched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ellie_dataset.bundled import read_bundled
from ellie_dataset.items import CONDITIONS, DataError, Item, by_group
from ellie_dataset.prompts import build_prompts, split_prompt
from ellie_dataset.released import read_items
from ellie_dataset.spans import filler_spans
from ellie_dataset.upstream import DataDir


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
        for kind in read_bundled("corrections").values()
        for patch in kind["patches"]
    ]


def corrected_ellie(data_dir: DataDir = None) -> list[Item]:
    """The benchmark's version of ELLie, in the authors' row order."""
    every_patch = patches()
    return [
        item
        for number, group in by_group(read_items(data_dir)).items()
        for item in correct(group, [patch for patch in every_patch if patch.group == number])
    ]


def correct(group: Sequence[Item], group_patches: Sequence[Patch]) -> Iterator[Item]:
    """One quintuplet. Prompts are rebuilt on the corrected sentence, so the two cannot differ."""
    rows = [_patched_fields(item, group_patches) for item in group]
    spans = filler_spans([row["sentence"] for row in rows])
    for item, row, (first, second) in zip(group, rows, spans, strict=True):
        sentence = row["sentence"]
        yield replace(
            item,
            sentence=sentence,
            antecedent_filler=sentence[slice(*first)],
            elliptical_filler=sentence[slice(*second)],
            antecedent_span=first,
            elliptical_span=second,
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
    # Stray spaces and curly apostrophes are uneven over conditions, and each costs tokens.
    return " ".join(text.replace("’", "'").split())
