"""Use a model that the caller has loaded. We share its weights, and never change it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelInfo, ModelOptions, dtype_name
from ellipsis_bench.models.folders import folder_name
from ellipsis_bench.models.local.forward.network import private_copy
from ellipsis_bench.models.local.kinds import kind_of, kind_of_classes
from ellipsis_bench.models.local.placement import find_device
from ellipsis_bench.models.local.quantization import precision_label
from ellipsis_bench.models.local.revision import live_revision
from ellipsis_bench.models.local.sources import is_path
from ellipsis_bench.models.local.tokenizer import Tokenizer
from ellipsis_bench.models.local.weights import without_wrapper


def adopt(model: Any, options: ModelOptions) -> tuple[Any, str, bool, Callable[[], None]]:
    """Our copy, its kind, whether it has a head, and a check that its weights are still shared."""
    model = getattr(model, "_orig_mod", model)  # of torch.compile
    if hasattr(model, "active_peft_config") and not model.active_peft_config.is_prompt_learning:
        model = without_wrapper(model)
    if options.revision or not isinstance(model, transformers.PreTrainedModel):
        raise BenchError(
            "Give a Hub name, a folder, or a transformers model with tokenizer=… and no revision."
        )
    if any(weight.is_meta for weight in model.parameters()):
        raise BenchError("Some of the model's weights are offloaded. Load it whole, or by name.")
    classes = [base.__name__ for base in type(model).__mro__]
    kind = kind_of(classes[0], model.config.to_dict() | {"architectures": classes}, True)
    has_head = kind_of_classes(classes) or model.get_output_embeddings() is not None
    ours, addresses = private_copy(model), _addresses(model)

    def check_shared(*_: Any) -> None:
        if _addresses(model) != addresses:
            raise BenchError("The model's weights were moved or replaced. Call load_model again.")

    ours.register_forward_pre_hook(check_shared)
    if options.device or options.dtype:
        _convert(ours, options)
    return ours, kind, kind != "encoder" and bool(has_head), check_shared


def _convert(model: Any, options: ModelOptions) -> None:
    device = find_device(options.device) if options.device else None
    dtype = getattr(torch, dtype_name(options.dtype)) if options.dtype else None
    if not getattr(model, "is_quantized", False):
        model.to(device=device, dtype=dtype)
    elif device not in (None, model.device) or dtype not in (None, model.dtype):
        raise BenchError("A quantized model cannot be converted. Leave out device and dtype.")


def _addresses(model: Any) -> list[int]:
    # An adapter is merged in place, and our copy of its layers would then add it again.
    merged = [len(vars(module).get("merged_adapters", ())) for module in model.modules()]
    # A quantized weight is shared whole, and may repack its data when it is first used.
    plain = torch.nn.Parameter
    return merged + [w.data_ptr() if type(w) is plain else id(w) for w in model.parameters()]


def live_info(model: Any, tokenizer: Tokenizer, kind: str) -> ModelInfo:
    """Hashed anew on each call, since the caller may train the weights that we share."""
    name = model.name_or_path
    name = folder_name(Path(name)) if name and is_path(name) else name or type(model).__name__
    label = precision_label(model.config, dtype_name(model.dtype))
    return ModelInfo(name, kind, live_revision(model, tokenizer), label, model.num_parameters())
