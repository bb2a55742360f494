"""Make a `LanguageModel` from a Hub name, a folder or a model that is already loaded."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers
from safetensors import SafetensorError

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import kernels
from ellipsis_bench.models.checkpoint import (
    Checkpoint,
    checked_dtype,
    find_checkpoint,
    kind_of_config,
)
from ellipsis_bench.models.encoder import Encoder
from ellipsis_bench.models.language_model import LanguageModel
from ellipsis_bench.models.network import private_copy
from ellipsis_bench.models.tokenizer import Tokenizer
from ellipsis_bench.models.types import Kind, ModelInfo

Loaded = TypeVar("Loaded", LanguageModel, Encoder)
AUTO_CLASSES = {"causal": "AutoModelForCausalLM", "masked": "AutoModelForMaskedLM"}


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
    return _load(LanguageModel, model, tokenizer, revision, device, dtype, batch_size)


def load_encoder(model: Any, **options: Any) -> Encoder:
    """Load any model, with or without a head, for the probe. It takes `load_model`'s options."""
    return _load(Encoder, model, **options)


def _load(
    wrapper: type[Loaded],
    model: Any,
    tokenizer: Any = None,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
    batch_size: int | None = None,
) -> Loaded:
    if isinstance(model, str | os.PathLike):
        checkpoint = find_checkpoint(model, revision, dtype)
        return load_checkpoint(wrapper, checkpoint, device, batch_size, tokenizer)
    if tokenizer is None or revision or not isinstance(model, transformers.PreTrainedModel):
        raise BenchError(
            "Give a Hub name, a folder, or a transformers model with tokenizer=… and no revision."
        )
    kind = _kind_of_model(model)
    if wrapper is LanguageModel and (kind == "encoder" or model.get_output_embeddings() is None):
        raise _headless(type(model).__name__)
    ours, wrapped = private_copy(model), Tokenizer(tokenizer)
    if device:
        ours.to(_device(device))
    if dtype:
        ours.to(getattr(torch, checked_dtype(dtype)))
    describe = partial(_live_info, ours, wrapped, kind)
    return wrapper(ours, wrapped, kind, describe, _checked_batch_size(batch_size))


def load_checkpoint(
    wrapper: type[Loaded],
    checkpoint: Checkpoint,
    device: str | None,
    batch_size: int | None,
    tokenizer: Any = None,
) -> Loaded:
    info, target, batch_size = checkpoint.info, _device(device), _checked_batch_size(batch_size)
    if wrapper is LanguageModel and info.kind == "encoder":
        raise _headless(info.name)
    auto = getattr(transformers, "AutoModel" if wrapper is Encoder else AUTO_CLASSES[info.kind])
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
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise BenchError(
            f"{info.name} has no weights for {', '.join(missing[:3])}, so its scores would be "
            "random. Use a checkpoint that was saved whole, with its language-model head."
        )
    if kernels.suits_onednn(model.to(target)):
        kernels.store_by_output(model)
    # With another tokenizer it is no longer the published model.
    describe = partial(_live_info, model, wrapped, info.kind) if tokenizer else lambda: info
    return wrapper(model, wrapped, info.kind, describe, batch_size)


def _headless(name: str) -> BenchError:
    return BenchError(
        f"{name} is a bare or fine-tuned encoder with no trained language-model head, so only the "
        "task dutch-probe can use it. To score text, use the checkpoint that it was made from."
    )


def _kind_of_model(model: Any) -> Kind:
    classes = [base.__name__ for base in type(model).__mro__]
    return kind_of_config(classes[0], model.config.to_dict() | {"architectures": classes})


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
