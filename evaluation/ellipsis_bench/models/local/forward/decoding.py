"""Choose the next token of a continuation."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate

from ellipsis_bench.models import Decoding
from ellipsis_bench.models.local.tokenizer import Ids

Candidates = list[tuple[int, float]]  # tokens and their log-probabilities, best first


@dataclass
class Continuation:
    """One greedy or sampled continuation of a prompt, as it grows."""

    prompt: Ids
    decoding: Decoding
    is_settled: Callable[[Ids, list[int]], bool] = lambda prompt, tokens: False
    tokens: list[int] = field(default_factory=list)

    @property
    def is_done(self) -> bool:
        full = len(self.tokens) >= self.decoding.max_new_tokens
        return full or self.is_settled(self.prompt, self.tokens)

    def choose(self, candidates: Candidates) -> int:
        """Temperature, then top-k, then top-p: the order that transformers uses."""
        decoding, best = self.decoding, candidates[0][1]
        weights = [
            math.exp((logprob - best) / decoding.temperature)
            for _, logprob in candidates[: decoding.top_k]
        ]
        if len(weights) == 1:
            return candidates[0][0]
        totals = list(accumulate(weights))
        nucleus = next(total for total in totals if total >= decoding.top_p * totals[-1])
        threshold = self._uniform() * nucleus
        return next(candidates[rank][0] for rank, total in enumerate(totals) if total >= threshold)

    def _uniform(self) -> float:
        # A hash and not a shared generator, so that a sample does not depend on its batch.
        key = repr((self.decoding.seed, self.prompt, self.decoding.draw, len(self.tokens)))
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48
