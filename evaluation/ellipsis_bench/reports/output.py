"""Put generated files in a folder, never over a file that we did not write."""

import hashlib
import json
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ellipsis_bench.errors import BenchError
from ellipsis_bench.paths import Folder

MANIFEST = "ellipsis-bench.json"  # the hash of every other file that we wrote in a folder


def write_folder(
    folder: Folder, files: Mapping[str, bytes], command: str, keep: tuple[str, ...] = ()
) -> Path:
    """Also removes what the command wrote there before and would no longer write.

    Files whose names start with one of `keep` stay, and remain the command's to replace.
    """
    target, name = Path(folder).expanduser(), manifest_name(command)
    with staging(target) as scratch:
        stage(scratch, files, name)
        earlier = manifest(target, name).items()
        kept = {
            file: hashed for file, hashed in earlier if file.startswith(keep) and file not in files
        }
        check_replaceable(target, scratch, name, kept)
        move_in(target, scratch, name, kept)
    return target


def manifest_name(command: str) -> str:
    """Each command has its own, so that several can write to one folder."""
    return f".ellipsis-bench-{command}.json"


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """A scratch folder from which files can be moved into the target in one step."""
    try:
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target, prefix=".staging-") as scratch:
            yield Path(scratch)
    except OSError as error:
        raise BenchError(f"Cannot write to {target}: {error}. Name another folder.") from error


def stage(folder: Path, files: Mapping[str, bytes], listing: str = MANIFEST) -> None:
    """Write the files, and then a manifest of all that the folder holds."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    hashes = {name: sha256(path) for name, path in files_in(folder).items()}
    (folder / listing).write_bytes(json.dumps(hashes, indent=1).encode() + b"\n")


def files_in(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


def manifest(folder: Path, listing: str = MANIFEST) -> dict[str, str]:
    try:
        hashes = dict(json.loads((folder / listing).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}
    inside = folder.resolve()
    return {n: h for n, h in hashes.items() if (folder / n).resolve().is_relative_to(inside)}


def check_replaceable(
    old: Path, new: Path, listing: str = MANIFEST, kept: Collection[str] = ()
) -> None:
    """Refuse to replace or remove a file that matches neither the old manifest nor the new."""
    before, after = manifest(old, listing), manifest(new, listing)
    for name in (before | after).keys() - {*kept}:
        path = old / name
        if path.exists() and sha256(path) not in (before.get(name), after.get(name)):
            raise BenchError(
                f"{path} is not as this command left it. Move it, or name another folder."
            )


def move_in(old: Path, new: Path, listing: str = MANIFEST, kept: Collection[str] = ()) -> None:
    before, after = manifest(old, listing), manifest(new, listing)
    if kept:
        (new / listing).write_text(
            json.dumps(after | {name: before[name] for name in kept}, indent=1)
        )
    for name in before.keys() - after.keys() - {*kept}:
        (old / name).unlink(missing_ok=True)
    # `datasets` keys its cache on README.md, so that must not change before the data does.
    for name in [*sorted(after, key=lambda name: name == "README.md"), listing]:
        (old / name).parent.mkdir(parents=True, exist_ok=True)
        (new / name).replace(old / name)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
