"""Where a model's files are, and exactly which version they are."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors

from ellipsis_bench.errors import BenchError
from ellipsis_bench.naming import folder_name

CONFIG, ADAPTER_CONFIG = "config.json", "adapter_config.json"
WHOLE_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
# What can change a folder's scores. Optimiser states and logs cannot.
MODEL_FILES: tuple[str, ...] = (
    "*.safetensors",
    "*model*.bin",
    "*config.json",
    "*token*",
    "vocab*",
    "merges*",
)
MODEL_FILES += ("*.model", "*.py", "*.jinja")


@dataclass(frozen=True)
class Source:
    name: str
    location: str
    commit: str | None  # None for a folder
    version: str  # the commit, or a hash of the folder's files
    config: dict[str, Any]
    is_adapter: bool


def find_source(model: str | os.PathLike[str], revision: str | None) -> Source:
    """Resolve a Hub name to one commit, or hash a folder."""
    name = os.fspath(model)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if is_path(name):
            raise BenchError(f"{name} is not a folder. Check the path.")
        path = _download_config(name, revision)
        commit = path.parent.name  # the cache keeps a file in snapshots/<commit>/
        return Source(name, name, commit, commit, _read(path), path.name == ADAPTER_CONFIG)
    if revision:
        raise BenchError(f"{name} is a folder, which has no revisions. Leave out --revision.")
    is_adapter = (folder / ADAPTER_CONFIG).exists() and not any(
        any(folder.glob(whole)) for whole in WHOLE_WEIGHTS
    )
    config = _read(folder / (ADAPTER_CONFIG if is_adapter else CONFIG))
    return Source(folder_name(folder), str(folder), None, _digest(folder), config, is_adapter)


def is_path(name: str) -> bool:
    """Whether it can only be meant as a folder, and not as a name on the Hub."""
    return (
        name.startswith((".", "~"))
        or len(Path(name).parts) > 2
        or Path(name).is_absolute()
        or Path(name).is_dir()
    )


def _download_config(name: str, revision: str | None) -> Path:
    try:
        with suppress(errors.EntryNotFoundError):
            return Path(huggingface_hub.hf_hub_download(name, CONFIG, revision=revision))
        return Path(huggingface_hub.hf_hub_download(name, ADAPTER_CONFIG, revision=revision))
    except (
        OSError,
        errors.HfHubHTTPError,
        errors.HFValidationError,
        errors.EntryNotFoundError,
    ) as error:
        raise BenchError(f"{name} is not a folder, and {_cause(error, revision)}") from error


def _cause(error: Exception, revision: str | None) -> str:
    if isinstance(error, errors.GatedRepoError):
        return "is gated on the Hub. Accept its terms on its page there, and run `hf auth login`."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"has no revision {revision!r} on the Hub. Its page there lists its branches."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            "the Hub has no such model. Check the spelling; if it is private, run `hf auth login`."
        )
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return f"its repository on the Hub has no {CONFIG}, so transformers cannot load it."
    if huggingface_hub.constants.HF_HUB_OFFLINE:
        return "is not in the cache. Unset HF_HUB_OFFLINE to download it."
    return (
        f"the Hub did not give it ({type(error).__name__}). Check the spelling and the connection."
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise BenchError(
            f"Cannot read {path}: {error}. A model's folder is what `save_pretrained` writes."
        ) from error


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted({path for pattern in MODEL_FILES for path in folder.glob(pattern)}):
        if path.is_file():
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
