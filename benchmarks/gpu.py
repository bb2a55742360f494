"""Check a GPU with no network: agreement with the CPU, then speed beside batched transformers.

    PYTHONPATH=.:evaluation:metrics python -m benchmarks.gpu

The models have real sizes and random weights. It starts no new model after five minutes.
"""

import argparse
import sys
import time
from itertools import batched
from typing import Any

import torch
import transformers

import ellie_dataset
import ellipsis_bench as eb
from benchmarks import random_model
from benchmarks.measuring import hardware, timed
from ellipsis_bench.models.blanks import filled, last_word_end
from ellipsis_bench.models.local.precision import own_precision

MODELS = ("gpt2-large:float32", "bert:float32", "llama-1b:float32", "llama-7b:bfloat16")
PEER_BATCHES = (32, 256)
ON_CPU = 48  # variants
TOLERANCE = 2e-3  # in nats, on a margin in float32
SECONDS = 300


def margins(lm: Any, items: list[Any]) -> torch.Tensor:
    scores = lm.choose([item.text for item in items], [(item.right, item.wrong) for item in items])
    return torch.tensor([right - wrong for right, wrong in scores])


@own_precision()
@torch.inference_mode()
def plain_margins(model: Any, tokenizer: Any, items: list[Any], size: int) -> torch.Tensor:
    """As a user would write it: texts of like length in padded batches."""
    rows = filled([item.text for item in items], [(item.right, item.wrong) for item in items])
    masked = not model.can_generate()
    if masked:
        texts = [item.text.replace(" ___", tokenizer.mask_token) for item in items]
        options = tokenizer([f" {i.right} {i.wrong}" for i in items], add_special_tokens=False)
    else:
        texts = [tokenizer.bos_token + t[: last_word_end(t)] for row in rows for t, _ in row]
    found = torch.zeros(len(texts), device=model.device)
    for batch in map(list, batched(sorted(range(len(texts)), key=lambda n: len(texts[n])), size)):
        inputs = tokenizer([texts[n] for n in batch], padding=True, return_tensors="pt")
        ids, real = inputs.input_ids.to(model.device), inputs.attention_mask.to(model.device)
        logits = model(input_ids=ids, attention_mask=real).logits
        if masked:
            wanted = torch.tensor([options.input_ids[n] for n in batch], device=model.device)
            pairs = logits[ids == tokenizer.mask_token_id].float().gather(1, wanted)
            found[batch] = pairs[:, 0] - pairs[:, 1]
        else:
            logprobs = logits[:, :-1].float().log_softmax(-1).gather(2, ids[:, 1:, None])
            found[batch] = (logprobs[..., 0] * real[:, 1:]).sum(1)
    return (found if masked else found[::2] - found[1::2]).cpu()


def check(name: str, device: str, items: list[Any]) -> bool:
    size, dtype = name.split(":")
    model = random_model.build(size, device, getattr(torch, dtype))
    tokenizer = random_model.tokenizer(size.endswith("bert"))
    lm, few = eb.load_model(model, tokenizer=tokenizer), items[:ON_CPU]
    on_device = margins(lm, few)
    plain_margins(model, tokenizer, few, PEER_BATCHES[0])  # both have now warmed up
    ours, found = timed(lambda: margins(lm, items))
    runs = (timed(lambda n=n: plain_margins(model, tokenizer, items, n)) for n in PEER_BATCHES)
    peer, expected = min(runs, key=lambda run: run[0])
    gaps = {"transformers": float((found - expected).abs().max())}
    if dtype == "float32":  # half precision rounds differently on each device
        on_cpu = margins(eb.load_model(model, tokenizer=tokenizer, device="cpu"), few)
        gaps["the CPU"] = float((on_device - on_cpu).abs().max())
    agrees = dtype != "float32" or max(gaps.values()) <= TOLERANCE
    print(
        f"{name}: {ours:.2f} s, against {peer:.2f} s, {peer / ours:.1f}x; "
        + ", ".join(f"{gap:.0e} from {other}" for other, gap in gaps.items())
        + f"{'' if agrees else ' (WRONG)'}; {', '.join(lm.shortcuts)}",
        flush=True,
    )
    return agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, metavar="SIZE:DTYPE")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--size", type=int, help="How many variants. Default: all.")
    args, start = parser.parse_args(), time.monotonic()
    if args.device == "cuda" and not torch.cuda.is_available():
        sys.exit("There is no CUDA device. Name another with --device.")
    print(
        hardware(args.device), "torch", torch.__version__, "transformers", transformers.__version__
    )
    items, outcomes = ellie_dataset.antecedents()[: args.size], []
    for name in args.models:
        if time.monotonic() - start > SECONDS:
            print(f"{name}: left out for lack of time")
        else:
            outcomes.append(check(name, args.device, items))
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
