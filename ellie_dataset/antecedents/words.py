"""Draw the names and words of one set. No word is drawn twice."""

import random
from typing import Any

from ellie_dataset.antecedents.templates import Word, filled

Lists = dict[str, list[Word]]


def read_lists(table: dict[str, list[str]]) -> Lists:
    """`"chore.past" = ["cook/cooked"]` is the list `chore`, whose words have the form `past`."""
    lists = {}
    for key, entries in table.items():
        name, *forms = key.split(".")
        rows = (entry.split("/") for entry in entries)
        lists[name] = [Word(word, **dict(zip(forms, rest, strict=True))) for word, *rest in rows]
    return lists | {"name": lists["woman"] + lists["man"]}


class Slots(dict[str, Word]):
    """Holds the two options as R and W, and draws a word for a slot such as `city2` on demand."""

    def __init__(self, sides: Any, lists: Lists, rng: random.Random, used: set[str]) -> None:
        self._lists, self._rng, self._used = lists, rng, used
        if isinstance(sides, str):
            # Two names have one gender, so that no pronoun tells them apart.
            name = rng.choice(["woman", "man"]) if sides == "name" else sides
            self.update(R=self._draw(name), W=self._draw(name))
            return
        for key, side in zip("RW", sides, strict=True):
            forms = {form: filled(text, self) for form, text in side.items()}
            self[key] = Word(forms.pop("option"), **forms)

    def __missing__(self, slot: str) -> Word:
        self[slot] = self._draw(slot.rstrip("0123456789"))
        return self[slot]

    def swap_options(self) -> None:
        self.update(R=self["W"], W=self["R"])

    def _draw(self, name: str) -> Word:
        word = self._rng.choice([word for word in self._lists[name] if word not in self._used])
        self._used.add(word)
        return word
