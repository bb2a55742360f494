"""A frozen model as a source of hidden states, at every layer."""

import copy
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.local.fast import kernels
from ellipsis_bench.models.local.fast.shortcuts import Shortcuts, admitted
from ellipsis_bench.models.local.forward.batching import Budget
from ellipsis_bench.models.local.forward.network import private_copy
from ellipsis_bench.models.local.placement import WEIGHTS_SHARE
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.tokenizer import Ids

log = logging.getLogger(__name__)

TOLERANCE = 1e-4  # of a hidden state's length


class Encoder:
    @own_precision()
    def __init__(self, body: Any, sample: Ids, options: ModelOptions) -> None:
        self._budget = Budget.on(body.device, options.batch_size)
        try:
            expected = _hidden_states(private_copy(body), [sample])
        except TypeError as error:
            raise BenchError(f"The model does not take token ids alone: {error}.") from error

        def agrees(shortcuts: Shortcuts) -> bool:
            kernels.swap_kernels(trial := private_copy(body), shortcuts)
            gaps = (_hidden_states(trial, [sample]) - expected).norm(dim=-1)
            return bool((gaps <= TOLERANCE * expected.norm(dim=-1)).all())

        self.shortcuts = (options.shortcuts and admitted(body, [], agrees)) or ()
        self._body = private_copy(body)
        kernels.swap_kernels(self._body, self.shortcuts)

    def hidden_states(self, sequences: Sequence[Ids]) -> Iterator[tuple[list[int], Tensor]]:
        """Batches of one length: their indices, and states by layer, sequence and token."""
        batches = self._budget.by_length(range(len(sequences)), lambda i: len(sequences[i]))
        return self._budget.run(
            batches,
            lambda batch: (batch, _hidden_states(self._body, [sequences[i] for i in batch])),
        )


@own_precision()
def untrained(body: Any, seed: int) -> Any:
    """The same architecture with random weights."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        fresh = type(body)(copy.deepcopy(body.config))
    fresh.to(body.dtype)
    if body.device.type == "cuda":
        torch.cuda.empty_cache()
        if fresh.get_memory_footprint() > WEIGHTS_SHARE * torch.cuda.mem_get_info(body.device)[0]:
            log.warning("The card has no room for the random control too, so it runs on the CPU.")
            return fresh
    return fresh.to(body.device)


@own_precision()
@torch.no_grad()
def _hidden_states(body: Any, sequences: list[Ids]) -> Tensor:
    ids = torch.tensor(sequences, device=body.device)
    states = body(input_ids=ids, output_hidden_states=True).hidden_states
    if not states or states[0].shape[:-1] != ids.shape:
        raise BenchError(f"{type(body).__name__} has no one state for each token to probe.")
    # Layers that a model pools, or projects to another width, are left out.
    alike = [state.to(ids.device) for state in states if state.shape == states[0].shape]
    stacked = torch.stack(alike).float()
    if not stacked.isfinite().all():
        raise BenchError("The model's hidden states are not finite. Run it with --dtype float32.")
    return stacked
