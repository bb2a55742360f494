"""Faster layers that compute the same function, swapped into our copy of a model."""

from collections.abc import Callable, Collection
from functools import cache
from math import inf, pi, sqrt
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


class TanhGELU(nn.Module):
    """GPT-2's activation, which transformers spells as eight passes over memory."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not inputs.is_cpu or inputs.dtype != torch.float32:
            return nn.functional.gelu(inputs, approximate="tanh")
        # (1 + tanh(u)) / 2 is sigmoid(2u), which a processor computes in half the time.
        scale = inputs.new_tensor(sqrt(8 / pi))
        factor = torch.addcmul(scale, inputs, inputs, value=0.044715 * sqrt(8 / pi))
        return factor.mul_(inputs).sigmoid_().mul_(inputs)


def swap_kernels(model: nn.Module, shortcuts: Collection[str]) -> None:
    if "fused_gelu" in shortcuts:
        spelled_out = (NewGELUActivation, FastGELUActivation)
        swap(model, lambda layer: TanhGELU() if type(layer) in spelled_out else layer)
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
    """Up to how many rows oneDNN beats torch's default.

    This goes by the processor and is never timed, since a choice that varied with the machine's
    load would change the last digits of scores.
    """
    vectors = torch.backends.cpu.get_cpu_capability()
    if not (torch.backends.mkldnn.is_available() and vectors.startswith("AVX")):
        return 0
    # The default, Intel's MKL, uses AVX-512 on Intel's processors alone. Only AMD's have SSE4a.
    is_amd = torch.cpu.get_capabilities().get("sse4a")
    return inf if is_amd and vectors == "AVX512" else FEW_ROWS


def _onednn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
