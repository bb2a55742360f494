"""The English sets as Hugging Face datasets."""

from typing import Any

from ellie_dataset.upstream.pinned import DataDir


def load(
    name: str = "ellie",
    *,
    streaming: bool = False,
    data_dir: DataDir = None,
    seed: int = 0,
    cache_dir: str | None = None,
    **dials: int,
) -> Any:
    """A `Dataset`, or an `IterableDataset` if streaming.

    `name` is "ellie" (corrected), "original", one of ELLie's roles, or a bundled set. "hard" is the
    hard level of "antecedents", and takes the `dials` clauses, aside and links.
    """
    from ellie_dataset.hub.builder import EnglishBuilder  # noqa: PLC0415 (GPU hosts lack datasets)

    builder = EnglishBuilder(name, data_dir, seed, cache_dir, **dials)
    if streaming:
        return builder.as_streaming_dataset("test")
    builder.download_and_prepare()
    return builder.as_dataset("test")
