"""Have a trained probe link the subjects and verbs of a user's own sentence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from dutch_ellipsis_cfg import Sentence
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.encoder import Encoder
from ellipsis_bench.models.features import Link, stored_features
from ellipsis_bench.models.identity import identify
from ellipsis_bench.models.options import ModelOptions
from ellipsis_bench.models.probe_set import ProbeSet
from ellipsis_bench.models.types import Span
from ellipsis_bench.results.store import probe_path
from ellipsis_bench.runner import evaluate
from ellipsis_bench.tasks.dutch_probe import read_probes

MARKS = re.compile(r"\[([^][{}]+)\]|\{([^][{}]+)\}")


@dataclass(frozen=True)
class Linker:
    """The probes of the layer that validation chose. Make one with `load_probe`."""

    encoder: Encoder
    probes: ProbeSet
    layer: int

    def link(self, text: str, *, verbs: Sequence[Span], nouns: Sequence[Span]) -> list[Link]:
        """The (verb index, noun index) pairs that most seeds' probes link."""
        if not (verbs and nouns):
            raise BenchError("Give at least one verb and one noun phrase.")
        sentence = Sentence(text, tuple(verbs), tuple(nouns))
        with stored_features(self.encoder, [sentence], [self.layer]) as features:
            by_seed = [links for [links] in self.probes.links(features, self.layer)]
        votes = Counter(link for links in by_seed for link in links)
        return sorted(link for link, count in votes.items() if 2 * count > len(by_seed))

    def linked(self, sentence: Sentence) -> Sentence:
        links = self.link(sentence.text, verbs=sentence.verbs, nouns=sentence.nouns)
        return replace(sentence, links=tuple(links), elided=())


def load_probe(model: Any, **options: Any) -> Linker:
    """The model's saved probe, trained first if there is none. It takes `evaluate`'s options."""
    if options.get("output_dir", "") is None:
        raise BenchError("A probe is kept with its result, so output_dir cannot be None.")
    model_options = {name: options.pop(name) for name in vars(ModelOptions()) if name in options}
    _, load = identify(model, ModelOptions(**model_options))
    [result] = evaluate(encoder := load(False), "dutch-probe", **options)
    assert result.path is not None
    return Linker(encoder, read_probes(probe_path(result.path)), result.details["layer"])


def parse_marked(marked: str) -> Sentence:
    """Read "[De bakker] {groet} [de kok]": noun phrases in brackets, verbs in braces."""
    verbs: list[Span] = []
    nouns: list[Span] = []
    for index, match in enumerate(MARKS.finditer(marked)):
        span = (match.start() - 2 * index, match.end() - 2 * index - 2)
        (nouns if match[1] else verbs).append(span)
    text = MARKS.sub(lambda match: match[1] or match[2], marked)
    if not (verbs and nouns) or re.search(r"[][{}]", text):
        raise BenchError(
            f"Cannot read the marks in {marked!r}. Put each noun phrase in [brackets] and each "
            "verb in {braces}, with no mark inside another."
        )
    return Sentence(text, tuple(verbs), tuple(nouns))
