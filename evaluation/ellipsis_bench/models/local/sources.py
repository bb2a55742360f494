"""Where a model's files are, and exactly which version they are."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import transformers

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.folders import folder_digest, folder_name, training_run
from ellipsis_bench.models.local import hub
from ellipsis_bench.models.local.gguf_files import SERVE, GgufFile, chosen_file, read_header

CONFIG, ADAPTER_CONFIG = "config.json", "adapter_config.json"
HUB_GGUF = re.compile(r"(\w[\w.-]*/[\w.-]+)(?:/(.+\.gguf)|:([\w.-]+))")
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
    gguf: GgufFile | None = None  # the one file in the location that holds the model

    def arguments(self, options: ModelOptions) -> dict[str, Any]:
        """The keyword arguments for `from_pretrained`."""
        return ({"gguf_file": self.gguf.name} if self.gguf else {}) | {
            "pretrained_model_name_or_path": self.location,
            "revision": self.commit,
            "trust_remote_code": options.trust_remote_code,
        }


def find_source(model: str | os.PathLike[str], revision: str | None) -> Source:
    """Resolve a Hub name to one commit, or hash a folder."""
    name = os.fspath(model)
    folder = Path(name).expanduser()
    if not folder.exists():
        return _on_hub(name, revision)
    if revision:
        raise BenchError(f"{name} is local, and has no revisions. Leave out --revision.")
    if folder.is_file() and folder.suffix.lower() != ".gguf":
        raise BenchError(f"{name} is not a folder or a .gguf file. Name the model's folder.")
    if folder.is_file():
        return _of_gguf(folder, folder_name(folder), folder_digest(folder), training_run(folder))
    if not (folder / CONFIG).exists() and (files := [p.name for p in folder.glob("*.gguf")]):
        return find_source(folder / chosen_file(name, files), None)
    if is_adapter := (folder / ADAPTER_CONFIG).exists():
        _refuse_whole_weights(name, [path.name for path in folder.iterdir()])
    config = _read(folder / (ADAPTER_CONFIG if is_adapter else CONFIG))
    name, digest = folder_name(folder), folder_digest(folder)
    return Source(name, str(folder), None, digest, config, is_adapter, training_run(folder))


def _on_hub(name: str, revision: str | None) -> Source:
    """A GGUF file is named as REPOSITORY/FILE or, as for llama.cpp, REPOSITORY:QUANTIZATION."""
    if (named := HUB_GGUF.fullmatch(name)) is None and is_path(name):
        raise BenchError(f"{name} is not a folder or a file. Check the path.")
    repository, file, tag = named.groups() if named else (name, None, None)
    path = None if named else hub.download(name, revision, CONFIG, ADAPTER_CONFIG)
    if path is None:
        file = file or chosen_file(repository, hub.listing(repository, revision), tag)
        if (path := hub.download(repository, revision, file)) is None:
            raise BenchError(f"{repository} has no file {file} on the Hub. Check the spelling.")
        return _of_gguf(path, f"{repository}/{file}", path.parents[file.count("/")].name)
    commit = path.parent.name  # the cache keeps a file in snapshots/<commit>/
    adapter = find_file(name, commit, ADAPTER_CONFIG)  # transformers asks this too, just once
    if adapter and path.name == CONFIG:  # without a config there is no whole model
        _refuse_whole_weights(name, hub.listing(name, commit))
    return Source(name, name, commit, commit, _read(adapter or path), bool(adapter))


def _of_gguf(path: Path, name: str, version: str, run: str | None = None) -> Source:
    with reading(name, SERVE):
        file, config = read_header(path)
    return Source(name, str(path.parent), None, version, config, False, run, file)


def find_file(location: str, commit: str | None, name: str) -> Path | None:
    path = transformers.utils.cached_file(
        location,
        name,
        revision=commit,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return Path(path) if path else None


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
