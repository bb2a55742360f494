"""Read a checkpoint's tokenizer and weights, and refuse those that are not the saved model."""

__lazy_modules__ = ["peft"]

import re
import warnings
from collections.abc import Iterator
from math import inf
from typing import Any

import peft
import torch
import transformers

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.local.checkpoint import Checkpoint
from ellipsis_bench.models.local.fast import kernels
from ellipsis_bench.models.local.kinds import AUTO_CLASSES
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.sources import Source, find_file, reading

# In a layer, only these are trained. Old checkpoints call their attention mask "bias" too.
TRAINED = re.compile(r"weight[^.]*$|(?<!\battn)(?<!self_attn)(?<!attention)\.bias$")
NOT_FOR_TEXT = re.compile(r"vision|visual|audio")


def read_tokenizer(checkpoint: Checkpoint) -> Any:
    # An adapter has a tokenizer of its own only if it was saved with one.
    source = checkpoint.adapter
    if not (source and find_file(source.location, source.commit, "tokenizer_config.json")):
        source = checkpoint.base
    with reading(f"the tokenizer of {source.name}", " Are its files beside the model?"):
        return transformers.AutoTokenizer.from_pretrained(**source.arguments(checkpoint.options))


@own_precision()
def read_model(checkpoint: Checkpoint) -> tuple[Any, bool]:
    """The model, and whether it has a trained language-model head."""
    info, placement = checkpoint.info, checkpoint.placement
    with reading(info.name):
        model, report = getattr(transformers, AUTO_CLASSES[info.kind]).from_pretrained(
            **checkpoint.base.arguments(checkpoint.options),
            dtype=getattr(torch, placement.dtype),
            output_loading_info=True,
            **{"device_map": "auto", "max_memory": placement.spread} if placement.spread else {},
        )
        missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
        _check_body(info.name, model, missing, report["unexpected_keys"])
        if checkpoint.adapter:
            model = _adapted(model, checkpoint.adapter)
        if not placement.spread:
            model.to(placement.device)
    if (
        checkpoint.options.shortcuts
        and kernels.suits_onednn(model)
        and kernels.onednn_rows() == inf
    ):
        kernels.store_by_output(model)
    return model, info.kind != "encoder" and not missing


def _check_body(name: str, model: Any, missing: list[str], unexpected: list[str]) -> None:
    body = "" if model.base_model is model else f"{model.base_model_prefix}."
    if missing := [key for key in missing if key.startswith(body)]:
        raise BenchError(
            f"{name} has no weights for {', '.join(missing[:3])}, so its scores would be random. "
            "Use the config.json that was saved with the weights."
        )
    if unused := min(_in_layers(model, unexpected), default=None):
        raise BenchError(
            f"The config of {name} leaves weights unused, such as {unused}, so it describes "
            "another model. Use the config.json that was saved with the weights."
        )


def _in_layers(model: Any, keys: list[str]) -> Iterator[str]:
    """The keys in or past the body's layers. Other heads and towers are rightly left unused."""
    # Layers that predict further tokens are numbered on from the last, and are only for training.
    spare = getattr(model.config.get_text_config(), "num_nextn_predict_layers", None) or 0
    prefix = rf"(?:{model.base_model_prefix}\.|language_model\.)*"
    for name, stack in model.base_model.named_modules():
        if isinstance(stack, torch.nn.ModuleList) and not NOT_FOR_TEXT.search(name):
            for key in filter(TRAINED.search, keys):
                layer = re.match(rf"{prefix}{name}\.(\d+)\.", key)
                if layer and not len(stack) <= int(layer[1]) < len(stack) + spare:
                    yield key


def _adapted(model: Any, adapter: Source) -> Any:
    """Add the adapter unmerged. Merging would alter tied weights and round small updates away."""
    with warnings.catch_warnings():
        # peft only warns of weights that the file lacks, and would score the base model.
        warnings.filterwarnings("error", message=".*missing adapter keys")
        adapted = peft.PeftModel.from_pretrained(model, adapter.location, revision=adapter.commit)
    return without_wrapper(adapted)


def without_wrapper(adapted: Any) -> Any:
    """The transformers model inside a peft model, which has the adapter's layers in it."""
    config = adapted.active_peft_config
    if config.peft_type in ("XLORA", "POLY") or getattr(config, "alora_invocation_tokens", None):
        raise BenchError(
            "An activated LoRA, X-LoRA or Poly adapter is switched by each input, so it cannot be "
            "scored. Use one that is always on, such as plain LoRA."
        )
    return adapted.get_base_model()
