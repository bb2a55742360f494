"""Choose a device and a dtype in which a model's weights fit."""

import logging
from dataclasses import dataclass

import psutil
import torch

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import DTYPES, ModelOptions, dtype_name

log = logging.getLogger(__name__)

# Of a device's total memory, not of what is free, so that a rerun makes the same choice.
WEIGHTS_SHARE = 0.8  # leaves room for large batches
MOST_SHARE = 0.95  # leaves room for small ones


@dataclass(frozen=True)
class Placement:
    dtype: str
    device: torch.device
    spread: dict[int, int] | None = None  # each card's bytes for weights, if one is too small


def place(name: str, parameters: int, options: ModelOptions, packed: int = 0) -> Placement:
    """float32 if that fits on one device, so that the number of cards changes no score.

    `packed` is the bytes of quantized weights, which `parameters` then leaves out.
    """
    device = find_device(options.device)
    one = _memory(device)
    cards = range(torch.cuda.device_count()) if options.device in (None, "cuda") else ()
    spread = {card: int(MOST_SHARE * _memory(torch.device("cuda", card))) for card in cards}
    dtype = dtype_name(options.dtype or "float32")
    if options.dtype is None and packed + parameters * DTYPES[dtype] > WEIGHTS_SHARE * one:
        dtype = "bfloat16"
        log.warning(
            "%s does not fit in float32, so it runs in bfloat16, which changes its scores.", name
        )
    size, room = packed + parameters * DTYPES[dtype], max(MOST_SHARE * one, sum(spread.values()))
    if size > room:
        raise BenchError(
            f"{name} needs {size / 1e9:.1f} GB in {dtype}, and {device.type} has room for "
            f"{room / 1e9:.1f} GB. Use a larger device or a smaller dtype."
        )
    spreads = size > WEIGHTS_SHARE * one and len(spread) > 1
    return Placement(dtype, device, spread if spreads else None)


def find_device(name: str | None) -> torch.device:
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise BenchError(
            f"The device {name!r} cannot be used: {str(error).splitlines()[0].rstrip('.')}. "
            "Name cpu, cuda, cuda:N or mps, or leave it out."
        ) from error


def _memory(device: torch.device) -> int:
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory)
    return int(psutil.virtual_memory().total)
