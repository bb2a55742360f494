"""The two prompt forms of Testa et al. (2023), examples (2) and (4)."""

import re
from typing import Any

from ellie_dataset.design.items import MASK

# What is left of "did", "will do", … when the lexical verb takes the place of "do".
AUXILIARIES = {
    "didn't do": " didn't",
    "doesn't do": " doesn't",
    "will do": " will",
    "would do": " would",
    "has done": " has",
    "is doing": " is",
    "was doing": " was",
    "did": "",
    "does": "",
    "do": "",
}
CLEFT = re.compile(rf"What (.+?) ({'|'.join(AUXILIARIES)})( .+)? (?:is|was)")


def split_prompt(prompt: str, masked_prompt: str) -> tuple[str, str]:
    """The question ("What the cook did was") and the complement (" the loaf.")."""
    question = " ".join(prompt[prompt.rindex("What ") :].split())
    complement = re.sub(r"\s+", " ", masked_prompt.partition(MASK)[2]).rstrip()
    return question, complement


def build_prompts(
    sentence: str, question: str, complement: str, construction: str
) -> dict[str, Any]:
    """The prompt fields of an Item. A sluice has no second subject, so it has no short form."""
    sluice = construction.startswith("Sluic")
    short = {} if sluice else short_prompts(sentence, question, complement)
    prompt = f"{sentence} {question}"
    return {"prompt": prompt, "masked_prompt": f"{prompt} {MASK}{complement}", **short}


def short_prompts(sentence: str, question: str, complement: str) -> dict[str, Any]:
    """From "What Bo didn't do was" to "Bo didn't". Tense, negation and any adjunct are kept."""
    cleft = CLEFT.fullmatch(question)
    if cleft is None:
        raise ValueError(f"Not a cleft: {question!r}")
    subject, do, adjunct = cleft.groups("")
    prompt = f"{sentence} {subject[0].upper()}{subject[1:]}{AUXILIARIES[do]}"
    masked = f"{prompt} {MASK}{complement.removesuffix('.')}{adjunct}."
    return {"short_prompt": prompt, "short_masked_prompt": masked}
