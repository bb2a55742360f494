"""The columns of each dataset: a type, and what it holds."""

from typing import NamedTuple

from ellie_dataset.crossed.generator import FAVOURS, POSITIONS, TIERS
from ellie_dataset.design.items import CONDITIONS, CONSTRUCTIONS, ROLES, THEMATIC_FIT, WH_WORD


class Field(NamedTuple):
    type: str | tuple[str, ...] | list[str]  # an Arrow type, class labels, or [type] for a list
    meaning: str


SPAN = ["int32"]

QUINTUPLET = {
    "group": Field("int32", "The quintuplet's number"),
    "condition": Field(CONDITIONS, "The fit of the antecedent's filler and of the elliptical one"),
    "sentence": Field("string", "The elliptical sentence"),
    "construction": Field(CONSTRUCTIONS, "The kind of ellipsis"),
    "role": Field(ROLES, "The thematic role whose filler varies"),
    "contrast": Field((THEMATIC_FIT, WH_WORD), "What the elliptical fillers differ in"),
    "antecedent_filler": Field("string", "The role's filler in the first clause"),
    "elliptical_filler": Field("string", "The role's filler in the elliptical clause"),
    "antecedent_span": Field(SPAN, "Its characters in `sentence`: start and end"),
    "elliptical_span": Field(SPAN, "Its characters in `sentence`: start and end"),
    "filler_before_verb": Field("bool", "Whether the antecedent's filler precedes its verb"),
    "prompt": Field("string", "The sentence and “What X did was”, for causal models"),
    "masked_prompt": Field("string", "The same with `[MASK]` and the rest of the verb phrase"),
    "short_prompt": Field("string", "The sentence and “X”; null where there is no such form"),
    "short_masked_prompt": Field(
        "string", "The same with `[MASK]` and the rest of the verb phrase"
    ),
    "verb": Field("string", "The elided verb, the target of retrieval"),
    "object": Field("string", "Its direct object, or null"),
}
ELLIE = QUINTUPLET | {
    "doubtful": Field("bool", "A violation that has a possible reading (model-labelled)"),
}
RELEASED = {
    "scored_sentence": Field("string", "The text that the authors' sentence scores belong to"),
    "gpt2_positions": Field(["int32"], "The GPT-2 token that they read for each filler"),
    "bert_positions": Field(["int32"], "The BERT token that they read for each filler"),
}
OVERT = {
    "overt_sentence": Field("string", "The twin with the verb spelled out"),
    "overt_span": Field(SPAN, "The second filler's characters in the twin"),
}

_MEMBERS = {
    "good": "The sentence whose remnant fits the elided verb",
    "bad": "The same with the remnant that fits the decoy",
    "overt_good": "`good` with the verb spelled out",
    "overt_bad": "`bad` with the verb spelled out",
    "answer_good": "A sentence to follow `question`, with the elided verb",
    "answer_bad": "The same with the decoy",
}
CROSSED = {
    "group": Field("int32", "The verb pair's number"),
    "position": Field(POSITIONS, "The decoy is before the antecedent, or between it and the gap"),
    "role": QUINTUPLET["role"],
    "construction": QUINTUPLET["construction"],
    "tier": Field(TIERS, "What stands in the way of the antecedent"),
    "verb": Field("string", "The elided verb"),
    "decoy": Field("string", "The verb that cannot be the antecedent"),
    "question": Field("string", "The sentence with a remnant that fits either verb"),
    **{name: Field("string", meaning) for name, meaning in _MEMBERS.items()},
    **{f"{name}_span": Field(SPAN, f"The word that decides, in `{name}`") for name in _MEMBERS},
    "first_verb_favours": Field(FAVOURS, "The remnant that suits the first verb"),
    "nearest_verb_favours": Field(FAVOURS, "The remnant that suits the verb nearest the gap"),
}

ANTECEDENTS = {
    "text": Field("string", "The variant, with one blank: `___`"),
    "right": Field("string", "The option that follows from the gap's antecedent"),
    "wrong": Field("string", "The other option"),
    "set": Field("string", "Four variants with the same two options, each of them right twice"),
    "family": Field("string", "The kind of ellipsis"),
    "wording": Field("string", "The frame that the set was drawn from"),
    "overt": Field("string", "The twin with the gap spelled out"),
    "passage": Field("string", "The text without the sentence that asks about it"),
    "question": Field("string", "What a chat model is asked after the passage"),
}
