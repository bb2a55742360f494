"""ELLie's three tasks on a causal model, and `complete`, beside minicons and batched `generate`.

    python -m benchmarks.three_tasks openai-community/gpt2

Ours is a whole `evaluate`, statistics included. The peer scores each sentence once, which gives the
fillers' scores too, and continues the same prompts greedily and by sampling.
"""

import argparse
from functools import partial

import ellipsis_bench as eb
from benchmarks.inputs import items
from benchmarks.measuring import hardware, timed
from benchmarks.peers import best_batch_size, check_agreement, generator, minicons

GREEDY = {"max_new_tokens": 5, "do_sample": False}
SAMPLED = {"max_new_tokens": 4, "do_sample": True, "num_return_sequences": 3}
SAMPLED |= {"top_k": 3, "top_p": 0.92, "temperature": 0.7}
SAMPLE, LEAST = 128, 16  # texts to find a batch size on, and the first size to try


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--task", choices=("ellie", "quintuplets"), default="ellie")
    parser.add_argument("--complete-only", action="store_true")
    args = parser.parse_args()
    rows = items(args.task)
    sentences = [text for row in rows for text in (row.sentence, row.overt_sentence) if text]
    prompts = [row.prompt for row in rows]
    short = [row.short_prompt for row in rows if row.short_prompt]

    lm = eb.load_model(args.model, device=args.device)
    print(f"{args.model}, {args.task}, {hardware(args.device)}")
    completing, completed = timed(partial(lm.complete, prompts))
    generate = generator(args.model, args.device)
    size = best_batch_size(partial(generate, **GREEDY), prompts[:SAMPLE], LEAST)
    greedy, continued = timed(partial(generate, prompts, size, **GREEDY))
    same = sum(a.split() == b.split() for a, b in zip(completed, continued, strict=True))
    print(
        f"complete: {completing:.1f} s against {greedy:.1f} s, {greedy / completing:.2f}x; "
        f"{same} of {len(prompts)} continuations are the same"
    )
    if args.complete_only:
        return

    ours, [result] = timed(partial(eb.evaluate, lm, args.task, output_dir=None))
    score = minicons(args.model, "causal", args.device)
    texts = best_batch_size(score, sentences[:SAMPLE], LEAST)
    scoring, totals = timed(partial(score, sentences, texts))
    greedy_short, _ = timed(partial(generate, short, size, **GREEDY))
    sampled, _ = timed(partial(generate, prompts + short, size // 2, **SAMPLED))

    total_of = dict(zip(sentences, totals, strict=True))
    gap = max(
        abs(total_of[row.sentence] - record["total"]) / len(record["logprobs"])
        for row, record in zip(rows, result.items, strict=True)
    )
    theirs = scoring + greedy + greedy_short + sampled
    print(
        f"three tasks: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.2f}x (scoring "
        f"{scoring:.1f}, greedy {greedy + greedy_short:.1f}, sampling {sampled:.1f}); "
        f"largest difference {gap:.1e} a token"
    )
    check_agreement(gap)


if __name__ == "__main__":
    main()
