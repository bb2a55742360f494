"""Train the probe on a treebank, and test it on generated sentences beside a random control."""

__lazy_modules__ = ["ellipsis_bench.probe.linking"]

from collections.abc import Sequence
from dataclasses import dataclass

from dutch_ellipsis_cfg import GRAMMARS, Sentence, generate, load_treebank, word_order_links
from dutch_ellipsis_cfg.credit import PRESET_DEPTHS, PRESET_SIZE
from ellipsis_bench import progress
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.probe.linking import predict_links
from ellipsis_bench.results.result import Record, split
from ellipsis_bench.tasks.dutch_probe import analysis, views
from ellipsis_bench.tasks.dutch_probe.analysis import best_layer, tally
from ellipsis_bench.tasks.sources import Sources
from ellipsis_bench.tasks.task import Family, Run

SEEDS = 3
CONTROL_SHARE = 0.3  # about the random control's part of a run's time
MEANINGS = {
    "*_last_layer": "The same from the model's last layer, which is the one that the paper read.",
    "*_elided_recall": "The share of links across an ellipsis that the probe finds.",
    "*_precision": "The share of the probe's subject-verb links that are right.",
    "*_recall": "The share of true subject-verb links that the probe finds.",
    "*_f1": "How well the probe finds each verb's subject: precision and recall in one figure.",
    "*_accuracy": "The share of verb-noun pairs that the probe judges rightly.",
}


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


class DutchProbe(Family):
    meanings = MEANINGS
    submitted = ("group", "subset", "pairs", "gold", "gold_elided", "word_order", "probe")
    legend = (
        "True links from verbs to subjects are above the sentence, dashed where they cross an "
        "ellipsis. The first seed's predictions are below. A link marked ✗ is missed or wrong."
    )
    baseline_meanings = {  # noqa: RUF012
        "every_pair": "Linking every verb to every noun phrase.",
        "word_order": "A rule that links by word order alone.",
    }
    board = "probe"
    divisible = False  # it trains on all of its items
    samples = staticmethod(analysis.samples)
    baselines = staticmethod(analysis.baselines)
    details = staticmethod(analysis.details)
    figures = staticmethod(views.figures)
    overview = staticmethod(views.overview)
    item_views = staticmethod(views.item_views)

    def needs(self, kind: str) -> set[str]:
        return {"states"}

    def rule(self, kind: str) -> str:
        return f"probe,all-layers,{SEEDS}-seeds"

    def method(self, kind: str) -> str:
        return "links read from hidden states, whatever the kind of model"

    def run(self, lm: LanguageModel, items: Sequence[ProbeItem], run: Run) -> list[Record]:
        subsets = split(items, lambda item: item.subset)
        texts = {name: [item.sentence for item in rows] for name, rows in subsets.items()}
        tested = [item for item in items if item.subset != "train"]
        seeds, records = range(run.seed, run.seed + SEEDS), [_record(item) for item in tested]
        with progress.part(1 - CONTROL_SHARE):
            found = predict_links(lm, texts, seeds, file=run.weights_file, retrain=run.retrain)
        for record, item, links in zip(records, tested, found, strict=True):
            record["probe"] = _tallies(item.sentence, links)
        layer, last = best_layer(records), max(found[0])
        with progress.part(CONTROL_SHARE):
            control = predict_links(lm, texts, seeds, sorted({layer, last}), random_seed=run.seed)
        for record, item, links, guessed in zip(records, tested, found, control, strict=True):
            record["random_encoder"] = _tallies(item.sentence, guessed)
            record["predicted"] = [list(link) for link in links[layer][0]]
        return records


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


def _tallies(sentence: Sentence, predictions: dict[int, list]) -> dict[str, list[list[int]]]:
    return {
        str(layer): [tally(sentence, links) for links in by_seed]
        for layer, by_seed in predictions.items()
    }
