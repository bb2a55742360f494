"""ELLie's three tasks under the benchmark's protocol: from items to per-item records."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ellie_dataset import Item
from ellipsis_bench import progress
from ellipsis_bench.models import Decoding, LanguageModel, TextScore
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.quintuplets import analysis, chat, views
from ellipsis_bench.tasks.task import WARNINGS, Baselines, Family, Run
from ellipsis_metrics.retrieval import first_match, has_phrase, verb_forms

LABELS = ("group", "condition", "role", "construction", "contrast", "doubtful", "verb", "object")
FILL_RANKS = 5
FILL_SHARE = 0.1  # about the part of a masked model's time that goes to retrieval
CHAT_SHARE = 0.5
MEANINGS = {
    "*_overt": "The same on twins with the verb spelled out.",
    "typicality*": "How often the sentence with the more typical noun scores higher, of two.",
    "filler_typicality*": "Typicality when only the noun that differs is scored.",
    "typical_first": "How often the sentence with two typical nouns ranks first of the five.",
    "verb_retrieval*": "How often the model supplies the elided verb when it is prompted to.",
    "object_retrieval*": "How often it supplies the elided verb's object.",
    "ellipsis_cost": "Typicality with the verb spelled out, less typicality with it elided.",
    "filler_ellipsis_cost": "That cost on the second noun's score, if the twin can change it.",
}


class Quintuplets(Family):
    """Subclasses change the choices below; the requests and the records stay the same."""

    start_token = True
    pll = "word-l2r"
    sentence_score = "total"
    matching = "lemma"

    meanings = MEANINGS
    submitted = ("group", "role", "condition", "total", "mean", "*score", "*_retrieval*")
    chat_metrics: tuple[str, ...] = ("verb_retrieval_chat",)
    kinds, twins = "role", ("typicality", "typicality_overt")
    unranked = ("ellipsis_cost",)  # a model that fails with and without the verb has no cost either
    legend = (
        "A condition names the underlined noun of the first clause, then that of the second: "
        "typical (T), atypical (AT), or impossible for the verb (SP_v). A score is the "
        "sentence's surprisal, and one with a more typical noun should have the lower. The mark "
        "under it is for a second test: whether the model can say the elided verb."
    )
    warning_texts = WARNINGS | {
        "no_one_token_verb": "{} items have a verb that no single token can fill"
    }
    samples = staticmethod(analysis.samples)
    details = staticmethod(analysis.details)
    figures = staticmethod(views.figures)
    item_views = staticmethod(views.item_views)

    def needs(self, kind: str) -> set[str]:
        return {"score", "fill" if kind == "masked" else "complete"}

    def baselines(self, records: Sequence[Record]) -> Baselines:
        return {"chance": {"typicality": 0.5, "filler_typicality": 0.5, "typical_first": 0.2}}

    def rule(self, kind: str) -> str:
        causal = "start-token" if self.start_token else "no-start-token"
        scoring = {"causal": causal, "masked": f"pll-{self.pll}"}.get(kind, kind)
        return f"{scoring},{self.sentence_score},{self.matching}"

    def run(self, lm: LanguageModel, items: Sequence[Item], run: Run) -> list[Record]:
        masked = lm.info.kind == "masked"
        wanted = ((item.sentence, self.scored_text(item), item.overt_sentence) for item in items)
        texts = [text for row in wanted for text in row if text]
        prompts = [prompt for item in items for prompt in _prompts(item, masked).values()]
        with progress.part(1 - CHAT_SHARE * run.chat):
            scores, answers = (self._filled if masked else self._continued)(lm, texts, prompts, run)
        with progress.part(CHAT_SHARE):
            asked = chat.records(lm, items) if run.chat else [{}] * len(items)
        score_of = dict(zip(texts, scores, strict=True))
        answer_to = dict(zip(prompts, answers, strict=True))
        fillable = _one_token_verbs(lm, items) if masked and prompts else {}
        return [
            {label: getattr(item, label) for label in LABELS}
            | self._typicality(item, masked, score_of)
            | self._retrieval(item, masked, answer_to)
            | ({"verb_is_one_token": fillable[item.verb]} if fillable else {})
            | more
            for item, more in zip(items, asked, strict=True)
        ]

    def _filled(self, lm: LanguageModel, texts: list[str], prompts: list[str], run: Run) -> Any:
        with progress.part(1 - FILL_SHARE):
            scores = lm.score(texts, pll=self.pll)
        with progress.part(FILL_SHARE):
            return scores, prompts and lm.fill(prompts, top_k=FILL_RANKS)

    def _continued(self, lm: LanguageModel, texts: list[str], prompts: list[str], run: Run) -> Any:
        """The scores, and each prompt's greedy continuation followed by its three samples."""
        # The authors' settings, which their code has and their paper does not.
        sampling: Any = {"top_k": 3, "top_p": 0.92, "temperature": 0.7, "seed": run.seed}
        decodings = [Decoding(5), *(Decoding(4, draw=draw, **sampling) for draw in range(3))]
        if hasattr(lm, "score_and_complete"):  # in one pass, since a prompt repeats its sentence
            return lm.score_and_complete(texts, prompts, decodings, self.start_token)
        start = {"start_token": self.start_token}
        columns = [lm.complete(prompts, **start, **asdict(d)) for d in decodings if prompts]
        return lm.score(texts, **start), zip(*columns, strict=True)

    def scored_text(self, item: Any) -> str:
        return str(item.sentence)

    def filler_scores(self, item: Any, masked: bool, score: TextScore) -> Sequence[float | None]:
        # Read left to right, a filler that comes before its verb cannot be judged against it.
        blind = not masked and item.filler_before_verb
        antecedent = None if blind else score.span(*item.antecedent_span)
        return antecedent, score.span(*item.elliptical_span)

    def fills_verb(self, item: Item, token: str) -> bool:
        return first_match([token], item.verb) is not None

    def has_verb(self, item: Item, prompt: str, continuation: str) -> bool:
        return self.fills_verb(item, continuation)

    def has_object(self, item: Item, prompt: str, continuation: str) -> bool | None:
        """None leaves the row out of the object's accuracy."""
        return has_phrase(continuation, [item.object]) if item.object else None

    def _typicality(self, item: Item, masked: bool, score_of: dict[str, TextScore]) -> Record:
        scored = score_of[self.scored_text(item)]
        antecedent, elliptical = self.filler_scores(item, masked, score_of[item.sentence])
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
            same = not masked and filler_precedes_gap(item)
            record["overt_filler_score"] = None if same else overt.span(*item.overt_span)
        return record

    def _retrieval(self, item: Item, masked: bool, answer_to: dict[str, Any]) -> Record:
        record: Record = {}
        for form, prompt in _prompts(item, masked).items():
            if masked:
                hits = [self.fills_verb(item, token) for token in answer_to[prompt]]
                record |= {
                    f"predictions{form}": answer_to[prompt],
                    f"verb_rank{form}": hits.index(True) + 1 if any(hits) else None,
                    f"verb_retrieval{form}": hits[0],
                    f"verb_retrieval{form}_top{FILL_RANKS}": any(hits),
                }
                continue
            greedy, *sampled = answer_to[prompt]
            for name, texts in ((form, [greedy]), (f"{form}_sampled", sampled)):
                objects = [self.has_object(item, prompt, text) for text in texts]
                record |= {
                    f"continuations{name}": texts,
                    f"verb_retrieval{name}": any(self.has_verb(item, prompt, t) for t in texts),
                    f"object_retrieval{name}": None if None in objects else any(objects),
                }
        return record


def filler_precedes_gap(item: Item) -> bool:
    """A causal model then gives the filler the same score in the twin, which compares nothing."""
    return (item.overt_sentence or "").startswith(item.sentence[: item.elliptical_span[1]])


def _one_token_verbs(lm: LanguageModel, items: Sequence[Item]) -> dict[str, bool]:
    """Whether one mask in mid-sentence could be filled with some form of each verb."""
    texts = [f"a {form}" for verb in {item.verb for item in items} for form in verb_forms(verb)]
    with progress.part(0):
        scores = lm.score(texts, spans=[(0, 1)] * len(texts))
    whole = {s.text[2:] for s in scores if len(s.pieces(2, len(s.text))) == 1 and not s.unknown}
    return {item.verb: not whole.isdisjoint(verb_forms(item.verb)) for item in items}


def _prompts(item: Item, masked: bool) -> dict[str, str]:
    """The item's prompts, by the suffix that their fields and metrics get."""
    causal = (item.prompt, item.short_prompt)
    prompts = (item.masked_prompt, item.short_masked_prompt) if masked else causal
    return {form: prompt for form, prompt in zip(("", "_short"), prompts, strict=True) if prompt}
