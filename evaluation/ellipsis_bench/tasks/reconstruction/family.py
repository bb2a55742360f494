"""Have a model write each sentence out in full, and compare the words that it restores."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ellie_dataset.upstream.hoosier import GAP, Entry
from ellipsis_bench import progress
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.reconstruction.items import Gapped, words
from ellipsis_bench.tasks.task import Baselines, Family, Run
from ellipsis_bench.tasks.views import NO_TEXT, Dots, ItemView, Line, Overview, Piece, picked
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.resampling import SHARE

INSTRUCTION = f"Write the sentence out in full, with the words that are left out at each {GAP}."
IN_CHAT = "Keep its language and its other words. Answer with the full sentence only."
METRICS = {
    "f1": "F1",
    "exact_match": "exact",
    "f1_chat": "F1, chat",
    "exact_match_chat": "exact, chat",
}
SHOWN = {"given": "elliptical", "in full": "full"}
TOKENS = 32  # an answer's limit is a multiple of this, so that most answers share a batch


class Reconstruction(Family):
    meanings = {  # noqa: RUF012
        "*_chat": "The same when a chat model is asked, with no examples.",
        "f1": "How well the words that the model adds match those left out. Copying scores 0.",
        "exact_match": "How often it writes the full sentence, case and punctuation aside.",
    }
    submitted = ("group", "language", "malformed", *METRICS)
    baseline_meanings = {"copy_the_input": "Repeating the sentence with its gaps."}  # noqa: RUF012
    kinds = "language"
    chat_metrics = ("f1_chat", "exact_match_chat")
    legend = f"Each {GAP} marks a gap. An answer's score is the F1 of the words that it restores."
    warning_texts = {"malformed": "{} entries of the corpus are malformed, and were left out"}  # noqa: RUF012

    def needs(self, kind: str) -> set[str]:
        return {"chat" if kind in ("chat", "next-token", "encoder-decoder") else "complete"}

    def rule(self, kind: str) -> str:
        return "zero-shot" if "chat" in self.needs(kind) else "3-shot,greedy"

    def run(self, lm: LanguageModel, items: Sequence[Gapped], run: Run) -> list[Record]:
        ways: dict[str, Any] = {"": (lm.complete, few_shot)} if "complete" in lm.abilities else {}
        ways |= {"_chat": (lm.chat, question)} if run.chat else {}
        records = {
            item.group: {"group": item.group, "language": item.subset, "malformed": item.malformed}
            for item in items
        }
        for suffix, (ask, prompt) in ways.items():
            for limit, rows in split(items, _limit).items():
                with progress.part(len(rows) / len(items) / len(ways)):
                    answers = ask([*map(prompt, rows)], max_new_tokens=limit)
                for item, answer in zip(rows, answers, strict=True):
                    found = scores(item, first_line(answer) if suffix else answer.split("\n")[0])
                    records[item.group] |= {name + suffix: x for name, x in found.items()}
        return list(records.values())

    def samples(self, records: Sequence[Record]) -> dict[str, Sample]:
        """Languages weigh equally."""
        sizes = Counter(record["language"] for record in records)
        strata = {record["group"]: record["language"] for record in records}
        weighted = [(record, 1 / sizes[record["language"]]) for record in records]
        return {
            name: Sample.of_ratios(
                ((r["group"], r[name] * w, w) for r, w in weighted), strata, SHARE
            )
            for name in METRICS
            if name in records[0]
        }

    def baselines(self, records: Sequence[Record]) -> Baselines:
        return {"copy_the_input": dict.fromkeys(self.samples(records), 0.0)}

    def details(self, records: Sequence[Record]) -> dict[str, Any]:
        languages = split(records, "language")
        malformed = {name: rows[0]["malformed"] for name, rows in languages.items()}
        return {
            "by_language": {
                name: estimates(self.samples(rows)) for name, rows in languages.items()
            },
            "malformed": malformed,
            "counts": {"items": len(records), "malformed": sum(malformed.values())},
        }

    def figures(self, result: Result) -> Iterator[Dots]:
        rows = picked({"(all)": result.metrics} | result.details["by_language"], METRICS)
        yield Dots("by-language", "The restored words, by language.", rows, "score")

    def overview(self, result: Result) -> Overview:
        rows = picked(result.details["by_language"], METRICS).items()
        values = {label: {name: e["value"] for name, e in row.items()} for label, row in rows}
        return Overview("By language", values)

    def item_views(self, records: Sequence[Record]) -> Iterator[ItemView]:
        for row in records:
            lines = [Line(label, [Piece(row.get(key, NO_TEXT))]) for label, key in SHOWN.items()]
            f1s = {suffix: row[f"f1{suffix}"] for suffix in ("", "_chat") if f"f1{suffix}" in row}
            for suffix, f1 in f1s.items():
                added = [Piece(row.get(f"restored{suffix}", NO_TEXT))]
                lines.append(Line(f"added{suffix.replace('_', ' in ')}", added, f"F1 {f1:.2f}"))
            outcome = next(iter(f1s.values()))
            errors = {"wrong words": "restores other words"} if outcome < 1 else {}
            yield ItemView(row["group"], outcome, lines, errors, {"language": row["language"]})


def few_shot(item: Gapped) -> str:
    examples = (f"{_shown(entry)} {entry.full}" for entry in item.examples)
    return "\n\n".join([INSTRUCTION, *examples, _shown(item.entry)])


def question(item: Gapped) -> str:
    return f"{INSTRUCTION} {IN_CHAT}\n\n{_shown(item.entry)}"


def _shown(entry: Entry) -> str:
    parts = {"Before": entry.before, "After": entry.after, "Sentence": entry.elliptical}
    return "".join(f"{label}: {text}\n" for label, text in parts.items() if text) + "Full:"


def _limit(item: Gapped) -> int:
    """A token for every other byte of what the model is shown, and some more."""
    shown = item.entry.before + item.entry.elliptical + item.entry.after
    return TOKENS * (len(shown.encode()) // (2 * TOKENS) + 2)


def first_line(answer: str) -> str:
    """Without a line that only announces it, or our own label."""
    lines = (line.strip(" *") for line in answer.splitlines())
    return next((x for x in lines if x and not x.endswith(":")), "").removeprefix("Full:")


def scores(item: Gapped, answer: str) -> Record:
    """Against the best of its readings. The words that were given earn nothing."""
    given, said = Counter(words(item.entry.elliptical)), words(answer)
    restored, readings = Counter(said) - given, [*map(words, item.readings)]
    missing = [Counter(reading) - given for reading in readings]
    return {
        "f1": max(2 * (restored & m).total() / (restored.total() + m.total()) for m in missing),
        "exact_match": float(said in readings),
        "restored": " ".join(sorted(restored.elements())),  # in no order, so it quotes no sentence
    }
