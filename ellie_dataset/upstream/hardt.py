"""An even sample of Hardt's (2023) yes-or-no questions, in which each Yes has a No beside it."""

import json
import random
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from ellie_dataset.antecedents.templates import BLANK
from ellie_dataset.antecedents.variants import Variant
from ellie_dataset.upstream.pinned import DataDir, pinned_sources

PAIRS = 167  # of each of the six structures
INSTRUCTION = "Answer Yes or No."


@dataclass(frozen=True, kw_only=True)
class Question(Variant):
    overt_passage: str
    negation: float  # the score of a rule that says No whenever the passage has "n't"


def hardt(data_dir: DataDir = None, seed: int = 0) -> list[Question]:
    source, rng, questions = pinned_sources()["hardt"], random.Random(seed), []
    for file in source.sha256:
        structure = Path(file).stem.removesuffix("YN")
        pairs = list(batched(json.loads(source.read(file, data_dir)), 2))
        for stretch in range(PAIRS):
            # An even stride would keep step with the cycles of names and verbs.
            start, stop = (n * len(pairs) // PAIRS for n in (stretch, stretch + 1))
            number = start + int(rng.random() * (stop - start))
            questions += [_question(row, structure, number) for row in pairs[number]]
    return questions


def _question(row: dict[str, str], structure: str, number: int) -> Question:
    elided, overt = (" ".join(row[form].split()) for form in ("V1a", "V1b"))
    return Question(
        text=f"{INSTRUCTION} {elided} {row['Q']} {BLANK}.",
        overt=f"{INSTRUCTION} {overt} {row['Q']} {BLANK}.",
        right=row["A"],
        wrong="No" if row["A"] == "Yes" else "Yes",
        set=f"{structure}-{number}",
        wording=f"{structure}-{number}",
        family=structure,
        passage=elided,
        overt_passage=overt,
        question=row["Q"],
        negation=float(("n't" in elided) == (row["A"] == "No")),
    )
