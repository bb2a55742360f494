"""Counting and numbering a grammar's trees, so that any one can be built without the others."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from math import prod

from .grammar import START, Grammar
from .rules import Rule
from .slots import Phrase, Word


@dataclass(frozen=True, slots=True)
class Tree:
    rule: Rule
    children: tuple["Tree", ...]


@dataclass(frozen=True)
class _Block:
    """Consecutively numbered trees of one rule: every combination of these child numbers."""

    first: int
    rule: Rule
    children: tuple[tuple[str, int, int], ...]  # symbol, first number, count


class Forest:
    """The trees of a grammar up to a depth. Each symbol's trees are numbered shallowest first."""

    def __init__(self, grammar: Grammar, depth: int) -> None:
        self._grammar = grammar
        self._depth = depth
        self._up_to = cache(self._count_up_to)
        self._blocks = cache(self._list_blocks)
        self._first = self._up_to(START, depth - 1)
        self.count = self._up_to(START, depth) - self._first

    def tree(self, number: int) -> Tree:
        """One of the `count` sentence trees of exactly this depth."""
        return self._build(START, self._first + number)

    def _build(self, symbol: str, number: int) -> Tree:
        blocks = self._blocks(symbol)
        block = blocks[bisect_right(blocks, number, key=lambda block: block.first) - 1]
        number -= block.first
        children = []
        for child, first, count in block.children:
            number, offset = divmod(number, count)
            children.append(self._build(child, first + offset))
        return Tree(block.rule, tuple(children))

    def _count_up_to(self, symbol: str, depth: int) -> int:
        below = self._grammar.depth_below(symbol, depth)
        if below < 0:
            return 0
        return sum(
            prod(self._up_to(phrase.symbol, below) for phrase in rule.phrases)
            for rule in self._grammar.rules[symbol]
        )

    def _list_blocks(self, symbol: str) -> list[_Block]:
        blocks, first = [], 0
        for below in range(self._grammar.depth_below(symbol, self._depth) + 1):
            for rule in self._grammar.rules[symbol]:
                for children in self._children(rule, below):
                    if size := prod(count for _, _, count in children):
                        blocks.append(_Block(first, rule, children))
                        first += size
        return blocks

    def _children(self, rule: Rule, depth: int) -> Iterable[tuple[tuple[str, int, int], ...]]:
        """The ways for the deepest child to have this depth, by which child reaches it first."""
        symbols = [phrase.symbol for phrase in rule.phrases]
        if not symbols and depth == 0:
            yield ()
        shallower = [(symbol, 0, self._up_to(symbol, depth - 1)) for symbol in symbols]
        free = [(symbol, 0, self._up_to(symbol, depth)) for symbol in symbols]
        for i, symbol in enumerate(symbols):
            first = shallower[i][2]
            yield (*shallower[:i], (symbol, first, free[i][2] - first), *free[i + 1 :])


def extreme(
    grammar: Grammar,
    depth: int,
    value: Callable[[Word], int],
    combine: Callable[[list[int]], int],
    best: Callable[[list[int]], int],
) -> int:
    """The `best` of the combined values of a sentence's words, over all trees up to a depth.

    With `sum` and `max`, the longest sentence. It is 0 if there is no tree.
    """

    @cache
    def of_symbol(symbol: str, depth: int) -> int | None:
        below = grammar.depth_below(symbol, depth)
        totals = []
        for rule in grammar.rules[symbol] if below >= 0 else []:
            values = [
                of_symbol(slot.symbol, below) if isinstance(slot, Phrase) else value(slot)
                for slot in rule.slots
            ]
            if None not in values:
                totals.append(combine([v for v in values if v is not None]))
        return best(totals) if totals else None

    return of_symbol(START, depth) or 0
