"""Faster layers that compute the same function, swapped into our copy of a model."""

import time
from collections.abc import Callable, Collection
from functools import cache
from math import inf
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import FastGELUActivation, NewGELUActivation
from transformers.pytorch_utils import Conv1D

# Exact types: a subclass (quantised, adapted) has a forward of its own.
LINEAR_TYPES = (nn.Linear, Conv1D)
FEW_ROWS = 128  # as in a head or a step of generation, where reading the weights takes the time


class OneDNNLinear(nn.Module):
    """A linear layer on oneDNN's float32 kernel, for as many rows as that is the faster one."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self._matrix = layer.weight.detach().t() if type(layer) is Conv1D else layer.weight.detach()
        self._most = onednn_rows() * self._matrix.shape[1]

    def forward(self, inputs: Tensor) -> Tensor:
        kernel = _onednn_linear if inputs.numel() <= self._most else nn.functional.linear
        return kernel(inputs, self._matrix, self.bias)


def swap_kernels(model: nn.Module, shortcuts: Collection[str]) -> None:
    if "fused_gelu" in shortcuts:
        # transformers spells GPT-2's activation as eight passes over memory; torch needs one.
        spelled_out = (NewGELUActivation, FastGELUActivation)
        swap(model, lambda layer: nn.GELU("tanh") if type(layer) in spelled_out else layer)
    if "onednn" in shortcuts:
        # oneDNN is slow on GPT-2's layout, which is worth changing only if it gets all the work.
        types = LINEAR_TYPES if onednn_rows() == inf else (nn.Linear,)
        swap(model, lambda layer: OneDNNLinear(layer) if type(layer) in types else layer)


def store_by_output(model: Any) -> None:
    """Lay GPT-2's weights out as `nn.Linear` does, which oneDNN reads a quarter faster.

    The values stay the same. This works in place, so it needs no second copy of the weights, and
    is only for a model that we loaded ourselves.
    """
    for layer in model.modules():
        if type(layer) is Conv1D and layer.weight.is_contiguous():
            weight = layer.weight.data
            layer.weight.data = weight.view(weight.shape[::-1]).copy_(weight.t().contiguous()).t()


def swap(model: nn.Module, replacement: Callable[..., nn.Module]) -> None:
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            setattr(parent, name, replacement(child))


def suits_onednn(model: Any) -> bool:
    return model.device.type == "cpu" and model.dtype == torch.float32 and onednn_rows() > 0


@cache
def onednn_rows() -> float:
    """Up to how many rows oneDNN beats torch's default. That depends on the processor."""
    if not torch.backends.mkldnn.is_available():
        return 0
    if _onednn_is_faster():
        return inf
    # Not timed: the gap is too small to time reliably, and a choice that varied from run to run
    # would change the last digits of scores.
    return FEW_ROWS if torch.backends.cpu.get_cpu_capability().startswith("AVX") else 0


def _onednn_is_faster() -> bool:
    """On large blocks it is twice as fast on some processors, and slower on others."""
    inputs, weight = torch.ones(256, 768), torch.ones(768, 768)

    def seconds(kernel: Callable[..., Tensor]) -> float:
        start = time.perf_counter()
        kernel(inputs, weight, None)
        return time.perf_counter() - start

    rounds = [(seconds(_onednn_linear), seconds(nn.functional.linear)) for _ in range(8)]
    onednn, default = map(min, zip(*rounds, strict=True))
    return bool(onednn < 0.8 * default)


def _onednn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
