"""The subject-verb probe of Haagen et al. (2022): trained on a treebank, tested on grammars."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dutch_ellipsis_cfg import GRAMMARS, Sentence, generate, load_treebank, word_order_links
from dutch_ellipsis_cfg.credit import PRESET_DEPTHS, PRESET_SIZE
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.types import Kind, scaled
from ellipsis_bench.results.result import Record
from ellipsis_bench.results.store import write_whole
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.probe_analysis import baselines, best_layer, details, samples, tally
from ellipsis_bench.tasks.task import Run, Sources, TaskProtocol

if TYPE_CHECKING:
    from ellipsis_bench.models.encoder import Encoder
    from ellipsis_bench.models.features import Features
    from ellipsis_bench.models.probe_set import ProbeSet

SEEDS = 3
# Rough shares of a run's time, for the progress bar: encoding (done twice) and training.
ENCODING_SHARE, TRAINING_SHARE = 0.25, 0.45

Predictions = dict[int, list[list[tuple[int, int]]]]  # one sentence's links, by layer and seed


@dataclass(frozen=True)
class ProbeItem:
    group: str
    subset: str  # a split of the treebank, or a grammar and a depth
    sentence: Sentence


def load(sources: Sources) -> list[ProbeItem]:
    subsets = load_treebank(sources.data_dir, sources.treebank or None) | {
        f"{grammar}-{depth}": list(generate(grammar, depth, PRESET_SIZE, sources.seed))
        for grammar in GRAMMARS
        for depth in PRESET_DEPTHS
    }
    return [
        ProbeItem(f"{subset}-{index}", subset, sentence)
        for subset, sentences in subsets.items()
        for index, sentence in enumerate(sentences)
    ]


def read_probes(path: Path) -> ProbeSet:
    from ellipsis_bench.models.probe_set import ProbeSet

    try:
        return ProbeSet.from_bytes(path.read_bytes())
    except (OSError, ValueError) as error:
        raise BenchError(
            f"Cannot read the probes in {path}: {error}. Run dutch-probe with --overwrite."
        ) from error


class ProbeProtocol(TaskProtocol):
    design = "probe"
    evidence = ("group", "subset", "pairs", "gold", "gold_elided", "word_order", "probe")
    samples = staticmethod(samples)
    baselines = staticmethod(baselines)
    details = staticmethod(details)

    def rule(self, kind: Kind) -> str:
        return f"probe,all-layers,{SEEDS}-seeds"

    def run(self, encoder: Encoder, items: Sequence[ProbeItem], run: Run) -> list[Record]:
        tested = [item for item in items if item.subset != "train"]
        records = [_record(item) for item in tested]
        predictions = _predict(encoder, items, range(encoder.layers), run, run.probe_file)
        for record, item in zip(records, tested, strict=True):
            record["probe"] = _tallies(item.sentence, predictions[item.group])
        layer = best_layer(records)
        reported = sorted({layer, encoder.layers - 1})
        control = _predict(encoder.untrained(run.seed), items, reported, run, None)
        for record, item in zip(records, tested, strict=True):
            record["random_encoder"] = _tallies(item.sentence, control[item.group])
            record["predicted"] = [list(link) for link in predictions[item.group][layer][0]]
        return records


def _predict(
    encoder: Encoder, items: Sequence[ProbeItem], layers: Sequence[int], run: Run, file: Path | None
) -> dict[str, Predictions]:
    """Train or reuse probes, and apply them. Each sentence is encoded once."""
    from ellipsis_bench.models.features import stored_features
    from ellipsis_bench.models.probe_set import ProbeSet
    from ellipsis_bench.models.probe_training import train_probes

    subsets = split(items, lambda item: item.subset)

    def stored(name: str) -> AbstractContextManager[Features]:
        share = ENCODING_SHARE * len(subsets[name]) / len(items)
        sentences = [item.sentence for item in subsets[name]]
        return stored_features(encoder, sentences, layers, scaled(run.advance, share))

    with stored("validation") as validation:
        if file and file.exists() and not run.retrain:
            probes = read_probes(file)
        else:
            trained = []
            with stored("train") as train:
                for entry in train_probes(
                    train, validation, layers, range(run.seed, run.seed + SEEDS)
                ):
                    trained.append(entry)
                    run.advance(TRAINING_SHARE / (encoder.layers * SEEDS))
            probes = ProbeSet(trained)
            if file:
                write_whole(file, probes.to_bytes())
        predictions = _apply(probes, subsets["validation"], validation)
    for name in subsets.keys() - {"train", "validation"}:
        with stored(name) as features:
            predictions |= _apply(probes, subsets[name], features)
    return predictions


def _apply(
    probes: ProbeSet, items: Sequence[ProbeItem], features: Features
) -> dict[str, Predictions]:
    predictions: dict[str, Predictions] = {item.group: {} for item in items}
    for layer in probes.layers:
        for item, *by_seed in zip(items, *probes.links(features, layer), strict=True):
            predictions[item.group][layer] = by_seed
    return predictions


def _record(item: ProbeItem) -> Record:
    """A treebank sentence is recorded by its number alone, as its text is not ours to pass on."""
    sentence = item.sentence
    record = {
        "group": item.group,
        "subset": item.subset,
        "pairs": len(sentence.verbs) * len(sentence.nouns),
        "gold": len(sentence.links),
        "gold_elided": len(sentence.elided),
        "gapping": sentence.has_gapping,
        "subject_ellipsis": sentence.has_subject_ellipsis,
        "word_order": tally(sentence, word_order_links(sentence)),
    }
    return record | sentence.to_dict() if sentence.tree else record


def _tallies(sentence: Sentence, predictions: Predictions) -> dict[str, list[list[int]]]:
    return {
        str(layer): [tally(sentence, links) for links in by_seed]
        for layer, by_seed in predictions.items()
    }
