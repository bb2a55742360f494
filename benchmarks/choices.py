"""`choose` and local chat on `antecedents`, beside batched transformers, with the models loaded.

    python -m benchmarks.choices google-bert/bert-base-cased --limit 3

It also gives the share of our time in matrix products, and how many tokens are computed twice.
"""

import argparse
from functools import partial
from typing import Any

import torch
import transformers

import ellipsis_bench as eb
from benchmarks.gpu import margins, plain_margins
from benchmarks.inputs import variants
from benchmarks.measuring import hardware, timed
from benchmarks.peers import best_batch_size, check_agreement, generator
from ellipsis_bench.models.blanks import filled, last_word_end
from ellipsis_bench.tasks.choices import chat

PRODUCTS = ("mm", "linear_pointwise", "attention")  # in the names of torch's operators
SAMPLE, LEAST = 64, 16


def beside_transformers(name: str, lm: Any, items: list[Any]) -> None:
    tokenizer, masked = transformers.AutoTokenizer.from_pretrained(name), lm.kind == "masked"
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    auto = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
    peer = partial(plain_margins, auto.from_pretrained(name, dtype=torch.float32), tokenizer)
    if masked:  # a fill-mask can score no other options
        items = [i for i in items if len(tokenizer.tokenize(f" {i.right} {i.wrong}")) == 2]
    ours, found = timed(partial(margins, lm, items))
    size = best_batch_size(peer, items[:SAMPLE], LEAST)
    theirs, expected = timed(partial(peer, items, size))
    gap = float((found - expected).abs().max())
    print(
        f"choose, {len(items)} variants: {ours:.1f} s against {theirs:.1f} s, "
        f"{theirs / ours:.2f}x; largest difference {gap:.1e}"
    )
    check_agreement(gap)


def in_chat(name: str, lm: Any, items: list[Any]) -> None:
    class Peer:
        def chat(self, questions: list[str], max_new_tokens: int) -> list[str]:
            run = partial(generate, max_new_tokens=max_new_tokens, do_sample=False)
            size = best_batch_size(run, questions[: SAMPLE // 2], LEAST // 2)
            self.seconds, answers = timed(partial(run, questions, size))
            return answers

    generate, peer = generator(name, "cpu", chat=True), Peer()
    ours, found = timed(partial(chat.records, lm, items))
    expected = chat.records(peer, items)
    same = sum(a["chat_margin"] == b["chat_margin"] for a, b in zip(found, expected, strict=True))
    print(
        f"chat: {ours:.1f} s against {peer.seconds:.1f} s, {peer.seconds / ours:.2f}x; "
        f"{same} of {len(items)} answers pick the same option"
    )


def profile(name: str, lm: Any, items: list[Any]) -> None:
    computed: list[int] = []
    embeddings = lm.network.model.get_input_embeddings()
    embeddings.register_forward_hook(lambda _, ids, out: computed.append(ids[0].numel()))
    with torch.profiler.profile() as profiler:
        seconds, _ = timed(partial(margins, lm, items))
    times = {event.key: event.self_cpu_time_total / 1e6 for event in profiler.key_averages()}
    products = sum(time for key, time in times.items() if any(p in key for p in PRODUCTS))
    slowest = sorted(times, key=times.__getitem__, reverse=True)[:7]
    print(f"matrix products, attention included: {products / seconds:.0%} of {seconds:.1f} s")
    print("  " + ", ".join(f"{key} {times[key] / seconds:.0%}" for key in slowest))
    if lm.kind == "causal":
        rows = filled([i.text for i in items], [(i.right, i.wrong) for i in items])
        texts = lm.tokenizer.encode([t[: last_word_end(t)] for row in rows for t, _ in row])
        distinct = {text.ids[:end] for text in texts for end in range(len(text.ids))}
        print(f"tokens computed: {sum(computed):,}, for {len(distinct):,} distinct prefixes")


def main() -> None:
    parts = {"choose": beside_transformers, "chat": in_chat, "profile": profile}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--limit", type=int, help="wordings of each family; by default all")
    parser.add_argument("--parts", nargs="+", choices=parts, default=["choose", "profile"])
    args = parser.parse_args()
    lm = eb.load_model(args.model, device="cpu")
    print(f"{args.model}, {hardware('cpu')}")
    for part in args.parts:
        parts[part](args.model, lm, variants(args.limit))


if __name__ == "__main__":
    main()
