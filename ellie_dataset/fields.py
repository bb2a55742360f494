"""The columns of each dataset: a type, and what it holds."""

from typing import NamedTuple

from ellie_dataset.items import CONDITIONS, CONSTRUCTIONS, ROLES, THEMATIC_FIT, WH_WORD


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
