"""From a model's name to a checkpoint: which model it is and where it will run, with no weights."""

import os
from dataclasses import dataclass
from typing import Any

import torch
import transformers

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelInfo, ModelOptions
from ellipsis_bench.models.local.kinds import auto_class, kind_of
from ellipsis_bench.models.local.placement import Placement, place
from ellipsis_bench.models.local.quantization import footprint, precision_label
from ellipsis_bench.models.local.sources import Source, find_source, reading


@dataclass(frozen=True)
class Checkpoint:
    info: ModelInfo
    base: Source
    adapter: Source | None
    placement: Placement
    options: ModelOptions


def find_checkpoint(model: str | os.PathLike[str], options: ModelOptions) -> Checkpoint:
    source = base = find_source(model, options.revision)
    adapter = source if source.is_adapter else None
    if adapter:
        base = _base_of(adapter)
    kind = kind_of(base.name, base.config, options.trust_remote_code)
    with reading(base.name), torch.device("meta"):
        config = read_config(base, options)
        auto = auto_class(kind, base.config)
        outline = auto.from_config(config, trust_remote_code=options.trust_remote_code)
    parameters, (whole, packed) = outline.num_parameters(), footprint(outline)
    placement = place(source.name, whole, options, packed)
    version = f"{source.version}+{base.version}" if adapter else source.version
    label = precision_label(config, placement.dtype)
    if base.gguf:
        label = f"gguf-{base.gguf.quantization}-{label}".removesuffix("-float32")
    info = ModelInfo(source.name, kind, version, label, parameters, options.revision, source.run)
    return Checkpoint(info, base, adapter, placement, options)


def read_config(source: Source, options: ModelOptions) -> Any:
    if source.gguf:
        return transformers.AutoConfig.for_model(**source.config)
    return transformers.AutoConfig.from_pretrained(**source.arguments(options))


def _base_of(adapter: Source) -> Source:
    config = adapter.config
    if (
        config.get("task_type") not in (None, "CAUSAL_LM", "SEQ_2_SEQ_LM")
        or "num_virtual_tokens" in config
    ):
        raise BenchError(
            f"{adapter.name} is a {config.get('peft_type')} adapter for {config.get('task_type')}. "
            "Only a language-model adapter that changes the layers, such as LoRA, works."
        )
    try:
        base = find_source(config.get("base_model_name_or_path") or "?", config.get("revision"))
        if base.is_adapter:
            raise BenchError(f"{base.name} is an adapter too. Merge it, and name that as the base.")
    except BenchError as error:
        raise BenchError(f"The base model of the adapter {adapter.name}: {error}") from error
    return base
