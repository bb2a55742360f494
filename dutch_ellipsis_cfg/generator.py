"""Sentences from a grammar: sampled, or one for every tree."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from .errors import DataError
from .grammar import load_grammar
from .lexicon import load_lexicon
from .limits import MAX_DEPTH, check_integer, check_length, distinct_wordings
from .sentence import Sentence
from .template import Template, flatten
from .trees import Forest
from .wording import MAX_SIZE, STRIDE, Wording, draw, write

_CACHED_TREES = 4096  # every tree of the bundled grammars up to depth 3


def generate(
    grammar: str | Path = "vp",
    depth: int = 2,
    size: int = 1000,
    seed: int = 0,
    lexicon: str | Path | None = None,
) -> Iterator[Sentence]:
    """`size` different sentences, their trees drawn uniformly from those of exactly this depth.

    A smaller size gives the start of the same stream. Raises DataError when called, never later.
    """
    check_integer("size", size, 0, MAX_SIZE)
    source = _Source(grammar, depth, seed, lexicon)
    source.check_size(size)
    trees = source.forest.count
    return (source.sentence(draw(f"tree {seed} {i}", trees), i) for i in range(size))


def every_tree(
    grammar: str | Path = "vp", depth: int = 2, seed: int = 0, lexicon: str | Path | None = None
) -> Iterator[Sentence]:
    """One sentence for each tree of exactly this depth. Raises DataError when called."""
    source = _Source(grammar, depth, seed, lexicon)
    trees = source.forest.count
    if trees > MAX_SIZE:
        raise DataError(
            f"This grammar has over {MAX_SIZE:,} trees of depth {depth}, too many to list. "
            "Lower the depth, or sample them."
        )
    source.check_size(trees)
    return (source.sentence(i, i) for i in range(trees))


class _Source:
    """A grammar and a lexicon that have been checked against each other at one depth."""

    def __init__(
        self, grammar: str | Path, depth: int, seed: int, lexicon: str | Path | None
    ) -> None:
        check_integer("depth", depth, 1, MAX_DEPTH)
        if not isinstance(seed, int):
            raise DataError(f"The seed is {seed!r}, but must be a whole number.")
        rules = load_grammar(grammar)
        check_length(rules, depth)
        self.forest = Forest(rules, depth)
        if not self.forest.count:
            raise DataError(
                f"The grammar '{grammar}' has no tree of depth {depth}. Use another depth; the "
                f"bundled grammars have depths 2 to {MAX_DEPTH}."
            )
        self._depth = depth
        self._seed = seed
        self._lexicon = load_lexicon(lexicon)
        self._stride = min(STRIDE, distinct_wordings(rules, self._lexicon, depth))
        self._prepared = lru_cache(_CACHED_TREES)(self._prepare)

    def check_size(self, size: int) -> None:
        if size > self._stride:
            raise DataError(
                f"This grammar and lexicon guarantee only {self._stride:,} different sentences at "
                f"depth {self._depth}, not {size:,}. Ask for fewer or add words to the lexicon."
            )

    def sentence(self, tree: int, index: int) -> Sentence:
        template, wording = self._prepared(tree)
        words = wording.choose(index)
        text, spans = write(words, template.separators)
        return Sentence(
            text,
            tuple([spans[position] for position in template.verbs]),
            tuple([spans[position] for position in template.nouns]),
            template.links,
            template.elided,
            self._depth,
            template.brackets.format(*words),
        )

    def _prepare(self, tree: int) -> tuple[Template, Wording]:
        template = flatten(self.forest.tree(tree))
        return template, Wording(template.words, self._lexicon, self._seed, self._stride)
