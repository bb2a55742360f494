"""Hash all that can change the numbers of a model in memory."""

import hashlib
import json
from typing import Any

import torch
from torch import Tensor, nn

from ellipsis_bench.models.local.forward.network import private_copy
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.tokenizer import SAMPLE, Tokenizer

# These libraries' hooks only move or record tensors, and change no value.
LIBRARIES = ("accelerate.", "ellipsis_bench.", "peft.", "torch.", "transformers.")
# torch's own records. Weights are in the state dict, but some buffers are not.
BOOKKEEPING = vars(nn.Module()).keys() - {"_buffers"} | {"forward", "_is_accelerate_prepared"}


def live_revision(model: Any, tokenizer: Tokenizer) -> str:
    """Settings count as well as weights: an adapter, say, can be switched off or scaled."""
    layers = [(type(module), _settings(module)) for module in model.modules()]
    parts = [tokenizer.settings, model.config.to_json_string(), model.state_dict(), layers]
    if any(map(_has_foreign_code, model.modules())):
        parts.append(_sample_output(model, tokenizer))
    text = json.dumps(parts, default=_described, skipkeys=True)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _settings(module: nn.Module) -> dict[str, Any]:
    names = sorted(vars(module).keys() - BOOKKEEPING)
    return {name: vars(module)[name] for name in names if "hook" not in name}


def _described(value: Any) -> Any:
    if isinstance(value, Tensor):
        plain = value.dequantize() if value.is_quantized else value.detach()
        content = plain.cpu().reshape(-1).view(torch.uint8).numpy()
        return value.shape, str(value.dtype), hashlib.sha256(content.data).hexdigest()
    if hasattr(value, "_attn_implementation"):  # a config, whose JSON leaves this out
        return value._attn_implementation
    return getattr(value, "__qualname__", type(value).__qualname__)


def _has_foreign_code(module: Any) -> bool:
    code = [module.forward] if "forward" in vars(module) else []
    code += [*module._forward_hooks.values(), *module._forward_pre_hooks.values()]
    return any(not str(getattr(each, "__module__", "")).startswith(LIBRARIES) for each in code)


@own_precision()
@torch.no_grad()
def _sample_output(model: Any, tokenizer: Tokenizer) -> Any:
    """A user's hook cannot be hashed, so the model's output on one sentence is hashed instead."""
    [text] = tokenizer.encode([SAMPLE])
    ids = torch.tensor([text.ids], device=model.device)
    targets = {"decoder_input_ids": ids} if model.config.is_encoder_decoder else {}
    return private_copy(model)(input_ids=ids, **targets)[0]
