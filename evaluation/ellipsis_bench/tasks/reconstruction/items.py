"""The Hoosier corpus as sentences to write out, without the entries that cannot be scored."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

from ellie_dataset.upstream.hoosier import GAP, Entry, hoosier
from ellipsis_bench.models import is_unspaced_break
from ellipsis_bench.results.result import split
from ellipsis_bench.tasks.sources import Sources

EXAMPLES = 3  # of each language, which are shown to the model and not scored
EXAMPLE_WORDS = 6  # or more. Shorter ones are fragments, whose gaps nothing in them fills


@dataclass(frozen=True)
class Gapped:
    group: str
    subset: str  # its language
    entry: Entry
    readings: list[str]  # the full sentences that the corpus gives for it
    examples: list[Entry]
    malformed: int  # how many entries of its language were left out


def load(sources: Sources) -> list[Gapped]:
    items = []
    for language, entries in hoosier(sources.data_dir).items():
        sound = [entry for entry in entries if is_sound(entry)]
        sentences = split(sound, lambda e: (e.before, *words(e.elliptical), e.after))
        examples = _examples([same[0] for same in sentences.values()])
        items += [
            Gapped(
                same[0].name,
                language,
                same[0],
                [e.full for e in same],
                examples,
                len(entries) - len(sound),
            )
            for same in sentences.values()
            if same[0] not in examples
        ]
    return items


def is_sound(entry: Entry) -> bool:
    """Its full form must add words, and keep most. A clitic or a copula may change."""
    given, full = Counter(words(entry.elliptical)), Counter(words(entry.full))
    kept = 2 * (given & full).total() > given.total()
    return GAP in entry.elliptical and GAP not in entry.full and kept and bool(full - given)


def words(text: str) -> list[str]:
    """Without case or punctuation. In a script with no spaces, each character is a word."""
    text, spaced = unicodedata.normalize("NFKC", text).casefold(), ""
    for at, character in enumerate(text):
        spaced += " " * is_unspaced_break(text, (at - 1, at), (at, at + 1))
        spaced += " " if unicodedata.category(character)[0] in "PSC" else character
    return spaced.split()


def _examples(entries: list[Entry]) -> list[Entry]:
    """A short entry from each of the three largest files, so that any context has room."""
    whole = (e for e in entries if len(words(e.elliptical)) >= EXAMPLE_WORDS and not e.before)
    plain = sorted(whole, key=lambda entry: len(entry.full))
    files = split(plain, lambda entry: entry.name.partition(":")[0]).values()
    return [shortest for shortest, *_ in sorted(files, key=len, reverse=True)[:EXAMPLES]]
