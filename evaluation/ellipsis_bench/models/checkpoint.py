"""Identify a model without loading its weights: where it is, which version, and which kind."""

import hashlib
import json
import os
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.types import Kind, ModelInfo

DTYPES = ("float32", "bfloat16", "float16", "float64")
# What can change a folder's scores: weights, config, tokenizer. Not optimiser states or logs.
MODEL_FILES = (
    "*.safetensors",
    "pytorch_model*.bin",
    "config.json",
    "*token*",
    "vocab*",
    "merges*",
    "*.model",
)
FINE_TUNED_HEADS = ("Classification", "QuestionAnswering", "MultipleChoice")


@dataclass(frozen=True)
class Checkpoint:
    info: ModelInfo
    source: str
    commit: str | None  # None for a folder


def find_checkpoint(
    model: str | os.PathLike[str], revision: str | None = None, dtype: str | None = None
) -> Checkpoint:
    """Resolve a Hub name to one commit, or hash a folder."""
    name, dtype = os.fspath(model), checked_dtype(dtype or "float32")
    folder = Path(name).expanduser()
    if folder.is_dir():
        if revision:
            raise BenchError(f"{name} is a folder, which has no revisions. Leave out --revision.")
        kind = kind_of_config(name, _read_config(folder / "config.json"))
        info = ModelInfo(_folder_name(folder), kind, _folder_digest(folder), dtype)
        return Checkpoint(info, str(folder), None)
    try:
        config = Path(huggingface_hub.hf_hub_download(name, "config.json", revision=revision))
    except (
        OSError,
        HfHubHTTPError,
        HFValidationError,
        huggingface_hub.errors.EntryNotFoundError,
    ) as error:
        raise BenchError(
            f"{name} is not a folder, and cannot be had from the Hub ({type(error).__name__}). "
            "Check the spelling, the revision and the connection; for a gated or private model, "
            "run `hf auth login`."
        ) from error
    commit = config.parent.name  # the cache keeps a file in snapshots/<commit>/
    info = ModelInfo(name, kind_of_config(name, _read_config(config)), commit, dtype)
    return Checkpoint(info, name, commit)


def checked_dtype(dtype: object) -> str:
    name = str(dtype).removeprefix("torch.")
    if name not in DTYPES:
        raise BenchError(f"The dtype is {name!r}, but must be one of {', '.join(DTYPES)}.")
    return name


def kind_of_config(name: str, config: dict[str, Any]) -> Kind:
    """Go by the saved architecture first: transformers will load BERT as causal if asked to."""
    causal, masked = _class_names()
    model_type, architectures = config.get("model_type"), config.get("architectures") or []
    if config.get("is_encoder_decoder"):
        raise BenchError(f"{name} is an encoder-decoder model. Use a causal or a masked one.")
    if kind := _kind_of_classes(architectures):
        return kind
    if any(architecture.endswith(FINE_TUNED_HEADS) for architecture in architectures):
        return "encoder"
    if model_type in causal and (model_type not in masked or config.get("is_decoder")):
        return "causal"
    if model_type in masked:
        return "masked"
    if model_type in _auto().MODEL_MAPPING_NAMES:
        return "encoder"
    raise BenchError(
        f"{name} has the model type {model_type!r}, which transformers does not know. "
        "Upgrade transformers, or use another model."
    )


def _kind_of_classes(names: list[str]) -> Kind | None:
    """The kind of the first class that is one kind only."""
    causal, masked = (set(classes.values()) for classes in _class_names())
    for name in names:
        if (name in causal) != (name in masked):
            return "causal" if name in causal else "masked"
    return None


def _class_names() -> tuple[dict[str, str], dict[str, str]]:
    return _auto().MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, _auto().MODEL_FOR_MASKED_LM_MAPPING_NAMES


def _auto() -> Any:
    return import_module("transformers.models.auto.modeling_auto")  # imports torch


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise BenchError(
            f"Cannot read {path}: {error}. A model's folder is what `save_pretrained` writes."
        ) from error


def _folder_name(folder: Path) -> str:
    # Results get shared, so they name the folder and not the path to it.
    folder = folder.resolve()
    return (
        f"{folder.parent.name}/{folder.name}"
        if folder.name.startswith("checkpoint-")
        else folder.name
    )


def _folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted({path for pattern in MODEL_FILES for path in folder.glob(pattern)}):
        if path.is_file():
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
