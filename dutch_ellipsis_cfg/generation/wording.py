"""Choosing the words of a sentence, so that no two sentences of a run read the same.

The ways to fill a sentence's content slots are numbered. Sentence `index` gets a random way out
of those whose number is `index` modulo a fixed stride. Two sentences with the same slots thus
always differ in a word, even if their trees differ only in bracketing, and nothing is remembered.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import shake_128
from math import perm, prod

from dutch_ellipsis_cfg.grammar.lexicon import AUXILIARY, Lexicon
from dutch_ellipsis_cfg.grammar.slots import RELATIVE, Content, Word
from dutch_ellipsis_cfg.sentence import Span

STRIDE = 10_000_019  # a prime above MAX_SIZE, so that the index leaves no pattern in any slot
_SCRAMBLE = 2**127 - 1  # a prime too: multiplying by it permutes the ways


def draw(key: str, bound: int) -> int:
    """A uniform number below `bound`. Unlike `random`, a hash is the same in every Python."""
    digest = shake_128(key.encode()).digest(bound.bit_length() // 8 + 9)
    return int.from_bytes(digest, "big") % bound


class Wording:
    """The ways to word one sequence of slots. `stride` must not exceed their number."""

    def __init__(self, words: Sequence[Word], lexicon: Lexicon, seed: int, stride: int) -> None:
        uses = Counter(word.category for word in words if isinstance(word, Content))
        self._words = words
        self._entries = {category: lexicon[category] for category in uses}
        self._ways = prod(
            len(lexicon[category]) ** n
            if category == AUXILIARY
            else perm(len(lexicon[category]), n)
            for category, n in uses.items()
        )
        self._function_ways = prod(len(w.options) for w in words if not isinstance(w, Content))
        self._seed = seed
        self._stride = stride
        self._shift = draw(f"shift {seed}", self._ways)

    def choose(self, index: int) -> list[str]:
        """The words of sentence `index`, which is below the stride."""
        # This index owns the ways `index`, `index + stride`, `index + 2 * stride` and so on.
        owned = self._ways // self._stride
        drawn = draw(f"words {self._seed} {index}", owned * self._function_ways)
        function, step = divmod(drawn, owned)
        content = ((step * self._stride + index) * _SCRAMBLE + self._shift) % self._ways
        unused = {category: entries.copy() for category, entries in self._entries.items()}
        last: dict[str, str] = {}
        chosen: list[str] = []
        for word in self._words:
            if isinstance(word, Content):
                entries = unused[word.category]
                content, i = divmod(content, len(entries))
                entry = entries[i] if word.category == AUXILIARY else entries.pop(i)
                chosen.append(entry[word.form])
            elif word.group == RELATIVE:
                chosen.append("dat" if chosen[-1].startswith("het ") else "die")
            else:
                before = last.get(word.group)
                options = [option for option in word.options if option != before] or word.options
                function, i = divmod(function, len(options))
                last[word.group] = options[i]
                chosen.append(options[i])
        return chosen


def write(words: Sequence[str], separators: Sequence[str]) -> tuple[str, list[Span]]:
    """The capitalised text with a separator after each word, and each word's span."""
    text, spans = "", []
    for word, separator in zip(words, separators, strict=True):
        start = len(text)
        spans.append((start, start + len(word)))
        text += word + separator
    return text[0].upper() + text[1:], spans
