"""The ways to save work, and the search for those that leave a model's numbers as they are."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ellipsis_bench.models.local.fast import kernels

log = logging.getLogger(__name__)

# Each is described in docs/performance.md.
SHORTCUTS = {
    "causal": ("sparse_head", "option_rows", "prefix_tree", "tree_cache", "sparse_last_layer"),
    "masked": ("sparse_head", "option_rows", "sparse_last_layer"),
}
PREREQUISITES = {"tree_cache": "prefix_tree"}

Shortcuts = Sequence[str]


def admitted(model: Any, own: Shortcuts, agrees: Callable[[Shortcuts], bool]) -> Shortcuts | None:
    """The kernels and those of `own` that agree; None if not even a plain batch does."""

    def passes(shortcuts: Shortcuts) -> bool:
        try:
            with torch.inference_mode():
                return agrees(shortcuts)
        except Exception as error:  # an architecture may refuse a shortcut in any way
            log.debug("%s fails: %r", shortcuts, error)
            return False

    names = [*own, "fused_gelu", *["onednn"] * kernels.suits_onednn(model)]
    if passes(names):  # as it does for most models
        return names
    chosen: list[str] = []
    for name in names:
        if PREREQUISITES.get(name, name) in (candidate := [*chosen, name]) and passes(candidate):
            chosen = candidate
    return chosen if chosen or passes(chosen) else None
