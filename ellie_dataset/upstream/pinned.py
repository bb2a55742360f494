"""Other people's files, from a local folder or from their repository at a pinned commit."""

__lazy_modules__ = ["requests"]

import hashlib
import os
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import requests

from ellie_dataset.errors import DataError

DataDir = str | os.PathLike[str] | None

BASE_URL = "https://raw.githubusercontent.com/"
TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Upstream:
    name: str
    repository: str
    commit: str
    folder: str  # where the files lie in a data folder and in the cache
    sha256: dict[str, str]  # of each file
    subfolder: str = ""  # where the files lie in the repository
    error: type[ValueError] = DataError

    def read(self, file: str, data_dir: DataDir = None) -> str:
        return self.path(file, data_dir).read_bytes().decode("utf-8")

    def path(self, file: str, data_dir: DataDir = None) -> Path:
        """Where to read a file that has its pinned hash."""
        folder = data_dir or os.environ.get("ELLIPSIS_BENCH_DATA")
        return self._local(file, Path(folder).expanduser()) if folder else self._download(file)

    def _failure(self, cause: str) -> ValueError:
        return self.error(
            f"{cause} Put a copy of github.com/{self.repository}/{self.subfolder} at commit "
            f"{self.commit[:7]} in DIR/{self.folder}, and pass --data-dir DIR or set "
            "ELLIPSIS_BENCH_DATA=DIR."
        )

    def _local(self, file: str, folder: Path) -> Path:
        path = folder / self.folder / file
        try:
            content = path.read_bytes()
        except OSError as error:
            raise self._failure(f"Cannot read {path}: {error.strerror}.") from error
        if hashlib.sha256(content).hexdigest() != self.sha256[file]:
            raise self._failure(
                f"{path} is not the file that {self.name}'s authors released: its SHA-256 differs, "
                "as it does after an edit or a change of line endings."
            )
        return path

    def _download(self, file: str) -> Path:
        import pooch  # noqa: PLC0415 (GPU hosts lack it)

        url = f"{BASE_URL}{self.repository}/{self.commit}/{self.subfolder}{file}"
        try:
            path = pooch.retrieve(
                url,
                known_hash=self.sha256[file],
                fname=Path(file).name,
                path=pooch.os_cache("ellipsis-bench") / self.folder / self.commit,
                downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
            )
        except ValueError as error:
            raise self._failure(f"{url} lacks the pinned SHA-256, and was discarded.") from error
        except requests.RequestException as error:
            raise self._failure(
                f"Cannot download {self.name} from {url} ({type(error).__name__}). "
                "Try again with a connection, or work offline."
            ) from error
        except OSError as error:
            raise self._failure(f"Cannot cache {self.name}: {error}.") from error
        return Path(path)


def pinned_sources() -> dict[str, Upstream]:
    """The sources that pins.toml lists, by folder."""
    pins = tomllib.loads((files(__package__) / "pins.toml").read_text("utf-8"))
    return {folder: Upstream(folder=folder, **fields) for folder, fields in pins.items()}
