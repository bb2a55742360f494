"""Score targets with an encoder-decoder, encoding each source once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from transformers.modeling_outputs import BaseModelOutput

from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.blanks import first_difference
from ellipsis_bench.models.local.forward.batching import Budget
from ellipsis_bench.models.local.forward.network import private_copy
from ellipsis_bench.models.local.forward.readout import finite
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.tokenizer import Ids
from ellipsis_bench.progress import advance

IGNORED = -100  # transformers' label for padding


class Infilling(NamedTuple):
    source: Ids
    targets: tuple[Ids, ...]


@own_precision()
@torch.inference_mode()
def target_logprobs(
    model: Any, options: ModelOptions, requests: Sequence[Infilling]
) -> dict[Infilling, list[float]]:
    """Each target's log-probability, from the first token in which a request's targets differ."""
    model, distinct = private_copy(model), sorted(set(requests))
    budget = Budget.on(model.device, options.batch_size if options.shortcuts else 1)

    def run(batch: list[Infilling]) -> dict[Infilling, list[float]]:
        sources = torch.tensor([request.source for request in batch], device=model.device)
        states = model.get_encoder()(input_ids=sources)[0]
        owners = [n for n, request in enumerate(batch) for _ in request.targets]
        targets = [torch.tensor(target) for request in batch for target in request.targets]
        # The decoder is causal, so padding on the right changes nothing before it.
        labels = torch.nn.utils.rnn.pad_sequence(targets, True, IGNORED).to(model.device)
        logits = model(
            encoder_outputs=BaseModelOutput(states[owners]),
            decoder_input_ids=model.prepare_decoder_input_ids_from_labels(labels),
            use_cache=False,
        ).logits.float()
        losses = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), labels.to(logits.device).flatten(), reduction="none"
        )
        rows = iter(finite([losses.view(labels.shape)]))
        advance(len(batch) / len(distinct))
        return {
            request: [
                -sum(next(rows)[first_difference(request.targets) :]) for _ in request.targets
            ]
            for request in batch
        }

    batches = budget.by_length(distinct, lambda request: len(request.source))
    return {request: row for batch in budget.run(batches, run) for request, row in batch.items()}
