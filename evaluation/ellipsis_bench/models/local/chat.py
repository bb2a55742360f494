"""From the tokens of a chat model's replies to its answers, with more room for one that thinks."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from ellipsis_bench import progress
from ellipsis_bench.models import ModelOptions, answers
from ellipsis_bench.models.local.forward.generation import generate
from ellipsis_bench.models.local.tokenizer import Ids, Tokenizer

log = logging.getLogger(__name__)


def end_ids(model: Any, tokenizer: Tokenizer) -> list[int]:
    """The tokens that end a turn."""
    own = getattr(getattr(model, "generation_config", None), "eos_token_id", None)
    listed = [*(own if isinstance(own, list) else [own]), tokenizer.end_id]
    return [token for token in dict.fromkeys(listed) if token is not None]


def settling(
    model: Any, tokenizer: Tokenizer, suffices: Callable[[str], bool]
) -> Callable[[Ids, list[int]], bool]:
    """A test of whether a reply can stop: its turn has ended, or what it says `suffices`."""
    ends = end_ids(model, tokenizer)

    def is_settled(prompt: Ids, reply: list[int]) -> bool:
        text = _reply_text(model, tokenizer, ends, prompt, reply)
        unsure = answers.has_thought(text) or text.endswith("\N{REPLACEMENT CHARACTER}")
        return reply[-1] in ends or (not unsure and suffices(text))

    return is_settled


def final_answers(
    model: Any,
    tokenizer: Tokenizer,
    options: ModelOptions,
    prompts: Sequence[Ids],
    replies: Sequence[Sequence[int]],
    limit: int,
) -> list[str]:
    """A reply that reached its `limit` with thinking in it is generated again, with room."""
    ends = end_ids(model, tokenizer)
    text = partial(_reply_text, model, tokenizer, ends)
    texts = [*map(text, prompts, replies)]
    full = (n for n, reply in enumerate(replies) if len(_turn(ends, reply)) == limit)
    if thinking := [n for n in full if answers.has_thought(texts[n])]:
        log.info("The model thinks first, so %d answers get more room.", len(thinking))
        again = [prompts[n] for n in thinking]
        with progress.part(0):
            longer = generate(model, options, again, answers.THINKING_TOKENS, ends)
        for n, reply in zip(thinking, longer, strict=True):
            texts[n] = text(prompts[n], reply)
    found = answers.finished([answers.final_answer(each) for each in texts])
    return [tokenizer.first_passage(answer) for answer in found]


def _turn(ends: list[int], reply: Sequence[int]) -> Ids:
    return tuple(takewhile(lambda token: token not in ends, reply))


def _reply_text(
    model: Any, tokenizer: Tokenizer, ends: list[int], prompt: Ids, reply: Sequence[int]
) -> str:
    context = () if model.config.is_encoder_decoder else prompt
    opening = answers.open_thought(tokenizer.continuation((), context, specials=True))
    return opening + tokenizer.continuation(context, _turn(ends, reply), specials=True)
