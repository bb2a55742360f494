"""The items on the right-hand side of a rule, and how they are written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.grammar.lexicon import FORMS, NOUN

COORDINATORS = frozenset({"en", "maar", "of", "want"})
COMMA = ","
RELATIVE = "die/dat"

_SLOT = re.compile(r"(?:(?P<name>\w+):)?(?P<body>\w[\w.'/-]*|,)(?:\((?P<arguments>[\w+,]+)\))?")


@dataclass(frozen=True, slots=True)
class Content:
    """A noun or verb from the lexicon: `subject:noun.sg`."""

    name: str
    category: str
    form: str

    @property
    def role(self) -> str:
        return "subject" if self.category == NOUN else "verb"


@dataclass(frozen=True, slots=True)
class Choice:
    """A function word: a literal, or one of a list under the grammar's [choices].

    Neighbours of one `group` avoid repeating each other. All coordinators form one group.
    """

    options: tuple[str, ...]
    group: str


@dataclass(frozen=True, slots=True)
class Phrase:
    """A symbol that other rules expand, with the slots it inherits: `ES(auxiliary+infinitive)`."""

    name: str
    symbol: str
    arguments: tuple[str, ...]


Word = Content | Choice
Slot = Word | Phrase


def parse_slot(token: str, choices: Mapping[str, list[str]]) -> Slot:
    match = _SLOT.fullmatch(token)
    if not match:
        raise DataError(f"'{token}' is not a slot. Write name:category.form, PHRASE or a word.")
    name, body, arguments = match.groups("")
    if body[0].isupper() and body not in choices:
        return Phrase(name, body, tuple(arguments.split(",")) if arguments else ())
    is_content = "." in body or body in FORMS
    if arguments or (name and not is_content):
        raise DataError(
            f"'{token}' is neither a phrase nor category.form. Remove its name and arguments."
        )
    if is_content:
        return _content(name, body)
    options = tuple(choices.get(body, [body]))
    return Choice(options, "coordinator" if COORDINATORS.issuperset(options) else body)


def _content(name: str, body: str) -> Content:
    category, _, form = body.partition(".")
    if category not in FORMS:
        raise DataError(f"the category '{category}' is unknown. Use {', '.join(FORMS)}.")
    if form not in FORMS[category]:
        raise DataError(f"'{body}' has no known form. Use {', '.join(FORMS[category])}.")
    return Content(name, category, form)


def with_numbers(text: str, x: str, y: str) -> str:
    """Fill in the number variables: `noun.X`, `transitive.past_Y`, `SUBJECT.X`."""
    return re.sub(r"(?<=[._])[XY]\b", lambda match: x if match[0] == "X" else y, text)
