"""Read masked positions with a masked network, each distinct masked copy once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch

from ellipsis_bench.models.decoding import Candidates
from ellipsis_bench.models.network import Network
from ellipsis_bench.models.readout import read_out
from ellipsis_bench.models.tokenizer import Ids
from ellipsis_bench.models.types import Advance, Span, ignore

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


@torch.inference_mode()
def pseudo_logprobs(
    network: Network,
    maskings: Iterable[Masking],
    mask_id: int,
    advance: Advance = ignore,
) -> dict[Masking, list[float]]:
    """The log-probability of the first token of each range, with the range masked."""
    distinct = sorted(set(maskings), key=lambda masking: (len(masking.ids), masking))
    total = sum(masking.cost for masking in distinct)
    logprobs: dict[Masking, list[float]] = {}
    for block in _blocks(distinct):
        numbers: dict[Copy, int] = {}
        targets, reads = defaultdict(set), defaultdict(list)
        for masking in block:
            for copy in masking.copies(mask_id):
                number, token = numbers.setdefault(copy, len(numbers)), masking.ids[copy[1]]
                targets[number].add(token)
                reads[masking].append((number, token))
        weight = sum(masking.cost for masking in block) / total
        values = read_out(_run(network, list(numbers), advance, weight), targets).logprobs
        logprobs |= {masking: [values[pair] for pair in pairs] for masking, pairs in reads.items()}
    return logprobs


@torch.inference_mode()
def best_fillers(
    network: Network, copies: Sequence[Copy], top_k: int, advance: Advance = ignore
) -> dict[Copy, Candidates]:
    """The likeliest tokens at each copy's position."""
    distinct = sorted(set(copies), key=lambda copy: (len(copy[0]), copy))
    best = read_out(_run(network, distinct, advance), {}, range(len(distinct)), top_k).best
    return {copy: best[number] for number, copy in enumerate(distinct)}


def _run(
    network: Network, copies: list[Copy], advance: Advance, weight: float = 1.0
) -> Iterator[tuple[Sequence[int], torch.Tensor]]:
    """Copies come sorted by length, and a batch has one length, so nothing is padded."""
    done = 0
    for length, group in groupby(copies, key=lambda copy: len(copy[0])):
        same_length, step = list(group), network.rows_per_batch(length)
        for start in range(0, len(same_length), step):
            ids, columns = zip(*same_length[start : start + step], strict=True)
            for chunk in network.logprobs(
                {"input_ids": network.tensor(ids)}, range(len(ids)), columns
            ):
                yield range(done, done + len(chunk)), chunk
                done += len(chunk)
            advance(weight * len(ids) / len(copies))


def _blocks(maskings: list[Masking]) -> Iterator[list[Masking]]:
    block: list[Masking] = []
    size = 0
    for masking in maskings:
        block.append(masking)
        size += masking.cost
        if size >= BLOCK_TOKENS:
            yield block
            block, size = [], 0
    if block:
        yield block
