"""Language models as scorers of text. Nothing here knows ellipsis. These names need no torch."""

from ellipsis_bench.models.interface import ABILITIES, LanguageModel
from ellipsis_bench.models.options import DTYPES, ModelOptions, dtype_name
from ellipsis_bench.models.types import (
    Decoding,
    ModelInfo,
    Span,
    TextScore,
    blocks,
    tokens_of,
    word_surprisals,
)
