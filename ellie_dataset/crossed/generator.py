"""Generate the crossed items, in which the right preference reverses with the elided verb."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from ellie_dataset import marking
from ellie_dataset.crossed.frames import DECOYS, DISTANCE, FRAMES, Frame
from ellie_dataset.crossed.lexicon import Verb, load_lexicon
from ellie_dataset.design.items import Span
from ellie_dataset.errors import DataError

POSITIONS = (
    "before",
    "between",
)  # the decoy precedes the antecedent, or lies between it and the gap
# One decoy; one, with the gap far off; a second, unrelated one at the other position; and two
# decoys of one class against an antecedent, balanced by one of its own class at the other position.
TIERS = ("one decoy", "distant", "two decoys", "outnumbered")
FAVOURS = ("good", "bad", "neither")
PAIRS_PER_CELL = 16  # for each frame and tier


@dataclass(frozen=True, kw_only=True)
class CrossedItem:
    """One context with both remnants. A set is two of these, with the verb phrases swapped."""

    group: int
    position: str
    role: str
    construction: str
    tier: str
    verb: str
    decoy: str
    good: str
    bad: str
    good_span: Span
    bad_span: Span
    overt_good: str
    overt_bad: str
    overt_good_span: Span
    overt_bad_span: Span
    question: str
    answer_good: str
    answer_bad: str
    answer_good_span: Span
    answer_bad_span: Span
    first_verb_favours: str
    nearest_verb_favours: str


class Phrase(NamedTuple):
    verb: Verb
    noun: str


class Side(NamedTuple):
    """What one verb of a pair brings."""

    phrase: Phrase
    remnant: str
    relative: Phrase  # another verb of its class


def crossed(seed: int = 0) -> list[CrossedItem]:
    """512 verb pairs, each as one set for each decoy position. Other seeds give fresh sets."""
    if not isinstance(seed, int):
        raise DataError(f"The seed is {seed!r}, but must be a whole number.")
    rng, (verbs, people) = random.Random(seed), load_lexicon()
    unused = [(a, b) for a, b in combinations(verbs, 2) if a.crosses(b) and _unrelated(verbs, a, b)]
    rng.shuffle(unused)
    items: list[CrossedItem] = []
    for group, (frame, tier, _) in enumerate(product(FRAMES, TIERS, range(PAIRS_PER_CELL)), 1):
        pair = unused.pop(next(i for i, (verb, _) in enumerate(unused) if verb.role == frame.role))
        sides = [_side(verb, verbs, rng) for verb in pair]
        third = rng.choice(_unrelated(verbs, *pair))
        unrelated = Phrase(third, rng.choice(third.nouns))
        cast = dict(zip(("subject", "bystander", "other"), rng.sample(people, 3), strict=True))
        for position, (own, rival) in product(POSITIONS, (sides, sides[::-1])):
            decoys = [rival.phrase, rival.relative] if tier == "outnumbered" else [rival.phrase]
            opposite = {"two decoys": [unrelated], "outnumbered": [own.relative]}.get(tier, [])
            placed = (decoys, opposite) if position == "before" else (opposite, decoys)
            items.append(_item(group, position, tier, frame, own, rival, placed, cast))
    return items


def _unrelated(verbs: Sequence[Verb], first: Verb, second: Verb) -> list[Verb]:
    return [verb for verb in verbs if verb.crosses(first) and verb.crosses(second)]


def _side(verb: Verb, verbs: Sequence[Verb], rng: random.Random) -> Side:
    noun, remnant = rng.sample(verb.nouns, 2)
    relative = rng.choice([other for other in verbs if verb.resembles(other)])
    its_noun = rng.choice([other for other in relative.nouns if other not in (noun, remnant)])
    return Side(Phrase(verb, noun), remnant, Phrase(relative, its_noun))


def _item(
    group: int,
    position: str,
    tier: str,
    frame: Frame,
    own: Side,
    rival: Side,
    placed: tuple[list[Phrase], list[Phrase]],
    cast: dict[str, str],
) -> CrossedItem:
    slots = cast | _slots(frame, own.phrase) | dict(_decoys(frame, placed, cast))
    slots["distance"] = DISTANCE if tier == "distant" else ""

    def sentence(ending: str, remnant: str) -> str:
        return marking.sentence(f"{frame.antecedent}, {ending}", slots | {"remnant": remnant})

    marked = {}
    for name, side in (("good", own), ("bad", rival)):
        remnant = f"{frame.determiner} {{{side.remnant}}}"
        *auxiliary, verb = _slots(frame, side.phrase)["verb"].split()
        answer = slots | {"verb": " ".join([*auxiliary, f"{{{verb}}}"])}
        marked[name] = sentence(frame.elliptical, remnant)
        marked[f"overt_{name}"] = sentence(frame.overt, remnant)
        marked[f"answer_{name}"] = marking.sentence(frame.answer, answer)
    texts: dict = {}
    for name, text in marked.items():
        texts[name], [texts[f"{name}_span"]] = marking.unmarked(text)
    favours = {own.phrase.verb.kind: "good", rival.phrase.verb.kind: "bad"}
    order = [favours.get(p.verb.kind, "neither") for p in (*placed[0], own.phrase, *placed[1])]
    return CrossedItem(
        group=group,
        position=position,
        role=frame.role,
        construction=frame.construction,
        tier=tier,
        verb=own.phrase.verb.lemma,
        decoy=rival.phrase.verb.lemma,
        question=sentence(frame.elliptical, frame.neutral),
        first_verb_favours=order[0],
        nearest_verb_favours=order[-1],
        **texts,
    )


def _slots(frame: Frame, phrase: Phrase, never: str = "") -> dict[str, str]:
    verb = phrase.verb
    form = f"will {never} {verb.lemma}" if frame.future else f"{never} {verb.past}"
    return {"verb": form, "object": verb.object, "noun": phrase.noun}


def _decoys(
    frame: Frame, placed: Sequence[list[Phrase]], cast: dict[str, str]
) -> Iterator[tuple[str, str]]:
    wording, never = DECOYS[frame.role], "never" if frame.negated else ""
    for position, phrases in zip(POSITIONS, placed, strict=True):
        listed = " and ".join(wording.phrase.format(**_slots(frame, p, never)) for p in phrases)
        yield position, listed and getattr(wording, position).format(listed, **cast)
