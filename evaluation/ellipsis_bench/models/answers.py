"""Tell a chat model's final answer from its thinking."""

import logging
import re
from collections.abc import Sequence

from ellipsis_bench.errors import BenchError

log = logging.getLogger(__name__)

THINKING_TOKENS = 8192
MOST_LOST = 0.1  # the share of answers that may be lost. Any more, and the score says little
CUT_OFF = (
    "were cut off in mid-thought",
    "Give the model a longer context, or less reasoning effort.",
)
EMPTY = "were empty", "Check the server's log, and run the same command again."

# The tags of DeepSeek and Qwen, Mistral, Cohere, Gemma and gpt-oss.
THOUGHT_OPENS = re.compile(
    r"<(?:\w+:)?(?:think|thinking|thought)>|\[THINK\]|<\|START_THINKING\|>|<\|channel\|?>"
)
THOUGHT_ENDS = re.compile(
    r"</(?:\w+:)?(?:think|thinking|thought)>|\[/THINK\]|<\|END_THINKING\|>|<channel\|>"
    r"|<\|channel\|>final.*?<\|message\|>"
)


def final_answer(text: str) -> str | None:
    """What follows the last thought. None if the model is still thinking."""
    *thoughts, answer = THOUGHT_ENDS.split(text)
    if THOUGHT_OPENS.match(answer.lstrip()):
        return None
    return answer.lstrip() if thoughts else answer


def has_thought(text: str) -> bool:
    return bool(THOUGHT_OPENS.search(text) or THOUGHT_ENDS.search(text))


def open_thought(prompt: str) -> str:
    """The tag, if a chat template ends by opening a thought itself."""
    return next((t[0] for t in THOUGHT_OPENS.finditer(prompt) if not prompt[t.end() :].strip()), "")


def finished(answers: Sequence[str | None]) -> list[str]:
    """None is an answer that was cut off in mid-thought. A few such count as empty."""
    check_few(answers.count(None), len(answers), CUT_OFF)
    return [answer or "" for answer in answers]


def check_few(lost: int, total: int, fault: tuple[str, str]) -> None:
    cause, remedy = f"{lost} of {total} replies {fault[0]}", fault[1]
    if lost > max(2, MOST_LOST * total) or 0 < lost == total:
        raise BenchError(f"{cause}. {remedy}")
    if lost:
        log.warning("%s, and count as unanswered.", cause)
