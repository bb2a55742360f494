"""The results folder, which is also the cache of finished work."""

import hashlib
import json
import os
import re
import tempfile
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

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


def save_result(result: Result, path: Path) -> Result:
    """The JSON file appears last and whole, so a result that can be found is complete."""
    items = "".join(json.dumps(item, allow_nan=False) + "\n" for item in result.items).encode()
    summary = result.to_dict() | {"items_sha256": hashlib.sha256(items).hexdigest()}
    write_whole(path.with_suffix(".jsonl"), items)
    write_whole(path, (json.dumps(summary, indent=1, allow_nan=False) + "\n").encode())
    return replace(result, path=path)


def load_result(path: str | os.PathLike[str]) -> Result:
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
        raise BenchError(
            f"The result {path} cannot be read: {error}. Delete it, or run with --overwrite."
        ) from error


def write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise _unwritable(path.parent, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _unwritable(folder: Path, error: OSError) -> BenchError:
    return BenchError(f"Cannot write to {folder}: {error.strerror}. Name another folder with -o.")
