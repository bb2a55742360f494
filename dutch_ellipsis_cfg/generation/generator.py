"""Sentences from a grammar: sampled, or one for every tree."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.generation import limits
from dutch_ellipsis_cfg.generation.template import Template, flatten
from dutch_ellipsis_cfg.generation.trees import Forest
from dutch_ellipsis_cfg.generation.wording import STRIDE, Wording, draw, write
from dutch_ellipsis_cfg.grammar.grammar import load_grammar
from dutch_ellipsis_cfg.grammar.lexicon import Lexicon, load_lexicon
from dutch_ellipsis_cfg.sentence import Sentence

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
    limits.check_integer("size", size, 0, limits.MAX_SIZE)
    return Generator(grammar, depth, seed, load_lexicon(lexicon)).sample(size)


def every_tree(
    grammar: str | Path = "vp", depth: int = 2, seed: int = 0, lexicon: str | Path | None = None
) -> Iterator[Sentence]:
    """One sentence for each tree of exactly this depth. Raises DataError when called."""
    generator = Generator(grammar, depth, seed, load_lexicon(lexicon))
    trees = generator.forest.count
    if trees > limits.MAX_SIZE:
        raise DataError(
            f"This grammar has over {limits.MAX_SIZE:,} trees of depth {depth}, too many to list. "
            "Lower the depth, or sample them."
        )
    generator.check_size(trees)
    return (generator.sentence(i, i) for i in range(trees))


class Generator:
    """A grammar and a lexicon that have been checked against each other at one depth."""

    def __init__(self, grammar: str | Path, depth: int, seed: int, lexicon: Lexicon) -> None:
        limits.check_integer("depth", depth, 1, limits.MAX_DEPTH)
        if not isinstance(seed, int):
            raise DataError(f"The seed is {seed!r}, but must be a whole number.")
        rules = load_grammar(grammar)
        limits.check_length(rules, depth)
        self.forest = Forest(rules, depth)
        if not self.forest.count:
            raise DataError(
                f"The grammar '{grammar}' has no tree of depth {depth}. Use another depth; the "
                f"bundled grammars have depths 2 to {limits.MAX_DEPTH}."
            )
        self._depth = depth
        self._seed = seed
        self._lexicon = lexicon
        self.capacity = min(STRIDE, limits.distinct_wordings(rules, self._lexicon, depth))
        self._prepared = lru_cache(_CACHED_TREES)(self._prepare)

    def sample(self, size: int) -> Iterator[Sentence]:
        self.check_size(size)
        seed, trees = self._seed, self.forest.count
        return (self.sentence(draw(f"tree {seed} {i}", trees), i) for i in range(size))

    def check_size(self, size: int) -> None:
        if size > self.capacity:
            raise DataError(
                f"This grammar and lexicon guarantee only {self.capacity:,} different sentences at "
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
        template = flatten(self.forest, tree)
        return template, Wording(template.words, self._lexicon, self._seed, self.capacity)
