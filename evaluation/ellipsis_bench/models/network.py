"""A transformers model that gives logits only where they are read, in chunks of bounded size."""

import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ellipsis_bench.models import kernels
from ellipsis_bench.models.batching import Budget
from ellipsis_bench.models.capacity import Capacity

Positions = tuple[Tensor, Tensor]  # rows and columns of a batch

WHOLE_BATCH_LOGITS = 2**26  # where the head cannot be run apart from the body
KEYS_AND_VALUES = re.compile(r"key|value|kv|^[kv]_")


@dataclass(frozen=True)
class Shortcuts:
    """Ways to save work. Each is used only after it has matched the plain forward pass."""

    sparse_head: bool = False  # the head runs only at the positions that are read
    sparse_last_layer: bool = False  # so does the last layer, but for its keys and values
    prefix_tree: bool = False  # a prefix that texts share is computed once
    tree_cache: bool = False  # generation extends that tree through the key-value cache
    fused_gelu: bool = False
    onednn: bool = False


class Network:
    """Runs a private copy of the model's layers, which shares the model's weights."""

    def __init__(self, model: Any, shortcuts: Shortcuts, batch_size: int | None = None) -> None:
        self.model = private_copy(model)
        self.shortcuts = shortcuts
        self.device: torch.device = model.device
        self.config = model.config.get_text_config()
        self.capacity = Capacity.of(model)
        self.budget = Budget.on(self.device, batch_size)
        self._read: list[Positions] = []  # what the running pass is asked for
        if shortcuts.fused_gelu:
            kernels.fuse_gelu(self.model)
        if shortcuts.onednn:
            kernels.use_onednn(self.model)
        if shortcuts.sparse_last_layer:
            _make_last_layer_sparse(self.model.base_model, self.config, self._read)
        if shortcuts.sparse_head:
            self._body, self._stand_in = _detach_body(self.model)
        else:
            self.budget.tokens = min(
                self.budget.tokens, WHOLE_BATCH_LOGITS // self.capacity.vocabulary_size
            )

    def tensor(self, values: Any) -> Tensor:
        return torch.from_numpy(np.asarray(values)).to(self.device)

    def logprobs(
        self, inputs: dict[str, Any], rows: Sequence[int], columns: Sequence[int]
    ) -> Iterator[Tensor]:
        """Run one batch, and give the float32 distributions at the positions, a chunk at a time."""
        read = self.tensor(rows), self.tensor(columns)
        self._read[:] = [read]
        output = (self._body if self.shortcuts.sparse_head else self.model)(**inputs)
        step = self.budget.chunk(self.capacity.vocabulary_size)
        for start in range(0, len(rows), step):
            chunk = tuple(index[start : start + step] for index in read)
            logits = (
                self._head(output, chunk)
                if self.shortcuts.sparse_head
                else _at(output.logits, chunk)
            ).float()
            yield torch.log_softmax(logits, dim=-1, out=logits if logits.is_cpu else None)

    def _head(self, output: Any, chunk: tuple[Tensor, ...]) -> Tensor:
        # The model's own forward applies the head, with any transform, cap or scale that it has.
        hidden = _at(output.last_hidden_state, chunk)[None]
        self._stand_in.output = replace(output, last_hidden_state=hidden)
        logits: Tensor = self.model(input_ids=torch.zeros_like(chunk[0])[None]).logits[0]
        self._stand_in.output = None
        return logits


def private_copy(model: Any) -> Any:
    """The same weights in new modules, so that the caller's model is never changed."""
    shared: dict[int, Any] = {id(buffer): buffer for buffer in model.buffers()}
    shared |= {id(p): nn.Parameter(p.detach(), requires_grad=False) for p in model.parameters()}
    clone = copy.deepcopy(model, shared).eval()
    clone.config.get_text_config().use_cache = False
    return clone


class _StandIn:
    """Takes the place of a body's forward, and returns what the body has already computed."""

    output: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.output


class _Sparse(nn.Module):
    """A position-wise layer that is computed only at the positions that will be read."""

    def __init__(self, layer: nn.Module, read: list[Positions]) -> None:
        super().__init__()
        self.layer, self._read = layer, read

    def forward(self, inputs: Tensor) -> Tensor:
        [read] = self._read
        values = self.layer(_at(inputs, read))
        return values.new_zeros(*inputs.shape[:2], values.shape[-1]).index_put_(read, values)


def _at(tensor: Tensor, positions: tuple[Tensor, ...]) -> Tensor:
    # A model that is spread over several cards ends on another than it began on.
    return tensor[tuple(index.to(tensor.device) for index in positions)]


def _detach_body(model: Any) -> tuple[Any, _StandIn]:
    body = getattr(model.base_model, "decoder", model.base_model)  # OPT's head calls the decoder
    forward, body.forward = body.forward, _StandIn()
    return forward, body.forward


def _make_last_layer_sparse(body: nn.Module, config: Any, read: list[Positions]) -> None:
    stacks = (module for module in body.modules() if isinstance(module, nn.ModuleList))
    last = next(stack[-1] for stack in stacks if len(stack) == config.num_hidden_layers)
    linear = (*kernels.LINEAR_TYPES, kernels.OneDNNLinear)
    for name, layer in list(last.named_modules()):
        if type(layer) in linear and not KEYS_AND_VALUES.search(name.rpartition(".")[2]):
            last.set_submodule(name, _Sparse(layer, read))
