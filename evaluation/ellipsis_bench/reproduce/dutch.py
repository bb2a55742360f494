"""Tables 3 to 5 of Haagen et al. (2022) beside ours."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.reports.tables import Cell, Table
from ellipsis_bench.reproduce.printing import bundled, print_tables
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.running.runner import Runner
from ellipsis_bench.tasks.dutch_probe import analysis
from ellipsis_bench.tasks.sources import Sources
lazy from ellipsis_bench.models.local.sources import find_source

log = logging.getLogger(__name__)

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
BERTJE = "GroNLP/bert-base-dutch-cased"
MEASURES = ("precision", "recall", "f1", "accuracy", "true_baseline", "false_baseline")
HEADERS = ("set", "by", "P", "R", "F1", "accuracy", "all true", "all false")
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


def reproduce_dutch(runner: Runner | None, data_dir: Path | None, model: str | None) -> list[Table]:
    """Print the tables, from the bundled result or, with a runner, from a model."""
    if runner:
        jobs = prepare("dutch-probe", Sources(data_dir))
        [result] = runner.run(model or _papers_model(), jobs)
    else:
        result = bundled(MULTILINGUAL_BERT, "dutch-probe")
    details = result.details or analysis.details(result.items)
    tables = [
        Table(
            f"dutch-table-{number}",
            f"Haagen et al. (2022), {title}, beside {result.model} with 95% intervals.",
            HEADERS,
            [*_rows(details, printed)],
            labels=2,
            source=result.signature,
        )
        for number, (title, printed) in enumerate(TABLES.items(), 3)
    ]
    same = "the same, BERTje." if result.model == BERTJE else f"BERTje there, {result.model} here."
    notes = ["± is the distance to an interval's farther end. The files have both ends."]
    notes += ["These are different experiments, so the figures are not expected to match."]
    print_tables(result, tables, notes + [f"  {n}" for n in (f"Model: {same}", *DIFFERENCES)])
    return tables


def _papers_model() -> str:
    try:
        return find_source(BERTJE, None).name
    except BenchError:
        log.warning("%s cannot be had, so %s stands in for it.", BERTJE, MULTILINGUAL_BERT)
        return MULTILINGUAL_BERT


def _rows(details: dict[str, Any], printed: dict[str, tuple[float, ...]]) -> Iterator[list[Cell]]:
    systems = {
        "last_layer": "last layer",
        "chosen_layer": f"layer {details['layer']}",
        "word_order": "word order",
    }
    for subset, figures in printed.items():
        name = subset.partition("-")[0]
        yield [name, "paper", *figures]
        for system, label in systems.items():
            ours = details[system][subset] | details["subsets"][subset]
            yield [name, label, *(ours[measure] for measure in MEASURES)]
