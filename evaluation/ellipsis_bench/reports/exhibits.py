"""The figures and tables that show one result, by the design of its task."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ellipsis_bench.reports import plots
from ellipsis_bench.reports.plots import Plot, Rows
from ellipsis_bench.reports.tables import PValue, Table
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks.analysis import CLAUSES, score_table
from ellipsis_bench.tasks.task import Design
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.typicality import CONDITIONS, PAIRS

MAX_ROWS = 30  # of a figure; a longer breakdown is given as a table only
IN_ORDER = "pairs in the expected order"
RANKINGS = {"typicality": "sentence", "filler_typicality": "filler"}
RETRIEVALS = {
    "causal": {
        "verb_retrieval": "verb, greedy",
        "verb_retrieval_sampled": "verb, 3 samples",
        "object_retrieval": "object, greedy",
        "verb_retrieval_chat": "verb, chat",
    },
    "masked": {"verb_retrieval": "top token", "verb_retrieval_top5": "top five"},
}
POSITIONS = {"shift_before": "decoy before", "shift_between": "decoy between", "resolution": "both"}
PROBES = {
    "chosen_layer": "chosen layer",
    "last_layer": "last layer",
    "random_encoder": "random encoder",
    "word_order": "word-order rule",
}


@dataclass(frozen=True)
class Exhibit:
    plot: Plot | None
    table: Table


def exhibits(result: Result, design: Design, prefix: str) -> list[Exhibit]:
    """Each file's name starts with `prefix`."""
    return list(DESIGNS[design](result, prefix))


def _quintuplets(result: Result, prefix: str) -> Iterator[Exhibit]:
    details = result.details
    measure = "log-probability" if result.kind == "causal" else "pseudo-log-likelihood"

    def by_condition(column: str) -> dict[str, list[float]]:
        rows = score_table(result.items, column).values()
        return {condition: [row[condition] for row in rows] for condition in CONDITIONS}

    def distribution(name: str, caption: str, columns: dict[str, str], axis: str) -> Exhibit:
        series = {label: by_condition(column) for column, label in columns.items()}
        table = _table(f"{prefix}-{name}", caption, _picked(details["by_condition"], columns))
        return Exhibit(plots.boxes(table.name, caption, series, axis), table)

    caption = "Sentence scores by condition."
    yield distribution("sentence-scores", caption, {"mean": "mean"}, f"{measure} per token")
    if "filler_typicality" in result.metrics:
        caption = "Filler scores by condition, in the antecedent and in the elliptical clause."
        columns = {f"{clause}_score": clause for clause in CLAUSES}
        yield distribution("filler-scores", caption, columns, f"{measure} of the filler")
    yield _differences(result, f"{prefix}-paired-differences", measure)
    for label in ("role", "construction", "contrast"):
        if len(rows := _picked(details[f"by_{label}"], RANKINGS)) > 1:
            caption = f"Typicality by {label}. The dashed line is chance."
            yield _breakdown(f"{prefix}-by-{label}", caption, rows, IN_ORDER, 0.5)
    if "verb_retrieval" in result.metrics:
        rows = _picked(details["by_condition"], RETRIEVALS[result.kind])
        yield _breakdown(f"{prefix}-retrieval", "Retrieval by condition.", rows, "items retrieved")
    if "typicality_overt" in result.metrics:
        rows = _picked(details["by_pair"], _with_twin("typicality"))
        caption = "Typicality with the verb elided and spelled out. The dashed line is chance."
        yield _breakdown(f"{prefix}-overt", caption, rows, IN_ORDER, 0.5)


def _differences(result: Result, name: str, measure: str) -> Exhibit:
    scores, tests = score_table(result.items, "score"), result.details["tests"]["score"]
    samples = {
        pair.name: Sample.of_means(
            (g, row[pair.better] - row[pair.worse]) for g, row in scores.items()
        )
        for pair in PAIRS
    }
    found = estimates(samples, result.seed)
    caption = "How much higher the better sentence of each pair scores, within a quintuplet."
    rows = {pair: {"difference": estimate} for pair, estimate in found.items()}
    p_values = (tests["signed_rank"][f"{p.better} vs {p.worse}"]["p_holm"] for p in PAIRS)
    cells = [(*row, PValue(p)) for row, p in zip(found.items(), p_values, strict=True)]
    axis = f"difference in {measure}" + " per token" * (",mean," in result.signature)
    return Exhibit(
        plots.forest(name, caption, rows, axis, chance=0, share=False),
        Table(name, caption, ("pair", "difference", "signed-rank p (Holm)"), cells),
    )


