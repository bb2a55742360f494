"""Draw sets of four variants from the wordings."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from typing import Any

from ellie_dataset.antecedents import templates
from ellie_dataset.antecedents.chain import chain_wording
from ellie_dataset.antecedents.templates import SPLIT, elided, filled
from ellie_dataset.antecedents.variants import DUTCH, FORM, MEANING, PLAIN, Dials, Variant
from ellie_dataset.antecedents.words import Lists, Slots, read_lists
from ellie_dataset.bundled import read_bundled
from ellie_dataset.errors import DataError

SETS = 4  # of each wording; the hard level has one
SCORES = {"R": 1.0, "W": 0.0, "-": 0.5}


def antecedents(seed: int = 0, dials: Dials | None = None) -> list[Variant]:
    """The plain level or, with `dials`, the hard one. Another seed draws other names and words."""
    return drawn("antecedents", MEANING if dials else FORM + MEANING, seed, dials)


def dutch_antecedents(seed: int = 0) -> list[Variant]:
    """The same design in Dutch, which has no hard level."""
    return drawn("antecedents/dutch", DUTCH, seed)


def drawn(
    folder: str, families: Sequence[str], seed: int, dials: Dials | None = None
) -> list[Variant]:
    if not isinstance(seed, int):
        raise DataError(f"The seed is {seed!r}, but must be a whole number.")
    common, level = read_bundled(f"{folder}/common"), "hard" if dials else "plain"
    variants: list[Variant] = []
    places = count()  # so that the passage asked about stands in each place equally often
    for name in families:
        family = read_bundled(f"{folder}/families/{name}")
        lists = read_lists(common["words"] | family.get("words", {}))
        for (number, wording), index in product(
            enumerate(family["wordings"], 1), range(1 if dials else SETS)
        ):
            if dials and not (wording.get("stacks") or "link" in wording):
                continue
            label = f"{name}-{number}-{level if dials else index + 1}"
            rng = random.Random(f"{seed} {label}")
            place = next(places) if "stacks" in wording else 0
            labels: dict[str, Any] = {"set": label, "family": name, "level": level}
            labels["wording"] = f"{name}-{number}"
            asked = {"questions": [common["question"]] * 2} | wording
            rows = _set(asked, lists, common.get("asides", []), rng, dials or PLAIN, place)
            variants += _with_ceiling([(Variant(**row, **labels), rest) for row, rest in rows])
    return variants


def _set(
    wording: dict[str, Any],
    lists: Lists,
    asides: list[str],
    rng: random.Random,
    dials: Dials,
    place: int,
) -> Iterator[tuple[dict[str, Any], str]]:
    """Each text with either option as the right one, and what is left without the ellipsis."""
    if "link" in wording:
        lists = lists | {"deed": lists[wording.get("deeds", "deed")]}
        wording = chain_wording(wording, dials.links, rng)
    used: set[str] = set()
    slots, texts = Slots(wording["sides"], lists, rng, used), wording["texts"]
    others = [
        filled(rng.choice(texts).partition(SPLIT)[0], Slots(wording["sides"], lists, rng, used))
        for _ in range(dials.clauses if wording.get("stacks") else 0)
    ]
    place, aside = place % (len(others) + 1), _aside(asides, dials.aside, rng)
    for text, question, main in zip(
        texts, wording["questions"], wording.get("main_clause", "--"), strict=True
    ):
        seen = templates.mentions(text)
        lead = seen.count("R") - seen.count("W")
        for _ in range(2):
            passage, split, probe = filled(text, slots).partition(SPLIT)
            passage = " ".join(
                [*others[:place], templates.with_aside(passage, aside), *others[place:]]
            )
            whole = passage + split + probe
            row = {
                "text": elided(whole),
                "right": str(slots["R"]),
                "wrong": str(slots["W"]),
                "overt": templates.spelled_out(whole),
                "passage": elided(passage),
                "question": elided(filled(question, slots)),
                "first_mention": SCORES[seen[0]],
                "nearest_mention": SCORES[seen[-1]],
                "bag_of_words": float(lead > 0) if lead else 0.5,
                "main_clause": SCORES[main],
            }
            yield row, templates.without_clause(whole)
            slots.swap_options()


def _aside(phrases: list[str], words: int, rng: random.Random) -> str:
    kept: list[str] = []
    for phrase in rng.sample(phrases, len(phrases)):
        if len(" ".join([*kept, phrase]).split()) <= words:
            kept.append(phrase)
    return ", ".join(kept)


def _with_ceiling(rows: list[tuple[Variant, str]]) -> Iterator[Variant]:
    """Variants that read alike without the ellipsis get one answer, at best the commoner one."""
    answers = Counter((rest, variant.right) for variant, rest in rows)
    for variant, rest in rows:
        lead = answers[rest, variant.right] - answers[rest, variant.wrong]
        yield replace(variant, clause_deleted=float(lead > 0) if lead else 0.5)
