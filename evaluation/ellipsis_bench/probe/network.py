"""The probe of Kogkalidis and Wijnholds (2022), with the sigmoid of Haagen et al. (2022).

Each span is pooled by learned attention and mapped to 128 dimensions. A pair's logit is the dot
product of its verb and its noun.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.probe.features import Features, Link

DIMENSIONS = 128
BATCH_TEXTS = 64


@dataclass(frozen=True)
class Spans:
    rows: Tensor  # of every token, in a layer's features
    owners: Tensor  # the span of each token
    count: int


@dataclass(frozen=True)
class Batch:
    """Some texts, with every pair of a verb and a noun of the same text."""

    verbs: Spans
    nouns: Spans
    pairs: Tensor  # the verb and the noun of each pair, numbered over the batch
    labels: Tensor
    names: list[tuple[int, Link]]  # each pair's text and link


@contextmanager
def repeatable() -> Iterator[None]:
    """On CUDA, `index_add` and the gradient of `index_select` otherwise add up in any order."""
    before = torch.get_deterministic_debug_mode()
    if torch.cuda.is_initialized():
        torch.set_deterministic_debug_mode(before or "warn")
    try:
        yield
    finally:
        if torch.cuda.is_initialized():
            torch.set_deterministic_debug_mode(before)


class Probe(nn.Module):
    threshold: Tensor
    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        # The last output of each map is the token's attention score.
        self.verbs, self.nouns = nn.Linear(width, DIMENSIONS + 1), nn.Linear(width, DIMENSIONS + 1)
        self.register_buffer("threshold", torch.zeros(()))
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def standardised(self, states: Tensor) -> Tensor:
        """An affine map, so it adds no power; it lets one learning rate suit every layer."""
        return (states - self.mean).div_(self.scale)

    def forward(self, standardised: Tensor, batch: Batch) -> Tensor:
        verbs = _pooled(self.verbs(standardised.index_select(0, batch.verbs.rows)), batch.verbs)
        nouns = _pooled(self.nouns(standardised.index_select(0, batch.nouns.rows)), batch.nouns)
        verbs, nouns = verbs.index_select(0, batch.pairs[0]), nouns.index_select(0, batch.pairs[1])
        return (verbs * nouns).sum(dim=1) * DIMENSIONS**-0.5

    @own_precision()
    @repeatable()
    @torch.no_grad()
    def logits(self, standardised: Tensor, batches: Sequence[Batch]) -> Tensor:
        return torch.cat([self(standardised, batch) for batch in batches])


def _pooled(mapped: Tensor, spans: Spans) -> Tensor:
    """A softmax within each span. Mapping before pooling is the same, as both are linear."""
    values, scores = mapped.split([DIMENSIONS, 1], dim=1)
    empty, owners = scores.new_zeros(spans.count, 1), spans.owners
    peaks = empty.scatter_reduce(0, owners[:, None], scores.detach(), "amax", include_self=False)
    weights = (scores - peaks[owners]).exp()
    sums = values.new_zeros(spans.count, DIMENSIONS).index_add(0, owners, values * weights)
    return sums / empty.index_add(0, owners, weights)


def batches(features: Features, order: Sequence[int] | None = None) -> Iterator[Batch]:
    order = range(len(features.texts)) if order is None else order
    for start in range(0, len(order), BATCH_TEXTS):
        verbs: list[range] = []
        nouns: list[range] = []
        pairs, names = [], []
        for index in order[start : start + BATCH_TEXTS]:
            own_verbs, own_nouns = features.rows[index]
            links = [(v, n) for v in range(len(own_verbs)) for n in range(len(own_nouns))]
            pairs += [(len(verbs) + verb, len(nouns) + noun) for verb, noun in links]
            names += [(index, link) for link in links]
            verbs += own_verbs
            nouns += own_nouns
        labels = [float(link in features.texts[index].links) for index, link in names]
        yield Batch(
            _spans(verbs, features.device),
            _spans(nouns, features.device),
            torch.tensor(pairs, device=features.device).t().contiguous(),
            torch.tensor(labels, dtype=torch.float32, device=features.device),
            names,
        )


def _spans(ranges: list[range], device: str) -> Spans:
    tokens = [(row, owner) for owner, rows in enumerate(ranges) for row in rows]
    rows, owners = torch.tensor(tokens, device=device).t().contiguous()
    return Spans(rows, owners, len(ranges))
