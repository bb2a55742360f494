"""A frozen model as a source of hidden states, at every layer."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import kernels
from ellipsis_bench.models.batching import Budget
from ellipsis_bench.models.capacity import Capacity
from ellipsis_bench.models.network import private_copy
from ellipsis_bench.models.tokenizer import Ids, Tokenizer
from ellipsis_bench.models.types import Kind, ModelInfo

TOLERANCE = 1e-4  # of a hidden state's length
PROBE_TEXT = "Ann fed the cat, and Bo the dog."


class Encoder:
    """Any causal, masked or headless model. Make one with `load_encoder`."""

    def __init__(
        self,
        model: Any,
        tokenizer: Tokenizer,
        kind: Kind,
        info: Callable[[], ModelInfo],
        batch_size: int | None,
    ) -> None:
        self.tokenizer, self.kind, self._info = tokenizer, kind, info
        self._body = private_copy(model.base_model)
        self._budget = Budget.on(self._body.device, batch_size)
        self.capacity = Capacity.of(self._body)
        # Without a start token, a causal model's first word would serve as its attention sink.
        self.prefix = tokenizer.prefix
        if kind == "causal":
            self.prefix = tokenizer.start(self.capacity.vocabulary_size)
        self.shortcuts: list[str] = []
        [encoded] = tokenizer.encode([PROBE_TEXT])
        sample = [self.prefix + encoded.ids + tokenizer.suffix]
        try:
            expected = _hidden_states(self._body, sample)
        except TypeError as error:
            raise BenchError(f"The model does not take token ids alone: {error}.") from error
        self.layers, self.width = len(expected), expected.shape[-1]
        self._speed_up(sample, expected)

    @property
    def info(self) -> ModelInfo:
        return self._info()

    @property
    def device(self) -> str:
        return str(self._body.device)

    def untrained(self, seed: int) -> "Encoder":
        """The same architecture and tokenizer with random weights."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            body = type(self._body)(copy.deepcopy(self._body.config))
        body.to(self._body.device, self._body.dtype)
        return Encoder(body, self.tokenizer, self.kind, self._info, self._budget.sequences)

    def hidden_states(self, sequences: Sequence[Ids]) -> Iterator[tuple[list[int], Tensor]]:
        """Batches of one length: their indices, and states by layer, sequence and token."""
        batches = self._budget.by_length(range(len(sequences)), lambda i: len(sequences[i]))
        return self._budget.run(
            batches,
            lambda batch: (batch, _hidden_states(self._body, [sequences[i] for i in batch])),
        )

    def _speed_up(self, sample: list[Ids], expected: Tensor) -> None:
        swaps = {"fused_gelu": kernels.fuse_gelu}
        if kernels.suits_onednn(self._body):
            swaps["onednn"] = kernels.use_onednn
        for name, swap in swaps.items():
            trial = private_copy(self._body)
            swap(trial)
            try:
                gaps = (_hidden_states(trial, sample) - expected).norm(dim=-1)
            except Exception:  # as in verification: any failure means the plain layers stay
                continue
            if (gaps <= TOLERANCE * expected.norm(dim=-1)).all():
                self._body = trial
                self.shortcuts.append(name)


@torch.no_grad()
def _hidden_states(body: Any, sequences: list[Ids]) -> Tensor:
    ids = torch.tensor(sequences, device=body.device)
    states = body(input_ids=ids, output_hidden_states=True).hidden_states
    if not states or states[0].shape[:-1] != ids.shape:
        raise BenchError(f"{type(body).__name__} has no one state for each token to probe.")
    # Layers that a model pools, or projects to another width, are left out.
    alike = [state.to(ids.device) for state in states if state.shape == states[0].shape]
    stacked = torch.stack(alike).float()
    if not stacked.isfinite().all():
        raise BenchError("The model's hidden states are not finite. Run it with --dtype float32.")
    return stacked
