"""Train one probe on a treebank and one on generated sentences, each beside a random control."""

__lazy_modules__ = ["ellipsis_bench.probe.linking"]

from collections.abc import Collection, Sequence

from dutch_ellipsis_cfg import Sentence, word_order_links
from dutch_ellipsis_cfg.word_order import comma_links
from ellipsis_bench import progress
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.probe.linking import predict_links
from ellipsis_bench.results.result import Record, split
from ellipsis_bench.tasks.dutch_probe import analysis, views
from ellipsis_bench.tasks.dutch_probe.analysis import best_layer, is_second, tally
from ellipsis_bench.tasks.dutch_probe.items import OWN, ProbeItem
from ellipsis_bench.tasks.task import Family, Run

SEEDS = 3
CONTROL_SHARE = 0.4  # about the random control's part of a run's time
ROLES = {"taught": "train", "tuning": "validation"}  # of the second probe's sets
MEANINGS = {
    "*_last_layer": "The same from the model's last layer, which is the one that the paper read.",
    "unseen_gapped_recall": (
        "The share of links from a gapped verb that a probe finds if it was taught on generated "
        "sentences, in others with new words."
    ),
    "unseen_subject_elided_recall": "The same for links to an elided subject.",
    "unseen_f1": "That probe's precision and recall on all links, in one figure.",
    "*_gapped_recall": "The share of links from a gapped verb that the probe finds.",
    "*_subject_elided_recall": "The share of links to an elided subject that the probe finds.",
    "*_elided_recall": "The share of links across an ellipsis that the probe finds.",
    "*_precision": "The share of the probe's subject-verb links that are right.",
    "*_recall": "The share of true subject-verb links that the probe finds.",
    "*_f1": "How well the probe finds each verb's subject: precision and recall in one figure.",
    "*_accuracy": "The share of verb-noun pairs that the probe judges rightly.",
}


class DutchProbe(Family):
    meanings = MEANINGS
    submitted = (
        "group",
        "subset",
        "pairs",
        "gold*",
        "gapping",
        "subject_ellipsis",
        "word_order",
        "commas",
        "probe",
        "random_encoder",
    )
    legend = (
        "True links from verbs to subjects are above the sentence, dashed where they cross an "
        "ellipsis. The first seed's predictions are below. A link marked ✗ is missed or wrong."
    )
    baseline_meanings = {  # noqa: RUF012
        "every_pair": "Linking every verb to every noun phrase.",
        "word_order": "A rule that links by word order alone.",
        "commas": "That rule, which also links a noun after a comma to the last verb before it.",
        "random_encoder": "The same probe on the same network with random weights.",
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

    def headline(self, declared: Sequence[str], metrics: Collection[str]) -> list[str]:
        """A user's grammar or lexicon may lack some of the sets."""
        return [name for name in (f"{OWN}_f1", *declared) if name in metrics]

    def run(self, lm: LanguageModel, items: Sequence[ProbeItem], run: Run) -> list[Record]:
        records = []
        for second, own in split(items, lambda item: is_second(item.subset)).items():
            with progress.part(len(own) / len(items)):
                records += _probed(lm, own, Run(run.seed) if second else run, second)
        return records


def _probed(lm: LanguageModel, items: list[ProbeItem], run: Run, second: bool) -> list[Record]:
    """The second probe's control is trained at every layer, and so has its own best one."""
    subsets = split(items, lambda item: ROLES.get(item.subset, item.subset))
    texts = {name: [item.sentence for item in rows] for name, rows in subsets.items()}
    tested = [item for name, rows in subsets.items() if name != "train" for item in rows]
    seeds, records = range(run.seed, run.seed + SEEDS), [_record(item) for item in tested]
    with progress.part(1 - CONTROL_SHARE):
        found = predict_links(lm, texts, seeds, file=run.weights_file, retrain=run.retrain)
    for record, item, links in zip(records, tested, found, strict=True):
        record["probe"] = _tallies(item.sentence, links)
    layer = best_layer(records)
    with progress.part(CONTROL_SHARE):
        layers = None if second else sorted({layer, max(found[0])})
        control = predict_links(lm, texts, seeds, layers, random_seed=run.seed)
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
        "gold_gapped": len(sentence.gapped),
        "gapping": sentence.has_gapping,
        "subject_ellipsis": sentence.has_subject_ellipsis,
        "word_order": tally(sentence, word_order_links(sentence)),
        "commas": tally(sentence, comma_links(sentence)),
    }
    return record | sentence.to_dict() if sentence.tree else record


def _tallies(sentence: Sentence, predictions: dict[int, list]) -> dict[str, list[list[int]]]:
    return {
        str(layer): [tally(sentence, links) for links in by_seed]
        for layer, by_seed in predictions.items()
    }
