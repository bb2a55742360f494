"""ELLie's three tasks under the benchmark's protocol: from items to per-item records."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ellie_dataset import Item
from ellipsis_bench.models.types import Decoding, Kind, TextScore, scaled
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks import analysis
from ellipsis_bench.tasks.task import Baselines, Run, TaskProtocol
from ellipsis_metrics.retrieval import first_match, has_phrase, verb_forms

if TYPE_CHECKING:
    from ellipsis_bench.models.language_model import LanguageModel

LABELS = ("group", "condition", "role", "construction", "contrast", "doubtful", "verb", "object")
FILL_RANKS = 5
FILL_SHARE = 0.1  # about the part of a masked model's time that goes to retrieval


class QuintupletProtocol(TaskProtocol):
    """Subclasses change the choices below; the requests and the records stay the same."""

    start_token = True
    pll = "word-l2r"
    sentence_score = "total"
    matching = "lemma"

    design = "quintuplets"
    evidence = ("group", "condition", "total", "mean", "*score", "*_retrieval*")
    samples = staticmethod(analysis.samples)
    details = staticmethod(analysis.details)

    def baselines(self, records: Sequence[Record]) -> Baselines:
        return {"chance": {"typicality": 0.5, "filler_typicality": 0.5, "typical_first": 0.2}}

    def rule(self, kind: Kind) -> str:
        causal = "start-token" if self.start_token else "no-start-token"
        scoring = causal if kind == "causal" else f"pll-{self.pll}"
        return f"{scoring},{self.sentence_score},{self.matching}"

    def run(self, lm: LanguageModel, items: Sequence[Item], run: Run) -> list[Record]:
        seed, advance = run.seed, run.advance
        wanted = ((item.sentence, self.scored_text(item), item.overt_sentence) for item in items)
        texts = [text for row in wanted for text in row if text]
        prompts = [prompt for item in items for prompt in _prompts(item, lm.kind).values()]
        answers: list[Any]
        if lm.kind == "causal":
            # The authors' settings, which their code has and their paper does not.
            greedy = Decoding(max_new_tokens=5)
            sampled = Decoding(4, samples=3, top_k=3, top_p=0.92, temperature=0.7, seed=seed)
            scores, answers = lm.score_and_continue(
                texts, prompts, [greedy, sampled], self.start_token, advance
            )
        else:
            scores = lm.score(texts, pll=self.pll, advance=scaled(advance, 1 - FILL_SHARE))
            answers = lm.fill(prompts, top_k=FILL_RANKS, advance=scaled(advance, FILL_SHARE))
        score_of = dict(zip(texts, scores, strict=True))
        answer_to = dict(zip(prompts, answers, strict=True))
        return [
            {label: getattr(item, label) for label in LABELS}
            | self._typicality(lm, item, score_of)
            | self._retrieval(lm, item, answer_to)
            for item in items
        ]

    def scored_text(self, item: Any) -> str:
        return str(item.sentence)

    def filler_scores(
        self, lm: LanguageModel, item: Any, score: TextScore
    ) -> tuple[float | None, float | None]:
        # Read left to right, a filler that comes before its verb cannot be judged against it.
        blind = lm.kind == "causal" and item.filler_before_verb
        antecedent = None if blind else score.span(*item.antecedent_span)
        return antecedent, score.span(*item.elliptical_span)

    def fills_verb(self, item: Item, token: str) -> bool:
        return first_match([token], item.verb) is not None

    def has_verb(self, item: Item, prompt: str, continuation: str) -> bool:
        return self.fills_verb(item, continuation)

    def has_object(self, item: Item, prompt: str, continuation: str) -> bool | None:
        """None leaves the row out of the object's accuracy."""
        return has_phrase(continuation, [item.object]) if item.object else None

    def _typicality(self, lm: LanguageModel, item: Item, score_of: dict[str, TextScore]) -> Record:
        scored = score_of[self.scored_text(item)]
        antecedent, elliptical = self.filler_scores(lm, item, score_of[item.sentence])
        record = {
            "sentence": scored.text,
            "score": getattr(scored, self.sentence_score),
            "total": scored.total,
            "mean": scored.mean,
            "antecedent_score": antecedent,
            "elliptical_score": elliptical,
            "tokens_digest": hashlib.sha256(repr(scored.ids).encode()).hexdigest()[:12],
            "offsets": [list(span) for span in scored.offsets],
            "logprobs": scored.logprobs,
            "unknown_tokens": scored.unknown,
        }
        if item.overt_sentence and item.overt_span:
            overt = score_of[item.overt_sentence]
            record["overt_score"] = getattr(overt, self.sentence_score)
            record["overt_filler_score"] = overt.span(*item.overt_span)
        return record

    def _retrieval(self, lm: LanguageModel, item: Item, answer_to: dict[str, Any]) -> Record:
        record: Record = {}
        for form, prompt in _prompts(item, lm.kind).items():
            if lm.kind == "masked":
                hits = [self.fills_verb(item, token) for token in answer_to[prompt]]
                record |= {
                    f"predictions{form}": answer_to[prompt],
                    f"verb_rank{form}": hits.index(True) + 1 if any(hits) else None,
                    f"verb_retrieval{form}": hits[0],
                    f"verb_retrieval{form}_top{FILL_RANKS}": any(hits),
                }
                continue
            for decoding, texts in zip(("", "_sampled"), answer_to[prompt], strict=True):
                name = form + decoding
                objects = [self.has_object(item, prompt, text) for text in texts]
                record |= {
                    f"continuations{name}": texts,
                    f"verb_retrieval{name}": any(self.has_verb(item, prompt, t) for t in texts),
                    f"object_retrieval{name}": None if None in objects else any(objects),
                }
        if lm.kind == "masked" and item.verb:
            record["verb_is_one_token"] = any(map(lm.tokenizer.is_one_token, verb_forms(item.verb)))
        return record


def _prompts(item: Item, kind: Kind) -> dict[str, str]:
    """The item's prompts, by the suffix that their fields and metrics get."""
    causal = (item.prompt, item.short_prompt)
    prompts = causal if kind == "causal" else (item.masked_prompt, item.short_masked_prompt)
    return {form: prompt for form, prompt in zip(("", "_short"), prompts, strict=True) if prompt}
