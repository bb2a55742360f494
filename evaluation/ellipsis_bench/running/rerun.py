"""Know a model by its saved results, so that a rerun need not import torch."""

__lazy_modules__ = ["ellipsis_bench.models.local.hub"]

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelInfo, ModelOptions, dtype_name
from ellipsis_bench.models.folders import folder_digest, folder_name
from ellipsis_bench.models.local.hub import download
from ellipsis_bench.results import store
from ellipsis_bench.tasks.job import Job


def saved_model(
    model: Any, options: ModelOptions, folder: Path, label: str | None, jobs: Sequence[Job]
) -> ModelInfo | None:
    """The model's description, if every job has a result on the weights that it names today.

    An adapter, a quantized model or one that does not fit in float32 is never found here.
    """
    if not isinstance(model, str | os.PathLike) or options.base_url:
        return None
    path = Path(model).expanduser()
    if path.is_file() or (path.exists() and options.revision):
        return None
    name = folder_name(path) if path.exists() else os.fspath(model)
    label, dtype = (label or name).strip(), dtype_name(options.dtype or "float32")
    candidates: set[ModelInfo] = set()
    for file in store.result_files(folder / store.file_name(label)):
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(file.read_bytes())
            info = ModelInfo(label, saved["kind"], saved["revision"], dtype, saved["parameters"])
            candidates.add(info)
    whole = [info for info in candidates if all(_is_saved(job, info, folder) for job in jobs)]
    version = _version(name, path, options.revision) if whole else None
    return next((replace(info, name=name) for info in whole if info.revision == version), None)


def _is_saved(job: Job, info: ModelInfo, folder: Path) -> bool:
    signature = job.fitted(info.kind).signature(info)
    return store.result_path(folder, info.name, info.revision, job.task.name, signature).exists()


def _version(name: str, path: Path, revision: str | None) -> str | None:
    if path.exists():
        return folder_digest(path)
    with suppress(BenchError):  # the full search will give the cause
        if config := download(name, revision, "config.json"):
            return config.parent.name  # the cache keeps a file in snapshots/<commit>/
    return None
