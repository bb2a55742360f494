"""Two ways to get next-token distributions at the nodes of a forest: plain and packed."""

import inspect
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from ellipsis_bench.models.local.fast.forest import ROOT, Forest
from ellipsis_bench.models.local.forward.network import Network
from ellipsis_bench.models.local.forward.readout import Chunks, labelled

MAX_PACKED_WIDTH = 1024  # a tree's mask grows with the square of its width
WINDOW_KEY = re.compile(r"window(_size)?$|attention_chunk_size|local_attention|index_topk")


def plain_pass(network: Network, forest: Forest, nodes: Sequence[int]) -> Chunks:
    """Whole sequences, each through the model's ordinary attention."""
    pending = set(nodes)
    sequences = []
    for leaf in sorted(pending, reverse=True):
        if leaf in pending:
            path = forest.path(leaf)
            read = [node for node in path if node in pending]
            pending.difference_update(read)
            sequences.append(([forest.token[node] for node in path], read))
    for batch in network.budget.by_length(sequences, lambda sequence: len(sequence[0])):
        ids, reads = zip(*batch, strict=True)
        rows = [row for row, read in enumerate(reads) for _ in read]
        wanted = [node for read in reads for node in read]
        columns = [forest.depth[node] for node in wanted]
        inputs = {"input_ids": network.tensor(ids)}
        yield from labelled(wanted, network.logprobs(inputs, rows, columns))


def packed_width(network: Network) -> int:
    """The widest row that may be packed. A model drops its attention window under our mask."""
    settings = network.config.to_dict().items()
    windows = [value for key, value in settings if WINDOW_KEY.search(key) and type(value) is int]
    limits = [MAX_PACKED_WIDTH, network.capacity.context_length or 0, *windows]
    return min(limit for limit in limits if limit > 0)


class PackedPass:
    """Each tree is one row, under a mask that shows a node its ancestors and nothing else.

    A call computes the nodes that were added since the last one. What cannot be packed is left to
    the plain pass.
    """

    def __init__(self, network: Network, forest: Forest, max_width: int, cached: bool) -> None:
        self._network, self._forest, self._max_width = network, forest, max_width
        self._cache = DynamicCache() if cached else None
        self._column: list[int] = []  # of each computed node, in its row
        self._visible = np.zeros((max(forest.row) + 1, 0, 0), dtype=bool)

    def __call__(self, nodes: Sequence[int]) -> Chunks:
        forest, done, past = self._forest, len(self._column), self._visible.shape[1]
        widths = [past] * len(self._visible)
        columns = []
        for row in forest.row[done:]:
            columns.append(widths[row])
            widths[row] += 1
        extends = self._cache is not None and min(nodes) >= done
        if max(widths) > self._max_width or (done and not extends):
            return plain_pass(self._network, forest, nodes)
        self._column += columns
        inputs = self._inputs(done, past, max(widths))
        rows = [forest.row[node] for node in nodes]
        columns = [self._column[node] - past for node in nodes]
        return labelled(nodes, self._network.logprobs(inputs, rows, columns))

    def _inputs(self, done: int, past: int, width: int) -> dict[str, Any]:
        network, forest, column = self._network, self._forest, self._column
        visible = np.pad(self._visible, ((0, 0), (0, width - past), (0, width - past)))
        visible[:, range(width), range(width)] = True  # padding too must attend to something
        for node in range(done, len(forest)):
            if (parent := forest.parent[node]) != ROOT:
                row = visible[forest.row[node]]
                row[column[node]] |= row[column[parent]]
        self._visible = visible
        ids, positions = np.zeros((2, len(visible), width), dtype=np.int64)
        ids[forest.row[done:], column[done:]] = forest.token[done:]
        positions[forest.row[done:], column[done:]] = forest.depth[done:]
        # Additive, because eager attention misreads a boolean mask without complaint.
        hidden = network.tensor(~visible[:, None, past:])
        mask = torch.zeros_like(hidden, dtype=network.model.dtype)
        inputs: dict[str, Any] = {
            "input_ids": network.tensor(ids[:, past:].copy()),
            "position_ids": network.tensor(positions[:, past:].copy()),
            "attention_mask": mask.masked_fill_(hidden, torch.finfo(mask.dtype).min),
        }
        if self._cache is not None:
            parameters = inspect.signature(network.model.forward).parameters
            name = "cache" if "cache" in parameters else "past_key_values"  # by library version
            inputs |= {name: self._cache, "use_cache": True}
        return inputs
