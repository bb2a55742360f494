"""Hold a scoring network to the model's plain forward pass, on a few short sequences."""

import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.models.local.fast.forest import Forest
from ellipsis_bench.models.local.fast.passes import PackedPass, packed_width, plain_pass
from ellipsis_bench.models.local.fast.shortcuts import SHORTCUTS, Shortcuts, admitted
from ellipsis_bench.models.local.forward.network import Network, private_copy
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.tokenizer import Ids, Tokenizer

TOLERANCE = 1e-4  # in nats, at the worst position, averaged over the vocabulary
NOISE_MARGIN = 5
SAMPLE_TEXT = "Ann fed the cat before lunch, and Bo the dog after it."
SAMPLE_TOKENS = 6
ROUTED = re.compile(r"Expert|Mo[eE]|Router")


@own_precision()
def verified_network(model: Any, tokenizer: Tokenizer, kind: str, options: ModelOptions) -> Network:
    """The fastest network that agrees with the model."""
    with torch.inference_mode():
        trial = Trial(model, _sample_sequences(tokenizer, kind), kind)
        if kind == "causal" and trial.sees_the_future():
            raise BenchError(
                f"{type(model).__name__} attends to later tokens, so it is not a causal model and "
                "its scores would be wrong. Load it with AutoModelForMaskedLM, or by name."
            )
    chosen = admitted(model, SHORTCUTS[kind], trial.accepts) if options.shortcuts else None
    if chosen is None:
        return Network(model, (), 1)  # for some models even a plain batch changes the numbers
    return Network(model, chosen, options.batch_size)


class Trial:
    """A few short sequences, with the distributions that the model's own forward gives them."""

    def __init__(self, model: Any, sequences: list[Ids], kind: str) -> None:
        self._model, self._sequences, self._kind = model, sequences, kind
        try:
            self._expected = self._forward(private_copy(model))
        except (TypeError, ValueError, AttributeError) as error:
            if isinstance(error, BenchError):
                raise
            name = type(model).__name__
            raise BenchError(f"{name} does not run on text alone: {error}") from error

    def sees_the_future(self) -> bool:
        first, second, _ = self._expected  # these begin alike
        distance = _distance(first[:2], second[:2])
        # Half precision's noise would hide it. But where tokens are routed or quantized together,
        # a later one does change how an earlier one is rounded.
        together = any(ROUTED.search(type(m).__name__) for m in self._model.modules())
        together |= getattr(self._model, "is_quantized", False)
        if self._model.dtype.itemsize < 4 and not together:
            return distance > TOLERANCE
        return not self._within_tolerance(distance)

    def accepts(self, shortcuts: Shortcuts) -> bool:
        agrees = self._causal if self._kind == "causal" else self._masked
        network = Network(self._model, shortcuts)
        return agrees(network) and ("option_rows" not in shortcuts or self._rows_agree(network))

    def _rows_agree(self, network: Network) -> bool:
        [ids, *_] = self._sequences
        tokens = sorted(set(ids))
        with network.only(tokens):
            [found] = network.logprobs({"input_ids": network.tensor([ids])}, [0], [2])
        rows = (each[tokens].log_softmax(-1) for each in (found[0], self._expected[0, 2]))
        return self._within_tolerance(_distance(*rows))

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
        if self._kind == "causal" and logits.shape[1] != rows[0].shape[1]:
            raise BenchError(
                f"{type(model).__name__} does not predict each next token, so it cannot score text."
            )
        if logits.isnan().any():
            raise BenchError(
                "The model gives scores that are not finite. "
                "Run it with --dtype float32; if it was, its weights are damaged."
            )
        return torch.log_softmax(logits, dim=-1, dtype=torch.float32)

    def _masked(self, network: Network) -> bool:
        rows, columns = [0, 1, 2], [1, len(self._sequences[0]) - 1, 2]
        chunks = network.logprobs({"input_ids": network.tensor(self._sequences)}, rows, columns)
        found = torch.cat(list(chunks))
        return self._within_tolerance(_distance(found, self._expected[rows, columns]))

    def _causal(self, network: Network) -> bool:
        packs = "prefix_tree" in network.shortcuts
        if packs and packed_width(network) < 2 * SAMPLE_TOKENS:
            return False  # so narrow a window would keep the sample from packing
        found = _grown(network, self._sequences)
        distance = _distance(found, self._expected)
        close = self._within_tolerance(distance)
        if close and "sparse_last_layer" in network.shortcuts:
            ends = _grown(network, self._sequences, first=-2)
            close = self._within_tolerance(_distance(ends, self._expected[:, -2:]))
        if not (close and packs):
            return close
        # Rounding can hide a leak or a wrong position. The next two tests compare passes of one
        # shape, which round alike, so they allow for no noise.
        first, second, third = self._sequences
        other = min({3, 4, 5} - {first[2], second[2]})
        changed = _grown(network, [first[:2] + (other,) * len(first[2:]), second, third])
        independent = _distance(changed[1:], found[1:]) <= TOLERANCE
        return independent and (distance <= TOLERANCE or self._follows_positions)

    @cached_property
    def _follows_positions(self) -> bool:
        """Whether positions count from 0, unlike RoBERTa's, and are ours to set, unlike ALiBi's."""
        model = private_copy(self._model)
        ids = torch.tensor(self._sequences[:1], device=model.device)
        steps = torch.arange(ids.shape[1], device=model.device)[None]
        own, same, spread = (
            model(input_ids=ids, attention_mask=torch.ones_like(ids), **given).logits.float()
            for given in ({}, {"position_ids": steps}, {"position_ids": 2 * steps})
        )
        return _distance(same, own) <= TOLERANCE < _distance(spread, own)


def _grown(network: Network, sequences: list[Ids], first: int = 0) -> Tensor:
    """Each sequence's distributions from its `first`, in a tree that branches and a padded one."""
    forest, shortcuts = Forest(), network.shortcuts
    found: dict[int, Tensor] = {}
    run: Callable[..., Any] = partial(plain_pass, network, forest)
    for length in (-1, None) if "tree_cache" in shortcuts else (None,):  # a cache takes two steps
        paths = [
            forest.add(index // 2, ids[:length])[first % len(ids) :]
            for index, ids in enumerate(sequences)
        ]
        if "prefix_tree" in shortcuts and not found:
            run = PackedPass(network, forest, packed_width(network), "tree_cache" in shortcuts)
        for nodes, chunk in run(sorted({node for path in paths for node in path} - found.keys())):
            found.update(zip(nodes, chunk, strict=True))
    return torch.stack([torch.stack([found[node] for node in path]) for path in paths])


def _sample_sequences(tokenizer: Tokenizer, kind: str) -> list[Ids]:
    """Three of one length. The first two share their first two tokens."""
    [encoded] = tokenizer.encode([SAMPLE_TEXT])
    ids = encoded.ids[:SAMPLE_TOKENS]
    sequences = [ids, ids[:2] + encoded.ids[2 - len(ids) :], encoded.ids[-len(ids) :]]
    if kind == "masked":
        return [tokenizer.prefix + ids + tokenizer.suffix for ids in sequences]
    return sequences


def _distance(found: Tensor, expected: Tensor) -> float:
    # Tokens that a model rules out with -inf count as equal; NaN anywhere else never passes.
    gaps = torch.where(found == expected, 0.0, (found - expected).abs())
    return float(gaps.mean(dim=-1).max().nan_to_num(nan=float("inf")))
