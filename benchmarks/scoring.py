"""Score texts beside minicons and lm-eval, in float32, with the models already loaded.

    python -m benchmarks.scoring openai-community/gpt2 [--input unrelated -n 200]

Each peer's batch size is the best on a sample of the texts. Run nothing else meanwhile.
"""

import argparse
from functools import partial
from unittest.mock import patch

import ellipsis_bench as eb
from benchmarks.inputs import INPUTS, texts
from benchmarks.measuring import hardware, timed
from benchmarks.peers import PEERS, best_batch_size, check_agreement
from ellipsis_bench.models.local.fast import kernels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--input", choices=INPUTS, default="ellie")
    parser.add_argument("-n", "--size", type=int, help="how many texts; by default a whole task")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--repeats", type=int, default=1, help="the fastest counts")
    parser.add_argument("--sample", type=int, default=64, help="texts to find a batch size on")
    parser.add_argument("--least", type=int, default=1, help="the first batch size to try")
    parser.add_argument("--split", action="store_true", help="also time ours on the peers' kernel")
    args = parser.parse_args()
    sentences = texts(args.input, args.size)

    def ours() -> tuple[float, list, str]:
        lm = eb.load_model(args.model, device=args.device)
        return *timed(partial(lm.score, sentences), args.repeats), lm.kind

    seconds, scores, kind = ours()
    print(f"{args.model}, {len(sentences)} texts ({args.input}), {hardware(args.device)}")
    print(f"ellipsis-bench: {seconds:.2f} s")
    if args.split:
        with patch.object(kernels, "onednn_rows", lambda: 0):
            shared = ours()[0]
        print(
            f"  on torch's default kernel: {shared:.2f} s, so oneDNN gives {shared / seconds:.2f}x"
        )

    middle = max(0, len(sentences) - args.sample) // 2
    for name in args.peers:
        if (peer := PEERS[name](args.model, kind, args.device)) is None:
            continue
        batch_size = best_batch_size(peer, sentences[middle : middle + args.sample], args.least)
        theirs, totals = timed(partial(peer, sentences, batch_size), args.repeats)
        gap = max(abs(t - s.total) / len(s.tokens) for t, s in zip(totals, scores, strict=True))
        print(
            f"{name}: {theirs:.2f} s at batch size {batch_size}, {theirs / seconds:.2f}x ours, "
            f"largest difference {gap:.1e} a token"
        )
        check_agreement(gap)


if __name__ == "__main__":
    main()
