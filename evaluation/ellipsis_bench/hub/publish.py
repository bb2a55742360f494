"""Upload the datasets, metrics and leaderboard to the Hub: one commit for each repository."""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, HfApi, errors, get_token

from ellipsis_bench.errors import BenchError
from ellipsis_bench.hub.export import export
from ellipsis_bench.hub.repositories import DATASETS, write_leaderboard
from ellipsis_bench.reports.output import MANIFEST, files_in
from ellipsis_bench.version import TAG
from ellipsis_metrics.loading import MODULES

LEADERBOARD = "leaderboard"
NAMES = (*DATASETS, *MODULES, LEADERBOARD)
NEW_REPOSITORY = {".gitattributes", "README.md", "index.html", "style.css"}  # the Hub creates these


@dataclass(frozen=True)
class Upload:
    repo_id: str
    repo_type: str
    folder: Path
    private: bool
    tag: str | None = TAG  # a leaderboard has none, as it grows between versions

    def __str__(self) -> str:
        access = "private" if self.private else "public"
        return f"{self.repo_type} {self.repo_id} ({', '.join(filter(None, (access, self.tag)))})"

    @property
    def where(self) -> dict[str, Any]:
        return {"repo_id": self.repo_id, "repo_type": self.repo_type}


def publish(
    owner: str,
    names: Iterable[str] | None = None,
    *,
    data_dir: Path | None = None,
    results: Sequence[str] = (),
    private: bool = False,
    public_ellie: bool = False,
    dry_run: bool = False,
) -> Iterator[str]:
    """Yields a line for each repository. A dry run contacts no Hub.

    The leaderboard has the results that we ship, and a user's own only if `results` names them.
    """
    if not re.fullmatch(r"\w[\w.-]*", owner):
        raise BenchError(
            f"{owner!r} is not a name on the Hub. Give the user or organisation alone."
        )
    wanted = list(NAMES if names is None else names)
    if unknown := [name for name in wanted if name not in NAMES]:
        raise BenchError(f"There is no {unknown[0]!r}. There are {', '.join(NAMES)}.")
    if results and LEADERBOARD not in wanted:
        raise BenchError(f"Only the {LEADERBOARD} takes results. Add it to --only.")
    if not (dry_run or get_token()):
        raise BenchError("There is no Hub token. Run `hf auth login`, or set HF_TOKEN.")
    with tempfile.TemporaryDirectory() as scratch:
        # With no names, `export` leaves out a dataset that cannot be downloaded.
        exported = None if names is None else [name for name in wanted if name != LEADERBOARD]
        uploads = []
        for folder in export(scratch, exported, data_dir=data_dir):
            unlicensed = folder.name == "ellie" and not public_ellie
            kind = "dataset" if folder.name in DATASETS else "space"
            uploads.append(Upload(f"{owner}/{folder.name}", kind, folder, private or unlicensed))
        if LEADERBOARD in wanted:
            write_leaderboard(folder := Path(scratch, LEADERBOARD), results)
            repo_id = f"{owner}/ellipsis-bench-{LEADERBOARD}"
            uploads.append(Upload(repo_id, "space", folder, private, tag=None))
        if dry_run:
            for upload in uploads:
                yield f"Would publish {upload}: {', '.join(files_in(upload.folder))}"
        else:
            yield from _upload_all(uploads)


def _upload_all(uploads: list[Upload]) -> Iterator[str]:
    api = HfApi()
    try:
        # Check every repository before uploading to any.
        done = [_is_published(api, upload) for upload in uploads]
        for upload, published in zip(uploads, done, strict=True):
            if not published:
                _upload(api, upload)
            yield f"{'Already published' if published else 'Published'} {upload}"
    except BenchError:
        raise
    except Exception as error:  # huggingface_hub also raises its HTTP library's errors
        raise BenchError(
            f"Publishing stopped: {' '.join(str(error).split())} "
            "What is tagged is complete; run the same command again to carry on."
        ) from error


def _is_published(api: HfApi, upload: Upload) -> bool:
    """Whether the Hub has the same files already, under the upload's tag if it has one."""
    try:
        info = api.repo_info(**upload.where)
    except errors.RepositoryNotFoundError:
        return False
    if upload.private and not info.private:
        raise BenchError(
            f"{upload.repo_id} already exists and is public, but was to be private. Make it "
            "private on the Hub or, for ELLie with its authors' leave, pass --public-ellie."
        )
    if info.private and not upload.private:
        raise BenchError(
            f"{upload.repo_id} already exists and is private, but was to be public. Make it public "
            "on the Hub, or pass --private."
        )
    paths = {file.path for file in api.list_repo_tree(**upload.where)}
    if MANIFEST not in paths and paths - NEW_REPOSITORY:
        raise BenchError(
            f"{upload.repo_id} already exists, with files that are not ours. Rename it on the Hub, "
            "or leave it out with --only."
        )
    if not upload.tag:
        return _has_same_files(api, upload)
    if TAG not in [tag.name for tag in api.list_repo_refs(**upload.where).tags]:
        return False
    if not _has_same_files(api, upload):
        raise BenchError(
            f"{upload.repo_id} already has the tag {TAG}, on other files. A tag is never moved, "
            "since people cite it: publish a new version."
        )
    return True


def _has_same_files(api: HfApi, upload: Upload) -> bool:
    """A dataset's card has the hash of its rows, so the bytes of its data files do not matter."""
    tree = api.list_repo_tree(**upload.where, revision=upload.tag)
    theirs = {file.path: getattr(file, "blob_id", None) for file in tree}
    ours = {
        p.name: p.read_bytes()
        for p in upload.folder.iterdir()
        if p.is_file() and p.name != MANIFEST
    }
    return all(
        theirs.get(name)
        == hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()  # as git
        for name, content in ours.items()
    )


def _upload(api: HfApi, upload: Upload) -> None:
    sdk = "static" if upload.repo_type == "space" else None
    api.create_repo(**upload.where, private=upload.private, exist_ok=True, space_sdk=sdk)
    additions = [CommitOperationAdd(name, path) for name, path in files_in(upload.folder).items()]
    commit = api.create_commit(
        **upload.where, operations=additions, commit_message=f"ellipsis-bench {TAG}"
    )
    if upload.tag:
        api.create_tag(**upload.where, tag=TAG, revision=commit.oid)
