"""Choices between Yes and No. A chat model is asked outright, with the gap elided and not."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ellie_dataset.upstream.hardt import INSTRUCTION
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record, Result
from ellipsis_bench.tasks.choices import chat, views
from ellipsis_bench.tasks.choices.family import MEANINGS, Choices
from ellipsis_bench.tasks.views import Dots, Overview, picked
from ellipsis_metrics import Estimate

RULE = "“n't” rule"
OPENING = re.compile(r"\W*(?:(?:the )?answer(?: is)?\W+)?(yes|no)\b(?! or |/| one\b)", re.I)


class YesNo(Choices):
    meanings = MEANINGS | {"accuracy": "How often the right one of Yes and No is likelier."}
    chat_metrics = ("accuracy_chat", "accuracy_overt_chat")

    def in_chat(self, lm: LanguageModel, items: Sequence[Any]) -> list[Record]:
        prompts = [
            f"{passage}\n\n{item.question} {INSTRUCTION}"
            for item in items
            for passage in (item.passage, item.overt_passage)
        ]
        answers = iter(chat.ask(lm, prompts, is_settled))
        return [
            {
                name: margin(next(answers), item.right)
                for name in ("chat_margin", "overt_chat_margin")
            }
            for item in items
        ]

    def figures(self, result: Result) -> Iterator[Dots]:
        caption = "Accuracy by structure, beside a rule that says No to any passage with “n't”."
        yield Dots("by-structure", caption, _with_rule(result), "accuracy", 0.5)

    def overview(self, result: Result) -> Overview:
        rows = _with_rule(result).items()
        values = {label: {name: e["value"] for name, e in row.items()} for label, row in rows}
        return Overview("Accuracy by structure. Chance is 0.5", values)


def is_settled(answer: str) -> bool:
    said = OPENING.match(answer)
    return bool(said and answer[said.end() :].startswith((".", ",", "!", "\n")))


def margin(answer: str, right: str) -> int:
    """1 for an answer that opens with the right word, -1 with the wrong one, and else 0."""
    said = OPENING.match(answer)
    return 0 if not said else 1 if said[1].lower() == right.lower() else -1


def _with_rule(result: Result) -> dict[str, dict[str, Estimate]]:
    rules = {name: row["negation"] for name, row in result.details["rules_by_family"].items()}
    rules["(all)"] = result.details["baselines"]["negation"]["accuracy"]
    rows = picked({"(all)": result.metrics} | result.details["by_family"], views.ACCURACIES)
    return {
        label: {**row, RULE: Estimate(value=rules[label], low=None, high=None, n=0)}
        for label, row in rows.items()
    }
