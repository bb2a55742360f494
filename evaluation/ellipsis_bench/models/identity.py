"""Say which model is meant, and put off loading it until its weights are needed."""

import gc
import logging
import os
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.checkpoint import find_checkpoint
from ellipsis_bench.models.encoder import Encoder
from ellipsis_bench.models.language_model import LanguageModel
from ellipsis_bench.models.loading import load_checkpoint
from ellipsis_bench.models.options import ModelOptions
from ellipsis_bench.models.types import ModelInfo

log = logging.getLogger(__name__)

Load = Callable[[bool], Any]  # gives a LanguageModel if asked for the head, and else an Encoder

_LOADS = count()


def identify(model: Any, options: ModelOptions) -> tuple[ModelInfo, Load]:
    if isinstance(model, str | os.PathLike):
        checkpoint = find_checkpoint(model, options)

        @lru_cache(maxsize=1)
        def load(with_head: bool) -> LanguageModel | Encoder:
            load.cache_clear()  # or two copies of the weights would be held at once
            if next(_LOADS):
                gc.collect()  # an earlier model's modules refer to each other, and keep its weights
            log.info("Loading %s", checkpoint.info.name)
            if with_head:
                return load_checkpoint(LanguageModel, checkpoint)
            return load_checkpoint(Encoder, checkpoint)

        return checkpoint.info, load
    if not isinstance(model, LanguageModel | Encoder) or options != ModelOptions():
        raise BenchError(
            "Give a Hub name, a folder, or what load_model(model, tokenizer=…) returns. "
            "A loaded model takes its revision, device, dtype and batch size there."
        )
    return model.info, lambda with_head: _view(model, with_head)


def _view(model: LanguageModel | Encoder, with_head: bool) -> LanguageModel | Encoder:
    if isinstance(model, LanguageModel):
        return model if with_head else model.encoder()
    if with_head:
        raise BenchError("An encoder can run dutch-probe only. Use load_model for the other tasks.")
    return model
