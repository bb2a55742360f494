"""The sentences of the two probes: a treebank's, and generated ones."""

import logging
from dataclasses import dataclass

from dutch_ellipsis_cfg import GRAMMARS, DataError, Sentence, load_treebank
from dutch_ellipsis_cfg.credit import PRESET_SIZE
from dutch_ellipsis_cfg.generation.probe_sets import by_depth, held_out
from ellipsis_bench.tasks.sources import Sources

log = logging.getLogger(__name__)

OWN = "own"  # the set of a user's grammar


@dataclass(frozen=True)
class ProbeItem:
    group: str
    subset: str  # a set's name, perhaps with a depth
    sentence: Sentence


def load(sources: Sources) -> list[ProbeItem]:
    """A grammar that the user names takes the place of the bundled ones, for both probes."""
    subsets = load_treebank(sources.data_dir, sources.treebank or None)
    request = PRESET_SIZE, sources.seed, sources.lexicon
    for grammar in [sources.grammar] if sources.grammar else GRAMMARS:
        for depth, sentences in by_depth(grammar, *request).items():
            subsets[f"{grammar if grammar in GRAMMARS else OWN}-{depth}"] = sentences
    try:
        taught, tuning, unseen = held_out(sources.grammar or "hard", *request)
    except DataError as error:
        log.warning(
            "Leaving out the second probe, which tests on a quarter of the words. %s", error
        )
    else:
        subsets |= {"taught": taught, "tuning": tuning}
        subsets |= {f"unseen-{depth}": sentences for depth, sentences in unseen.items()}
    return [
        ProbeItem(f"{subset}-{index}", subset, sentence)
        for subset, sentences in subsets.items()
        for index, sentence in enumerate(sentences)
    ]
