"""The way of a model: a name gives a checkpoint, and a checkpoint a loaded model."""

__lazy_modules__ = ["ellipsis_bench.models.local.checkpoint", "ellipsis_bench.models.local.loading"]

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ABILITIES, LanguageModel, ModelInfo, ModelOptions
from ellipsis_bench.models.local.checkpoint import find_checkpoint
from ellipsis_bench.models.local.loading import load_checkpoint


class Found(NamedTuple):
    """A model that is known, but whose weights may not be needed."""

    info: ModelInfo
    load: Callable[[], LanguageModel]


def find_model(model: Any, options: ModelOptions) -> Found:
    if isinstance(model, str | os.PathLike):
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
