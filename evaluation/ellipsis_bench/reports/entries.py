"""A task's items as a reader judges them: what the model saw, what it gave, and what was wrong."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

from ellie_dataset.spans import differing_spans
from ellipsis_bench.models.types import word_surprisals
from ellipsis_bench.results.result import Record
from ellipsis_bench.tasks.crossed import outcomes
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.own_items import UNLABELLED
from ellipsis_bench.tasks.probe_analysis import best_layer
from ellipsis_bench.tasks.task import Design
from ellipsis_metrics.links import Counts, pooled
from ellipsis_metrics.typicality import PAIRS, win

NO_TEXT = "(the sentence is not at hand)"
LABELS = ("role", "construction", "tier", "subset", "frame", "half")


class Piece(NamedTuple):
    text: str
    marked: bool = False
    surprisal: float | None = None  # in bits


class Line(NamedTuple):
    label: str
    pieces: list[Piece]
    score: str = ""
    note: str = ""
    wrong: bool = False  # what the note tells of


@dataclass(frozen=True)
class Entry:
    """One group of a quintuplet or crossed task, one pair, or one sentence of the probe."""

    name: str
    labels: list[str]
    outcome: float  # from 0 to 1, on the task's first metric
    margin: float  # by how much; only its order means anything
    errors: dict[str, str]  # each kind of error, with what went wrong
    lines: list[Line]
    arcs: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.lines[0].pieces)


def entries(records: Sequence[Record], design: Design) -> list[Entry]:
    return list(DESIGNS[design](records))


def _quintuplets(records: Sequence[Record]) -> Iterator[Entry]:
    for group, rows in split(records, "group").items():
        score = {row["condition"]: row["score"] for row in rows}
        wins = {pair.name: win(score[pair.better], score[pair.worse]) for pair in PAIRS}
        lost = [pair for pair, won in wins.items() if won < 1]
        missed = [row["condition"] for row in rows if row.get("verb_retrieval") is False]
        errors = {
            "ranking": lost and f"fails {', '.join(lost)}",
            "retrieval": missed and f"misses the verb in {len(missed)} of {len(rows)}",
        }
        yield Entry(
            str(group),
            _labels(rows[0]),
            fmean(wins.values()),
            fmean(score[pair.better] - score[pair.worse] for pair in PAIRS),
            {kind: error for kind, error in errors.items() if error},
            [_quintuplet_line(row) for row in rows],
        )


def _quintuplet_line(row: Record) -> Line:
    text = row.get("scored_sentence", row.get("sentence"))
    pieces, note = [Piece(text or NO_TEXT)], ""
    if text and "logprobs" in row:
        fillers = [row[key] for key in ("antecedent_span", "elliptical_span") if key in row]
        fillers = fillers if text == row["sentence"] else []  # the authors scored other strings
        pieces, done = [], 0
        for word, bits in word_surprisals(text, row["offsets"], row["logprobs"]):
            marked = any(start < word.end() and word.start() < end for start, end in fillers)
            space, done = text[done : word.start()], word.end()
            pieces += [Piece(space), Piece(word[0], marked, bits and round(bits, 1))]
        pieces.append(Piece(text[done:]))
    if "continuations" in row:
        note = f"{_question(row, 'prompt')} → “{row['continuations'][0].strip()}”"
    elif "predictions" in row:
        note = f"{_question(row, 'masked_prompt')} → {', '.join(row['predictions'])}"
    wrong = row.get("verb_retrieval") is False
    return Line(row["condition"], pieces, f"{row['score']:.2f}", note, wrong)


def _question(row: Record, prompt: str) -> str:
    return str(row.get(prompt, "").removeprefix(row.get("sentence", "")).strip())


def _crossed(records: Sequence[Record]) -> Iterator[Entry]:
    for group, rows in split(records, "group").items():
        found = outcomes(rows, itemgetter("margin"))
        shifts = {p: sum(r["margin"] for r in part) for p, part in split(rows, "position").items()}
        errors = {
            f"decoy {position}": f"shifts the wrong way with the decoy {position}"
            for position in shifts
            if found[f"shift_{position}"] < 1
        }
        lines = []
        for row in rows:
            pieces, bad = _contrasted(row)
            spelled_out = f"with the verb spelled out {row['overt_margin']:+.2f}"
            note = f"“{pieces[1].text}” over “{bad[1].text}”; {spelled_out}"
            lines.append(
                Line(row["position"], pieces, f"{row['margin']:+.2f}", note, row["margin"] <= 0)
            )
        outcome = found["resolution"]
        yield Entry(str(group), _labels(rows[0]), outcome, min(shifts.values()), errors, lines)


def _pairs(records: Sequence[Record]) -> Iterator[Entry]:
    for row in records:
        lines = [
            Line(name, pieces, f"{row[f'{name}_score']:.2f}")
            for name, pieces in zip(("good", "bad"), _contrasted(row), strict=True)
        ]
        won = win(row["good_score"], row["bad_score"])
        errors = {"ranking": "the good sentence does not win"} if won < 1 else {}
        margin = row["good_score"] - row["bad_score"]
        yield Entry(str(row.get("id", row["group"])), _labels(row), won, margin, errors, lines)


def _probe(records: Sequence[Record]) -> Iterator[Entry]:
    """The links are those of the first seed's probe, at the chosen layer."""
    layer = str(best_layer(records))
    for row in records:
        hits, predicted, elided = row["probe"][layer][0]
        missed_elided = row["gold_elided"] - elided
        counts = {
            "missed overt link": row["gold"] - hits - missed_elided,
            "missed elided link": missed_elided,
            "wrong link": predicted - hits,
        }
        errors = {kind: f"{n} {kind}{'s' * (n > 1)}" for kind, n in counts.items() if n}
        f1 = pooled([Counts(hits, predicted, row["gold"])])["f1"]
        line = Line("", [Piece(row.get("text", NO_TEXT))], f"F1 {f1:.2f}")
        keys = ("verbs", "nouns", "links", "elided", "predicted")
        arcs = {key: row[key] for key in keys} if row.keys() >= set(keys) else {}
        yield Entry(row["group"], [], f1, hits, errors, [line], arcs)


def _labels(row: Record) -> list[str]:
    return [row[label] for label in LABELS if row.get(label, UNLABELLED) != UNLABELLED]


def _contrasted(row: Record) -> list[list[Piece]]:
    """The good and the bad sentence, each in three pieces around the words that differ."""
    texts = [row.get(name, NO_TEXT) for name in ("good", "bad")]
    return [
        [Piece(text[:start]), Piece(text[start:end], marked=True), Piece(text[end:])]
        for text, (start, end) in zip(texts, differing_spans(*texts) or [(0, 0)] * 2, strict=True)
    ]


DESIGNS: dict[Design, Callable[[Sequence[Record]], Iterator[Entry]]] = {
    "quintuplets": _quintuplets,
    "crossed": _crossed,
    "pairs": _pairs,
    "probe": _probe,
}
