"""How much goes in a batch. Running out of memory halves it, and the work goes on."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import torch

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.local.fast.kernels import FEW_ROWS

log = logging.getLogger(__name__)

# A CPU is fastest on blocks that stay in its cache and that malloc reuses; a GPU needs big ones.
CPU_LIMITS = {"tokens": 1024, "logits": 7 * 2**20, "positions": FEW_ROWS, "cache_bytes": 3 * 2**27}
GPU_LIMITS = {"tokens": 16384, "logits": 2**27, "positions": 4096, "cache_bytes": 2**32}
MPS_FULL = "MPS backend out of memory"  # which it raises as a plain RuntimeError


def halves[T](batch: list[T]) -> list[list[T]]:
    middle = len(batch) // 2
    return [batch[:middle], batch[middle:]] if middle else []


@dataclass
class Budget:
    tokens: int
    logits: int  # that exist at a time
    positions: int  # whose logits do
    cache_bytes: int  # of keys and values, in generation
    sequences: int | None  # the user's own cap
    halvings: int = 0

    @classmethod
    def on(cls, device: torch.device, sequences: int | None) -> Self:
        return cls(**CPU_LIMITS if device.type == "cpu" else GPU_LIMITS, sequences=sequences)

    def rows(self, width: int) -> int:
        return min(max(1, self.tokens // width), self.sequences or self.tokens)

    def chunk(self, vocabulary: int) -> int:
        """How many distributions to compute at a time. Kernels are fastest on multiples of 16."""
        most = max(1, min(self.positions, self.logits // vocabulary))
        return most // 16 * 16 or most

    def by_length[T](self, items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
        """Batches of one length: with no padding and no mask, nothing can leak."""
        for width, group in groupby(sorted(items, key=length), key=length):
            waiting, start = list(group), 0
            while batch := waiting[start : start + self.rows(width)]:
                start += len(batch)
                yield batch

    def run[T, R](
        self,
        batches: Iterable[list[T]],
        job: Callable[[list[T]], R],
        split: Callable[[list[T]], list[list[T]]] = halves,
    ) -> Iterator[R]:
        for batch in batches:
            yield from self._attempt(batch, self.halvings, job, split)

    def _attempt[T, R](
        self,
        batch: list[T],
        halvings: int,
        job: Callable[[list[T]], R],
        split: Callable[[list[T]], list[list[T]]],
    ) -> Iterator[R]:
        """The batch is of the size that the budget had after so many halvings."""
        if halvings >= self.halvings or not (parts := split(batch)):
            try:
                outcome = job(batch)
            except RuntimeError as error:  # its traceback holds the tensors until this block ends
                if not isinstance(error, torch.OutOfMemoryError) and MPS_FULL not in str(error):
                    raise
            else:
                yield outcome
                return
            if not (parts := split(batch)):
                raise BenchError(
                    "The device is out of memory even for one text. Free some, or use "
                    "--dtype bfloat16 or --device cpu."
                )
            self._halve()
        for part in parts:
            yield from self._attempt(part, halvings + 1, job, split)

    def _halve(self) -> None:
        log.warning("Out of memory: going on with batches of half the size.")
        self.halvings += 1
        self.tokens, self.logits = max(1, self.tokens // 2), self.logits // 2
        self.cache_bytes //= 2
        self.sequences = self.sequences and max(1, self.sequences // 2)
