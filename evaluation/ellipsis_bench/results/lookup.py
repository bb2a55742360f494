"""Find saved results by path or by model name, among a user's own and those that we ship."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.folders import folder_digest, folder_name
from ellipsis_bench.paths import RESULTS, Folder
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.store import file_name, load_result, result_files

Name = Result | str | os.PathLike[str]  # a result, its file, a folder of them, or a model's name
Wanted = Name | Iterable[Name]

WEIGHTS = ("*model*.safetensors", "*model*.bin")


class NoResults(BenchError):
    """Nothing is saved under a name."""


def bundled_folder() -> Path:
    return Path(str(files("ellipsis_bench.results.bundled")))


def is_bundled(found: Result | Path) -> bool:
    path = found.path if isinstance(found, Result) else found
    return bool(path and path.is_relative_to(bundled_folder()))


def located(
    sources: Wanted, results_dir: Folder = RESULTS, or_bundled: bool = False
) -> Iterator[Result | Path]:
    """Files stay unread where they can, so that a caller need not hold them all at once.

    With `or_bundled`, a model that the user has not run is looked up among those that we ship.
    """
    folders = [Path(results_dir).expanduser(), *[bundled_folder()] * or_bundled]
    for source in [sources] if isinstance(sources, Result | str | os.PathLike) else sources:
        yield from (
            [source] if isinstance(source, Result) else _located(Path(source).expanduser(), folders)
        )


def find_results(
    sources: Wanted, results_dir: Folder = RESULTS, or_bundled: bool = False
) -> list[Result]:
    return [loaded(found) for found in located(sources, results_dir, or_bundled)]


def loaded(found: Result | Path) -> Result:
    return found if isinstance(found, Result) else load_result(found)


def _located(path: Path, folders: list[Path]) -> Iterable[Result | Path]:
    results_dir = folders[0]
    if path.is_file() and path.suffix != ".gguf":
        return [path]
    name, _, version = path.as_posix().partition("@")
    if path.exists():
        name, version = path.as_posix(), ""
    if Path(name).is_file() or any(f for pattern in WEIGHTS for f in Path(name).glob(pattern)):
        return _of_folder(Path(name), version, results_dir)
    if len(packed := [*Path(name).glob("*.gguf")]) == 1 and not result_files(path):
        return _of_folder(packed[0], version, results_dir)
    if paths := result_files(path):
        return paths
    for folder in folders:
        if found := _named(name, version, folder):
            return found
    if similar := _similar(name, folders):
        raise NoResults(f"There are no results for {path}. Did you mean {' or '.join(similar)}?")
    raise NoResults(
        f"There are no results in or for {path}. Name a model that `run` has evaluated, "
        "a results folder, or a result's .json file."
    )


def _of_folder(folder: Path, version: str, results_dir: Path) -> list[Result]:
    """The results for the weights now in a folder or GGUF file, by whatever name."""
    name, revision = folder_name(folder), f"sha256:{version}" if version else _revision(folder)
    paths = dict.fromkeys([*result_files(results_dir), *result_files(folder)])
    saved = [load_result(path) for path in paths if f'"{revision}'.encode() in path.read_bytes()]
    saved.sort(key=lambda result: result.model == name)
    distinct = {(r.revision, r.signature): replace(r, model=name) for r in saved}
    if not distinct:
        raise NoResults(
            f"There are no results in {results_dir} for the weights that {folder} holds now. "
            "Evaluate it with `run`, or name the .json files of its earlier results."
        )
    return list(distinct.values())


def _revision(folder: Path) -> str:
    """The start of a folder's revision. An adapter's includes its base's, if that is local."""
    try:
        base = json.loads((folder / "adapter_config.json").read_bytes())["base_model_name_or_path"]
        base = Path(base).expanduser()
    except (OSError, ValueError, KeyError, TypeError):
        return folder_digest(folder)
    return folder_digest(folder) + (f"+{folder_digest(base)}" if base.is_dir() else "")


def _named(name: str, version: str, results_dir: Path) -> list[Result]:
    """A local model also matches by the end of its name: `final` finds `run/final`."""
    folders = sorted(results_dir.glob(f"*{file_name(name)}")) if file_name(name) else []
    saved = [load_result(path) for folder in folders for path in result_files(folder)]
    found = [result for result in saved if result.model == name] or [
        result for result in saved if result.is_local and result.model.endswith(f"/{name}")
    ]
    return [
        result
        for result in found
        if version == (result.ref or "main") or result.bare_revision.startswith(version)
    ]


def _similar(name: str, folders: list[Path]) -> list[str]:
    """The models whose last name this is, in any letter case."""
    wanted = file_name(name.rpartition("/")[2]).lower()
    own = (each for folder in folders for each in sorted(folder.glob("*")))
    alike = (
        result_files(each)[:1] for each in own if each.name.lower().rpartition("__")[2] == wanted
    )
    return sorted({load_result(path).model for paths in alike for path in paths} - {name})[:5]
