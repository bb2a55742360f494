"""The way of a model: a name gives a checkpoint, and a checkpoint a loaded model."""

__lazy_modules__ = [
    "ellipsis_bench.models.local.checkpoint",
    "ellipsis_bench.models.local.loading",
    "ellipsis_bench.models.served.model",
]

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ABILITIES, LanguageModel, ModelInfo, ModelOptions
from ellipsis_bench.models.local.checkpoint import find_checkpoint
from ellipsis_bench.models.local.loading import load_checkpoint, load_local
from ellipsis_bench.models.served.model import ServedModel


class Found(NamedTuple):
    """A model that is known, but whose weights may not be needed."""

    info: ModelInfo
    load: Callable[[], LanguageModel]


def load_model(model: Any, *, tokenizer: Any = None, **options: Any) -> Any:
    """Load a model by its Hub name, folder or GGUF file, or reach it at a server's `base_url`.

    It is loaded in float32 if it fits, on CUDA or MPS where there is one. A loaded model needs its
    `tokenizer`, keeps its device and dtype unless others are given, and is left as it was. The
    options are `revision`, `device`, `dtype`, `batch_size`, `shortcuts` and `trust_remote_code`;
    a server's are `base_url`, `concurrency` and `timeout`.
    """
    if (settings := ModelOptions.of(options)).base_url is None:
        return load_local(model, tokenizer=tokenizer, **options)
    if tokenizer is not None:
        raise BenchError("A server has its own tokenizer. Leave out tokenizer=….")
    return find_model(model, settings).load()


def find_model(model: Any, options: ModelOptions) -> Found:
    if isinstance(model, str) and options.base_url is not None:
        served: Any = ServedModel(model, options)
        return Found(served.info, lambda: served)
    if isinstance(model, str | os.PathLike) and options.base_url is None:
        checkpoint = find_checkpoint(model, options)
        return Found(checkpoint.info, cache(partial(load_checkpoint, checkpoint)))
    if not isinstance(info := getattr(model, "info", None), ModelInfo) or options != ModelOptions():
        raise BenchError(
            "Give a Hub name, a folder, what load_model(model, tokenizer=…) returns, or another "
            "LanguageModel. A loaded model takes its revision, device, dtype and batch size there."
        )
    for ability in getattr(model, "abilities", [None]):
        if ability not in ABILITIES or not hasattr(model, ability):
            raise BenchError(
                f"{info.name} needs `abilities` of {', '.join(ABILITIES)}, and a method for each."
            )
    return Found(info, lambda: model)