def _crossed(result: Result, prefix: str) -> Iterator[Exhibit]:
    rows = _picked({"all": result.metrics} | result.details["by_tier"], POSITIONS)
    caption = "By the decoy's position and the tier. Chance is 0.5 at one position, 0.25 at both."
    yield _breakdown(f"{prefix}-by-tier", caption, rows, "verb pairs that shift the right way")
    for label in ("construction", "role"):
        rows = _picked(result.details[f"by_{label}"], _with_twin("resolution"))
        caption = f"By {label}, with the verb elided and spelled out. The dashed line is chance."
        yield _breakdown(f"{prefix}-by-{label}", caption, rows, "resolution", 0.25)


def _pairs(result: Result, prefix: str) -> Iterator[Exhibit]:
    rows = {
        "(overall)" if name == "accuracy" else name.removeprefix("accuracy_"): {
            "accuracy": estimate
        }
        for name, estimate in result.metrics.items()
        if name.startswith("accuracy")
    }
    for label, parts in result.details.items():
        if label.startswith("by_"):
            rows |= {f"{label.removeprefix('by_')}: {name}": row for name, row in parts.items()}
    caption = "How often the good sentence scores higher. The dashed line is chance."
    yield _breakdown(f"{prefix}-accuracy", caption, rows, "accuracy", 0.5)


def _probe(result: Result, prefix: str) -> Iterator[Exhibit]:
    details = result.details
    curves = {name: f1 for name, f1 in details["f1_by_layer_and_seed"].items() if "-" not in name}

    def draw(axes: Axes) -> None:
        for (name, layers), style in zip(curves.items(), plots.styles(), strict=False):
            axes.plot([fmean(seeds) for seeds in layers], label=name, markersize=3, **style)
            low, high = ([end(seeds) for seeds in layers] for end in (min, max))
            axes.fill_between(range(len(layers)), low, high, color=style["color"], alpha=0.15, lw=0)
        axes.axvline(details["layer"], color=plots.GREY, linestyle="--", linewidth=1)
        axes.set(xlabel="layer (0 is the embeddings)", ylabel="F1", ylim=(0, 1))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y")

    name = f"{prefix}-by-layer"
    caption = "The probe by layer, with the range of its seeds. The dashed layer was chosen."
    means = [(n, *map(fmean, row)) for n, row in enumerate(zip(*curves.values(), strict=True))]
    yield Exhibit(plots.plot(name, caption, draw), Table(name, caption, ("layer", *curves), means))
    subsets = {
        name: name.replace("-", ", depth ") for name in details["subsets"] if "-" in name
    } | {"test": "treebank test"}
    for measure, slug, axis in (("f1", "by-depth", "F1"), ("elided_recall", "elided", "recall")):
        rows = {
            label: {series: details[system][subset][measure] for system, series in PROBES.items()}
            for subset, label in subsets.items()
            if measure in details["chosen_layer"][subset]
        }
        subject = "The probe" if measure == "f1" else "Links across an ellipsis,"
        caption = f"{subject} by grammar and depth, beside the controls."
        yield _breakdown(f"{prefix}-{slug}", caption, rows, axis)


def _with_twin(metric: str) -> dict[str, str]:
    return {metric: "elliptical", f"{metric}_overt": "overt"}


def _picked(parts: Rows, series: Mapping[str, str]) -> Rows:
    """Those of the metrics that each part has, under the names that a reader sees."""
    return {
        label: {shown: row[metric] for metric, shown in series.items() if metric in row}
        for label, row in parts.items()
    }


def _breakdown(
    name: str, caption: str, rows: Rows, axis: str, chance: float | None = None
) -> Exhibit:
    plot = plots.forest(name, caption, rows, axis, chance) if len(rows) <= MAX_ROWS else None
    return Exhibit(plot, _table(name, caption, rows))


def _table(name: str, caption: str, rows: Rows) -> Table:
    series = list(dict.fromkeys(key for row in rows.values() for key in row))
    cells = [(label, *map(row.get, series)) for label, row in rows.items()]
    return Table(name, caption.split(". ")[0].rstrip(".") + ".", ("part", *series), cells)


DESIGNS: dict[Design, Callable[[Result, str], Iterator[Exhibit]]] = {
    "quintuplets": _quintuplets,
    "crossed": _crossed,
    "pairs": _pairs,
    "probe": _probe,
}
