"""The hidden states of two kinds of span, kept on disk and read back a layer at a time."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np
import torch
from torch import Tensor

from dutch_ellipsis_cfg import Sentence
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.progress import advance

Link = tuple[int, int]


@dataclass(frozen=True)
class Features:
    files: dict[int, IO[bytes]]  # by layer
    width: int
    device: str
    rows: list[tuple[list[range], list[range]]]  # of each text's verbs and nouns, in a layer's file
    texts: Sequence[Sentence]

    def layer(self, layer: int) -> Tensor:
        self.files[layer].seek(0)
        states = np.fromfile(self.files[layer], dtype=np.float32)
        return torch.from_numpy(states).view(-1, self.width).to(self.device)


@contextmanager
def stored_features(
    lm: LanguageModel,
    texts: Sequence[Sentence],
    layers: Collection[int] | None = None,
    random_seed: int | None = None,
    share: float = 0,
) -> Iterator[Features]:
    """Each text moves the progress bar on by `share`.

    The temporary files have no names, so even a killed run leaves none behind.
    """
    spans = [[*text.verbs, *text.nouns] for text in texts]
    rows: list[tuple[list[range], list[range]]] = [([], []) for _ in texts]
    files: dict[int, IO[bytes]] = {}
    with ExitStack() as stack:
        written = 0
        for index, arrays in lm.states([text.text for text in texts], spans, random_seed):
            states = np.concatenate(arrays, axis=1, dtype=np.float32)
            for layer in () if files else layers or range(len(states)):
                files[layer] = stack.enter_context(tempfile.TemporaryFile())
            ranges = [range(written, written := written + array.shape[1]) for array in arrays]
            verbs = len(texts[index].verbs)
            rows[index] = ranges[:verbs], ranges[verbs:]
            _append(files, states)
            advance(share)
        yield Features(files, states.shape[-1], getattr(lm, "device", "cpu"), rows, texts)


def _append(files: dict[int, IO[bytes]], states: np.ndarray) -> None:
    try:
        for layer, file in files.items():
            file.write(states[layer].tobytes())
            file.flush()
    except OSError as error:
        raise BenchError(
            f"Cannot store features in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from error
