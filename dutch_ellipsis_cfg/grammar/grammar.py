"""Loading and checking a grammar file."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.files import BUNDLED, are_strings, check_table, read_toml
from dutch_ellipsis_cfg.grammar.rules import Rule, check_rule, parse_rules

GRAMMARS = ("base", "np", "vp", "hard")
START = "S"


@dataclass(frozen=True)
class Grammar:
    """The rules of each symbol. A `flat` symbol adds nothing to a tree's depth."""

    rules: dict[str, list[Rule]]
    flat: frozenset[str]

    def depth_below(self, symbol: str, depth: int) -> int:
        """The depth left for the phrases inside a symbol of this depth."""
        return depth if symbol in self.flat else depth - 1


def load_grammar(grammar: str | Path) -> Grammar:
    """A bundled grammar by its name, or a TOML file by its path."""
    path = BUNDLED / f"{grammar}.toml" if grammar in GRAMMARS else Path(grammar)
    if not path.is_file():
        raise DataError(
            f"There is no grammar '{grammar}'. Use {', '.join(GRAMMARS)} or a TOML file's path."
        )
    table = read_toml(path)
    try:
        check_table(table, {"flat": list, "choices": dict, "rules": list})
        rules = _rules(table.get("rules", []), table.get("choices", {}))
        return Grammar(rules, _flat(table.get("flat", []), rules))
    except DataError as error:
        raise DataError(f"In the grammar {path}, {error}") from None


def _rules(tables: list[Any], choices: dict[str, Any]) -> dict[str, list[Rule]]:
    for name, options in choices.items():
        if not options or not are_strings(options):
            raise DataError(f'the choice {name} is malformed. List its words: ["en", "maar"].')
    rules: dict[str, list[Rule]] = {}
    parsed = [rule for table in tables for rule in parse_rules(table, choices)]
    for rule in parsed:
        if rule.symbol in choices:
            raise DataError(f"{rule.symbol} is both a choice and a phrase. Rename one of them.")
        rules.setdefault(rule.symbol, []).append(rule)
    if START not in rules or any(rule.inherits for rule in rules[START]):
        raise DataError(f"sentences cannot start. Give {START} rules that inherit nothing.")
    for rule in parsed:
        check_rule(rule, rules)
    return rules


def _flat(names: list[Any], rules: dict[str, list[Rule]]) -> frozenset[str]:
    """The listed symbols; SUBJECT stands for SUBJECT.sg and SUBJECT.pl."""
    stems = {symbol: symbol.partition(".")[0] for symbol in rules}
    for name in names:
        if name not in stems.values():
            raise DataError(f"flat lists {name}, which has no rules. Check the name.")
    flat = [symbol for symbol in rules if stems[symbol] in names]
    inside = {s: [phrase.symbol for rule in rules[s] for phrase in rule.phrases] for s in flat}
    try:
        TopologicalSorter(inside).prepare()
    except CycleError as error:
        raise DataError(
            f"the flat symbol {error.args[1][0]} contains itself, so it has endless trees of one "
            "depth. Take it out of flat."
        ) from None
    return frozenset(flat)
