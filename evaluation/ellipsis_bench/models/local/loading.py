"""From a checkpoint, or a model in memory, to the object that users and tasks hold."""

import gc
import logging
import os
from functools import partial
from itertools import count
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ABILITIES, ModelInfo, ModelOptions
from ellipsis_bench.models.local.causal import CausalModel
from ellipsis_bench.models.local.checkpoint import Checkpoint, find_checkpoint
from ellipsis_bench.models.local.encoder_decoder import EncoderDecoderModel
from ellipsis_bench.models.local.in_memory import adopt, live_info
from ellipsis_bench.models.local.masked import MaskedModel
from ellipsis_bench.models.local.model import LocalModel
from ellipsis_bench.models.local.tokenizer import Tokenizer
from ellipsis_bench.models.local.weights import read_model, read_tokenizer

log = logging.getLogger(__name__)

CLASSES = {"causal": CausalModel, "masked": MaskedModel, "encoder-decoder": EncoderDecoderModel}
_LOADS = count()


def load_checkpoint(checkpoint: Checkpoint, tokenizer: Any = None) -> LocalModel:
    if next(_LOADS):
        gc.collect()  # an earlier model's modules refer to each other, and keep its weights
    info = checkpoint.info
    log.info("Loading %s", info.name)
    wrapped = Tokenizer(tokenizer or read_tokenizer(checkpoint))
    model, has_head = read_model(checkpoint)
    # With another tokenizer it is no longer the published model.
    describe = partial(live_info, model, wrapped, info.kind) if tokenizer else lambda: info
    return _class(info.kind, has_head)(model, wrapped, info.kind, describe, checkpoint.options)


def load_local(model: Any, *, tokenizer: Any = None, **options: Any) -> LocalModel:
    lm = load_encoder(model, tokenizer=tokenizer, **options)
    if type(lm) is LocalModel:
        raise BenchError(
            "This is a bare or fine-tuned encoder with no trained language-model head, so only a "
            "probe can use it. To score text, use the checkpoint that it was made from."
        )
    if "score" in lm.abilities:
        log.debug("It runs with %s", lm.network.shortcuts)  # one that fails the check fails here
    return lm


def load_encoder(model: Any, *, tokenizer: Any = None, **options: Any) -> LocalModel:
    """Load any model, with or without a head, for the probe. It takes `load_model`'s options."""
    settings = ModelOptions.of(options)
    if settings.base_url:
        raise BenchError(f"A server {ABILITIES['states']}. Use the model's weights.")
    if isinstance(model, str | os.PathLike):
        return load_checkpoint(find_checkpoint(model, settings), tokenizer)
    if tokenizer is None:
        raise BenchError("A model that is already loaded needs its tokenizer=… too.")
    (ours, kind, has_head, check_shared), wrapped = adopt(model, settings), Tokenizer(tokenizer)

    def describe() -> ModelInfo:
        check_shared()
        return live_info(ours, wrapped, kind)

    return _class(kind, has_head)(ours, wrapped, kind, describe, settings)


def _class(kind: str, has_head: bool) -> type[LocalModel]:
    return CLASSES[kind] if has_head else LocalModel
