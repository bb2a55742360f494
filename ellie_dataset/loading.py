"""The English sets as Hugging Face datasets."""

from typing import Any

from ellie_dataset.upstream import DataDir


def load(
    name: str = "ellie",
    *,
    streaming: bool = False,
    data_dir: DataDir = None,
    seed: int = 0,
    cache_dir: str | None = None,
) -> Any:
    """A `Dataset`, or an `IterableDataset` if streaming.

    `name` is "ellie" (corrected), "original", one of ELLie's roles, or a bundled set.
    """
    from ellie_dataset.builder import EnglishBuilder  # the harness runs without `datasets`

    builder = EnglishBuilder(name, data_dir, seed, cache_dir)
    if streaming:
        return builder.as_streaming_dataset("test")
    builder.download_and_prepare()
    return builder.as_dataset("test")
