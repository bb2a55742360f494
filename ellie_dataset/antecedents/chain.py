"""Chains, in which each person's deed follows from the last one's. A solver writes their key."""

import random
import re
from typing import Any

VERBS = ("first", "second")


def chain_wording(parts: dict[str, Any], links: int, rng: random.Random) -> dict[str, Any]:
    """A wording whose two texts differ in the elided verb, and so in the right answer.

    Everyone does one of two verbs to one thing, and the other verb to the other thing. A gapped
    link swaps the things if the verb that it names is not the elided one. So the elided verb
    decides only if the gapped links are odd in number, and an even chain has one more lead, which
    swaps nothing.
    """
    gaps = links - (links % 2 == 0)
    leads = links - gaps + 1
    stated, asked, *named = (rng.choice(VERBS) for _ in range(2 + gaps))
    texts = {}
    for own in VERBS:
        swaps = (stated != asked) + sum(verb != own for verb in named)
        things = "WR" if swaps % 2 else "RW"
        opening = _part(parts["opening"], 0, own, stated, things)
        spelled = ". ".join(_part(parts["lead"], n + 1, own, own, things) for n in range(leads))
        gapped = (_part(parts["link"], n, own, v, things) for n, v in enumerate(named, leads + 1))
        probe = _part(parts["probe"], links + 1, own, asked, things)
        texts[things] = f"{opening} [{spelled}{''.join(gapped)}.] // {probe}"
    question = _part(parts["question"], links + 1, asked, asked, "RW")
    return {
        "sides": parts["sides"],
        "texts": [texts["RW"], texts["WR"]],
        "questions": [question] * 2,
    }


def _part(template: str, person: int, own: str, verb: str, things: str) -> str:
    """Into the usual slots: `{who}` becomes `{name2}`, and `{own.past}` `{deed.first_past}`."""
    slots = {"who": f"name{person + 1}", "last": f"name{person}", "this": things[0]}
    slots |= {"that": things[1], "own.": f"deed.{own}_", "verb.": f"deed.{verb}_"}
    return re.sub(r"(?<=\{)(?:(?:own|verb)\.|\w+)", lambda m: slots.get(m[0], m[0]), template)
