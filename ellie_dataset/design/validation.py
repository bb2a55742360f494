"""Check that items follow the quintuplet design."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ellie_dataset.design.items import CONDITIONS, MASK, Item
from ellie_dataset.design.prompts import split_prompt
from ellie_dataset.design.spans import FUNCTION_WORDS, WORD

# The words that a question may add to those of its sentence.
QUESTION_WORDS = {"what", "is", "was", "do", "does", "did", "done", "doing", "about"}
QUESTION_WORDS |= {"i", "don't", "know"}


def validate(items: Iterable[Item]) -> list[str]:
    """Every break of the design, each naming its row. A sound set gives an empty list."""
    problems = []
    ordered = sorted(items, key=lambda item: str(item.group).zfill(9))
    for number, rows in groupby(ordered, lambda item: item.group):
        group = list(rows)
        problems += [f"Quintuplet {number}: {problem}" for problem in design_problems(group)]
        for item in group:
            where = f"Quintuplet {number}, {item.condition}"
            problems += [f"{where}: {problem}" for problem in _row_problems(item)]
    return problems


def design_problems(group: Sequence[Item]) -> Iterator[str]:
    """What keeps five rows from being minimal variants of one sentence."""
    conditions = [item.condition for item in group]
    if sorted(conditions) != sorted(CONDITIONS):
        yield f"the design needs each condition once, but it has {', '.join(conditions)}."
        return
    if len({(item.role, item.construction, item.verb, _frame(item)) for item in group}) > 1:
        yield "the design lets only the fillers differ, but the frame does too."
    for side, clause in enumerate(("antecedent", "elliptical")):
        wordings = {(item.condition.split("-")[side], _halves(item)[side]) for item in group}
        fits, texts = zip(*wordings, strict=True)
        if len(set(fits)) < len(fits):
            yield f"the design needs one {clause} filler for each fit, but a fit has two."
        if len(set(texts)) < len(texts):
            yield f"the design needs one {clause} filler for each fit, but two fits share one."


def _row_problems(item: Item) -> Iterator[str]:
    sentence = item.sentence
    if any(text != " ".join(text.split()) for text in (sentence, item.prompt, item.masked_prompt)):
        yield "stray whitespace."
    if "’" in sentence:
        yield "a curly apostrophe."
    if not sentence.rstrip().endswith("."):
        yield "no full stop."
    fillers = (sentence[slice(*item.antecedent_span)], sentence[slice(*item.elliptical_span)])
    if fillers != (item.antecedent_filler, item.elliptical_filler):
        yield "a span does not hold its filler."
    if not item.prompt.startswith(f"{sentence} What "):
        yield "the prompt is not the sentence and a question."
        return
    if item.masked_prompt.count(MASK) != 1 or not item.masked_prompt.startswith(item.prompt):
        yield "the masked prompt is not the prompt and one mask."
    question, complement = split_prompt(item.prompt, item.masked_prompt)
    asked = _words(question + complement)
    if strange := set(asked) - set(_words(sentence)) - QUESTION_WORDS:
        yield f"the prompt asks about words that the sentence lacks: {', '.join(sorted(strange))}."
    if not set(_words(item.elliptical_filler)) <= set(asked):
        yield "the prompt does not ask about the elliptical filler."
    if item.object and not set(_words(item.object)) <= set(asked):
        yield "the object is not in the masked prompt."


def _halves(item: Item) -> tuple[tuple[str, ...], tuple[str, ...]]:
    cut = item.antecedent_span[1]
    return _words(item.sentence[:cut]), _words(item.sentence[cut:])


def _frame(item: Item) -> tuple[str, ...]:
    (a, b), (c, d) = item.antecedent_span, item.elliptical_span
    rest = f"{item.sentence[:a]} {item.sentence[b:c]} {item.sentence[d:]}"
    return tuple(word for word in _words(rest) if word not in FUNCTION_WORDS)


def _words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.lower().replace("’", "'")))
