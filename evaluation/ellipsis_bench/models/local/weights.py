"""Read a checkpoint's tokenizer and weights, and refuse those that are not the saved model."""

__lazy_modules__ = ["peft"]

import json
import re
import warnings
from collections.abc import Iterator
from math import inf
from typing import Any

import peft
import torch
import transformers

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.local.checkpoint import Checkpoint, read_config
from ellipsis_bench.models.local.fast import kernels
from ellipsis_bench.models.local.gguf_files import scale_positions
from ellipsis_bench.models.local.kinds import IMAGE_TEXT, auto_class
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.sources import Source, find_file, reading

# In a layer, only these are trained. Old checkpoints call their attention mask "bias" too.
TRAINED = re.compile(r"weight[^.]*$|(?<!\battn)(?<!self_attn)(?<!attention)\.bias$")
NOT_FOR_TEXT = re.compile(r"vision|visual|audio")


def read_tokenizer(checkpoint: Checkpoint) -> Any:
    # An adapter has a tokenizer of its own only if it was saved with one.
    source = checkpoint.adapter
    if not (source and find_file(source.location, source.commit, "tokenizer_config.json")):
        source = checkpoint.base
    with reading(f"the tokenizer of {source.name}", " Are its files beside the model?"):
        arguments = source.arguments(checkpoint.options)
        if source.gguf:
            return transformers.PreTrainedTokenizerFast.from_pretrained(**arguments)
        # mistral-common's tokenizer gives no character offsets.
        tokenizer = transformers.AutoTokenizer.from_pretrained(**arguments, mistral_format=False)
        # A multimodal checkpoint may keep its template with the processor.
        if not tokenizer.chat_template and checkpoint.base.config.get("model_type") in IMAGE_TEXT:
            path = find_file(source.location, source.commit, "chat_template.json")
            tokenizer.chat_template = path and json.loads(path.read_bytes())["chat_template"]
        return tokenizer


@own_precision()
def read_model(checkpoint: Checkpoint) -> tuple[Any, bool]:
    """The model, and whether it has a trained language-model head."""
    info, placement, base = checkpoint.info, checkpoint.placement, checkpoint.base
    settings: dict[str, Any] = {"device_map": {"": placement.device}}
    if placement.spread:
        settings = {"device_map": "auto", "max_memory": placement.spread}
    with reading(info.name):
        if base.gguf:  # unpacked, since the kernels for packed weights are downloaded code
            settings["quantization_config"] = transformers.GgufConfig(dequantize=True)
            settings["config"] = read_config(base, checkpoint.options)
        model, report = auto_class(info.kind, base.config).from_pretrained(
            **base.arguments(checkpoint.options),
            **settings,
            dtype=getattr(torch, placement.dtype),
            output_loading_info=True,
        )
        if any(weight.is_meta for weight in model.parameters()):
            raise BenchError(f"{info.name}'s layers do not fit on the cards. Use a smaller dtype.")
        missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
        _check_body(info.name, model, missing, report["unexpected_keys"])
        if base.gguf:
            scale_positions(model, base.gguf)
        if checkpoint.adapter:
            model = _adapted(model, checkpoint.adapter)
    if (
        checkpoint.options.shortcuts
        and kernels.suits_onednn(model)
        and kernels.onednn_rows() == inf
    ):
        kernels.store_by_output(model)
    return model, info.kind != "encoder" and not missing


def _check_body(name: str, model: Any, missing: list[str], unexpected: list[str]) -> None:
    body = "" if model.base_model is model else f"{model.base_model_prefix}."
    if missing := [key for key in missing if key.startswith(body)]:
        raise BenchError(
            f"{name} has no weights for {', '.join(missing[:3])}, so its scores would be random. "
            "Use the config.json that was saved with the weights."
        )
    if unused := min(_in_layers(model, unexpected), default=None):
        raise BenchError(
            f"The config of {name} leaves weights unused, such as {unused}, so it describes "
            "another model. Use the config.json that was saved with the weights."
        )


def _in_layers(model: Any, keys: list[str]) -> Iterator[str]:
    """The keys in or past the body's layers. Other heads and towers are rightly left unused."""
    # Layers that predict further tokens are numbered on from the last, and are only for training.
    spare = getattr(model.config.get_text_config(), "num_nextn_predict_layers", None) or 0
    prefix = rf"(?:{model.base_model_prefix}\.|language_model\.)*"
    for name, stack in model.base_model.named_modules():
        if isinstance(stack, torch.nn.ModuleList) and not NOT_FOR_TEXT.search(name):
            for key in filter(TRAINED.search, keys):
                layer = re.match(rf"{prefix}{name}\.(\d+)\.", key)
                if layer and not len(stack) <= int(layer[1]) < len(stack) + spare:
                    yield key


def _adapted(model: Any, adapter: Source) -> Any:
    """Add the adapter unmerged. Merging would alter tied weights and round small updates away."""
    _make_room_for_tokens(model, adapter)
    with warnings.catch_warnings():
        # peft only warns of weights that the file lacks, and would score the base model.
        warnings.filterwarnings("error", message=".*missing adapter keys")
        adapted = peft.PeftModel.from_pretrained(model, adapter.location, revision=adapter.commit)
    return without_wrapper(adapted)


def _make_room_for_tokens(model: Any, adapter: Source) -> None:
    """An adapter that was trained with added tokens holds the whole of the resized embeddings."""
    embeddings = model.get_input_embeddings()
    name = next(name for name, module in model.named_modules() if module is embeddings)
    key = re.compile(rf"\.{re.escape(name)}\.(?:\w+\.)*weight$")
    saved = peft.load_peft_weights(adapter.location, device="cpu", revision=adapter.commit)
    rows = next((len(weight) for each, weight in saved.items() if key.search(each)), None)
    if rows in (None, len(embeddings.weight)):
        return
    head = next(name for name, m in model.named_modules() if m is model.get_output_embeddings())
    tied = model.get_output_embeddings().weight is embeddings.weight
    # An embedding that was trained as a copy is untied, so the head's new rows would stay random.
    copied = any(map(name.endswith, adapter.config.get("modules_to_save") or ()))
    if (copied or not tied) and not any(f".{head}." in k and "lora_" not in k for k in saved):
        raise BenchError(f"{adapter.name} adds tokens, but lacks the resized {head}. Save it too.")
    with torch.random.fork_rng():
        model.resize_token_embeddings(rows, mean_resizing=False)


def without_wrapper(adapted: Any) -> Any:
    """The transformers model inside a peft model, which has the adapter's layers in it."""
    config = adapted.active_peft_config
    if config.peft_type in ("XLORA", "POLY") or getattr(config, "alora_invocation_tokens", None):
        raise BenchError(
            "An activated LoRA, X-LoRA or Poly adapter is switched by each input, so it cannot be "
            "scored. Use one that is always on, such as plain LoRA."
        )
    return adapted.get_base_model()
