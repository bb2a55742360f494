"""Baselines with no model and no syntax: links from word order alone."""

import re

from dutch_ellipsis_cfg.grammar.slots import COORDINATORS
from dutch_ellipsis_cfg.sentence import Link, Sentence

_SUBORDINATORS = {"als", "dat", "doordat", "hoewel", "nadat", "omdat", "terwijl", "toen"}
_SUBORDINATORS |= {"voordat", "wanneer", "zodat", "zodra"}
_CONJUNCTIONS = COORDINATORS | _SUBORDINATORS
AFTER_COMMA = re.compile(r", (en |maar )?$")


def word_order_links(sentence: Sentence) -> tuple[Link, ...]:
    """The links predicted from the text and the spans; the gold links are not looked at.

    A noun phrase that opens the sentence or follows a conjunction is a subject. Each verb takes the
    nearest subject before it. A subject with no verb takes the verbs of the subject before it.
    """
    subjects = sorted(
        (start, noun)
        for noun, (start, _) in enumerate(sentence.nouns)
        if _opens_clause(sentence.text[:start])
    )
    ends = [start for start, _ in subjects[1:]] + [len(sentence.text)]
    links: list[Link] = []
    verbs: list[int] = []
    for (start, noun), end in zip(subjects, ends, strict=False):
        verbs = [verb for verb, span in enumerate(sentence.verbs) if start < span[0] < end] or verbs
        links += [(verb, noun) for verb in verbs]
    return tuple(sorted(links))


def comma_links(sentence: Sentence) -> tuple[Link, ...]:
    """The word-order rule's links, and one from each noun after a comma to the last verb before."""
    links = set(word_order_links(sentence))
    for noun, (start, _) in enumerate(sentence.nouns):
        if AFTER_COMMA.search(sentence.text, 0, start):
            before = [verb for verb, span in enumerate(sentence.verbs) if span[0] < start]
            links.update((verb, noun) for verb in before[-1:])
    return tuple(sorted(links))


def _opens_clause(before: str) -> bool:
    words = re.findall(r"\w+", before)
    return not words or words[-1].lower() in _CONJUNCTIONS
