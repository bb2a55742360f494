"""Find the shortcuts under which a model gives the numbers of its plain forward pass."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models.forest import Forest
from ellipsis_bench.models.kernels import suits_onednn
from ellipsis_bench.models.network import Network, Shortcuts, private_copy
from ellipsis_bench.models.passes import PackedPass, packed_width, plain_pass
from ellipsis_bench.models.tokenizer import Ids, Tokenizer
from ellipsis_bench.models.types import Kind

log = logging.getLogger(__name__)

TOLERANCE = 1e-4  # in nats, at the worst position, averaged over the vocabulary
NOISE_MARGIN = 5
PROBE_TEXT = "Ann fed the cat before lunch, and Bo the dog after it."
PROBE_TOKENS = 6
PREREQUISITES = {"tree_cache": "prefix_tree"}


def verified_network(
    model: Any, tokenizer: Tokenizer, kind: Kind, batch_size: int | None = None
) -> Network:
    """The fastest network that agrees with the model. Most pass with every shortcut at once."""
    with torch.inference_mode():
        trial = Trial(model, _probe_sequences(tokenizer, kind), kind)
        if kind == "causal" and trial.sees_the_future():
            raise BenchError(
                f"{type(model).__name__} attends to later tokens, so it is not a causal model and "
                "its scores would be wrong. Load it with AutoModelForMaskedLM, or by name."
            )
    names = _candidates(model, kind)
    chosen = Shortcuts(**dict.fromkeys(names, True))
    if not trial.accepts(chosen):
        chosen = Shortcuts()
        for name in names:
            candidate = replace(chosen, **{name: True})
            if getattr(candidate, PREREQUISITES.get(name, name)) and trial.accepts(candidate):
                chosen = candidate
        if chosen == Shortcuts() and not trial.accepts(chosen):
            batch_size = 1  # even a plain batch changes its numbers
    log.debug("%s runs with %s", type(model).__name__, chosen)
    return Network(model, chosen, batch_size)


class Trial:
    """A few short sequences, with the distributions that the model's own forward gives them."""

    def __init__(self, model: Any, sequences: list[Ids], kind: Kind) -> None:
        self._model, self._sequences, self._kind = model, sequences, kind
        self._expected = self._forward(private_copy(model))

    def sees_the_future(self) -> bool:
        first, second, _ = self._expected  # these begin alike
        return not self._within_tolerance(_distance(first[:2], second[:2]))

    def accepts(self, shortcuts: Shortcuts) -> bool:
        run = self._causal if self._kind == "causal" else self._masked
        try:
            with torch.inference_mode():
                return self._within_tolerance(run(Network(self._model, shortcuts)))
        except Exception as error:  # an architecture may refuse a shortcut in any way
            log.debug("%s fails: %r", shortcuts, error)
            return False

    def _within_tolerance(self, distance: float) -> bool:
        return distance <= TOLERANCE or distance <= NOISE_MARGIN * self._noise

    @cached_property
    def _noise(self) -> float:
        """How far the model moves when its embeddings change in their last bit."""
        model, generator = private_copy(self._model), torch.Generator().manual_seed(0)

        def nudge(module: Any, inputs: Any, output: Tensor) -> Tensor:
            signs = torch.randint(-1, 2, output.shape, generator=generator).to(output)
            return output * (1 + signs * torch.finfo(output.dtype).eps)

        model.get_input_embeddings().register_forward_hook(nudge)
        return _distance(self._forward(model), self._expected)

    def _forward(self, model: Any) -> Tensor:
        rows = [torch.tensor([ids], device=model.device) for ids in self._sequences]
        logits = torch.cat([model(input_ids=row).logits for row in rows])
        if logits.isnan().any():
            raise BenchError(
                "The model gives scores that are not finite. "
                "Run it with --dtype float32; if it was, its weights are damaged."
            )
        return torch.log_softmax(logits, dim=-1, dtype=torch.float32)

    def _masked(self, network: Network) -> float:
        rows, columns = [0, 1, 2], [1, len(self._sequences[0]) - 1, 2]
        chunks = network.logprobs({"input_ids": network.tensor(self._sequences)}, rows, columns)
        return _distance(torch.cat(list(chunks)), self._expected[rows, columns])

    def _causal(self, network: Network) -> float:
        """Two trees, one that branches and one that is padded, grown in two steps."""
        forest, distances, seen = Forest(), [], 0
        shortcuts = network.shortcuts
        run: Callable[..., Any] = partial(plain_pass, network, forest)
        for length in (-1, None) if shortcuts.tree_cache else (None,):
            expected = {
                node: self._expected[index, depth]
                for index, ids in enumerate(self._sequences)
                for depth, node in enumerate(forest.add(index // 2, ids[:length]))
            }
            if shortcuts.prefix_tree and not seen:
                if packed_width(network) < 2 * PROBE_TOKENS:
                    return float("inf")  # so narrow a window would keep the probe from packing
                run = PackedPass(network, forest, packed_width(network), shortcuts.tree_cache)
            for nodes, found in run(range(seen, len(forest))):
                distances.append(_distance(found, torch.stack([expected[n] for n in nodes])))
            seen = len(forest)
        return max(distances)


def _candidates(model: Any, kind: Kind) -> list[str]:
    names = ["sparse_head", "fused_gelu"]
    names += ["prefix_tree", "tree_cache"] if kind == "causal" else ["sparse_last_layer"]
    if suits_onednn(model):
        names.append("onednn")
    return names


def _probe_sequences(tokenizer: Tokenizer, kind: Kind) -> list[Ids]:
    """Three of one length. The first two share their first two tokens."""
    [encoded] = tokenizer.encode([PROBE_TEXT])
    ids = encoded.ids[:PROBE_TOKENS]
    sequences = [ids, ids[:2] + encoded.ids[2 - len(ids) :], encoded.ids[-len(ids) :]]
    if kind == "masked":
        return [tokenizer.prefix + ids + tokenizer.suffix for ids in sequences]
    return sequences


def _distance(found: Tensor, expected: Tensor) -> float:
    # Tokens that a model rules out with -inf count as equal; NaN anywhere else never passes.
    gaps = torch.where(found == expected, 0.0, (found - expected).abs())
    return float(gaps.mean(dim=-1).max().nan_to_num(nan=float("inf")))
