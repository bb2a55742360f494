"""Train probes on stored features. The epoch and the threshold are chosen on validation data."""

import copy
import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.probe.features import Features
from ellipsis_bench.probe.network import Batch, Probe, batches, repeatable
from ellipsis_bench.progress import advance

LEARNING_RATE = 1e-3
WEIGHT_DECAY = 0.1
MAX_EPOCHS = 15
PATIENCE = 3
THRESHOLDS = (0.0, -0.5, 0.5, -1.0, 1.0)  # logits; a tie goes to the first


def train_probes(
    train: Features, validation: Features, seeds: Sequence[int]
) -> Iterator[tuple[int, int, Probe]]:
    """A probe for each layer and seed. One layer's features are in memory at a time."""
    size = len(train.texts)
    shuffled = {s: list(batches(train, random.Random(s).sample(range(size), size))) for s in seeds}
    dev = list(batches(validation))
    for layer in train.files:
        states = train.layer(layer)
        scale, mean = torch.std_mean(states, dim=0)
        probes = [_initialised(mean, scale.clamp(min=1e-6), seed) for seed in seeds]
        states, dev_states = map(probes[0].standardised, (states, validation.layer(layer)))
        for seed, probe in zip(seeds, probes, strict=True):
            _fit(probe, states, shuffled[seed], dev_states, dev, random.Random(seed))
            advance(1 / (len(train.files) * len(seeds)))
            yield layer, seed, probe


@own_precision()
def _initialised(mean: Tensor, scale: Tensor, seed: int) -> Probe:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        probe = Probe(len(mean)).to(mean.device)
    probe.mean.copy_(mean)
    probe.scale.copy_(scale)
    return probe


@own_precision()
@repeatable()
@torch.enable_grad()
def _fit(
    probe: Probe,
    states: Tensor,
    train: list[Batch],
    dev_states: Tensor,
    dev: list[Batch],
    order: random.Random,
) -> None:
    optimiser = torch.optim.AdamW(
        probe.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
    )
    labels = torch.cat([batch.labels for batch in dev])
    best_f1, best_epoch, best = -1.0, 0, probe.state_dict()
    for epoch in range(MAX_EPOCHS):
        for batch in order.sample(train, len(train)):
            logits = probe(states, batch)
            torch.nn.functional.binary_cross_entropy_with_logits(logits, batch.labels).backward()
            optimiser.step()
            optimiser.zero_grad()
        predicted = probe.logits(dev_states, dev) > labels.new_tensor(THRESHOLDS)[:, None]
        f1 = 2 * (predicted * labels).sum(dim=1) / (predicted.sum(dim=1) + labels.sum())
        if f1.max() > best_f1:
            probe.threshold.fill_(THRESHOLDS[int(f1.argmax())])
            best_f1, best_epoch, best = float(f1.max()), epoch, copy.deepcopy(probe.state_dict())
        elif epoch - best_epoch >= PATIENCE:
            break
    probe.load_state_dict(best)
