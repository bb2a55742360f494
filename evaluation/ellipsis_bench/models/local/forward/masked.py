"""Read masked positions with a masked network, each distinct masked copy once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ellipsis_bench.models import Span, blocks
from ellipsis_bench.models.local.forward.decoding import Candidates
from ellipsis_bench.models.local.forward.network import Network
from ellipsis_bench.models.local.forward.readout import Readout, labelled, read_out
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.tokenizer import Ids
from ellipsis_bench.progress import advance

Copy = tuple[Ids, int]  # ids with masks in them, and the position to read

# Copies number the square of a text's length, so only this many of their tokens exist at a time.
BLOCK_TOKENS = 2**20


@dataclass(frozen=True, order=True)
class Masking:
    """A sequence, and the token ranges to mask in turn. The first of each range is read."""

    ids: Ids
    ranges: tuple[Span, ...]

    @property
    def cost(self) -> int:
        return len(self.ids) * len(self.ranges)

    def copies(self, mask_id: int) -> Iterator[Copy]:
        for start, end in self.ranges:
            yield self.ids[:start] + (mask_id,) * (end - start) + self.ids[end:], start


@own_precision()
@torch.inference_mode()
def pseudo_logprobs(
    network: Network,
    maskings: Iterable[Masking],
    mask_id: int,
) -> dict[Masking, list[float]]:
    """The log-probability of the first token of each range, with the range masked."""
    distinct = sorted(set(maskings), key=lambda masking: (len(masking.ids), masking))
    total = sum(masking.cost for masking in distinct)
    logprobs: dict[Masking, list[float]] = {}
    for block in blocks(distinct, lambda masking: masking.cost, BLOCK_TOKENS):
        numbers: dict[Copy, int] = {}
        targets, reads = defaultdict(set), defaultdict(list)
        for masking in block:
            for copy in masking.copies(mask_id):
                number, token = numbers.setdefault(copy, len(numbers)), masking.ids[copy[1]]
                targets[number].add(token)
                reads[masking].append((number, token))
        weight = sum(masking.cost for masking in block) / total
        values = _read(network, list(numbers), weight, targets=targets).logprobs
        logprobs |= {masking: [values[pair] for pair in pairs] for masking, pairs in reads.items()}
    return logprobs


@own_precision()
@torch.inference_mode()
def best_fillers(network: Network, copies: Sequence[Copy], top_k: int) -> dict[Copy, Candidates]:
    """The likeliest tokens at each copy's position."""
    distinct = sorted(set(copies))
    ranked = range(len(distinct))
    best = _read(network, distinct, 1, targets={}, ranked=ranked, top_k=top_k).best
    return {copy: best[number] for number, copy in enumerate(distinct)}


def _read(network: Network, copies: list[Copy], weight: float, **wanted: Any) -> Readout:
    """`read_out` over all the copies, which are known by their numbers."""

    def run(batch: list[int]) -> Readout:
        ids, columns = zip(*(copies[number] for number in batch), strict=True)
        chunks = network.logprobs({"input_ids": network.tensor(ids)}, range(len(ids)), columns)
        readout = read_out(labelled(batch, chunks), **wanted)
        advance(weight * len(batch) / len(copies))
        return readout

    whole, budget = Readout({}, {}), network.budget
    for part in budget.run(budget.by_length(range(len(copies)), lambda n: len(copies[n][0])), run):
        whole.logprobs.update(part.logprobs)
        whole.best.update(part.best)
    return whole
