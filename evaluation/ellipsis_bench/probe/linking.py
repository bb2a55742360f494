"""Train or reuse a model's probes, and have them link sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from dutch_ellipsis_cfg import Sentence
from ellipsis_bench import progress
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import LanguageModel, Span
from ellipsis_bench.probe.features import Features, Link, stored_features
from ellipsis_bench.probe.probe_set import ProbeSet, read_probes
from ellipsis_bench.probe.training import train_probes
from ellipsis_bench.results.store import write_whole

TRAINING_SHARE = 0.6  # about its part of the time; the rest goes to encoding

Predictions = dict[int, list[list[Link]]]  # one sentence's links, by layer and seed


def predict_links(
    lm: LanguageModel,
    subsets: Mapping[str, Sequence[Sentence]],
    seeds: Sequence[int],
    layers: Sequence[int] | None = None,
    *,
    random_seed: int | None = None,
    file: Path | None = None,
    retrain: bool = False,
) -> list[Predictions]:
    """Predictions for the sentences of every subset but `train`, in order."""
    total = sum(map(len, subsets.values()))

    def stored(name: str) -> AbstractContextManager[Features]:
        return stored_features(lm, subsets[name], layers, random_seed, (1 - TRAINING_SHARE) / total)

    with stored("validation") as validation:
        if file and file.exists() and not retrain:
            probes = read_probes(file)
        else:
            with stored("train") as train, progress.part(TRAINING_SHARE):
                probes = ProbeSet(train_probes(train, validation, seeds))
            if file:
                write_whole(file, probes.to_bytes())
        found = {"validation": _predict(probes, validation)}
    for name in subsets.keys() - {"train", "validation"}:
        with stored(name) as features:
            found[name] = _predict(probes, features)
    return [predictions for name in subsets for predictions in found.get(name, ())]


def _predict(probes: ProbeSet, features: Features) -> list[Predictions]:
    by_layer = [zip(*probes.links(features, layer), strict=True) for layer in probes.layers]
    return [
        dict(zip(probes.layers, map(list, text), strict=True))
        for text in zip(*by_layer, strict=True)
    ]


@dataclass(frozen=True)
class Linker:
    """The probes of the layer that validation chose. Make one with `load_probe`."""

    lm: LanguageModel
    probes: ProbeSet
    layer: int

    def link(self, text: str, *, verbs: Sequence[Span], nouns: Sequence[Span]) -> list[Link]:
        """The (verb index, noun index) pairs that most seeds' probes link."""
        if not (verbs and nouns):
            raise BenchError("Give at least one verb and one noun phrase.")
        sentence = Sentence(text, tuple(verbs), tuple(nouns))
        with stored_features(self.lm, [sentence], [self.layer]) as features:
            by_seed = [links for [links] in self.probes.links(features, self.layer)]
        votes = Counter(link for links in by_seed for link in links)
        return sorted(link for link, count in votes.items() if 2 * count > len(by_seed))
