"""A million rows through `export` and through each `evaluate` metric.

python -m benchmarks.scale
"""

import resource
import subprocess
import sys
import tempfile
import time
from typing import Any

import ellipsis_metrics
from benchmarks.measuring import peak_bytes
from ellipsis_metrics.typicality import CONDITIONS

SIZES = (100_000, 1_000_000)


def inputs(size: int) -> dict[str, dict[str, Any]]:
    rows = range(size)
    return {
        "typicality_ranking": {
            "predictions": [-(row * 7919 % 101) / 3 for row in rows],
            "references": [CONDITIONS[row % 5] for row in rows],
            "groups": [row // 5 for row in rows],
        },
        "verb_retrieval": {
            "predictions": [[f" to feed cat {row}", " dug a hole"] for row in rows],
            "references": [("feed", "dig", "write")[row % 3] for row in rows],
        },
        "subject_verb_f1": {
            "predictions": [[[0, row % 3], [1, 2]] for row in rows],
            "references": [[[0, 0], [1, 2]] for _ in rows],
        },
    }


def main() -> None:
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            command = ["export", folder, "--only", "dutch_ellipsis_cfg", "-n", str(size)]
            start = time.perf_counter()
            subprocess.check_output([sys.executable, "-m", "ellipsis_bench", *command])
            seconds, peak = time.perf_counter() - start, peak_bytes(resource.RUSAGE_CHILDREN)
        print(f"export, {size:,} rows: {seconds:.1f} s, peak memory {peak / 1e9:.2f} GB")
    for size in (5, *SIZES):  # the first round loads what is loaded once
        for name, columns in inputs(size).items():
            metric = ellipsis_metrics.load(name)
            start = time.perf_counter()
            metric.compute(**columns)
            if size in SIZES:
                print(f"{name}, {size:,} rows: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
