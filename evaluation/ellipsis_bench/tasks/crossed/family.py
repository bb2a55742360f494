"""Score the two nouns after each context, and show the verb pairs."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from ellie_dataset.crossed.generator import CrossedItem
from ellipsis_bench.models import LanguageModel, Span
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.crossed import analysis
from ellipsis_bench.tasks.pairs.contrast import contrasted, deciding_rule, deciding_scores
from ellipsis_bench.tasks.task import Family, Run
from ellipsis_bench.tasks.views import Dots, ItemView, Line, Overview, labels_of, picked

LABELS = ("group", "position", "verb", "decoy", "first_verb_favours", "nearest_verb_favours")
# Each is the good member's score less the bad one's.
MARGINS = ("margin", "overt_margin", "retrieval_margin", "no_context_margin")
POSITIONS = {"shift_before": "decoy before", "shift_between": "decoy between", "resolution": "both"}
MEANINGS = {
    "resolution_overt": "Resolution with the verb spelled out, which needs no ellipsis.",
    "*_overt": "The same with the verb spelled out, which shows whether the model knows the verbs.",
    "effect": "How far the preference between two nouns follows the main clause, in nats.",
    "resolution": "The share of verb pairs whose preference shifts rightly wherever the decoy is.",
    "shift_*": "The share whose preference shifts rightly with the decoy at this position.",
    "strict_reversal*": "The share for which the right noun wins outright in both contexts.",
    "verb_retrieval_no_context": "The choice of verb with no sentence before it: 0.5 by design.",
    "verb_retrieval*": "How often the elided verb is preferred to the decoy in a restatement.",
}


class Crossed(Family):
    meanings = MEANINGS
    submitted = (*LABELS, *analysis.CELL, *MARGINS)
    baseline_meanings = {  # noqa: RUF012
        "bag_of_words": "A preference that ignores word order.",
        "first_verb": "Taking the first verb for the antecedent.",
        "nearest_verb": "Taking the verb nearest to the gap.",
        "main_clause_noun": "The noun of the same class as the main clause's, whatever the verbs.",
    }
    kinds, twins = "construction", ("effect", "effect_overt")
    legend = (
        "Each sentence has two verbs: the antecedent, and a decoy that the gap cannot refer to. "
        "Two sentences swap them, so the right noun (underlined) swaps too. A score is how much "
        "likelier the model finds it than the other. A model may just like one noun better, so "
        "only the sum of the two scores counts. It must be above 0 with the decoy before the "
        "antecedent, and with it between that and the gap."
    )
    samples = staticmethod(analysis.samples)
    baselines = staticmethod(analysis.baselines)
    details = staticmethod(analysis.details)

    def rule(self, kind: str) -> str:
        return deciding_rule(kind, "remnant")

    def run(self, lm: LanguageModel, items: Sequence[CrossedItem], run: Run) -> list[Record]:
        texts, spans = zip(*(region for item in items for region in _regions(item)), strict=True)
        scores = iter(deciding_scores(lm, texts, spans))
        records = []
        for item in items:
            pairs = {name: (next(scores), next(scores)) for name in MARGINS}
            record = {
                label: getattr(item, label) for label in (*LABELS, *analysis.CELL, "good", "bad")
            }
            record |= {name: good.total - bad.total for name, (good, bad) in pairs.items()}
            good, bad = pairs["margin"]
            records.append(record | {"unknown_tokens": good.unknown + bad.unknown})
        return records

    def figures(self, result: Result) -> Iterator[Dots]:
        rows = picked({"all": result.metrics} | result.details["by_tier"], POSITIONS)
        caption = (
            "By the decoy's position and the tier. Chance is 0.5 at one position, 0.25 at both."
        )
        yield Dots("by-tier", caption, rows, "verb pairs that shift the right way")
        if "effect" in result.metrics:  # which version 1 lacks
            rows = picked(
                result.details["by_construction"], {"effect": "elliptical", "effect_overt": "overt"}
            )
            caption = "How far the preference follows the main clause. The dashed line is chance."
            yield Dots("effect", caption, rows, "effect (nats)", chance=0, share=False)
        twins = {"resolution": "elliptical", "resolution_overt": "overt"}
        for label in ("construction", "role"):
            rows = picked(result.details[f"by_{label}"], twins)
            caption = (
                f"By {label}, with the verb elided and spelled out. The dashed line is chance."
            )
            yield Dots(f"by-{label}", caption, rows, "resolution", 0.25)

    def overview(self, result: Result) -> Overview:
        columns, tiers = POSITIONS | {"strict_reversal": "strict"}, result.details["by_tier"]
        rows = {
            tier: {c: row[m]["value"] for m, c in columns.items()} for tier, row in tiers.items()
        }
        for rule, row in result.details["baselines"].items():
            rows[f"({rule.replace('_', ' ')})"] = {c: row[m] for m, c in columns.items()}
        return Overview("The crossed sets by tier, beside chance and shallow rules", rows)

    def item_views(self, records: Sequence[Record]) -> Iterator[ItemView]:
        for group, rows in split(records, "group").items():
            shifts = {
                p: sum(r["margin"] for r in part) for p, part in split(rows, "position").items()
            }
            errors = {
                f"decoy {position}": f"shifts the wrong way with the decoy {position}"
                for position, shift in shifts.items()
                if shift <= 0
            }
            outcome = analysis.outcomes(rows, itemgetter("margin"))["resolution"]
            labels = labels_of(rows[0], *analysis.CELL)
            yield ItemView(
                str(group), outcome, [*_lines(rows)], errors, labels, min(shifts.values())
            )


def _lines(records: Sequence[Record]) -> Iterator[Line]:
    for position, rows in split(records, "position").items():
        for row in rows:
            good, bad = contrasted(row)
            note = f"“{good[1].text}” is right here, and “{bad[1].text}” wrong" * ("good" in row)
            yield Line(f"decoy {position}", good, f"{row['margin']:+.2f} nats", note)
        shift = sum(row["margin"] for row in rows)
        note = f"its preference {'follows' if shift > 0 else 'goes against'} the antecedent"
        yield Line("sum", [], f"{shift:+.2f} nats", note, shift <= 0)


def _regions(item: CrossedItem) -> Iterator[tuple[str, Span]]:
    """The good and the bad member for each of MARGINS."""
    for prefix, context in (
        ("", ""),
        ("overt_", ""),
        ("answer_", item.question + " "),
        ("answer_", ""),
    ):
        for member in (prefix + "good", prefix + "bad"):
            start, end = getattr(item, f"{member}_span")
            yield context + getattr(item, member), (len(context) + start, len(context) + end)
