"""Text to token ids with character spans, and back."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import tokenizers
from jinja2 import TemplateError
from tokenizers import pre_tokenizers

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import Span, TextScore, as_texts, is_unspaced_break, tokens_of

Ids = tuple[int, ...]

SAMPLE = "Ann fed the cat, and Bo the dog."
ENCODED_AT_ONCE = 1024
TODAY = date(2027, 1, 1)  # for chat templates, or a result would depend on the day
NOW = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


@dataclass(frozen=True)
class Encoded:
    """The tokens of a text, with no special tokens added."""

    text: str
    ids: Ids
    tokens: list[str]
    offsets: list[Span]
    words: list[int | None]

    def tokens_of(self, span: Span | None) -> range:
        """The tokens of a span, or all of them."""
        return tokens_of(self.text, self.offsets, span) if span else range(len(self.ids))

    def word_ends(self) -> list[int]:
        """For each token, the index just past the last piece of its word."""
        ends = list(range(1, len(self.ids) + 1))
        for index in reversed(range(len(self.ids) - 1)):
            left, right = self.offsets[index : index + 2]
            # A tokenizer with no pre-tokenizer calls the whole text one word.
            apart = len(self.text[left[0] : right[1]].split()) > 1
            apart |= is_unspaced_break(self.text, left, right)
            if self.words[index] == self.words[index + 1] and not apart:
                ends[index] = ends[index + 1]
        return ends


class Tokenizer:
    """A private copy of a transformers tokenizer. It reads a "<s>" in a text as plain text."""

    def __init__(self, tokenizer: Any) -> None:
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise BenchError(
                f"{type(tokenizer).__name__} gives no character offsets, so words cannot be "
                "located. Use a checkpoint that has a tokenizer.json."
            )
        self._definition: str = tokenizer.backend_tokenizer.to_str()
        self._backend = backend = _backend(self._definition)
        _read_special_tokens_as_text(backend, tokenizer.all_special_tokens)
        # The caller may change the original. Its backend is slow to copy, and renders no chat.
        self._chat = copy.deepcopy(tokenizer, {id(tokenizer.backend_tokenizer): backend})
        self.has_chat = bool(tokenizer.chat_template)
        self.mask_id: int | None = tokenizer.mask_token_id
        self.end_id: int | None = tokenizer.eos_token_id
        self.unknown_id: int | None = tokenizer.unk_token_id

        sample = backend.encode("a")
        own = [index for index, special in enumerate(sample.special_tokens_mask) if not special]
        if not own or not _has_words(backend, tokenizer.all_special_tokens):
            raise BenchError("The tokenizer has no vocabulary. Save its files beside the model.")
        self.prefix: Ids = tuple(sample.ids[: own[0]])
        self.suffix: Ids = tuple(sample.ids[own[-1] + 1 :])
        self._starts = [*self.prefix[:1], tokenizer.bos_token_id, self.end_id]

    def start(self, vocabulary_size: int) -> Ids:
        """The start token that the tokenizer emits, else BOS, else EOS, if the model has one."""
        known = [token for token in self._starts if token is not None and token < vocabulary_size]
        return tuple(known[:1])

    @cached_property
    def settings(self) -> list[Any]:
        """All that decides which ids a text or a question becomes."""
        specials = self._chat.special_tokens_map, sorted(self._chat.all_special_tokens)
        return [self._backend.to_str(), self._chat.chat_template, *specials]

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return list(self.encode_each(texts))

    def encode_each(self, texts: Sequence[str]) -> Iterator[Encoded]:
        texts = as_texts(texts)
        for start in range(0, len(texts), ENCODED_AT_ONCE):
            block = texts[start : start + ENCODED_AT_ONCE]
            encodings = self._backend.encode_batch(block, add_special_tokens=False)
            yield from map(self._checked, block, encodings)

    def scored(self, encoded: Encoded, values: Sequence[float], stop: int) -> TextScore:
        """`values` belong to the tokens just before `stop`, and the others are unscored."""
        ids, unknown = list(encoded.ids), encoded.ids.count(self.unknown_id)
        logprobs = [*[None] * (stop - len(values)), *values, *[None] * (len(ids) - stop)]
        return TextScore(encoded.text, encoded.tokens, ids, encoded.offsets, logprobs, unknown)

    def continuation(self, context: Ids, ids: Ids, specials: bool = False) -> str:
        """The text that `ids` add. Decoded alone, they could lose their leading space."""
        before, after = self._backend.decode_batch([context, context + ids], not specials)
        return str(after[len(before) :])

    def chat(self, question: str) -> Ids:
        """A user's turn and the opening of the answer."""
        if not self.has_chat:
            raise BenchError("The tokenizer has no chat template. Leave out --chat.")
        text = self._rendered([{"type": "text", "text": question}] if self._in_parts else question)
        return tuple(self._with_specials.encode(text, add_special_tokens=False).ids)

    def first_passage(self, answer: str) -> str:
        """The first words between special tokens. The next one ends the turn."""
        return next(filter(str.strip, self._specials.split(answer)), "")

    def id_of(self, token: str) -> int | None:
        return self._backend.token_to_id(token)

    def _rendered(self, content: Any) -> str:
        template = self._chat.get_chat_template()
        return self._chat.apply_chat_template(
            [{"role": "user", "content": content}],
            tokenize=False,
            add_generation_prompt=True,
            date_string=f"{TODAY.day} {TODAY:%b %Y}",
            chat_template=NOW.sub(lambda call: repr(TODAY.strftime(call[2])), template),
            enable_thinking=False,
        )

    @cached_property
    def _in_parts(self) -> bool:
        """A multimodal template may want a list of parts, and drop a plain string in silence."""
        for content in (SAMPLE, [{"type": "text", "text": SAMPLE}]):
            with suppress(TemplateError, TypeError):
                if SAMPLE in self._rendered(content):
                    return content != SAMPLE
        raise BenchError("The chat template fails on a user's turn, or drops it. Leave out --chat.")

    @cached_property
    def _specials(self) -> re.Pattern[str]:
        added = self._backend.get_added_tokens_decoder().values()
        return re.compile("|".join(re.escape(t.content) for t in added if t.special) or r"\Z")

    @cached_property
    def _with_specials(self) -> tokenizers.Tokenizer:
        return _backend(self._definition)

    def word(self, token: int) -> str:
        return str(self._backend.decode([token], skip_special_tokens=False)).strip()

    def _checked(self, text: str, encoding: tokenizers.Encoding) -> Encoded:
        offsets, covered, lost = [], 0, ""
        for start, end in encoding.offsets:
            if start > covered:
                lost += text[covered:start]
            covered = max(covered, end)
            # A token that is only a space opens the word that follows it.
            offsets.append((start, end if text[start:end].strip() else min(end + 1, len(text))))
        if not offsets or any(map(str.isalnum, lost + text[covered:])):
            raise BenchError(
                f"The tokenizer drops part of {text!r}, so it cannot be scored. "
                "Use a model whose vocabulary covers the text."
            )
        return Encoded(text, tuple(encoding.ids), encoding.tokens, offsets, encoding.word_ids)


