"""Dutch ellipsis data: generated sentences, treebank sentences and agreement pairs."""

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.generation.generator import every_tree, generate
from dutch_ellipsis_cfg.generation.limits import MAX_DEPTH, MAX_SIZE
from dutch_ellipsis_cfg.generation.pairs import Pair, agreement_pairs
from dutch_ellipsis_cfg.grammar.grammar import GRAMMARS
from dutch_ellipsis_cfg.loading import load
from dutch_ellipsis_cfg.sentence import Sentence, describe
from dutch_ellipsis_cfg.treebank.reader import load_treebank
from dutch_ellipsis_cfg.word_order import word_order_links
