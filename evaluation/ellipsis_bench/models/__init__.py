"""Language models as scorers of text. Nothing here knows ellipsis. These names need no torch."""

from ellipsis_bench.models.interface import ABILITIES, LanguageModel, lack
from ellipsis_bench.models.options import DTYPES, ModelOptions, dtype_name
from ellipsis_bench.models.types import (
    Decoding,
    ModelInfo,
    Span,
    TextScore,
    as_texts,
    blocks,
    is_unspaced_break,
    shared_length,
    spans_of,
    tokens_of,
    word_surprisals,
)
