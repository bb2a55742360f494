"""A model on the Hub or in a folder: identified first, and read only when it is needed."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import Any

import torch
import transformers

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import kernels
from ellipsis_bench.models.kinds import AUTO_CLASSES, kind_of
from ellipsis_bench.models.options import ModelOptions
from ellipsis_bench.models.placement import Placement, place
from ellipsis_bench.models.sources import Source, find_source
from ellipsis_bench.models.types import ModelInfo


@dataclass(frozen=True)
class Checkpoint:
    info: ModelInfo
    base: Source
    adapter: Source | None
    placement: Placement
    options: ModelOptions

    def read_tokenizer(self) -> Any:
        # An adapter has a tokenizer of its own only if it was saved with one.
        own = self.adapter and transformers.utils.cached_file(
            self.adapter.location,
            "tokenizer_config.json",
            revision=self.adapter.commit,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=False,
        )
        source = self.adapter if own and self.adapter else self.base
        with _reading(self.info.name):
            return transformers.AutoTokenizer.from_pretrained(**_where(source, self.options))

    def read_model(self, with_head: bool) -> Any:
        # An adapter names its weights after the model that it was trained in.
        auto = AUTO_CLASSES[self.info.kind if with_head or self.adapter else "encoder"]
        spread = self.placement.spread
        with _reading(self.info.name):
            model, report = getattr(transformers, auto).from_pretrained(
                **_where(self.base, self.options),
                dtype=getattr(torch, self.info.dtype),
                output_loading_info=True,
                **{"device_map": "auto", "max_memory": spread} if spread else {},
            )
            if self.adapter:
                model = _merged(model, self.adapter)
            if not spread:
                model.to(self.placement.device)
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise BenchError(
                f"{self.info.name} has no weights for {', '.join(missing[:3])}, so its scores "
                "would be random. Use a checkpoint that was saved with its language-model head."
            )
        if kernels.suits_onednn(model) and kernels.onednn_rows() == inf:
            kernels.store_by_output(model)
        return model


def find_checkpoint(model: str | os.PathLike[str], options: ModelOptions) -> Checkpoint:
    source = base = find_source(model, options.revision)
    adapter = source if source.is_adapter else None
    if adapter:
        base = _base_of(adapter)
    kind = kind_of(base.name, base.config, options.trust_remote_code)
    with _reading(base.name), torch.device("meta"):
        config = transformers.AutoConfig.from_pretrained(**_where(base, options))
        auto = getattr(transformers, AUTO_CLASSES[kind])
        outline = auto.from_config(config, trust_remote_code=options.trust_remote_code)
    parameters = outline.num_parameters()
    placement = place(source.name, parameters, options)
    version = f"{source.version}+{base.version}" if adapter else source.version
    info = ModelInfo(source.name, kind, version, placement.dtype, parameters, options.revision)
    return Checkpoint(info, base, adapter, placement, options)


def _base_of(adapter: Source) -> Source:
    config = adapter.config
    if config.get("task_type") not in (None, "CAUSAL_LM") or "num_virtual_tokens" in config:
        raise BenchError(
            f"{adapter.name} is a {config.get('peft_type')} adapter for {config.get('task_type')}. "
            "Only a language-model adapter that merges into the weights, such as LoRA, works."
        )
    try:
        return find_source(config.get("base_model_name_or_path") or "?", config.get("revision"))
    except BenchError as error:
        raise BenchError(f"The base model of the adapter {adapter.name}: {error}") from error


def _merged(model: Any, adapter: Source) -> Any:
    import peft

    with warnings.catch_warnings():
        # peft only warns of weights that the file lacks, and would score the base model.
        warnings.filterwarnings("error", message=".*missing adapter keys")
        adapted = peft.PeftModel.from_pretrained(model, adapter.location, revision=adapter.commit)
    return adapted.merge_and_unload()


def _where(source: Source, options: ModelOptions) -> dict[str, Any]:
    return {
        "pretrained_model_name_or_path": source.location,
        "revision": source.commit,
        "trust_remote_code": options.trust_remote_code,
    }


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """Names the model in any failure, and holds back transformers' table of unused weights."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    except Exception as error:  # the files are someone else's, and can be wrong in any way
        raise BenchError(f"Cannot load {name}: {error}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
