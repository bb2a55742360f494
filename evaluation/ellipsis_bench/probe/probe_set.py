"""Trained probes by layer and seed: their predictions, and their safetensors form."""

from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.probe.features import Features, Link
from ellipsis_bench.probe.network import Probe, batches


class ProbeSet:
    def __init__(self, probes: Iterable[tuple[int, int, Probe]]) -> None:
        self._probes: dict[int, dict[int, Probe]] = {}
        for layer, seed, probe in sorted(probes, key=lambda triple: triple[:2]):
            self._probes.setdefault(layer, {})[seed] = probe

    @property
    def layers(self) -> list[int]:
        return list(self._probes)

    def links(self, features: Features, layer: int) -> Iterator[list[list[Link]]]:
        """For each seed's probe, the links that it finds in each text."""
        states, every_batch = features.layer(layer), list(batches(features))
        names = [name for batch in every_batch for name in batch.names]
        for probe in self._probes[layer].values():
            logits = probe.to(states.device).logits(probe.standardised(states), every_batch)
            found: list[list[Link]] = [[] for _ in features.texts]
            for text, link in compress(names, (logits > probe.threshold).tolist()):
                found[text].append(link)
            yield found

    def to_bytes(self) -> bytes:
        tensors = {
            f"{layer}/{seed}/{name}": tensor.cpu()
            for layer, by_seed in self._probes.items()
            for seed, probe in by_seed.items()
            for name, tensor in probe.state_dict().items()
        }
        return safetensors.torch.save(tensors, metadata={"schema": "1"})


def read_probes(path: Path) -> ProbeSet:
    states: dict[tuple[int, int], dict[str, Tensor]] = {}
    try:
        for key, tensor in safetensors.torch.load(path.read_bytes()).items():
            layer, seed, name = key.split("/")
            states.setdefault((int(layer), int(seed)), {})[name] = tensor
        return ProbeSet((layer, seed, _probe(state)) for (layer, seed), state in states.items())
    except (OSError, ValueError, SafetensorError, KeyError, RuntimeError) as error:
        raise BenchError(
            f"Cannot read the probes in {path}: {error}. Run dutch-probe with --overwrite."
        ) from error


@own_precision()
def _probe(state: dict[str, Tensor]) -> Probe:
    probe = Probe(len(state["mean"]))
    probe.load_state_dict(state)
    return probe
