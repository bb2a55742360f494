"""Score and show two sentences that differ in one phrase."""

from collections.abc import Sequence

from ellie_dataset.design.spans import differing_spans
from ellipsis_bench.models import LanguageModel, Span, TextScore
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.views import NO_TEXT, Piece

RULES = {"causal": "start-token", "masked": "pll-word-l2r"}


def deciding_rule(kind: str, word: str) -> str:
    return f"{RULES.get(kind, kind)},{word}{'' if kind == 'masked' else '-to-end'}"


def deciding_scores(
    lm: LanguageModel, texts: Sequence[str], spans: Sequence[Span]
) -> list[TextScore]:
    """Score only the word in which two texts differ.

    A causal model reads on to the end: "lachte" may be the start of "lachten", and in "the puppy
    did too" the ellipsis comes after the word.
    """
    if lm.info.kind != "masked":
        spans = [(start, len(text)) for (start, _), text in zip(spans, texts, strict=True)]
    return lm.score(texts, spans=spans)


def contrasted(record: Record) -> list[list[Piece]]:
    """The good and the bad sentence, each in three pieces around the words that differ."""
    texts = [record.get(name, NO_TEXT) for name in ("good", "bad")]
    return [
        [Piece(text[:start]), Piece(text[start:end], marked=True), Piece(text[end:])]
        for text, (start, end) in zip(texts, differing_spans(*texts) or [(0, 0)] * 2, strict=True)
    ]
