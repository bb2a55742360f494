"""Ask a chat model for the elided verb."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ellie_dataset import Item
from ellie_dataset.design.spans import FUNCTION_WORDS, WORD
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record
from ellipsis_metrics.retrieval import first_match

QUESTION = (
    '"{sentence}"\n\nWhich verb is left unsaid in the last part of this sentence? '
    "Answer with that verb only."
)
ANSWER_TOKENS = 32  # chat models restate the question before they answer
ECHO_WORDS = 3


def records(lm: LanguageModel, items: Sequence[Item]) -> list[Record]:
    questions = [QUESTION.format(sentence=item.sentence) for item in items]
    answers = lm.chat(questions, max_new_tokens=ANSWER_TOKENS)
    return [
        {"chat_answer": answer, "verb_retrieval_chat": names_verb(item, answer)}
        for item, answer in zip(items, answers, strict=True)
    ]


def names_verb(item: Item, answer: str) -> bool:
    """Repeating the sentence would hit its verb too, so a quotation of it does not count.

    One that goes on from a word of the second clause does: it is that clause, with its gap filled.
    """
    sentence = WORD.findall(item.sentence.lower())
    verb = (first_match(sentence, item.verb.split()[0]) or 0) - 1
    second_clause = set(WORD.findall(item.sentence.lower().partition(",")[2])) - FUNCTION_WORDS
    for part in re.split(r'[.!?:"“”\n]', answer.lower()):
        words = WORD.findall(part)
        for index, word in enumerate(words):
            if first_match([" ".join(words[index:][: len(item.verb.split())])], item.verb) is None:
                continue
            before = (
                _common(words[:index][::-1], sentence[:verb][::-1]) if word == sentence[verb] else 0
            )
            quoted = before + _common(words[index:], sentence[verb:])
            if quoted < ECHO_WORDS or second_clause.intersection(words[: index - before][-1:]):
                return True
    return False


def _common(first: Sequence[str], second: Sequence[str]) -> int:
    return sum(
        1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    )
