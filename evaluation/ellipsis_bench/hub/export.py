"""Put Hub-format repositories in a folder, never over a file that we did not write."""

import json
import logging
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import dutch_ellipsis_cfg
import ellie_dataset
from ellipsis_bench.errors import BenchError
from ellipsis_bench.hub.repositories import DATASETS, DUTCH, builders, sha256, write_dataset

log = logging.getLogger(__name__)

MANIFEST = "ellipsis-bench.json"  # the hash of every other file that we wrote in a repository


def export(
    folder: str | os.PathLike[str],
    names: Iterable[str] | None = None,
    *,
    data_dir: Path | None = None,
    **dutch: Any,
) -> list[Path]:
    """Write each dataset to `folder/<name>`. `dutch` is passed to the Dutch generator."""
    target = Path(folder).expanduser()
    if unknown := dutch.keys() - {"grammar", "depth", "size", "seed", "lexicon"}:
        raise BenchError(f"There is no option {unknown.pop()!r}.")
    datasets = _available(names, data_dir, dutch)
    if dutch and DUTCH not in datasets:
        raise BenchError(f"Only {DUTCH} takes a {next(iter(dutch))}. Export that, or leave it out.")
    try:
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target, prefix=".export-") as scratch:
            staged = [Path(scratch, name) for name in datasets]
            for new in staged:
                write_dataset(new, datasets[new.name])
                write_manifest(new)
            for new in staged:
                _check_replaceable(target / new.name, new)
            for new in staged:
                _move_in(target / new.name, new)
    except OSError as error:
        raise BenchError(f"Cannot export to {target}: {error}. Name another folder.") from error
    return [target / name for name in datasets]


def write_manifest(repository: Path) -> None:
    paths = sorted(path for path in repository.rglob("*") if path.is_file())
    hashes = {path.relative_to(repository).as_posix(): sha256(path) for path in paths}
    (repository / MANIFEST).write_bytes(json.dumps(hashes, indent=1).encode() + b"\n")


def _available(
    names: Iterable[str] | None, data_dir: Path | None, dutch: dict[str, Any]
) -> dict[str, list[Any]]:
    datasets = {}
    for name in DATASETS if names is None else [names] if isinstance(names, str) else names:
        if name not in DATASETS:
            raise BenchError(f"There is no dataset {name!r}. There are {', '.join(DATASETS)}.")
        try:
            datasets[name] = builders(name, data_dir, dutch)
        except dutch_ellipsis_cfg.DataError as error:
            raise BenchError(str(error)) from error
        except ellie_dataset.DataError as error:
            if names is not None:
                raise BenchError(str(error)) from error
            log.warning("Leaving out the dataset %s. %s", name, error)
    return datasets


def _manifest(repository: Path) -> dict[str, str]:
    try:
        hashes = dict(json.loads((repository / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    inside = repository.resolve()
    return {n: h for n, h in hashes.items() if (repository / n).resolve().is_relative_to(inside)}


def _check_replaceable(old: Path, new: Path) -> None:
    """Each file that would be replaced or removed must be as we wrote it, or as we would."""
    before, after = _manifest(old), _manifest(new)
    if old.exists() and not before and (old.is_file() or any(old.iterdir())):
        raise BenchError(f"{old} exists and is not an export. Move it, or name another folder.")
    for name in before | after:
        path = old / name
        if path.exists() and sha256(path) not in (before.get(name), after.get(name)):
            raise BenchError(f"{path} is not as it was exported. Move it, or name another folder.")


def _move_in(old: Path, new: Path) -> None:
    before, after = _manifest(old), _manifest(new)
    if not before:
        if old.exists():
            old.rmdir()
        new.rename(old)
        return
    for name in before.keys() - after.keys():
        (old / name).unlink(missing_ok=True)
    # The card comes after the data, since it is the cache key under which the data is stored.
    for name in [*sorted(after, key=lambda name: name == "README.md"), MANIFEST]:
        (old / name).parent.mkdir(exist_ok=True)
        (new / name).replace(old / name)
