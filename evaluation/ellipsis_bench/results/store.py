"""The results folder, which is also the cache of finished work."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from ellipsis_bench.errors import BenchError
from ellipsis_bench.results.result import SCHEMA, Result


def result_path(folder: Path, model: str, revision: str, task: str, signature: str) -> Path:
    """Results that differ in model or signature never share a path."""
    digest = hashlib.sha256(f"{model}\n{revision}\n{signature}".encode()).hexdigest()[:12]
    subfolder = re.sub(r"[^\w.-]", "_", model.replace("/", "__")).strip(".")
    return folder / subfolder / f"{task}-{digest}.json"


def probe_path(result: Path) -> Path:
    return result.with_suffix(".safetensors")


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(folder, error) from error


def save_result(result: Result, path: Path, overwrite: bool) -> Result:
    """The JSON file appears last and whole, so a result that can be found is complete."""
    items = "".join(json.dumps(item, allow_nan=False) + "\n" for item in result.items).encode()
    summary = result.to_dict() | {"items_sha256": hashlib.sha256(items).hexdigest()}
    content = (json.dumps(summary, indent=1, allow_nan=False) + "\n").encode()
    with _writing(path.parent):
        if path.exists() and not overwrite:
            return load_result(path)  # another run has just finished the same job
        # Both are on disk before the old result goes, so a full disk loses nothing.
        staged = _stage(path.with_suffix(".jsonl"), items), _stage(path, content)
        path.unlink(missing_ok=True)
        staged[0].replace(path.with_suffix(".jsonl"))
        staged[1].replace(path)
    return replace(result, path=path)


def load_result(
    path: str | os.PathLike[str],
    remedy: str = "Name a .json file that `run` saved, with its .jsonl beside it.",
) -> Result:
    """Read a saved result and its per-item records."""
    path = Path(path)
    try:
        summary = dict(json.loads(path.read_bytes()))
        if (schema := summary.pop("schema")) > SCHEMA:
            raise BenchError(f"{path} has schema {schema}. Upgrade ellipsis-bench to read it.")
        lines = path.with_suffix(".jsonl").read_bytes().splitlines()
        # Hashed line by line, so that a checkout that changes line endings does no harm.
        if hashlib.sha256(b"\n".join([*lines, b""])).hexdigest() != summary.pop("items_sha256"):
            raise ValueError("its items are not the ones that it was saved with")
        return Result(**summary, items=[json.loads(line) for line in lines], path=path)
    except BenchError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BenchError(f"The result {path} cannot be read: {error}. {remedy}") from error


def write_whole(path: Path, content: bytes) -> None:
    with _writing(path.parent):
        _stage(path, content).replace(path)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    """One writer at a time in a model's folder, who clears away what a killed one left."""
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
