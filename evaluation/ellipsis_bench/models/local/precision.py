"""Compute in the precision that the signature names, whatever torch settings the caller has."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import MethodType
from typing import Any

import torch
from torch import nn


@contextmanager
def own_precision() -> Iterator[None]:
    """No autocast, no TF32 or bfloat16 inside float32 kernels, and float32 for new tensors."""
    backends: Any = torch.backends
    kernels = [backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn]
    kernels += [backends.mkldnn.matmul, backends.mkldnn.conv, backends.mkldnn.rnn]
    with ExitStack() as stack:
        for kernel in kernels:
            stack.callback(_restore, kernel, kernel.fp32_precision)
        # torch's older switch must agree with the newer ones, and cannot be read if it does not.
        with suppress(RuntimeError):
            stack.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
            torch.set_float32_matmul_precision("highest")
        for kernel in kernels:
            kernel.fp32_precision = "ieee"
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
        for device in filter(torch.is_autocast_enabled, ("cpu", "cuda", "mps", "xpu")):
            stack.enter_context(torch.autocast(device, enabled=False))
        yield


def _restore(kernel: Any, precision: str) -> None:
    kernel.fp32_precision = "none"  # one that followed the general setting must go on doing so
    if kernel.fp32_precision != precision:
        kernel.fp32_precision = precision


def drop_mixed_precision(module: nn.Module) -> None:
    """Undo the autocast that accelerate puts around `forward`, once for each `Trainer`."""
    if forward := vars(module).pop("_original_forward", None):
        while wrapped := getattr(getattr(forward, "__wrapped__", None), "model_forward", None):
            forward = MethodType(wrapped.__wrapped__, module)
        module.forward = forward
