"""Say which model is meant, and put off loading it until its weights are needed."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.checkpoint import find_checkpoint
from ellipsis_bench.models.types import ModelInfo

if TYPE_CHECKING:
    from ellipsis_bench.models.encoder import Encoder
    from ellipsis_bench.models.language_model import LanguageModel

    Loaded = LanguageModel | Encoder

log = logging.getLogger(__name__)


def identify(
    model: Any,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
    batch_size: int | None = None,
) -> tuple[ModelInfo, Callable[[bool], Any]]:
    """The model's identity, and a function that gives it with its head or as an encoder."""
    if not isinstance(model, str | os.PathLike):
        if not hasattr(model, "shortcuts") or revision or device or dtype or batch_size:
            raise BenchError(
                "Give a Hub name, a folder, or what load_model(model, tokenizer=…) returns. "
                "A loaded model takes its revision, device, dtype and batch size there."
            )
        return model.info, lambda with_head: _view(model, with_head)
    checkpoint = find_checkpoint(model, revision, dtype)

    @lru_cache(maxsize=1)
    def load(with_head: bool) -> Loaded:
        from ellipsis_bench.models import loading

        log.info("Loading %s", checkpoint.info.name)
        if with_head:
            return loading.load_checkpoint(loading.LanguageModel, checkpoint, device, batch_size)
        return loading.load_checkpoint(loading.Encoder, checkpoint, device, batch_size)

    return checkpoint.info, load


def _view(model: Any, with_head: bool) -> Any:
    if hasattr(model, "encoder"):
        return model if with_head else model.encoder()
    if with_head:
        raise BenchError("An encoder can run dutch-probe only. Use load_model for the other tasks.")
    return model
