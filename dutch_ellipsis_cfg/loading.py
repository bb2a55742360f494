"""Generated sentences as a Hugging Face dataset."""

from pathlib import Path
from typing import Any

from dutch_ellipsis_cfg.credit import PRESET_SIZE


def load(
    grammar: str | Path = "vp",
    depth: int = 2,
    size: int = PRESET_SIZE,
    seed: int = 0,
    lexicon: str | Path | None = None,
    *,
    streaming: bool = False,
    cache_dir: str | None = None,
) -> Any:
    """The sentences of `generate` as a `Dataset`, or an `IterableDataset` if streaming."""
    from dutch_ellipsis_cfg.builder import DutchBuilder  # noqa: PLC0415 (GPU hosts lack datasets)

    builder = DutchBuilder(grammar, depth, size, seed, lexicon, cache_dir)
    if not streaming:
        builder.download_and_prepare()
    return builder.as_streaming_dataset("test") if streaming else builder.as_dataset("test")
