"""Finding the pinned Universal Dependencies files: in a local folder, or else by download."""

import hashlib
import os
from pathlib import Path

from .errors import DataError

DATA_VARIABLE = "ELLIPSIS_BENCH_DATA"
BASE_URL = "https://raw.githubusercontent.com/UniversalDependencies"

# Release 2.16 of both treebanks, CC BY-SA 4.0 (van Noord et al. 2013; Bouma and van Noord 2017).
_ALPINO = "UD_Dutch-Alpino/b323b32cdd66ef2a9c7c86ed078620e103e078dc"
_LASSY = "UD_Dutch-LassySmall/c8c1dce99de3fd7f22927f0d5bc826d28a99cd10"
PINNED = {
    f"{_ALPINO}/nl_alpino-ud-dev.conllu": (
        "3d6ad878d8b7b362fd756da22ae230951233be1e5596743af772150c89ba346d"
    ),
    f"{_ALPINO}/nl_alpino-ud-test.conllu": (
        "f5b5000fcbb6745d42f7cccf3986bb2550f9b56a171b0d4808fb45d2df7972a2"
    ),
    f"{_LASSY}/nl_lassysmall-ud-dev.conllu": (
        "5e756efff04efc3f410778dab0d0a2c151b1d1507c98a054af7fc208e722f458"
    ),
    f"{_LASSY}/nl_lassysmall-ud-test.conllu": (
        "26e0e40c67e80fbe9f905fb1fe952dc609bd6c1a6c82dbcb3079ae474a01e8f3"
    ),
}


def pinned_files(data_dir: str | Path | None = None) -> list[Path]:
    """The paths of the four files, each checked against its hash."""
    folder = data_dir or os.environ.get(DATA_VARIABLE)
    if folder:
        return [
            _check(Path(folder).expanduser(), source, sha256) for source, sha256 in PINNED.items()
        ]
    return [_download(source, sha256) for source, sha256 in PINNED.items()]


def _check(folder: Path, source: str, sha256: str) -> Path:
    path = folder / "ud" / Path(source).name
    remedy = f"Save {BASE_URL}/{source} there, or name no data folder to have it downloaded."
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. {remedy}") from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise DataError(f"{path} does not have the pinned SHA-256. {remedy}")
    return path


def _download(source: str, sha256: str) -> Path:
    import pooch

    url, cache = f"{BASE_URL}/{source}", pooch.os_cache("ellipsis-bench") / "ud"
    remedy = f"Try again, or set {DATA_VARIABLE} to a folder that holds the file under ud/."
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", Path(source).name, cache))
    except OSError as error:  # which the errors of requests are too
        cause = type(error).__name__
        raise DataError(f"Cannot download {url} into {cache} ({cause}). {remedy}") from error
    except ValueError as error:
        raise DataError(f"The download of {url} lacks the pinned SHA-256. {remedy}") from error
