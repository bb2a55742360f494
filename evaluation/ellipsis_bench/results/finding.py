"""Find saved results by path or by model name, among a user's own and those that we ship."""

import os
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from ellipsis_bench.errors import BenchError
from ellipsis_bench.naming import RESULTS, folder_name
from ellipsis_bench.results.choosing import identity
from ellipsis_bench.results.result import Result
from ellipsis_bench.results.store import file_name, load_result, result_files

Source = Result | str | os.PathLike[str]  # a result, its file, a folder of them, or a model's name
Sources = Source | Iterable[Source]


def bundled_folder() -> Path:
    return Path(str(files("ellipsis_bench.results.bundled")))


def listed(sources: Sources) -> list[Source]:
    return [sources] if isinstance(sources, Result | str | os.PathLike) else list(sources)


def located(sources: Sources, folders: Iterable[Path] = (RESULTS,)) -> Iterator[Result | Path]:
    """Files stay unread where they can, so that a caller need not hold them all at once.

    A model's name is looked up in `folders`, and the first that has it gives its revision.
    """
    for source in listed(sources):
        if isinstance(source, Result):
            yield source
            continue
        path = Path(source).expanduser()
        # A model's own folder holds no results, but has the name that they are saved under.
        found = [path] if path.is_file() else result_files(path) or _named(source, folders)
        if not found:
            raise BenchError(
                f"There are no results in or for {source}. Name a model that `run` has evaluated, "
                "a results folder, or a result's .json file."
            )
        yield from found


def find_results(sources: Sources, folders: Iterable[Path] = (RESULTS,)) -> list[Result]:
    return [loaded(found) for found in located(sources, folders)]


def loaded(found: Result | Path) -> Result:
    return found if isinstance(found, Result) else load_result(found)


def _named(source: str | os.PathLike[str], folders: Iterable[Path]) -> list[Result]:
    name, _, version = os.fspath(source).partition("@")
    name = folder_name(Path(name)) if Path(name).is_dir() else name
    found: list[Result] = []
    for folder in folders:
        saved = map(load_result, result_files(folder.expanduser() / file_name(name)))
        known = set(map(identity, found))
        named = (r for r in saved if r.model == name and _is_version(r, version))
        found += [result for result in named if not known or identity(result) in known]
    return found


def _is_version(result: Result, version: str) -> bool:
    return version == (result.ref or "main") or result.revision.removeprefix("sha256:").startswith(
        version
    )
