"""A tree flattened to its word slots, with the links that its derivation gives."""

from dataclasses import dataclass, replace

from dutch_ellipsis_cfg.generation.trees import Forest
from dutch_ellipsis_cfg.grammar.grammar import START
from dutch_ellipsis_cfg.grammar.slots import COMMA, Choice, Content, Phrase, Word
from dutch_ellipsis_cfg.sentence import Link

# The word positions of the slots that a name stands for, a list for each slot. A gap may precede
# its antecedent, so the lists are handed down empty and filled when the walk reaches their slots.
_Referent = list[list[int]]


@dataclass(frozen=True, slots=True)
class Template:
    """All that the sentences of one tree share. `verbs` and `nouns` are positions in `words`."""

    words: tuple[Word, ...]
    separators: tuple[str, ...]
    verbs: tuple[int, ...]
    nouns: tuple[int, ...]
    links: tuple[Link, ...]
    elided: tuple[Link, ...]
    brackets: str  # a format string with a field for each word


def flatten(forest: Forest, tree: int) -> Template:
    walk = _Walk(forest)
    brackets = walk.visit(START, forest.first + tree, [], [])
    verbs, nouns = walk.positions["verb"], walk.positions["subject"]
    links = {
        (verbs.index(verb), nouns.index(noun)): is_elided
        for verb_referent, noun_referent, is_elided in walk.links
        for verb in _positions(verb_referent)
        for noun in _positions(noun_referent)
    }
    return Template(
        words=_avoid_repeats(walk.words),
        separators=(*walk.separators[:-1], "."),
        verbs=tuple(verbs),
        nouns=tuple(nouns),
        links=tuple(sorted(links)),
        elided=tuple(sorted(link for link in links if links[link])),
        brackets=brackets,
    )


class _Walk:
    """Collects words and links from left to right."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.words: list[Word] = []
        self.separators: list[str] = []
        self.positions: dict[str, list[int]] = {"verb": [], "subject": []}
        self.links: list[tuple[_Referent, _Referent, bool]] = []

    def visit(self, symbol: str, tree: int, inherited: list[_Referent], head: list[int]) -> str:
        """Add the tree's words, put its head's positions in `head`, and return its brackets."""
        rule, children = self.forest.expand(symbol, tree)
        scope: dict[str, _Referent] = {
            slot.name: [[]] for slot in rule.slots if not isinstance(slot, Choice)
        }
        scope.update(zip(rule.inherits, inherited, strict=True))
        parts = [rule.symbol]
        for slot in rule.slots:
            if isinstance(slot, Phrase):
                arguments = [_resolve(names, scope) for names in slot.arguments]
                child = children.pop(0)
                parts.append(self.visit(slot.symbol, child, arguments, scope[slot.name][0]))
            elif isinstance(slot, Choice) and slot.group == COMMA:
                self.separators[-1] = ", "
            else:
                if isinstance(slot, Content):
                    scope[slot.name][0].append(len(self.words))
                    self.positions[slot.role].append(len(self.words))
                self.words.append(slot)
                self.separators.append(" ")
                parts.append("{}")
        for verb, subject, is_elided in rule.links:
            self.links.append((_resolve(verb, scope), _resolve(subject, scope), is_elided))
        if rule.head:
            head += _positions(_resolve(rule.head, scope))
        return f"[{' '.join(parts)}]"


def _resolve(names: str, scope: dict[str, _Referent]) -> _Referent:
    return [positions for name in names.split("+") for positions in scope[name]]


def _positions(referent: _Referent) -> list[int]:
    return [position for positions in referent for position in positions]


def _avoid_repeats(words: list[Word]) -> tuple[Word, ...]:
    """Where the next choice of a group can only be "en", say, take "en" out of this one."""
    following: dict[str, tuple[str, ...]] = {}
    narrowed = []
    for word in reversed(words):
        if isinstance(word, Choice):
            forced = following.get(word.group, ())
            if len(forced) == 1 and word.options != forced:
                word = replace(word, options=tuple(o for o in word.options if o != forced[0]))
            following[word.group] = word.options
        narrowed.append(word)
    return tuple(reversed(narrowed))
