"""minicons, lm-eval and `generate`, each as a function of texts and a batch size."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measuring import timed

TOLERANCE = 1e-4  # on the mean per token
GIVE_UP = 1.15  # larger batches are not tried once one is this much slower than the best

Scorer = Callable[[list[str], int], list[float]]


def minicons(model: str, kind: str, device: str) -> Scorer:
    import torch
    from minicons import scorer

    options: dict[str, Any]
    if kind == "causal":
        lm, options = scorer.IncrementalLMScorer(model, device), {"bos_token": True}
    else:
        lm, options = scorer.MaskedLMScorer(model, device), {"PLL_metric": "within_word_l2r"}
        lm.tokenizer.batch_encode_plus = lm.tokenizer.__call__  # gone from transformers 5
    lm.model.to(torch.float32)

    def score(sentences: list[str], batch_size: int) -> list[float]:
        return [
            total
            for start in range(0, len(sentences), batch_size)
            for total in lm.sequence_score(
                sentences[start : start + batch_size], reduction=lambda x: x.sum().item(), **options
            )
        ]

    return score


def lm_eval(model: str, kind: str, device: str) -> Scorer | None:
    if kind != "causal":
        return None  # it has no masked models
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    lm = HFLM(model, device=device, dtype="float32")

    def score(sentences: list[str], batch_size: int) -> list[float]:
        lm.batch_size_per_gpu = batch_size
        requests = [Instance("loglikelihood", {}, ("", text), 0) for text in sentences]
        return [total for total, _ in lm.loglikelihood(requests, disable_tqdm=True)]

    return score


PEERS = {"minicons": minicons, "lm-eval": lm_eval}


def generator(model: str, device: str, chat: bool = False) -> Callable[..., list[str]]:
    """transformers' `generate` on left-padded batches of like length."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32).to(device)

    def ids_of(prompt: str) -> list[int]:
        if not chat:
            return tokenizer.encode(tokenizer.bos_token + prompt, add_special_tokens=False)
        turn = [{"role": "user", "content": prompt}]
        return tokenizer.apply_chat_template(turn, add_generation_prompt=True).input_ids

    def generate(prompts: list[str], batch_size: int, **settings: Any) -> list[str]:
        rows = [*map(ids_of, prompts)]
        order, texts = sorted(range(len(rows)), key=lambda index: len(rows[index])), {}
        tokenizer.pad_token = tokenizer.eos_token
        for start in range(0, len(order), batch_size):
            chosen = order[start : start + batch_size]
            ids = {"input_ids": [rows[index] for index in chosen]}
            batch = tokenizer.pad(ids, padding_side="left", return_tensors="pt").to(device)
            output = network.generate(**batch, pad_token_id=tokenizer.eos_token_id, **settings)
            new = output[:, batch["input_ids"].shape[1] :].unflatten(0, (len(chosen), -1))[:, 0]
            texts |= zip(chosen, tokenizer.batch_decode(new, skip_special_tokens=True), strict=True)
        return [texts[index] for index in range(len(rows))]

    return generate


def best_batch_size(peer: Callable[[list[str], int], Any], sample: list[str], least: int) -> int:
    """Doubles from `least` until a size is clearly slower than the best, or holds the sample."""
    peer(sample[:1], 1)
    times: dict[int, float] = {}
    size = least
    while size <= max(least, len(sample)):
        times[size], _ = timed(partial(peer, sample, size))
        if times[size] > GIVE_UP * min(times.values()):
            break
        size *= 2
    print("  batch sizes:", ", ".join(f"{size}: {took:.2f} s" for size, took in times.items()))
    return min(times, key=times.__getitem__)


def check_agreement(gap: float) -> None:
    if gap > TOLERANCE:
        sys.exit(f"The scores differ by more than {TOLERANCE}, so the times do not compare.")


if __name__ == "__main__":  # a peer as a whole process: PEER MODEL KIND FILE
    peer, model, kind, file = sys.argv[1:]
    sentences = Path(file).read_text("utf-8").splitlines()
    print(PEERS[peer](model, kind, "cpu")(sentences, len(sentences) if kind == "causal" else 1))
