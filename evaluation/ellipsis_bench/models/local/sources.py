"""Where a model's files are, and exactly which version they are."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers
from huggingface_hub import errors

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.folders import folder_digest, folder_name, training_run

CONFIG, ADAPTER_CONFIG = "config.json", "adapter_config.json"
WHOLE_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


@dataclass(frozen=True)
class Source:
    name: str
    location: str
    commit: str | None  # None for a folder
    version: str  # the commit, or a hash of the folder's files
    config: dict[str, Any]
    is_adapter: bool
    run: str | None = None  # of a folder: what the checkpoints of its training share

    def arguments(self, options: ModelOptions) -> dict[str, Any]:
        """The keyword arguments for `from_pretrained`."""
        return {
            "pretrained_model_name_or_path": self.location,
            "revision": self.commit,
            "trust_remote_code": options.trust_remote_code,
        }


def find_source(model: str | os.PathLike[str], revision: str | None) -> Source:
    """Resolve a Hub name to one commit, or hash a folder."""
    name = os.fspath(model)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if is_path(name):
            raise BenchError(f"{name} is not a folder. Check the path.")
        path = _download_config(name, revision)
        commit = path.parent.name  # the cache keeps a file in snapshots/<commit>/
        adapter = find_file(name, commit, ADAPTER_CONFIG)  # transformers asks this too, just once
        if adapter:
            _refuse_whole_weights(name, _hub_files(name, path.parent))
        return Source(name, name, commit, commit, _read(adapter or path), bool(adapter))
    if revision:
        raise BenchError(f"{name} is a folder, which has no revisions. Leave out --revision.")
    if is_adapter := (folder / ADAPTER_CONFIG).exists():
        _refuse_whole_weights(name, [path.name for path in folder.iterdir()])
    config = _read(folder / (ADAPTER_CONFIG if is_adapter else CONFIG))
    name, digest = folder_name(folder), folder_digest(folder)
    return Source(name, str(folder), None, digest, config, is_adapter, training_run(folder))


def find_file(location: str, commit: str | None, name: str) -> Path | None:
    path = transformers.utils.cached_file(
        location,
        name,
        revision=commit,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return Path(path) if path else None


def _hub_files(name: str, snapshot: Path) -> list[str]:
    if (snapshot / CONFIG).exists():  # without it there is no whole model, so no need to ask
        with suppress(Exception):  # offline, or a mirror that lists nothing: go by the cache
            return huggingface_hub.list_repo_files(name, revision=snapshot.name)
    return [path.name for path in snapshot.iterdir()]


def _refuse_whole_weights(name: str, files: list[str]) -> None:
    if any(fnmatch(file, pattern) for file in files for pattern in WHOLE_WEIGHTS):
        raise BenchError(
            f"{name} holds both whole weights and an adapter, which may or may not be merged into "
            "them. Put the weights and the adapter_* files in separate folders, and name one."
        )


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
    except (OSError, errors.HFValidationError, errors.EntryNotFoundError) as error:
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


@contextmanager
def reading(name: str, remedy: str = "") -> Iterator[None]:
    """Names the model in any failure, and holds back transformers' table of unused weights."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    except BenchError:
        raise
    except Exception as error:  # the files are someone else's, and can be wrong in any way
        raise BenchError(f"Cannot load {name}: {error}{remedy}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
