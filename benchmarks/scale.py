"""How time and memory grow with ten times the input, through each interface that takes much.

    python -m benchmarks.scale [models] [data] [metrics]

The models are tiny, so that our own work is most of the time and any faster growth shows.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.inputs import texts
from benchmarks.measuring import COMMAND, process, timed

SENTENCES, ROWS = 5_000, 100_000  # and ten times as many
PYTHON = """
import sys, ellipsis_bench as eb
getattr(eb.load_model(sys.argv[1]), sys.argv[2])(open(sys.argv[3]).read().splitlines())
"""


def growth(name: str, size: int, measure: Callable[[int], Any]) -> None:
    small, large = measure(size), measure(10 * size)
    ratio = large[0] / small[0]
    shown = [f"{cost[0]:.2f} s" if type(cost) is tuple else cost for cost in (small, large)]
    print(f"{name}: {size:,} in {shown[0]}; {10 * size:,} in {shown[1]}; {ratio:.1f}x the time")


def models(scratch: Path) -> None:
    def file(size: int) -> Path:
        (path := scratch / f"{size}.txt").write_text("\n".join(texts("unrelated", size)))
        return path

    causal, masked = scratch / "tiny-llama", scratch / "tiny-bert"
    for folder in (causal, masked):
        process(sys.executable, "-m", "benchmarks.random_model", folder.name, folder)
    growth("score, a file", SENTENCES, lambda n: process(COMMAND, "score", causal, file(n)))
    growth("score, masked", SENTENCES // 5, lambda n: process(COMMAND, "score", masked, file(n)))
    for method in ("score", "complete"):
        command = partial(process, sys.executable, "-c", PYTHON, causal, method)
        growth(f"lm.{method}", SENTENCES, lambda n, command=command: command(file(n)))


def data(scratch: Path) -> None:
    growth("generate", ROWS, partial(process, COMMAND, "generate", "-n"))
    export = ("export", scratch / "hub", "--only", "dutch_ellipsis_cfg", "-n")
    growth("export", ROWS, partial(process, COMMAND, *export))


def metrics(scratch: Path) -> None:
    import ellipsis_metrics

    def measure(name: str, size: int) -> tuple[float, Any]:
        return timed(partial(ellipsis_metrics.load(name).compute, **COLUMNS[name](range(size))))

    for name in COLUMNS:
        measure(name, 5)  # loads what is loaded once
        growth(name, ROWS, partial(measure, name))


COLUMNS: dict[str, Callable[[range], dict[str, Any]]] = {
    "typicality_ranking": lambda rows: {
        "predictions": [-(row * 7919 % 101) / 3 for row in rows],
        "references": [("T-T", "T-AT", "AT-T", "AT-AT", "T-SP_v")[row % 5] for row in rows],
        "groups": [row // 5 for row in rows],
    },
    "verb_retrieval": lambda rows: {
        "predictions": [[f" to feed cat {row}", " dug a hole"] for row in rows],
        "references": [("feed", "dig", "write")[row % 3] for row in rows],
    },
    "subject_verb_f1": lambda rows: {
        "predictions": [[[0, row % 3], [1, 2]] for row in rows],
        "references": [[[0, 0], [1, 2]] for _ in rows],
    },
}

if __name__ == "__main__":
    parts = {"models": models, "data": data, "metrics": metrics}
    with tempfile.TemporaryDirectory() as name:
        for part in sys.argv[1:] or parts:
            parts[part](Path(name))
