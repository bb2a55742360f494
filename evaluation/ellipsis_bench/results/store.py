"""The results folder, which is also the cache of finished work."""

import gzip
import hashlib
import json
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from ellipsis_bench.errors import BenchError
from ellipsis_bench.results.result import SCHEMA, Result

RESULT_NAME = re.compile(r"[\w-]+-[0-9a-f]{12}\.json")
MAX_UNPACKED = 100_000_000  # bytes. Submitted items are compressed, and could unpack to any size


def result_path(folder: Path, model: str, revision: str, task: str, signature: str) -> Path:
    """Results that differ in model or signature never share a path."""
    digest = hashlib.sha256(f"{model}\n{revision}\n{signature}".encode()).hexdigest()[:12]
    return folder / file_name(model) / f"{task}-{digest}.json"


def file_name(model: str) -> str:
    return re.sub(r"[^\w.-]", "_", model.replace("/", "__")).strip(".")


def result_files(folder: Path) -> list[Path]:
    """The results under a folder. Hidden folders, such as .venv, are passed over."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in files if name.endswith(".json")]
    return sorted(p for p in found if RESULT_NAME.fullmatch(p.name) or _is_renamed_result(p))


def _is_renamed_result(path: Path) -> bool:
    return _items_path(path).exists() and b'"items_sha256"' in path.read_bytes()


def _items_path(result: Path) -> Path:
    plain, packed = result.with_suffix(".jsonl"), result.with_suffix(".jsonl.gz")
    return packed if packed.exists() and not plain.exists() else plain


def probe_path(result: Path) -> Path:
    return result.with_suffix(".safetensors")


def replies_path(result: Path, overwrite: bool = False) -> Path:
    """Where a server's replies are kept until the result is saved. To overwrite is to ask anew."""
    return result.with_suffix(".anew.replies" if overwrite else ".replies")


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(folder, error) from error


def save_result(result: Result, path: Path, overwrite: bool, packed: bool = False) -> Result:
    """The JSON file appears last and whole, so a result that can be found is complete."""
    items = "".join(json.dumps(item, allow_nan=False) + "\n" for item in result.items).encode()
    summary = result.to_dict() | {"items_sha256": hashlib.sha256(items).hexdigest()}
    content = (json.dumps(summary, indent=1, allow_nan=False) + "\n").encode()
    items_path = path.with_suffix(".jsonl.gz" if packed else ".jsonl")
    items = gzip.compress(items, mtime=0) if packed else items
    with _writing(path.parent):
        if path.exists() and not overwrite:
            return load_result(path)  # another run has just finished the same job
        # Both are on disk before the old result goes, so a full disk loses nothing.
        staged = _stage(items_path, items), _stage(path, content)
        path.unlink(missing_ok=True)
        staged[0].replace(items_path)
        staged[1].replace(path)
    return replace(result, path=path)


def load_result(
    path: str | os.PathLike[str],
    remedy: str = "Name a .json file that `run` saved, with its .jsonl beside it.",
) -> Result:
    """Read a saved result and its per-item records."""
    path = Path(path).expanduser()
    try:
        summary = dict(json.loads(path.read_bytes()))
        if (schema := summary.pop("schema")) > SCHEMA:
            raise BenchError(f"{path} has schema {schema}. Upgrade ellipsis-bench to read it.")
        lines = _read_items(_items_path(path)).splitlines()
        # Hashed line by line, so that a checkout that changes line endings does no harm.
        if hashlib.sha256(b"\n".join([*lines, b""])).hexdigest() != summary.pop("items_sha256"):
            raise ValueError("its items are not the ones that it was saved with")
        return Result(**summary, items=json.loads(b"[%b]" % b",".join(lines)), path=path)
    except BenchError:
        raise
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise BenchError(f"The result {path} cannot be read: {error}. {remedy}") from error


def load_summary(path: Path) -> Result:
    """A result that we ship, without its records, which take far longer to read."""
    summary = json.loads(path.read_bytes())
    del summary["schema"], summary["items_sha256"]
    return Result(**summary, items=[], path=path)


def _read_items(path: Path) -> bytes:
    if path.suffix != ".gz":
        return path.read_bytes()
    with gzip.open(path) as file:
        content = file.read(MAX_UNPACKED)
        if file.read(1):
            raise ValueError(f"its items unpack to over {MAX_UNPACKED // 10**6} MB")
    return content


def write_whole(path: Path, content: bytes) -> None:
    with _writing(path.parent):
        _stage(path, content).replace(path)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    """Lock a model's folder, and afterwards remove partial files, even a killed run's."""
    try:
        with FileLock(folder / ".lock"):
            try:
                yield
            finally:
                for partial in folder.glob(".*.partial"):
                    partial.unlink()
    except OSError as error:
        raise _unwritable(folder, error) from error


def _stage(path: Path, content: bytes) -> Path:
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return partial


def _unwritable(folder: Path, error: OSError) -> BenchError:
    return BenchError(f"Cannot write to {folder}: {error.strerror}. Name another folder with -o.")
