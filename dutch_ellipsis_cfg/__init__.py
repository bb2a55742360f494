"""Dutch ellipsis data: generated sentences, treebank sentences and agreement pairs."""

from .errors import DataError
from .generator import every_tree, generate
from .grammar import GRAMMARS
from .limits import MAX_DEPTH
from .loading import load
from .pairs import Pair, agreement_pairs
from .sentence import Sentence, describe
from .treebank import load_treebank
from .word_order import word_order_links
from .wording import MAX_SIZE

__all__ = [
    "GRAMMARS",
    "MAX_DEPTH",
    "MAX_SIZE",
    "DataError",
    "Pair",
    "Sentence",
    "agreement_pairs",
    "describe",
    "every_tree",
    "generate",
    "load",
    "load_treebank",
    "word_order_links",
]
