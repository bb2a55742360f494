"""Ask the Hub for a repository's files, and say why if it gives none."""

from contextlib import suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants, errors

from ellipsis_bench.errors import BenchError

REFUSALS = {
    401: "the Hub refused the token (401). Run `hf auth login`, or unset HF_TOKEN.",
    403: "the Hub denied access to it (403). Use a token that may read it, or ask its owner.",
    429: "the Hub is limiting requests (429). Wait a few minutes, or run `hf auth login`.",
}
FAILURES = (OSError, errors.HFValidationError, errors.EntryNotFoundError)

# Mirrors have their users set decades, to mean never. The client then fails on any new connection,
# as the system cannot wait for over 24 days.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)


def download(name: str, revision: str | None, *files: str) -> Path | None:
    """The first of these files that the repository has."""
    try:
        for file in files:
            known = huggingface_hub.try_to_load_from_cache(name, file, revision=revision)
            try:
                return Path(huggingface_hub.hf_hub_download(name, file, revision=revision))
            except errors.LocalEntryNotFoundError:
                if known is None:  # and not a file that the cache knows to be missing
                    raise
            except errors.RemoteEntryNotFoundError:
                continue
    except FAILURES as error:
        raise BenchError(f"{name} is not a folder, and {_cause(error, revision)}") from error
    return None


def listing(name: str, revision: str | None) -> list[str]:
    """Offline, or on a mirror that lists nothing, these are the files in the cache."""
    with suppress(Exception):  # the client's HTTP library has errors of its own
        return huggingface_hub.list_repo_files(name, revision=revision)
    try:
        folder = Path(huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=[]))
    except FAILURES as error:
        raise BenchError(
            f"{name} has no config.json on the Hub, or no GGUF file that can be listed "
            f"({type(error).__name__}). Name such a file as {name}/FILE.gguf."
        ) from error
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*")]


def _cause(error: BaseException, revision: str | None) -> str:
    if isinstance(error, errors.GatedRepoError):
        return "is gated on the Hub. Accept its terms on its page there, and run `hf auth login`."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"has no revision {revision!r} on the Hub. Its page there lists its branches."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            "the Hub has no such model. Check the spelling; if it is private, run `hf auth login`."
        )
    if constants.HF_HUB_OFFLINE:
        return "is not in the cache. Unset HF_HUB_OFFLINE to download it."
    # The client looks in its cache after a refusal, and keeps the refusal as the cause.
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    if status := next((r.status_code for r in responses if r is not None), None):
        return REFUSALS.get(status, f"the Hub answered with status {status}. Try again later.")
    return f"the Hub cannot be reached ({type(error).__name__}). Check the connection."
