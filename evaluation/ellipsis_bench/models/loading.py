"""Make a `LanguageModel` from a Hub name, a folder or a model that is already loaded."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import kernels
from ellipsis_bench.models.checkpoint import (
    Checkpoint,
    checked_dtype,
    find_checkpoint,
    kind_of_classes,
    kind_of_config,
)
from ellipsis_bench.models.language_model import LanguageModel
from ellipsis_bench.models.network import private_copy
from ellipsis_bench.models.tokenizer import Tokenizer
from ellipsis_bench.models.types import Kind, ModelInfo
from ellipsis_bench.models.verification import verified_network


def load_model(
    model: Any,
    *,
    tokenizer: Any = None,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
    batch_size: int | None = None,
) -> LanguageModel:
    """Load a causal or masked model for scoring.

    A name or a folder is loaded in float32 on CUDA or MPS where there is one. A loaded model needs
    its `tokenizer`, keeps its device and dtype unless others are given, and is left as it was.
    `batch_size` caps the sequences in a batch, which is otherwise sized by tokens.
    """
    if isinstance(model, str | os.PathLike):
        return load_checkpoint(
            find_checkpoint(model, revision, dtype), device, batch_size, tokenizer
        )
    if tokenizer is None or revision or not isinstance(model, transformers.PreTrainedModel):
        raise BenchError(
            "Give a Hub name, a folder, or a transformers model with tokenizer=… and no revision."
        )
    kind = _kind_of_model(model)
    ours = private_copy(model)
    if device or dtype:
        ours.to(
            device=device and _device(device), dtype=dtype and getattr(torch, checked_dtype(dtype))
        )
    wrapped = Tokenizer(tokenizer)
    network = verified_network(ours, wrapped, kind, _checked_batch_size(batch_size))
    return LanguageModel(network, wrapped, kind, partial(_live_info, ours, wrapped, kind))


def load_checkpoint(
    checkpoint: Checkpoint, device: str | None, batch_size: int | None, tokenizer: Any = None
) -> LanguageModel:
    info, target, batch_size = checkpoint.info, _device(device), _checked_batch_size(batch_size)
    auto = (
        transformers.AutoModelForCausalLM
        if info.kind == "causal"
        else transformers.AutoModelForMaskedLM
    )
    where = {"revision": checkpoint.commit, "trust_remote_code": False}
    try:
        with _quiet():
            wrapped = Tokenizer(
                tokenizer or transformers.AutoTokenizer.from_pretrained(checkpoint.source, **where)
            )
            model, report = auto.from_pretrained(
                checkpoint.source,
                dtype=getattr(torch, info.dtype),
                output_loading_info=True,
                **where,
            )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise BenchError(f"Cannot load {info.name}: {error}") from error
    if missing := sorted(report["missing_keys"]):
        raise BenchError(
            f"{info.name} has no weights for {', '.join(missing[:3])}, so its scores would be "
            "random. Use a checkpoint that was saved with its language-model head."
        )
    if kernels.suits_onednn(model.to(target)):
        kernels.store_by_output(model)
    network = verified_network(model, wrapped, info.kind, batch_size)
    # With another tokenizer it is no longer the published model.
    describe = partial(_live_info, model, wrapped, info.kind) if tokenizer else lambda: info
    return LanguageModel(network, wrapped, info.kind, describe)


def _kind_of_model(model: Any) -> Kind:
    name = type(model).__name__
    if not model.config.is_encoder_decoder and (
        kind := kind_of_classes([base.__name__ for base in type(model).__mro__])
    ):
        return kind
    kind = kind_of_config(name, model.config.to_dict() | {"architectures": [name]})
    if model.get_output_embeddings() is None:
        raise BenchError(
            f"{name} has no language-model head. "
            "Load it with AutoModelForCausalLM or AutoModelForMaskedLM."
        )
    return kind


def _live_info(model: Any, tokenizer: Tokenizer, kind: Kind) -> ModelInfo:
    """Hashed anew on each call, since the caller may train the weights that we share."""
    digest = hashlib.sha256((model.config.to_json_string() + tokenizer.definition).encode())
    for tensor in model.state_dict().values():
        digest.update(tensor.detach().cpu().reshape(-1).view(torch.uint8).numpy())
    name = model.name_or_path
    name = Path(name).name if Path(name).is_absolute() else name or type(model).__name__
    return ModelInfo(name, kind, f"sha256:{digest.hexdigest()}", checked_dtype(model.dtype))


def _device(name: str | None) -> torch.device:
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise BenchError(
            f"The device {name!r} cannot be used: {str(error).splitlines()[0].rstrip('.')}. "
            "Name cpu, cuda, cuda:N or mps, or leave it out."
        ) from error


def _checked_batch_size(batch_size: int | None) -> int | None:
    if batch_size is not None and batch_size < 1:
        raise BenchError(f"The batch size is {batch_size}, but must be at least 1.")
    return batch_size


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back transformers' table of unused weights: we check the missing ones ourselves."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
