"""A transformers model that gives logits only where they are read, in chunks of bounded size."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import MethodType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves

from ellipsis_bench.models.local.fast import kernels
from ellipsis_bench.models.local.fast.shortcuts import Shortcuts
from ellipsis_bench.models.local.forward.batching import Budget
from ellipsis_bench.models.local.forward.capacity import Capacity
from ellipsis_bench.models.local.precision import drop_mixed_precision

Positions = tuple[Tensor, Tensor]  # rows and columns of a batch

WHOLE_BATCH_LOGITS = 2**26  # where the head cannot be run apart from the body
KEYS_AND_VALUES = re.compile(r"key|value|kv|\b[kv]_|c_attn")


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
        kernels.swap_kernels(self.model, shortcuts)
        self._tokens: list[Tensor] = []  # the only ones whose logits are wanted, if any
        if "option_rows" in shortcuts:
            head = self.model.get_output_embeddings()
            kernels.swap(self.model, lambda m: _Rows(m, self._tokens) if m is head else m)
        if "sparse_last_layer" in shortcuts:
            _make_last_layer_sparse(self.model.base_model, self.config, self._read)
        if "sparse_head" in shortcuts:
            self._body, self._stand_in = _detach_body(self.model)
        else:
            self.budget.tokens = min(
                self.budget.tokens, WHOLE_BATCH_LOGITS // self.capacity.vocabulary_size
            )

    def tensor(self, values: Any) -> Tensor:
        return torch.from_numpy(np.asarray(values)).to(self.device)

    @contextmanager
    def only(self, tokens: Sequence[int]) -> Iterator[None]:
        """Inside, a distribution is right only in the differences between these tokens."""
        self._tokens[:] = [self.tensor(tokens)]
        try:
            yield
        finally:
            self._tokens.clear()

    def logprobs(
        self, inputs: dict[str, Any], rows: Sequence[int], columns: Sequence[int]
    ) -> Iterator[Tensor]:
        """Run one batch, and give the float32 distributions at the positions, a chunk at a time."""
        read = self.tensor(rows), self.tensor(columns)
        self._read[:] = [read]
        output = (self._body if "sparse_head" in self.shortcuts else self.model)(**inputs)
        step = self.budget.chunk(self.capacity.vocabulary_size)
        for start in range(0, len(rows), step):
            chunk = tuple(index[start : start + step] for index in read)
            logits = (
                self._head(output, chunk)
                if "sparse_head" in self.shortcuts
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
    # peft keeps views of tied weights among a layer's settings, and those cannot be copied.
    settings = [v for m in model.modules() for name, v in vars(m).items() if name[0] != "_"]
    shared |= {id(v): v.detach() for v in tree_leaves(settings) if isinstance(v, Tensor)}
    for weight in model.parameters():
        plain = type(weight) is nn.Parameter  # a quantized one carries its scales, so stays whole
        shared[id(weight)] = nn.Parameter(weight.detach(), requires_grad=False) if plain else weight
    clone = copy.deepcopy(model, shared).eval()
    clone.apply(drop_mixed_precision).apply(_drop_compilation)
    clone.config.get_text_config().use_cache = False
    return clone


def _drop_compilation(module: nn.Module) -> None:
    """Compiled code would be compiled again for each shape, and may still run the original."""
    for name, child in module.named_children():
        setattr(module, name, getattr(child, "_orig_mod", child))
    if original := getattr(vars(module).get("forward"), "_torchdynamo_orig_callable", None):
        is_method = isinstance(original, MethodType)
        module.forward = MethodType(original.__func__, module) if is_method else original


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
        if inputs.ndim != 3:
            raise TypeError("This layer's input is not laid out by text and position.")
        [read] = self._read
        values = self.layer(_at(inputs, read))
        # If a skipped position does matter, NaN shows it where a zero could pass for rounding.
        skipped = values.new_full((*inputs.shape[:2], values.shape[-1]), torch.nan)
        return skipped.index_put_(read, values)


class _Rows(nn.Module):
    """A head that can compute the logits of some tokens alone, and leave the others at 0."""

    def __init__(self, layer: Any, tokens: list[Tensor]) -> None:
        super().__init__()
        if type(layer) not in (nn.Linear, kernels.OneDNNLinear):
            raise TypeError("Only a plain linear head can be read by row.")
        self.layer, self.weight, self.bias, self._tokens = layer, layer.weight, layer.bias, tokens

    def forward(self, inputs: Tensor) -> Tensor:
        if not self._tokens:
            return self.layer(inputs)
        tokens = self._tokens[0].to(inputs.device)
        bias = None if self.bias is None else self.bias[tokens]
        rows = nn.functional.linear(inputs, self.weight[tokens], bias)
        return rows.new_zeros(*rows.shape[:-1], len(self.weight)).index_copy_(-1, tokens, rows)


def _at(tensor: Tensor, positions: tuple[Tensor, ...]) -> Tensor:
    # A model that is spread over several cards ends on another than it began on.
    return tensor[tuple(index.to(tensor.device) for index in positions)]


def _detach_body(model: Any) -> tuple[Any, _StandIn]:
    body, head = model.base_model, model.get_output_embeddings()
    while head in body.modules():  # Llama 4 calls the whole model its base
        body = next(
            part for part in body.children() if model.get_input_embeddings() in part.modules()
        )
    body = getattr(body, "decoder", body)  # OPT's head calls the decoder
    forward, body.forward = body.forward, _StandIn()
    return forward, body.forward


def _make_last_layer_sparse(body: nn.Module, config: Any, read: list[Positions]) -> None:
    stacks = (module for module in body.modules() if isinstance(module, nn.ModuleList))
    last = next(stack[-1] for stack in stacks if len(stack) == config.num_hidden_layers)
    linear = (*kernels.LINEAR_TYPES, kernels.OneDNNLinear)
    for name, layer in list(last.named_modules()):
        if type(layer) in linear and not KEYS_AND_VALUES.search(name):
            last.set_submodule(name, _Sparse(layer, read))
