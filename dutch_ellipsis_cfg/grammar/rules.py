"""One rule of a grammar: its slots, the links it makes and what it inherits."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.files import are_strings, check_table
from dutch_ellipsis_cfg.grammar.lexicon import NOUN
from dutch_ellipsis_cfg.grammar.slots import (
    COMMA,
    RELATIVE,
    Choice,
    Content,
    Phrase,
    Slot,
    parse_slot,
    with_numbers,
)

_KEYS: dict[str, type] = {"rule": str, "example": str, "links": dict, "elided": dict, "head": str}
_RULE = re.compile(r"\s*([A-Z][\w.]*)(?:\((verb|subject|verb,subject)\))?\s*->(.*\S.*)", re.DOTALL)


@dataclass(frozen=True)
class Rule:
    """`links` holds (verb, subject, is elided) as slot names, several of them joined by `+`."""

    text: str
    symbol: str
    inherits: tuple[str, ...]
    slots: tuple[Slot, ...]
    links: tuple[tuple[str, str, bool], ...]
    head: str

    @property
    def phrases(self) -> list[Phrase]:
        return [slot for slot in self.slots if isinstance(slot, Phrase)]


def parse_rules(table: Any, choices: Mapping[str, list[str]]) -> list[Rule]:
    """The rule of one [[rules]] table; two rules if it has the number variables X and Y."""
    if not isinstance(table, dict) or "rule" not in table:
        raise DataError('a rule has no text. Give each [[rules]] table a line rule = "S -> ...".')
    check_table(table, _KEYS)
    texts = [with_numbers(table["rule"], x, y) for x, y in (("sg", "pl"), ("pl", "sg"))]
    return [_parse(text, table, choices) for text in dict.fromkeys(texts)]


def _parse(text: str, table: dict[str, Any], choices: Mapping[str, list[str]]) -> Rule:
    match = _RULE.fullmatch(text)
    if not match:
        raise DataError(
            f"'{text}' is not a rule. Write SYMBOL -> slots, where the symbol may be followed by "
            "(verb), (subject) or (verb,subject)."
        )
    symbol, inherits, body = match.groups("")
    links = tuple(
        (verb, subject, key == "elided")
        for key in ("links", "elided")
        for verb, subject in table.get(key, {}).items()
    )
    if not are_strings([subject for _, subject, _ in links]):
        raise DataError(f"a link of '{text}' is malformed. Write {{ verb = \"subject\" }}.")
    slots = tuple(parse_slot(token, choices) for token in body.split())
    parameters = tuple(inherits.split(",")) if inherits else ()
    return Rule(text, symbol, parameters, slots, links, table.get("head", ""))


def check_rule(rule: Rule, rules: Mapping[str, list[Rule]]) -> None:
    """Refuse a rule that could not be expanded, or whose links would be wrong or missing."""
    try:
        _check_phrases(rule, rules)
        _check_names(rule, rules)
        _check_order(rule)
    except DataError as error:
        raise DataError(f"rule '{rule.text}': {error}") from None


def _check_phrases(rule: Rule, rules: Mapping[str, list[Rule]]) -> None:
    for phrase in rule.phrases:
        if phrase.symbol not in rules:
            raise DataError(f"nothing defines {phrase.symbol}. Add a rule or a choice for it.")
        for expansion in rules[phrase.symbol]:
            if len(phrase.arguments) != len(expansion.inherits):
                raise DataError(
                    f"{phrase.symbol} is not given what '{expansion.text}' inherits. "
                    "Give it one argument for each."
                )
            if phrase.name and not expansion.head:
                raise DataError(f"'{expansion.text}' has no head to link. Add head = to it.")


def _check_names(rule: Rule, rules: Mapping[str, list[Rule]]) -> None:
    roles = _roles(rule)
    uses = [(verb, "verb") for verb, _, _ in rule.links]
    uses += [(subject, "subject") for _, subject, _ in rule.links]
    uses += [(rule.head, "subject")] if rule.head else []
    for phrase in rule.phrases:
        for expansion in rules[phrase.symbol]:
            uses += zip(phrase.arguments, expansion.inherits, strict=True)
    used = [(name, role) for names, role in uses for name in names.split("+")]
    for name, role in used:
        if roles.get(name) != role:
            raise DataError(f"no slot that can be a {role} is named '{name}'. Check the name.")
    for slot in rule.slots:
        if isinstance(slot, Content) and slot.role == "verb" and (slot.name, "verb") not in used:
            raise DataError(
                f"{slot.category}.{slot.form} has no subject. Name the slot and add it to links."
            )
    own = {slot.name for slot in rule.slots if isinstance(slot, Content)}
    if rule.head and not own.issuperset(rule.head.split("+")):
        raise DataError("its head is a phrase or inherited. Name a noun slot of this rule.")


def _roles(rule: Rule) -> dict[str, str]:
    """What each name of the rule can be in a link: a verb or a subject."""
    roles = {name: name for name in rule.inherits}
    for slot in rule.slots:
        if not isinstance(slot, Choice) and slot.name:
            if slot.name in roles:
                raise DataError(f"the name '{slot.name}' is used twice. Rename one slot.")
            roles[slot.name] = slot.role if isinstance(slot, Content) else "subject"
    return roles


def _check_order(rule: Rule) -> None:
    for before, slot in pairwise((None, *rule.slots)):
        options = slot.options if isinstance(slot, Choice) else ()
        if COMMA in options and before is None:
            raise DataError("it opens with a comma. Move the comma to the rule above it.")
        if RELATIVE in options and not (isinstance(before, Content) and before.category == NOUN):
            raise DataError(f"{RELATIVE} has no antecedent. Put it right after a noun slot.")
