"""Take the few numbers that are wanted from each next-token distribution."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.local.forward.decoding import Candidates

Chunks = Iterator[tuple[Sequence[int], Tensor]]  # some positions, and a distribution for each


@dataclass(frozen=True)
class Readout:
    logprobs: dict[tuple[int, int], float]  # by position and token
    best: dict[int, Candidates]  # by position


def labelled(positions: Sequence[int], chunks: Iterable[Tensor]) -> Chunks:
    start = 0
    for chunk in chunks:
        yield positions[start : start + len(chunk)], chunk
        start += len(chunk)


def read_out(
    chunks: Chunks,
    targets: Mapping[int, Collection[int]],
    ranked: Collection[int] = (),
    top_k: int = 1,
) -> Readout:
    """The `targets` of each position, and the `top_k` tokens of the `ranked` positions."""
    pairs: list[tuple[int, int]] = []
    positions: list[int] = []
    values, tops = [], []
    for labels, logprobs in chunks:
        if wanted := [(i, t) for i, label in enumerate(labels) for t in targets.get(label, ())]:
            pairs += [(labels[index], token) for index, token in wanted]
            values.append(logprobs[tuple(torch.tensor(wanted).to(logprobs.device).t())])
        if rows := [index for index, label in enumerate(labels) if label in ranked]:
            positions += [labels[index] for index in rows]
            top = logprobs.topk(min(top_k, logprobs.shape[1]))
            tops.append((top.values[rows], top.indices[rows]))
    best = {}
    if tops:
        tokens = torch.cat([indices for _, indices in tops]).tolist()
        scores = finite([top_values for top_values, _ in tops])
        for position, *row in zip(positions, tokens, scores, strict=True):
            best[position] = list(zip(*row, strict=True))
    return Readout(dict(zip(pairs, finite(values) if values else [], strict=True)), best)


def finite(parts: list[Tensor]) -> list:
    values = torch.cat(parts).cpu()
    if not values.isfinite().all():
        raise BenchError(
            "The model gave a score that is not finite, which cannot be ranked. "
            "Run it with --dtype float32; if it was, its weights are damaged."
        )
    return values.tolist()
