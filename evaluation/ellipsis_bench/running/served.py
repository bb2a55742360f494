"""What a run on a server needs besides: its model may change, and its replies cost money."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelInfo
from ellipsis_bench.results import store

log = logging.getLogger(__name__)

# The mean gap in nats that a server's own rounding may cause, in half precision and in batches.
SAME_MODEL = 0.05


def told_apart(info: ModelInfo, folder: Path) -> ModelInfo:
    """Models that a server reports alike, but whose samples differ, get revisions of their own."""
    assert info.server is not None
    file = folder / store.file_name(info.name) / f".{store.file_name(info.revision)}.samples"
    seen = json.loads(file.read_bytes()) if file.exists() else []
    sample = info.server["sample"]
    number = next((n for n, other in enumerate(seen) if _alike(sample, other)), len(seen))
    if number == len(seen):
        if seen:
            log.warning("The server's model is not the one that it had before under this name.")
        store.check_writable(file.parent)
        store.write_whole(file, json.dumps([*seen, sample]).encode())
    prefix, _, digest = info.revision.partition(":")
    return replace(info, revision=f"{prefix}:{number}-{digest}") if number else info


def run_on_server[T](lm: Any, task: str, file: Path | None, work: Callable[[], T], shown: Any) -> T:
    """Count the work's requests, and then do it, keeping the replies in the file."""
    with lm.sender.keeping(file):
        total, kept = lm.sender.count(work)
        earlier = f", of which {kept:,} were answered before" * bool(kept)
        log.info("%s takes %s requests%s.", task, f"{total:,}", earlier)
        if file and kept:
            when = datetime.fromtimestamp(file.stat().st_mtime).strftime("%Y-%m-%d %H:%M")
            log.warning("Those are from %s. If the model has changed since, delete %s.", when, file)
        with shown:
            outcome = work()
    if not _alike(lm.offer.sample(), lm.info.server["sample"]):
        aside = file.replace(file.with_suffix(".mixed")) if file and file.exists() else None
        where = f" Its replies, which may be from both, are set aside in {aside}." * bool(aside)
        raise BenchError(
            f"The server's model changed during the run.{where} Run the command again."
        )
    return outcome


def _alike(first: Sequence[float], second: Sequence[float]) -> bool:
    gaps = [abs(a - b) for a, b in zip(first, second, strict=False)]
    return len(first) == len(second) and fmean(gaps or [0]) <= SAME_MODEL
