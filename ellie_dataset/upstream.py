"""Other people's files, from a local folder or from their repository at a pinned commit."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from ellie_dataset.items import DataError

DataDir = str | os.PathLike[str] | None

BASE_URL = "https://raw.githubusercontent.com/"
TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Upstream:
    name: str  # in lower case, its folder in a data folder and in the cache
    repository: str
    commit: str
    sha256: dict[str, str]  # of each file
    subfolder: str = ""  # where the files lie in the repository

    def read(self, file: str, data_dir: DataDir = None) -> str:
        """The text of a file that has its pinned hash."""
        folder = data_dir or os.environ.get("ELLIPSIS_BENCH_DATA")
        content = self._local(file, Path(folder).expanduser()) if folder else self._download(file)
        return content.decode("utf-8")

    @property
    def _remedy(self) -> str:
        return (
            f"Put a copy of github.com/{self.repository}/{self.subfolder} at commit "
            f"{self.commit[:7]} in DIR/{self.name.lower()}, and pass --data-dir DIR or set "
            "ELLIPSIS_BENCH_DATA=DIR."
        )

    def _local(self, file: str, folder: Path) -> bytes:
        path = folder / self.name.lower() / file
        try:
            content = path.read_bytes()
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}. {self._remedy}") from error
        if hashlib.sha256(content).hexdigest() != self.sha256[file]:
            raise DataError(
                f"{path} is not the file that {self.name}'s authors released: its SHA-256 differs, "
                f"as it does after an edit or a change of line endings. {self._remedy}"
            )
        return content

    def _download(self, file: str) -> bytes:
        import pooch  # a tenth of a second that offline runs need not spend
        import requests

        url = f"{BASE_URL}{self.repository}/{self.commit}/{self.subfolder}{file}"
        try:
            path = pooch.retrieve(
                url,
                known_hash=self.sha256[file],
                fname=Path(file).name,
                path=pooch.os_cache("ellipsis-bench") / self.name.lower() / self.commit,
                downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
            )
        except ValueError as error:
            raise DataError(
                f"The download of {url} does not have the pinned SHA-256, and was discarded. "
                + self._remedy
            ) from error
        except requests.RequestException as error:
            raise DataError(
                f"Cannot download {self.name} from {url} ({type(error).__name__}). "
                f"Try again with a connection, or work offline. {self._remedy}"
            ) from error
        except OSError as error:
            raise DataError(f"Cannot cache {self.name}: {error}. {self._remedy}") from error
        return Path(path).read_bytes()
