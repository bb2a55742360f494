"""One row of a quintuplet, and the labels that rows carry."""

from dataclasses import dataclass
from typing import Any

Span = tuple[int, int]

# The fit of the antecedent's filler, then that of the elliptical clause's:
# typical, atypical, or a violation of the verb's selectional preferences.
CONDITIONS = ("T-T", "T-AT", "AT-T", "AT-AT", "T-SP_v")
ROLES = ("Agent", "Patient", "Instrument", "Location", "Time")
CONSTRUCTIONS = (
    "VP-ellipsis",
    "Do-so anaphora",
    "Gapping",
    "Pseudo-gapping",
    "Sluicing",
    "Sluice-stranding",
)
MASK = "[MASK]"
THEMATIC_FIT, WH_WORD = "thematic fit", "wh-word"


@dataclass(frozen=True, kw_only=True)
class Item:
    """A sentence with its two fillers, its retrieval prompts and their targets."""

    group: int | str
    condition: str
    sentence: str
    construction: str
    role: str
    contrast: str  # what the elliptical fillers differ in: THEMATIC_FIT or WH_WORD
    antecedent_filler: str
    elliptical_filler: str
    antecedent_span: Span
    elliptical_span: Span
    filler_before_verb: bool  # in the antecedent, so that its left context says nothing of fit
    # A user's own items have no retrieval task, and leave these empty.
    prompt: str = ""  # "… What the cook did was"
    masked_prompt: str = ""  # "… What the cook did was [MASK] the loaf."
    short_prompt: str | None = None  # "… The cook"; a sluice has no such form
    short_masked_prompt: str | None = None  # "… The cook [MASK] the loaf."
    verb: str = ""
    object: str | None = None
    doubtful: bool = False  # a violation that has a possible reading (model-labelled)
    overt_sentence: str | None = None  # the twin with the verb spelled out
    overt_span: Span | None = None  # the second filler in the twin


def sentence_fields(sentence: str, antecedent: Span, elliptical: Span) -> dict[str, Any]:
    """The fields of an Item that follow from its sentence and the spans of its two fillers."""
    return {
        "sentence": sentence,
        "antecedent_filler": sentence[slice(*antecedent)],
        "elliptical_filler": sentence[slice(*elliptical)],
        "antecedent_span": antecedent,
        "elliptical_span": elliptical,
    }
