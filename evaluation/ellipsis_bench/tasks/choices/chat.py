"""Put a variant to a chat model as a question, and read which option its answer picks."""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ellie_dataset.antecedents.variants import Variant
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record, split

PROMPT = "{passage}\n\n{question}\nA. {a}\nB. {b}\n{instruction}"
ANSWER_TOKENS = 16
LETTER = re.compile(r"(?<![\w'’])[AB](?![\w'’])")
SENTENCE_END = re.compile(r"(?<!\b[AB])[.!?](?!\w)|\n")
SHORT_ANSWER = 4  # words. A longer one with no full stop was cut off, and might have gone on


@dataclass(frozen=True)
class Language:
    instruction: str
    doubt: re.Pattern[str]  # the words by which an answer denies an option, or takes both
    article: re.Pattern[str]  # an "A" that is no option's letter, as it opens "A dog barked"


ENGLISH = Language(
    "Answer with the letter only.",
    re.compile(r"\b(?:not|neither|nor|cannot|both|either)\b|n['’]t\b", re.I),
    re.compile(r"A (?!is\b|because\b)[a-z]"),
)
DUTCH = Language(  # a model may well answer a Dutch question in English
    "Antwoord alleen met de letter.",
    re.compile(rf"\b(?:niet|geen|noch|beiden?|allebei)\b|{ENGLISH.doubt.pattern}", re.I),
    re.compile(r"(?!)"),  # Dutch has no such word
)


def records(
    lm: LanguageModel, items: Sequence[Variant], language: Language = ENGLISH
) -> list[Record]:
    """A set keeps one order of its options, so always answering A gets half of it."""
    turns = {
        (group, name): turn + zlib.crc32(group.encode())  # so that lone sets differ in order too
        for group, rows in split(items, lambda item: item.group).items()
        for turn, name in enumerate(dict.fromkeys(item.set for item in rows))
    }
    orders = [sorted([i.right, i.wrong], reverse=turns[i.group, i.set] % 2 == 1) for i in items]
    prompts = [
        PROMPT.format(
            passage=item.passage or item.text,
            question=item.question,
            a=a,
            b=b,
            instruction=language.instruction,
        )
        for item, (a, b) in zip(items, orders, strict=True)
    ]
    answers = ask(lm, prompts, is_settled)
    found = []
    for item, options, answer in zip(items, orders, answers, strict=True):
        choice = picked(answer, options, item.passage not in (None, item.text), language)
        margin = 0 if choice is None else 1 if choice == item.right else -1
        found.append({"chat_options": options, "chat_answer": answer, "chat_margin": margin})
    return found


def ask(lm: LanguageModel, prompts: list[str], suffices: Callable[[str], bool]) -> list[str]:
    """A model that can do so stops an answer once it `suffices`."""
    chat = partial(lm.chat_until, suffices) if hasattr(lm, "chat_until") else lm.chat
    return chat(prompts, max_new_tokens=ANSWER_TOKENS)


def is_settled(answer: str) -> bool:
    """Whether more text could no longer change which option is picked."""
    return any(_first_sentence(answer)[1:])


def _first_sentence(answer: str) -> list[str]:
    """And, if it has ended, what follows it."""
    text = re.sub(r":\s+", ": ", re.sub(r"[*_`]", "", answer).strip())
    return SENTENCE_END.split(text, maxsplit=1)


def picked(
    answer: str, options: Sequence[str], in_a_sentence: bool, language: Language = ENGLISH
) -> str | None:
    """The option that the answer's first sentence names, by letter or in words, and no other.

    A word such as "is" stands in any sentence. So unless the options answer a question of their
    own (`in_a_sentence`), one counts only if it stands alone, in quotes or after its letter.
    """
    sentence, *rest = _first_sentence(answer)
    # "The answer is B." ends a sentence, unless an option follows as that letter's text.
    first, *after = re.split(r"(?<=\w [AB])\. ", sentence, maxsplit=1)
    if after and after[0].strip('"“” ') not in options:
        sentence = first
    letters = LETTER.findall(sentence)
    if letters == ["A"] and language.article.match(sentence):
        letters = []
    named = {options["AB".index(letter)] for letter in letters}
    if sentence.strip("() ") in ("a", "b"):
        named.add(options["ab".index(sentence.strip("() "))])
    whole = not named and (rest or len(sentence.split()) <= SHORT_ANSWER)
    for option in options:
        word = rf"(?i:{re.escape(option)})(?![\w'’]\w|\w)"
        alone = rf"""(?:^|["“]|\b[AB][.):] ){word}\s*(?:["”]|[.!]|$)"""
        pattern = rf"(?<!\w){word}" if in_a_sentence and whole else alone
        if re.search(pattern, sentence):
            named.add(option)
            sentence = re.sub(pattern, " ", sentence)
    doubts = {word.lower() for word in language.doubt.findall(sentence)} - {
        name.lower() for name in named
    }
    return named.pop() if len(named) == 1 and not doubts else None
