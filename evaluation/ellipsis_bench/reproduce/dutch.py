"""Tables 3 to 5 of Haagen et al. (2022) beside ours."""

import logging
from collections.abc import Iterator
from pathlib import Path

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.local.sources import find_source
from ellipsis_bench.reports.terminal import console, table
from ellipsis_bench.results.result import Result
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.running.runner import Runner
from ellipsis_bench.tasks.sources import Sources

log = logging.getLogger(__name__)

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
BERTJE = "GroNLP/bert-base-dutch-cased"
MEASURES = ("precision", "recall", "f1", "accuracy", "true_baseline", "false_baseline")
# As printed, by our name for each column.
TABLES: dict[str, dict[str, tuple[float, ...]]] = {
    "Table 3, depths 2 and 3": {
        "validation": (0.872, 0.991, 0.891, 0.989, 0.048, 0.952),
        "base": (0.579, 0.669, 0.621, 0.872, 0.197, 0.803),
        "np": (0.781, 0.663, 0.717, 0.882, 0.191, 0.810),
        "vp": (0.839, 0.394, 0.536, 0.805, 0.287, 0.713),
    },
    "Table 4, depth 2": {
        "base-2": (0.675, 0.659, 0.667, 0.877, 0.187, 0.813),
        "np-2": (0.833, 0.684, 0.751, 0.882, 0.242, 0.758),
        "vp-2": (0.818, 0.464, 0.592, 0.813, 0.292, 0.708),
    },
    "Table 5, depth 3": {
        "base-3": (0.550, 0.657, 0.598, 0.874, 0.143, 0.857),
        "np-3": (0.765, 0.657, 0.707, 0.881, 0.187, 0.813),
        "vp-3": (0.737, 0.261, 0.386, 0.777, 0.268, 0.732),
    },
}
DIFFERENCES = (
    "Corpus: the paper trained on all of Lassy Small; we train on the dev and test files of UD "
    "LassySmall and Alpino, about 3,000 sentences.",
    "Sentences: the grammars are the paper's, but its lexicon and its sample are not ours.",
    "Layer: the paper reads the last. We also give the one that validation picks.",
    "The paper's validation F1, 0.891, is not the harmonic mean of its P and R, which is 0.928.",
)


def reproduce_dutch(runner: Runner, data_dir: Path | None, model: str | None) -> None:
    """Print Tables 3 to 5 of Haagen et al. (2022) beside ours, for BERTje if it can be had."""
    jobs = prepare("dutch-probe", Sources(data_dir))
    if model is None:
        try:
            model = find_source(BERTJE, None).name
        except BenchError:
            log.warning("%s cannot be had, so %s stands in for it.", BERTJE, MULTILINGUAL_BERT)
            model = MULTILINGUAL_BERT
    [result] = runner.run(model, jobs)
    out = console()
    out.print(f"\nHaagen et al. (2022) and {result.model}\n{result.signature}")
    for title, printed in TABLES.items():
        out.print(f"\n{title}\n")
        headers = ("", "", "P", "R", "F1", "accuracy", "all true", "all false")
        out.print(table(headers, _rows(result, printed), labels=2))
    model = "the same, BERTje." if result.model == BERTJE else f"BERTje there, {result.model} here."
    out.print("\nThese are different experiments, so the figures are not expected to match.")
    for line in (f"Model: {model}", *DIFFERENCES):
        out.print(f"  {line}")


def _rows(result: Result, printed: dict[str, tuple[float, ...]]) -> Iterator[list[str]]:
    details = result.details
    layers = {"last_layer": "last", "chosen_layer": f"layer {details['layer']}"}
    for subset, figures in printed.items():
        yield [subset.partition("-")[0], "paper", *(f"{figure:.3f}" for figure in figures)]
        for system, label in layers.items():
            ours = {name: value["value"] for name, value in details[system][subset].items()}
            ours |= details["subsets"][subset]
            yield ["", label, *(f"{ours[measure]:.3f}" for measure in MEASURES)]
