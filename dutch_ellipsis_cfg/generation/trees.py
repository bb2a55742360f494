"""Counting and numbering a grammar's trees, so that any one can be built without the others."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from math import prod

from dutch_ellipsis_cfg.grammar.grammar import START, Grammar
from dutch_ellipsis_cfg.grammar.rules import Rule


@dataclass(frozen=True)
class _Block:
    """Consecutively numbered trees of one rule: every combination of these child numbers."""

    first: int
    rule: Rule
    children: list[tuple[int, int]]  # the first number and the count, for each phrase of the rule


class Forest:
    """The trees of a grammar up to a depth. Each symbol's trees are numbered shallowest first.

    The sentences of exactly this depth are the `count` trees of START from number `first` on.
    """

    def __init__(self, grammar: Grammar, depth: int) -> None:
        self._grammar = grammar
        self._depth = depth
        self._up_to = cache(self._count_up_to)
        self._blocks = cache(self._list_blocks)
        self.first = self._up_to(START, depth - 1)
        self.count = self._up_to(START, depth) - self.first

    def expand(self, symbol: str, number: int) -> tuple[Rule, list[int]]:
        """The rule at the top of a symbol's tree, and the tree number of each of its phrases."""
        blocks = self._blocks(symbol)
        block = blocks[bisect_right(blocks, number, key=lambda block: block.first) - 1]
        number -= block.first
        children = []
        for first, count in block.children:
            number, offset = divmod(number, count)
            children.append(first + offset)
        return block.rule, children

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
                    if size := prod(count for _, count in children):
                        blocks.append(_Block(first, rule, children))
                        first += size
        return blocks

    def _children(self, rule: Rule, depth: int) -> Iterable[list[tuple[int, int]]]:
        """The ranges of child numbers in which the deepest child has exactly this depth.

        Each child in turn is the first that deep: those before it are shallower.
        """
        if not rule.phrases and depth == 0:
            yield []
        shallower = [(0, self._up_to(phrase.symbol, depth - 1)) for phrase in rule.phrases]
        any_depth = [(0, self._up_to(phrase.symbol, depth)) for phrase in rule.phrases]
        for i, ((_, first), (_, end)) in enumerate(zip(shallower, any_depth, strict=True)):
            yield [*shallower[:i], (first, end - first), *any_depth[i + 1 :]]
