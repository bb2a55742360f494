"""Score and continue token sequences with a causal network, sharing what they have in common."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import torch

from ellipsis_bench.models import shared_length
from ellipsis_bench.models.local.fast.forest import Forest, pack_rows
from ellipsis_bench.models.local.fast.passes import PackedPass, packed_width, plain_pass
from ellipsis_bench.models.local.forward.batching import halves
from ellipsis_bench.models.local.forward.decoding import Continuation
from ellipsis_bench.models.local.forward.network import Network
from ellipsis_bench.models.local.forward.readout import read_out
from ellipsis_bench.models.local.precision import own_precision
from ellipsis_bench.models.local.tokenizer import Ids
from ellipsis_bench.progress import advance

Reading = tuple[Ids, int]  # a sequence, to be scored from this token on; never from token 0

ROW_NODES = 128  # wider rows pad less and repeat fewer prefixes, but attention costs more
ROW_OPENINGS = 12  # a row is at least this many times as wide as the opening that it repeats


@own_precision()
@torch.inference_mode()
def run_causal(
    network: Network,
    readings: Iterable[Reading],
    continuations: Sequence[Continuation] = (),
    end_id: int | None = None,
) -> dict[Reading, list[float]]:
    """The log-probabilities that each reading asks for. Fills `continuations`."""
    # A sequence's last token is read but never fed in, so its context is the rest.
    scored, continued = defaultdict(list), defaultdict(list)
    for ids, first in dict.fromkeys(readings):
        scored[ids[:-1]].append((ids, first))
    for continuation in continuations:
        continued[continuation.prompt].append(continuation)
    contexts = scored.keys() | continued.keys()
    growth = {ids: sum(c.decoding.max_new_tokens - 1 for c in cs) for ids, cs in continued.items()}

    max_width = packed_width(network)

    def run_rows(rows: list[list[Ids]]) -> dict[Reading, list[float]]:
        forest = Forest()
        paths = {ids: forest.add(index, ids) for index, row in enumerate(rows) for ids in row}
        reads = {
            (ids, first): list(zip(path[first - 1 :], ids[first:], strict=True))
            for context, path in paths.items()
            for ids, first in scored.get(context, ())
        }
        tips = [(path[-1], c) for ids, path in paths.items() for c in continued.get(ids, ())]
        for _, continuation in tips:
            continuation.tokens.clear()  # of an attempt that ran out of memory
        values = _run_forest(network, forest, reads.values(), tips, end_id, max_width)
        advance(len(paths) / len(contexts))
        return {key: [values[pair] for pair in pairs] for key, pairs in reads.items()}

    # Each row repeats what all the texts open with, such as a chat template's system prompt.
    opening = shared_length(min(contexts), max(contexts)) if contexts else 0
    capacity = min(max(ROW_NODES, ROW_OPENINGS * opening), max_width)
    batches = _batches(network, contexts, growth, capacity)
    outcomes = network.budget.run(batches, run_rows, _halves)
    return {reading: values for outcome in outcomes for reading, values in outcome.items()}


def _halves(rows: list[list[Ids]]) -> list[list[list[Ids]]]:
    return halves(rows) or [[half] for half in halves(rows[0])]


def _run_forest(
    network: Network,
    forest: Forest,
    reads: Iterable[list[tuple[int, int]]],
    tips: list[tuple[int, Continuation]],
    end_id: int | None,
    max_width: int,
) -> dict[tuple[int, int], float]:
    """One pass gives every score and every first token; each later pass adds one token."""
    shortcuts = network.shortcuts
    run = (
        PackedPass(network, forest, max_width, cached="tree_cache" in shortcuts and bool(tips))
        if "prefix_tree" in shortcuts
        else partial(plain_pass, network, forest)
    )
    targets = defaultdict(set)
    for pairs in reads:
        for node, token in pairs:
            targets[node].add(token)
    top_k = max((continuation.decoding.top_k for _, continuation in tips), default=1)
    values: dict[tuple[int, int], float] = {}
    while targets or tips:
        ranked = {node for node, _ in tips}
        readout = read_out(run(sorted(ranked.union(targets))), targets, ranked, top_k)
        values |= readout.logprobs
        targets.clear()
        growing = []
        for node, continuation in tips:
            if (token := continuation.choose(readout.best[node])) != end_id:
                continuation.tokens.append(token)
                if not continuation.is_done:
                    growing.append((forest.child(forest.row[node], node, token), continuation))
        tips = growing
    return values


def _batches(
    network: Network, contexts: Iterable[Ids], growth: dict[Ids, int], capacity: int
) -> Iterator[list[list[Ids]]]:
    """Rows of like growth and width together, within the budgets for tokens and for the cache."""
    budget, config = network.budget, network.config
    if budget.sequences:
        waiting = iter(sorted(contexts))
        while some := list(islice(waiting, budget.sequences)):
            yield [row for _, row in pack_rows(some, capacity)]
        return
    numbers = 2 * getattr(config, "hidden_size", 1) * getattr(config, "num_hidden_layers", 1)
    token_bytes = numbers * network.model.dtype.itemsize
    rows = [
        (sum(growth.get(ids, 0) for ids in row), width, row)
        for width, row in pack_rows(contexts, capacity)
    ]
    batch: list[list[Ids]] = []
    widest = 0
    for grows, width, row in sorted(rows):
        widest = max(widest, width)
        cache = (len(batch) + 1) * (widest + grows) * token_bytes if grows else 0
        if batch and (len(batch) >= budget.rows(widest) or cache > budget.cache_bytes):
            yield batch
            batch, widest = [], width
        batch.append(row)
    if batch:
        yield batch
