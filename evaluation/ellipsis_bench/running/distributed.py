"""The processes that share a run. `torchrun` or `accelerate launch` starts them."""

__lazy_modules__ = ["torch", "torch.distributed"]

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as distributed

from ellipsis_bench.errors import BenchError

TIMEOUT = timedelta(days=7)  # the others wait while the first trains a probe


@dataclass(frozen=True)
class Processes:
    """By default, one process alone."""

    rank: int = 0
    size: int = 1
    device: str | None = None  # this process's own card

    def share[T](self, things: Sequence[T]) -> Sequence[T]:
        """Neighbours stay together, since they share prefixes; the shares join up in order."""
        return things[
            len(things) * self.rank // self.size : len(things) * (self.rank + 1) // self.size
        ]

    def gather[T](self, job: Callable[[], T]) -> list[T]:
        """Every process's outcome. If one fails, all do, so that none is left waiting."""
        if self.size == 1:
            return [job()]
        outcome: Any
        try:
            outcome = job()
        except Exception as error:
            known = isinstance(error, BenchError)
            outcome = error if known else BenchError(f"Process {self.rank} failed: {error!r}")
        outcomes: list[Any] = [None] * self.size
        distributed.all_gather_object(outcomes, outcome)
        for each in outcomes:
            if isinstance(each, BenchError):
                raise each
        return outcomes

    def first[T](self, job: Callable[[], T]) -> T:
        """Only the first process does the job, and all get its outcome."""
        outcome: Any = self.gather(job if self.rank == 0 else lambda: None)[0]
        return outcome


@contextmanager
def launched_processes() -> Iterator[Processes]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "RANK" not in os.environ:
        yield Processes()
        return
    # Only records travel between processes, so the CPU backend serves on GPUs too.
    distributed.init_process_group("gloo", timeout=TIMEOUT)
    cards = torch.cuda.device_count()
    device = f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % cards}" if cards else None
    try:
        yield Processes(distributed.get_rank(), distributed.get_world_size(), device)
    finally:
        distributed.destroy_process_group()
