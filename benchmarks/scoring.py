"""Score ELLie's sentences beside minicons and lm-eval, in float32, with models already loaded.

    python -m benchmarks.scoring openai-community/gpt2

Each peer's batch size is the best on a sample of the sentences. Run nothing else meanwhile.
"""

import argparse
import multiprocessing
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import ellipsis_bench as eb
from benchmarks.measuring import hardware, peak_bytes
from benchmarks.peers import PEERS, Scorer
from ellipsis_bench.jobs import prepare
from ellipsis_bench.tasks.task import Sources

T = TypeVar("T")
TOLERANCE = 1e-4  # on the mean per token
GIVE_UP = 1.25  # larger batches are not tried once one is this much slower than the best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts")
    parser.add_argument("--sample", type=int, default=256, help="sentences to find a batch size on")
    parser.add_argument("--task", choices=("ellie", "quintuplets"), default="ellie")
    args = parser.parse_args()
    sentences = [item.sentence for item in prepare(args.task, Sources())[0].items]

    with multiprocessing.get_context("spawn").Pool(1) as alone:
        peak = alone.apply(peak_memory, (args.model, args.device, sentences))
    lm = eb.load_model(args.model, device=args.device)
    lm.score(sentences[:10])
    ours, scores = timed(partial(lm.score, sentences), args.repeats)
    print(f"{args.model}, {len(sentences)} sentences, {hardware(args.device)}")
    print(f"ellipsis-bench: {ours:.3f} s, peak host memory {peak / 1e9:.2f} GB, {lm.shortcuts}")

    middle = max(0, len(sentences) - args.sample) // 2
    for name in args.peers:
        if (peer := PEERS[name](args.model, lm.kind, args.device)) is None:
            continue
        batch_size, trials = best_batch_size(peer, sentences[middle : middle + args.sample])
        seconds, totals = timed(partial(peer, sentences, batch_size), args.repeats)
        gap = max(abs(t - s.total) / len(s.tokens) for t, s in zip(totals, scores, strict=True))
        print(
            f"{name}: {seconds:.3f} s at batch size {batch_size}, {seconds / ours:.2f}x ours, "
            f"largest difference {gap:.1e} a token\n  on the sample: {trials}"
        )
        if gap > TOLERANCE:
            sys.exit(f"The scores differ by more than {TOLERANCE}, so the times do not compare.")


def timed(job: Callable[[], T], repeats: int) -> tuple[float, T]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        outcome = job()
        times.append(time.perf_counter() - start)
    return min(times), outcome


def best_batch_size(peer: Scorer, sample: list[str]) -> tuple[int, str]:
    peer(sample[:2], 2)
    times: dict[int, float] = {}
    for size in (2**power for power in range(len(sample).bit_length())):
        times[size], _ = timed(partial(peer, sample, size), 1)
        if times[size] > GIVE_UP * min(times.values()):
            break
    trials = ", ".join(f"{size}: {seconds:.2f} s" for size, seconds in times.items())
    return min(times, key=times.__getitem__), trials


def peak_memory(model: str, device: str, sentences: list[str]) -> int:
    """The peak resident bytes of a process that loads the model and scores the sentences."""
    eb.load_model(model, device=device).score(sentences)
    return peak_bytes()


if __name__ == "__main__":
    main()
