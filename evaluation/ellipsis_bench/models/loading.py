"""Make a `LanguageModel` or an `Encoder` from a Hub name, a folder or a model that is loaded."""

import hashlib
import os
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.checkpoint import Checkpoint, find_checkpoint
from ellipsis_bench.models.encoder import Encoder
from ellipsis_bench.models.kinds import kind_of, kind_of_classes
from ellipsis_bench.models.language_model import LanguageModel
from ellipsis_bench.models.network import private_copy
from ellipsis_bench.models.options import ModelOptions, dtype_name
from ellipsis_bench.models.placement import find_device
from ellipsis_bench.models.sources import is_path
from ellipsis_bench.models.tokenizer import Tokenizer
from ellipsis_bench.models.types import Kind, ModelInfo
from ellipsis_bench.naming import folder_name

Wrapper = TypeVar("Wrapper", LanguageModel, Encoder)


def load_model(model: Any, *, tokenizer: Any = None, **options: Any) -> LanguageModel:
    """Load a causal or masked model for scoring.

    A name or a folder is loaded in float32 if it fits, on CUDA or MPS where there is one. A loaded
    model needs its `tokenizer`, keeps its device and dtype unless others are given, and is left as
    it was. The options are `revision`, `device`, `dtype`, `batch_size` and `trust_remote_code`.
    """
    return _load(LanguageModel, model, tokenizer, ModelOptions.of(options))


def load_encoder(model: Any, *, tokenizer: Any = None, **options: Any) -> Encoder:
    """Load any model, with or without a head, for the probe. It takes `load_model`'s options."""
    return _load(Encoder, model, tokenizer, ModelOptions.of(options))


def load_checkpoint(
    wrapper: type[Wrapper], checkpoint: Checkpoint, tokenizer: Any = None
) -> Wrapper:
    info, with_head = checkpoint.info, wrapper is LanguageModel
    if with_head and info.kind == "encoder":
        raise _headless(info.name)
    wrapped = Tokenizer(tokenizer or checkpoint.read_tokenizer())
    model = checkpoint.read_model(with_head)
    # With another tokenizer it is no longer the published model.
    describe = partial(_live_info, model, wrapped, info.kind) if tokenizer else lambda: info
    return wrapper(model, wrapped, info.kind, describe, checkpoint.options.batch_size)


def _load(wrapper: type[Wrapper], model: Any, tokenizer: Any, options: ModelOptions) -> Wrapper:
    if isinstance(model, str | os.PathLike):
        return load_checkpoint(wrapper, find_checkpoint(model, options), tokenizer)
    if hasattr(model, "active_peft_config") and not model.active_peft_config.is_prompt_learning:
        model = model.get_base_model()  # the adapter's layers are inside it
    if tokenizer is None or options.revision or not isinstance(model, transformers.PreTrainedModel):
        raise BenchError(
            "Give a Hub name, a folder, or a transformers model with tokenizer=… and no revision."
        )
    if any(weight.is_meta for weight in model.parameters()):
        raise BenchError("Some of the model's weights are offloaded. Load it whole, or by name.")
    classes = [base.__name__ for base in type(model).__mro__]
    kind = kind_of(classes[0], model.config.to_dict() | {"architectures": classes}, True)
    has_head = kind_of_classes(classes) or model.get_output_embeddings() is not None
    if wrapper is LanguageModel and (kind == "encoder" or not has_head):
        raise _headless(classes[0])
    ours, wrapped = private_copy(model), Tokenizer(tokenizer)
    addresses = _addresses(model)

    def check_shared(*_: Any) -> None:
        if _addresses(model) != addresses:
            raise BenchError("The model's weights were moved or replaced. Call load_model again.")

    def describe() -> ModelInfo:
        check_shared()
        return _live_info(ours, wrapped, kind)

    ours.register_forward_pre_hook(check_shared)
    if options.device:
        ours.to(find_device(options.device))
    if options.dtype:
        ours.to(getattr(torch, dtype_name(options.dtype)))
    return wrapper(ours, wrapped, kind, describe, options.batch_size)


def _addresses(model: Any) -> list[int]:
    return [weight.data_ptr() for weight in model.parameters()]


def _headless(name: str) -> BenchError:
    return BenchError(
        f"{name} is a bare or fine-tuned encoder with no trained language-model head, so only the "
        "task dutch-probe can use it. To score text, use the checkpoint that it was made from."
    )


def _live_info(model: Any, tokenizer: Tokenizer, kind: Kind) -> ModelInfo:
    """Hashed anew on each call, since the caller may train the weights that we share."""
    # Adapters can be switched or scaled with no change to any weight.
    switches = ("active_adapters", "disable_adapters", "scaling")
    adapters = [
        [getattr(m, name) for name in switches] for m in model.modules() if hasattr(m, "lora_A")
    ]
    settings = model.config.to_json_string() + tokenizer.definition + repr(adapters)
    digest = hashlib.sha256(settings.encode())
    for tensor in model.state_dict().values():
        digest.update(tensor.detach().cpu().reshape(-1).view(torch.uint8).numpy())
    name = model.name_or_path
    name = folder_name(Path(name)) if name and is_path(name) else name or type(model).__name__
    revision = f"sha256:{digest.hexdigest()}"
    return ModelInfo(name, kind, revision, dtype_name(model.dtype), model.num_parameters())
