"""A sentence with its gold subject-verb links, whether generated or read from a treebank."""

from dataclasses import dataclass
from typing import Any

Span = tuple[int, int]
Link = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Sentence:
    """`verbs` and `nouns` are character spans in text order; a link is (verb index, noun index).

    `elided` holds the links that cross an ellipsis. A treebank sentence has depth 0 and no tree;
    a generated one has no document.
    """

    text: str
    verbs: tuple[Span, ...]
    nouns: tuple[Span, ...]
    links: tuple[Link, ...] = ()
    elided: tuple[Link, ...] = ()
    depth: int = 0
    tree: str = ""
    document: str = ""

    @property
    def gapped(self) -> tuple[Link, ...]:
        """The links by which a verb with a subject of its own serves a clause that lacks a verb."""
        return tuple(link for link in self.elided if self._has_overt_subject(link[0]))

    @property
    def has_gapping(self) -> bool:
        return bool(self.gapped)

    @property
    def has_subject_ellipsis(self) -> bool:
        """Whether a verb gets its subject only from another clause."""
        return len(self.gapped) < len(self.elided)

    def _has_overt_subject(self, verb: int) -> bool:
        return any(link[0] == verb and link not in self.elided for link in self.links)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {
            "text": self.text,
            "verbs": [[start, end] for start, end in self.verbs],
            "nouns": [[start, end] for start, end in self.nouns],
            "links": [[verb, noun] for verb, noun in self.links],
            "elided": [[verb, noun] for verb, noun in self.elided],
            "depth": self.depth,
            "tree": self.tree,
        }


def describe(sentence: Sentence) -> str:
    """The sentence, a line for each link, and its tree, for a person to read."""
    lines = [sentence.text]
    for verb, noun in sentence.links:
        verb_text = sentence.text[slice(*sentence.verbs[verb])]
        noun_text = sentence.text[slice(*sentence.nouns[noun])]
        note = " (elided)" if (verb, noun) in sentence.elided else ""
        lines.append(f"  {verb_text} -> {noun_text}{note}")
    if sentence.tree:
        lines.append(f"  {sentence.tree}")
    return "\n".join(lines)
