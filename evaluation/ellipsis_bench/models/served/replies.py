"""Read the first choice of a reply, in the forms that servers give it."""

import math
import re
from collections.abc import Sequence
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import Span
from ellipsis_bench.models.answers import final_answer, has_thought

PART_OF_A_CHARACTER = re.compile(r"\ufffd|^bytes:|^<0x..>$|^$")
NO_SCORE = -9999  # OpenAI and vLLM write this, or less, for a token that they have ruled out


def prompt_logprobs(reply: Any, text: str) -> dict[str, Any]:
    """The text's tokens, from a reply that echoes its prompt. A start token is left out."""
    found, written = reply["choices"][0]["logprobs"], (reply.get("usage") or {})
    stop = len(found["tokens"]) - written.get("completion_tokens", 1)
    tokens, logprobs = found["tokens"][:stop], found["token_logprobs"][:stop]
    # A start token has no probability, and is no part of the text.
    if logprobs[0] is None and not (_offsets(text, tokens) and tokens[0]):
        tokens, logprobs = tokens[1:], logprobs[1:]
    if not (offsets := _offsets(text, tokens)):
        raise ValueError(f"its tokens do not spell {text[:40]!r}, so the prompt was cut or changed")
    if not all(map(_is_score, logprobs[logprobs[0] is None :])):
        raise ValueError(f"a token of {text[:40]!r} has no finite score")
    return {"offsets": offsets, "logprobs": logprobs}


def _offsets(text: str, tokens: Sequence[str]) -> list[Span] | None:
    """A reply's own offsets may count bytes, or a start token. None if the tokens do not fit."""
    offsets: list[Span] = []
    at = parts = 0
    for number, token in enumerate(tokens):
        if PART_OF_A_CHARACTER.search(token):
            parts += 1
            continue
        if not text.startswith(token, at):  # SentencePiece's mark for a space, or one that it added
            token = re.sub("[▁Ġ]", " ", token)
            token = token.removeprefix(" ") if number == 0 and text[0] != " " else token
            if not parts and text.startswith(f" {token}", at):  # some servers drop that space
                token = f" {token}"
        if (start := text.find(token, at)) < at or (start > at and not parts):
            return None
        offsets += [(at, max(start, at + 1))] * parts
        at, parts = start + len(token), 0
        # As for a local model, a token that is only a space opens the word that follows it.
        offsets.append((start, at if token.strip() else min(at + 1, len(text))))
    if at < len(text) and (not parts or text[-1].isascii()):
        return None
    return offsets + [(min(at, len(text) - 1), len(text))] * parts


def next_tokens(reply: Any) -> dict[str, float]:
    """The likeliest first tokens of a completion."""
    found = reply["choices"][0]["logprobs"] or {}
    if "content" in found:  # llama.cpp uses the form of a chat's
        pairs = [
            (t["token"], t["logprob"]) for c in found["content"][:1] for t in c["top_logprobs"]
        ]
    else:
        pairs = [pair for top in found.get("top_logprobs", [])[:1] for pair in top.items()]
    # Where two tokens are spelled alike, the likelier is the one that a tokenizer would use.
    return dict(sorted((pair for pair in pairs if _is_score(pair[1])), key=lambda pair: pair[1]))


def completion(reply: Any) -> str:
    if not isinstance(text := reply["choices"][0]["text"], str):
        raise TypeError("it has no text")
    return text


def chat_turn(reply: Any) -> dict[str, Any]:
    """The final answer, and whether it was cut off by thinking that used up the limit."""
    choice, usage = reply["choices"][0], reply.get("usage") or {}
    message = choice["message"]
    text = message.get("content") or message.get("refusal") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    answer, full = final_answer(text) or "", choice.get("finish_reason") == "length"
    thought = bool(
        has_thought(text)
        or message.get("reasoning_content")
        or message.get("reasoning")
        or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    )
    if choice.get("finish_reason") in ("error", "abort"):
        raise BenchError("The server cut off a reply with an error. Run the same command again.")
    return {
        "answer": answer,
        "thought": thought,
        "full": full,
        "cut": full and (thought or not answer.strip()),
    }


def _is_score(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value) and value > NO_SCORE
