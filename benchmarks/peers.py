"""minicons and lm-eval, each as a function from sentences and a batch size to summed scores."""

from collections.abc import Callable
from typing import Any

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
