"""The hidden states of two kinds of span, kept on disk and read back a layer at a time."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.encoder import Encoder
from ellipsis_bench.models.types import Advance, Span, ignore

Link = tuple[int, int]


class Marked(Protocol):
    """A text with two lists of spans, and the links that hold from the first to the second."""

    @property
    def text(self) -> str: ...
    @property
    def verbs(self) -> Sequence[Span]: ...
    @property
    def nouns(self) -> Sequence[Span]: ...
    @property
    def links(self) -> Collection[Link]: ...


@dataclass(frozen=True)
class Features:
    folder: Path
    width: int
    device: str
    rows: list[tuple[list[range], list[range]]]  # of each text's verbs and nouns, in a layer's file
    texts: Sequence[Marked]

    def layer(self, layer: int) -> Tensor:
        states = np.fromfile(self.folder / str(layer), dtype=np.float32)
        return torch.from_numpy(states).view(-1, self.width).to(self.device)


@contextmanager
def stored_features(
    encoder: Encoder, texts: Sequence[Marked], layers: Collection[int], advance: Advance = ignore
) -> Iterator[Features]:
    """Encode each text once. The files last until the block ends."""
    encoded = encoder.tokenizer.encode([text.text for text in texts])
    sequences = [
        encoder.capacity.checked(i, text.text, encoder.prefix + text.ids + encoder.tokenizer.suffix)
        for i, text in enumerate(encoded)
    ]
    rows: list[tuple[list[range], list[range]]] = [([], []) for _ in texts]
    with tempfile.TemporaryDirectory(prefix="ellipsis-bench-") as name:
        folder, written = Path(name), 0
        for batch, states in encoder.hidden_states(sequences):
            kept: list[tuple[int, int]] = []
            for row, index in enumerate(batch):
                text = texts[index]
                for spans, ranges in zip((text.verbs, text.nouns), rows[index], strict=True):
                    for tokens in map(encoded[index].tokens_of, spans):
                        ranges.append(range(written, written := written + len(tokens)))
                        kept += [(row, len(encoder.prefix) + token) for token in tokens]
            sequence, token = torch.tensor(kept, device=states.device).t()
            _append(folder, layers, states[:, sequence, token].cpu())
            advance(len(batch) / len(texts))
        yield Features(folder, encoder.width, encoder.device, rows, texts)


def _append(folder: Path, layers: Collection[int], states: Tensor) -> None:
    try:
        for layer in layers:
            with (folder / str(layer)).open("ab") as file:
                file.write(states[layer].contiguous().numpy().data)
    except OSError as error:
        raise BenchError(
            f"Cannot store features in {folder.parent}: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from error
