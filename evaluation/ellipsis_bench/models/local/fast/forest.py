"""Token sequences as prefix trees, one tree to a row of a batch."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from ellipsis_bench.models import shared_length
from ellipsis_bench.models.local.tokenizer import Ids

ROOT = -1
ROOM_PER_REPEAT = 8  # a row leaves this many places empty to spare the next one a repeated token


class Forest:
    """Nodes are numbered as they are added, so a parent comes before its children."""

    def __init__(self) -> None:
        self.token: list[int] = []
        self.parent: list[int] = []
        self.depth: list[int] = []
        self.row: list[int] = []
        self._nodes: dict[tuple[int, int, int], int] = {}

    def __len__(self) -> int:
        return len(self.token)

    def child(self, row: int, parent: int, token: int) -> int:
        """The node for `token` after `parent`, added if it is new."""
        node = self._nodes.setdefault((row, parent, token), len(self.token))
        if node == len(self.token):
            self.token.append(token)
            self.parent.append(parent)
            self.depth.append(0 if parent == ROOT else self.depth[parent] + 1)
            self.row.append(row)
        return node

    def add(self, row: int, ids: Ids) -> list[int]:
        """The node of each token of the sequence."""
        path, node = [], ROOT
        for token in ids:
            path.append(node := self.child(row, node, token))
        return path

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        path = []
        while node != ROOT:
            path.append(node)
            node = self.parent[node]
        return path[::-1]


def pack_rows(sequences: Iterable[Ids], capacity: int) -> Iterator[tuple[int, list[Ids]]]:
    """Rows of sequences, each with its number of nodes.

    Sorted order puts shared prefixes side by side, so a sequence adds as many nodes as it does not
    share with the one before it. A row repeats what it shares with the row before, so rows end
    where that is little. One that opens with a long sequence may exceed `capacity` by that length,
    so that long texts can share a prefix too.
    """
    ordered = sorted(sequences)
    shared = [0, *(shared_length(*pair) for pair in pairwise(ordered)), 0]
    start = 0
    while start < len(ordered):
        size = len(ordered[start])
        limit = capacity + (size if 2 * size > capacity else 0)
        sizes = {start + 1: size}  # by where the row ends
        for index in range(start + 1, len(ordered)):
            if (size := size + len(ordered[index]) - shared[index]) > limit:
                break
            sizes[index + 1] = size
        end = max(sizes, key=lambda end: sizes[end] - ROOM_PER_REPEAT * shared[end])
        yield sizes[end], ordered[start:end]
        start = end
