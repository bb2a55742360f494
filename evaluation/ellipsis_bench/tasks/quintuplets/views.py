"""The figures of a quintuplet task, and each quintuplet as a reader sees it."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ellipsis_bench.models import word_surprisals
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.quintuplets.analysis import CLAUSES, score_table
from ellipsis_bench.tasks.views import (
    NO_TEXT,
    Boxes,
    Dots,
    Figure,
    ItemView,
    Line,
    Piece,
    labels_of,
    picked,
    surprisal_text,
)
from ellipsis_metrics import Sample, estimates
from ellipsis_metrics.resampling import UNBOUNDED
from ellipsis_metrics.typicality import CONDITIONS, PAIRS, win

BOXES = "A box has the median and quartiles, and whiskers to the least and the most."
IN_ORDER = "pairs in the expected order"
RANKINGS = {"typicality": "sentence", "filler_typicality": "filler"}
RETRIEVALS = {
    "causal": {
        "verb_retrieval": "verb, greedy",
        "verb_retrieval_sampled": "verb, 3 samples",
        "object_retrieval": "object, greedy",
        "verb_retrieval_chat": "verb, chat",
    },
    "masked": {"verb_retrieval": "top token", "verb_retrieval_top5": "top five"},
}


def figures(result: Result) -> Iterator[Figure]:
    details, kind = result.details, "masked" if result.kind == "masked" else "causal"
    measure = "pseudo-log-likelihood" if kind == "masked" else "log-probability"

    def boxes(name: str, caption: str, columns: dict[str, str], axis: str) -> Boxes:
        tables = {label: score_table(result.items, column) for column, label in columns.items()}
        values = {
            label: {
                condition: [row[condition] for row in rows.values()] for condition in CONDITIONS
            }
            for label, rows in tables.items()
            if rows  # a causal model may have no score for any antecedent
        }
        return Boxes(name, f"{caption} {BOXES}", axis, values)

    caption = "Sentence scores by condition."
    yield boxes("sentence-scores", caption, {"mean": "mean"}, f"{measure} per token")
    if "filler_typicality" in result.metrics:
        caption = "Filler scores by condition, in the antecedent and in the elliptical clause."
        columns = {f"{clause}_score": clause for clause in CLAUSES}
        yield boxes("filler-scores", caption, columns, f"{measure} of the filler")
    yield _differences(result, measure)
    for label in ("role", "construction", "contrast"):
        if len(rows := picked(details[f"by_{label}"], RANKINGS)) > 1:
            caption = f"Typicality by {label}. The dashed line is chance."
            yield Dots(f"by-{label}", caption, rows, IN_ORDER, 0.5)
    if "verb_retrieval" in result.metrics:
        rows = picked(details["by_condition"], RETRIEVALS[kind])
        yield Dots("retrieval", "Retrieval by condition.", rows, "items retrieved")
    if "typicality_overt" in result.metrics:
        rows = picked(details["by_pair"], {"typicality": "elliptical", "typicality_overt": "overt"})
        caption = "Typicality with the verb elided and spelled out. The dashed line is chance."
        yield Dots("overt", caption, rows, IN_ORDER, 0.5)


def _differences(result: Result, measure: str) -> Dots:
    scores, tests = score_table(result.items, "score").items(), result.details["tests"]["score"]
    gaps = {p.name: [(group, row[p.better] - row[p.worse]) for group, row in scores] for p in PAIRS}
    p_values = [tests["signed_rank"][f"{p.better} vs {p.worse}"]["p_holm"] for p in PAIRS]
    return Dots(
        "paired-differences",
        "How much higher the better sentence of each pair scores, within a quintuplet.",
        {
            pair: estimates({"difference": Sample.of_means(rows, bounds=UNBOUNDED)})
            for pair, rows in gaps.items()
        },
        f"difference in {measure}" + " per token" * (",mean," in result.signature),
        chance=0,
        share=False,
        heading="pair",
        p_values={"signed-rank p (Holm)": p_values},
    )


def item_views(records: Sequence[Record]) -> Iterator[ItemView]:
    for group, rows in split(records, "group").items():
        score = {row["condition"]: row["score"] for row in rows}
        wins = {pair.name: win(score[pair.better], score[pair.worse]) for pair in PAIRS}
        lost = [f"{p.better} is no likelier than {p.worse}" for p in PAIRS if wins[p.name] < 1]
        missed = [row["condition"] for row in rows if row.get("verb_retrieval") is False]
        errors = {
            "ranking": "; ".join(lost),
            "retrieval": missed and f"misses the verb in {len(missed)} of {len(rows)}",
        }
        yield ItemView(
            str(group),
            fmean(wins.values()),
            [_line(row) for row in rows],
            {kind: error for kind, error in errors.items() if error},
            labels_of(rows[0], "role", "construction"),
            fmean(score[pair.better] - score[pair.worse] for pair in PAIRS),
        )


def _line(row: Record) -> Line:
    text = row.get("scored_sentence", row.get("sentence"))
    pieces, note = [Piece(text or NO_TEXT)], ""
    if text and "logprobs" in row:
        fillers = [row[key] for key in ("antecedent_span", "elliptical_span") if key in row]
        fillers = fillers if text == row["sentence"] else []  # the authors scored other strings
        pieces, done = [], 0
        for (start, end), bits in word_surprisals(text, row["offsets"], row["logprobs"]):
            marked = any(left < end and start < right for left, right in fillers)
            space, done = text[done:start], end
            pieces += [Piece(space), Piece(text[start:end], marked, bits and round(bits, 1))]
        pieces.append(Piece(text[done:]))
    if "continuations" in row:
        note = f"it continues “{_question(row, 'prompt')}” with “{row['continuations'][0].strip()}”"
    elif "predictions" in row:
        note = f"it fills “{_question(row, 'masked_prompt')}” with {', '.join(row['predictions'])}"
    hit = row.get("verb_retrieval")
    if hit is not None:
        verb = f"the elided verb, “{row['verb']}”" if "verb" in row else "the elided verb"
        note = f"when prompted, it {'says' if hit else 'does not say'} {verb}" + f": {note}" * bool(
            note
        )
    score = surprisal_text(row["score"]) + " a token" * (row["score"] != row["total"])
    return Line(row["condition"], pieces, score, note, None if hit is None else not hit)


def _question(row: Record, prompt: str) -> str:
    return str(row.get(prompt, "").removeprefix(row.get("sentence", "")).strip())
