"""The Hoosier Ellipsis Corpus (Cavar, Mompelat and Abdo 2024), which was typed by hand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ellie_dataset.upstream.pinned import DataDir, pinned_sources

GAP = "___"
GAPS = re.compile(r"_{2,}")
RULE = re.compile(r"-{3,}|_{4,}")
CONTEXT = re.compile(r"([AB]):\s*(.*)")  # what comes before the sentence (B), or after it (A)


@dataclass(frozen=True)
class Entry:
    name: str  # its language, file and line
    elliptical: str
    full: str
    before: str = ""
    after: str = ""


def hoosier(data_dir: DataDir = None) -> dict[str, list[Entry]]:
    """By language. The files of ungrammatical sentences are left out."""
    found: dict[str, list[Entry]] = {}
    for folder, source in pinned_sources().items():
        corpus, _, language = folder.partition("/")
        for file in source.sha256 if corpus == "hoosier" else ():
            if "negative" not in file:
                text = source.path(file, data_dir).read_text("utf-8-sig")
                found.setdefault(language, []).extend(
                    entries(text, f"{language}/{Path(file).stem}")
                )
    return found


def entries(text: str, name: str) -> Iterator[Entry]:
    """One for each line of dashes. A side that is missing is empty."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    for number, line in enumerate(lines):
        if RULE.fullmatch(line):
            above = _block(lines, range(number - 1, -1, -1))[::-1]
            below = _block(lines, range(number + 1, len(lines)))
            contexts = {found[1]: found[2] for found in map(CONTEXT.match, below) if found}
            # Further lines are transliterations.
            elliptical = next(filter(GAPS.search, above), "")
            full = next((each for each in below if not CONTEXT.match(each)), "")
            around = contexts.get("B", ""), contexts.get("A", "")
            yield Entry(f"{name}:{number + 1}", GAPS.sub(GAP, elliptical), full, *around)


def _block(lines: list[str], numbers: range) -> list[str]:
    block = []
    for line in map(lines.__getitem__, numbers):
        if not line or RULE.fullmatch(line):
            break
        block += [line] * (not line.startswith("#"))
    return block
