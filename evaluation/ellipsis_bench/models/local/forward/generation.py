"""Greedy generation by transformers itself, for long replies and for encoder-decoders."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.local.forward.batching import Budget
from ellipsis_bench.models.local.forward.capacity import Capacity
from ellipsis_bench.models.local.forward.network import private_copy
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.tokenizer import Ids
from ellipsis_bench.progress import advance


@own_precision()
@torch.inference_mode()
def generate(
    model: Any, options: ModelOptions, prompts: Sequence[Ids], limit: int, ends: list[int]
) -> list[list[int]]:
    """Up to `limit` tokens for each prompt, or as many as the context holds."""
    model, context = private_copy(model), Capacity.of(model).context_length
    budget = Budget.on(model.device, options.batch_size if options.shortcuts else 1)
    # A checkpoint's own settings may sample, forbid repeats or force a length.
    starts = ("bos_token_id", "decoder_start_token_id", "forced_bos_token_id")
    kept = {name: getattr(model.generation_config, name, None) for name in starts}
    model.generation_config = transformers.GenerationConfig(
        **kept, eos_token_id=ends or None, pad_token_id=[*ends, 0][0], use_cache=True
    )

    def run(batch: list[Ids]) -> dict[Ids, list[int]]:
        ids = torch.tensor(batch, device=model.device)
        given = 1 if model.config.is_encoder_decoder else ids.shape[1]
        room = min(limit, context - given) if context else limit
        rows = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=room)
        advance(len(batch) / len(distinct))
        return dict(zip(batch, rows[:, given:].tolist(), strict=True))

    distinct = sorted(set(prompts))
    batches = budget.run(budget.by_length(distinct, len), run)
    replies = {ids: reply for batch in batches for ids, reply in batch.items()}
    return [replies[ids] for ids in prompts]
