"""The matching rules of Testa et al. (2023), kept to reproduce their figures.

They look for the target's Porter stem and any letters after it, and count over the prompt too. So
they credit "climber" in a prompt as "climb", and miss "dug" as "dig".
"""

import re
from functools import lru_cache


def filled_verb_matches(token: str, verb: str) -> bool:
    return _count(token, verb) > 0


def generated_verb_matches(sentence: str, prompt_and_continuation: str, verb: str) -> bool:
    return _count(prompt_and_continuation, verb) == (2 if _count(sentence, verb) else 1)


def generated_object_matches(prompt_and_continuation: str, noun: str) -> bool:
    return len(re.findall(rf"\b{re.escape(noun)}\b", prompt_and_continuation, re.IGNORECASE)) == 2


def _count(text: str, target: str) -> int:
    return len(re.findall(rf"{re.escape(_stem(target))}[a-z]*", text))


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    from nltk.stem.porter import PorterStemmer  # noqa: PLC0415 (GPU hosts lack it)

    return str(PorterStemmer().stem(word))
