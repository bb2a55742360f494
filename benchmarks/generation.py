"""How fast Dutch sentences are generated and encoded as JSON, and whether memory stays flat.

Run from the repository root: python -m benchmarks.generation [-n 1000000] [--grammar vp]
"""

import argparse
import json
import sys
import time

from benchmarks.measuring import peak_bytes
from dutch_ellipsis_cfg import DataError, generate

CHECKPOINTS = 10


def measure(grammar: str, depth: int, size: int) -> None:
    """Print the rate so far, loading included, and the peak memory after each tenth."""
    step = max(1, size // CHECKPOINTS)
    start = time.perf_counter()
    sentences = generate(grammar, depth, size)
    print(f"{'sentences':>10} {'per second':>11} {'peak MB':>8}")
    for count, sentence in enumerate(sentences, 1):
        json.dumps(sentence.to_dict())
        if count % step == 0:
            rate = count / (time.perf_counter() - start)
            print(f"{count:>10,} {rate:>11,.0f} {peak_bytes() / 1e6:>8.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grammar", default="vp")
    parser.add_argument("--depth", type=int, default=2)
    parser.add_argument("-n", "--size", type=int, default=1_000_000)
    arguments = parser.parse_args()
    try:
        measure(arguments.grammar, arguments.depth, arguments.size)
    except DataError as error:
        sys.exit(str(error))
