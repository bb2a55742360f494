"""ELLie's files, from a local folder or from the authors' repository at a pinned commit."""

import csv
import hashlib
import io
import os
from pathlib import Path

from ellie_dataset.items import DataError

DataDir = str | os.PathLike[str] | None

REPOSITORY = "Caput97/ELLie-ellipsis_and_thematic_fit_with_LMs"
COMMIT = "7af8040d5a3313b076f3336ffd77620057e3e71a"
BASE_URL = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}/"
TIMEOUT_SECONDS = 10

PROMPTS = "Task3_Verb_and_dObj_retrieval/ELLie_Prompts.csv"
SENTENCE_SCORES = "outputs_csv/ELLie_with_Sentence_Prob.csv"
FILLER_SCORES = "outputs_csv/ELLie_with_Filler_Prob.csv"
RETRIEVALS = "outputs_csv/Prompts_with_results.csv"
SHA256 = {
    PROMPTS: "9cb7165e17323215a31e5e610d5cb71ab591e0917e2dbdc168e0be6ecca9a6f0",
    SENTENCE_SCORES: "50a746b16e9cd26a3393581a2b68a26bff32e5bb0eee442f50800501b69a0743",
    FILLER_SCORES: "f2e1f86f0eeedf5095499e05ebe987c617dabe602d432a8d5f156e267ed1b02b",
    RETRIEVALS: "d5df449af93f423781c9c3c670dee47d3f658ddd12bf5eb3240dbab5e4bf3d33",
}

REMEDY = (
    f"Put a copy of github.com/{REPOSITORY} at commit {COMMIT[:7]} in DIR/ellie, "
    "and pass --data-dir DIR or set ELLIPSIS_BENCH_DATA=DIR."
)


def read_table(name: str, data_dir: DataDir = None) -> list[dict[str, str]]:
    """The rows of one of the authors' CSV files, checked against its pinned hash."""
    folder = data_dir or os.environ.get("ELLIPSIS_BENCH_DATA")
    content = _read_local(name, Path(folder).expanduser()) if folder else _download(name)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8"), newline="")))


def _read_local(name: str, folder: Path) -> bytes:
    path = folder / "ellie" / name
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read ELLie's file {path}: {error.strerror}. {REMEDY}") from error
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise DataError(
            f"{path} is not the file that ELLie's authors released: its SHA-256 differs, as it "
            f"does after an edit or a change of line endings. {REMEDY}"
        )
    return content


def _download(name: str) -> bytes:
    import pooch  # a tenth of a second that offline runs need not spend
    import requests

    url = BASE_URL + name
    try:
        path = pooch.retrieve(
            url,
            known_hash=SHA256[name],
            fname=Path(name).name,
            path=pooch.os_cache("ellipsis-bench") / "ellie" / COMMIT,
            downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
        )
    except ValueError as error:
        raise DataError(
            f"The download of {url} does not have the pinned SHA-256, and was discarded. {REMEDY}"
        ) from error
    except requests.RequestException as error:
        raise DataError(
            f"Cannot download ELLie from {url} ({type(error).__name__}). "
            f"Try again with a connection, or work offline: {REMEDY}"
        ) from error
    except OSError as error:
        raise DataError(f"Cannot cache ELLie: {error}. {REMEDY}") from error
    return Path(path).read_bytes()
