"""The sentences on which probes are trained and tested, from any grammar and lexicon."""

from itertools import zip_longest
from pathlib import Path

from dutch_ellipsis_cfg.credit import PRESET_DEPTHS
from dutch_ellipsis_cfg.generation.generator import Generator
from dutch_ellipsis_cfg.generation.limits import check_length
from dutch_ellipsis_cfg.generation.trees import Forest
from dutch_ellipsis_cfg.grammar.grammar import load_grammar
from dutch_ellipsis_cfg.grammar.lexicon import AUXILIARY, Lexicon, load_lexicon
from dutch_ellipsis_cfg.sentence import Sentence

ByDepth = dict[int, list[Sentence]]

TRAINING_FACTOR = 4  # times as many sentences as a test set has
MOST_DRAWS = 30  # for each sentence that is kept


def by_depth(grammar: str | Path, size: int, seed: int, lexicon: str | Path | None) -> ByDepth:
    """At each depth up to 3, `size` sentences each, or as many as a small lexicon allows."""
    words = load_lexicon(lexicon)
    tested = _with_trees(grammar, 1, *PRESET_DEPTHS) or preset_depths(grammar)
    generators = {d: Generator(grammar, d, seed, words) for d in tested}
    return {d: list(each.sample(min(size, each.capacity))) for d, each in generators.items()}


def held_out(
    grammar: str | Path, size: int, seed: int, lexicon: str | Path | None
) -> tuple[list[Sentence], list[Sentence], ByDepth]:
    """Sentences to train on, to tune on and to test on. No two sets share a noun or a main verb.

    The test sets are one and two levels deeper than the others, if the grammar goes that deep.
    """
    words, depth = load_lexicon(lexicon), preset_depths(grammar)[0]

    def drawn(depth: int, size: int, *quarters: int) -> list[Sentence]:
        return _balanced(Generator(grammar, depth, seed, _part(words, quarters)), size)

    tests = {d: drawn(d, size, 3) for d in _with_trees(grammar, depth + 1, depth + 2) or [depth]}
    return drawn(depth, TRAINING_FACTOR * size, 0, 1), drawn(depth, size, 2), tests


def preset_depths(grammar: str | Path) -> list[int]:
    """A grammar with no phrases has depth 1 alone."""
    return _with_trees(grammar, *PRESET_DEPTHS) or _with_trees(grammar, 1, 4)[:1] or [2]


def _with_trees(grammar: str | Path, *depths: int) -> list[int]:
    rules = load_grammar(grammar)
    check_length(rules, max(depths))
    return [depth for depth in depths if Forest(rules, depth).count]


def _balanced(generator: Generator, size: int) -> list[Sentence]:
    """Half with gapping and half without, as far as the grammar has both."""
    generator.check_size(size)
    kinds: dict[bool, list[Sentence]] = {True: [], False: []}
    for sentence in generator.sample(min(MOST_DRAWS * size, generator.capacity)):
        kinds[sentence.has_gapping].append(sentence)
        if 2 * min(map(len, kinds.values())) >= size:
            break
    return [each for pair in zip_longest(*kinds.values()) for each in pair if each][:size]


def _part(lexicon: Lexicon, quarters: tuple[int, ...]) -> Lexicon:
    """Auxiliaries are a closed class, so every part has them all."""
    return {
        category: [e for n, e in enumerate(entries) if category == AUXILIARY or n % 4 in quarters]
        for category, entries in lexicon.items()
    }
