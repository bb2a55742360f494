"""The hidden states of two kinds of span, kept on disk and read back a layer at a time."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Protocol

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
    files: dict[int, IO[bytes]]  # by layer
    width: int
    device: str
    rows: list[tuple[list[range], list[range]]]  # of each text's verbs and nouns, in a layer's file
    texts: Sequence[Marked]

    def layer(self, layer: int) -> Tensor:
        self.files[layer].seek(0)
        states = np.fromfile(self.files[layer], dtype=np.float32)
        return torch.from_numpy(states).view(-1, self.width).to(self.device)


@contextmanager
def stored_features(
    encoder: Encoder, texts: Sequence[Marked], layers: Collection[int], advance: Advance = ignore
) -> Iterator[Features]:
    """Encode each text once. The files have no names, so even a killed run leaves none."""
    encoded = encoder.tokenizer.encode([text.text for text in texts])
    sequences = [
        encoder.capacity.checked(i, text.text, encoder.prefix + text.ids + encoder.tokenizer.suffix)
        for i, text in enumerate(encoded)
    ]
    rows: list[tuple[list[range], list[range]]] = [([], []) for _ in texts]
    with ExitStack() as stack:
        files: dict[int, IO[bytes]] = {
            layer: stack.enter_context(tempfile.TemporaryFile()) for layer in layers
        }
        written = 0
        for batch, states in encoder.hidden_states(sequences):
            kept: list[tuple[int, int]] = []
            for row, index in enumerate(batch):
                text = texts[index]
                for spans, ranges in zip((text.verbs, text.nouns), rows[index], strict=True):
                    for tokens in map(encoded[index].tokens_of, spans):
                        ranges.append(range(written, written := written + len(tokens)))
                        kept += [(row, len(encoder.prefix) + token) for token in tokens]
            sequence, token = torch.tensor(kept, device=states.device).t()
            _append(files, states[:, sequence, token].cpu())
            advance(len(batch) / len(texts))
        yield Features(files, encoder.width, encoder.device, rows, texts)


def _append(files: dict[int, IO[bytes]], states: Tensor) -> None:
    try:
        for layer, file in files.items():
            file.write(states[layer].contiguous().numpy().data)
            file.flush()
    except OSError as error:
        raise BenchError(
            f"Cannot store features in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from error
