"""The verbs of the crossed items, and which of them may be crossed."""

from dataclasses import dataclass

from ellie_dataset.bundled import read_bundled


@dataclass(frozen=True)
class Verb:
    lemma: str
    past: str
    object: str
    nouns: tuple[str, ...]
    role: str
    kind: str  # its class: the verbs of one class take the same kind of noun
    avoid: tuple[str, ...]

    def crosses(self, other: "Verb") -> bool:
        """Whether every noun of either verb is impossible for the other."""
        related = other.kind in (self.kind, *self.avoid) or self.kind in other.avoid
        return self.role == other.role and not related

    def resembles(self, other: "Verb") -> bool:
        return self != other and (self.role, self.kind) == (other.role, other.kind)


def load_lexicon() -> tuple[list[Verb], list[str]]:
    """The verbs, and the nouns for people."""
    table = read_bundled("crossed/lexicon")
    people = table.pop("people")
    verbs = []
    for role, classes in table.items():
        for kind, entries in classes.items():
            for entry in entries["verbs"]:
                lemma, past = entry["verb"].split("/")
                nouns, avoid = tuple(entry["nouns"]), tuple(entries["avoid"])
                verbs.append(Verb(lemma, past, entry.get("object", ""), nouns, role, kind, avoid))
    return verbs, people
