"""The notation of a wording's templates, which docs/antecedents.md describes."""

import re
import string
from collections.abc import Mapping
from typing import Any, Self

BLANK, SPLIT = "___", " // "
TWIN = re.compile(r"<(?:([^<>|]*)\|)?([^<>|]*)>")
CLAUSE = re.compile(r"\[[^][]*\]")
SPACED_MARK = re.compile(r" (?=[.,;:?!])")
MENTION = re.compile(r"\{([RW])[.!}]")


class Word(str):
    """A word with its other forms as attributes, for slots such as {chore1.past}."""

    def __new__(cls, text: str, **forms: str) -> Self:
        word = super().__new__(cls, text)
        vars(word).update(forms)
        return word


class _Formatter(string.Formatter):
    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return value[:1].upper() + value[1:] if conversion == "c" else value


def filled(template: str, slots: Mapping[str, Word]) -> str:
    """The text with its marks still in it."""
    if "!c" not in template:
        return template.format_map(slots)  # several times as fast
    return _Formatter().vformat(template, (), slots)


def elided(marked: str) -> str:
    return _plain(TWIN.sub(r"\1", marked))


def spelled_out(marked: str) -> str:
    return _plain(TWIN.sub(r"\2", marked))


def without_clause(marked: str) -> str:
    return elided(CLAUSE.sub("", marked))


def with_aside(marked: str, aside: str) -> str:
    """The aside goes just before the elliptical clause, or before the sentence that it ends."""
    if not aside:
        return marked
    before, after = marked.split("[", 1)
    opening = re.search(r"""(?:^|(?<=[.?!]) +|(?<=[.?!]") +)"?$""", before)
    if opening is None and not re.search(r"""[.?!]"?$""", before):
        return f"{before} ({aside}) [{after}"
    cut = opening.start() if opening else len(before)
    return f"{before[:cut]} ({aside[0].upper()}{aside[1:]}.) {before[cut:]}[{after}"


def mentions(template: str) -> list[str]:
    """Each mention of an option before the blank: R for the right one, and W for the wrong."""
    return MENTION.findall(elided(template).partition(BLANK)[0])


def _plain(marked: str) -> str:
    """Empty slots leave spaces, which are closed."""
    words = marked.replace("[", "").replace("]", "").replace(SPLIT, " ").split()
    return SPACED_MARK.sub("", " ".join(words))
