"""Build the bundled, model-written quintuplets from their compact frames."""

import re
from collections.abc import Iterator
from typing import Any

from ellie_dataset import marking
from ellie_dataset.bundled import read_bundled
from ellie_dataset.design.items import CONDITIONS, THEMATIC_FIT, Item, sentence_fields
from ellie_dataset.design.prompts import build_prompts
from ellie_dataset.marking import MARK, filled, unmarked
from ellie_dataset.quintuplets.patterns import PATTERNS, Pattern

FITS = ("T", "AT", "SP_v")  # the order of the alternatives in braces


def quintuplets() -> list[Item]:
    """Every row of the bundled set, five to a frame."""
    return [
        item
        for role, patterns in read_bundled("quintuplets/frames").items()
        for name, frames in patterns.items()
        for frame in frames
        for item in build(frame, role, PATTERNS[name])
    ]


def build(frame: dict[str, Any], role: str, pattern: Pattern) -> Iterator[Item]:
    """The five rows of one frame."""
    construction = pattern.construction
    if construction == "Pseudo-gapping" and role not in ("Agent", "Patient"):
        construction = "VP-ellipsis"  # only an adjunct is left beside the auxiliary
    for condition in CONDITIONS:
        slots = _slots(frame, role, condition)
        marked = marking.sentence(f"{pattern.antecedent}, {pattern.elliptical}", slots)
        sentence, spans = unmarked(marked)
        overt, (_, overt_span) = unmarked(
            marking.sentence(f"{pattern.antecedent}, {pattern.overt}", slots)
        )
        question, _ = unmarked(marking.sentence(pattern.question, slots).removesuffix("."))
        complement, _ = unmarked(filled(pattern.complement, slots))
        direct_object, _ = unmarked(filled("{elided} {object}", slots))
        verb_slot = re.search(r"\{(verb|past)\}", pattern.antecedent)
        assert verb_slot is not None
        yield Item(
            group=frame["id"],
            condition=condition,
            **sentence_fields(sentence, *spans),
            construction=construction,
            role=role,
            contrast=THEMATIC_FIT,
            filler_before_verb="{" in filled(pattern.antecedent[: verb_slot.start()], slots),
            **build_prompts(
                sentence, question, f" {complement}".rstrip() + ".", pattern.construction
            ),
            verb=slots["verb"],
            # A fronted object is already in the question, so there is none to retrieve.
            object=direct_object.split()[-1] if direct_object and complement else None,
            overt_sentence=overt,
            overt_span=overt_span,
        )


def _slots(frame: dict[str, Any], role: str, condition: str) -> dict[str, str]:
    slots = dict(zip(("verb", "past"), frame["verb"].split("/"), strict=True))
    for number, clause, fit in zip("12", ("first", "second"), condition.split("-"), strict=True):
        before, alternatives, after = MARK.split(frame[clause])
        filler = alternatives.split("|")[FITS.index(fit)]
        subject, rest = f"{before}{{{filler}}}{after}".split("_")
        preposition, _, noun = rest.strip().partition(" ")
        parts = {"subject": subject, "rest": rest, "preposition": preposition, "noun": noun}
        slots |= {name + number: text.strip() for name, text in parts.items()}
    is_object = role in ("Agent", "Patient")
    return slots | {
        "elided": frame.get("elided", ""),
        "object": slots["rest2"] if is_object else "",
        "adjunct": "" if is_object else slots["rest2"],
        "too": "" if slots["rest2"] else "too",
    }