def _backend(definition: str) -> tokenizers.Tokenizer:
    backend = tokenizers.Tokenizer.from_str(definition)
    backend.no_padding()
    backend.no_truncation()
    # Unigram's sampling is not part of a definition, but BPE's is.
    if isinstance(backend.model, tokenizers.models.BPE):
        backend.model.dropout = None
    return backend


def _has_words(backend: tokenizers.Tokenizer, specials: list[str]) -> bool:
    """Without its files, transformers makes up a tokenizer that has only special tokens."""
    pieces = map(backend.id_to_token, range(backend.get_vocab_size(with_added_tokens=False)))
    return any(any(map(str.isalnum, piece or "")) for piece in pieces if piece not in specials)


def _read_special_tokens_as_text(backend: tokenizers.Tokenizer, specials: list[str]) -> None:
    backend.encode_special_tokens = True
    if isinstance(backend.model, tokenizers.models.Unigram) and specials:
        # SentencePiece lists them as ordinary pieces too, so they must be broken up first.
        openings = "|".join(
            f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in specials
        )
        split = pre_tokenizers.Split(tokenizers.Regex(openings), "merged_with_previous")
        steps = [backend.pre_tokenizer] if backend.pre_tokenizer else []
        backend.pre_tokenizer = pre_tokenizers.Sequence([*steps, split])
