"""Have a model choose between the two options of each variant, and of its overt twin."""

from collections.abc import Iterator, Sequence

from ellie_dataset import antecedents
from ellie_dataset.antecedents.variants import Dials, Variant
from ellipsis_bench import progress
from ellipsis_bench.errors import TooLong, Unable
from ellipsis_bench.models import LanguageModel
from ellipsis_bench.results.result import Record, Result, split
from ellipsis_bench.tasks.choices import analysis, chat, views
from ellipsis_bench.tasks.sources import Sources
from ellipsis_bench.tasks.task import Family, Run
from ellipsis_bench.tasks.views import Dots, Overview

LABELS = ("group", "set", "family", "level")
DIALS = ("clauses", "aside", "links")
CHAT_SHARE = 0.65  # about its part of the time
MEANINGS = {
    "*_partial": "The same on those sets alone that the model could score. It compares to nothing.",
    "scored": "The share of variants in sets that the model could score.",
    "accuracy_overt": "The accuracy with the gap spelled out, which needs no ellipsis.",
    "*_overt": "The same on twins with the gap spelled out, which need no ellipsis.",
    "accuracy_chat": "How often it answers rightly in chat. Naming no option counts half.",
    "consistency_chat": "The share of sets with every question answered rightly.",
    "accuracy_overt_chat": "The accuracy in chat with the gap spelled out.",
    "unanswered*": "The share of a chat model's answers that pick neither option.",
    "*_chat": "The same when a chat model is asked. An answer that picks neither option is a tie.",
    "accuracy": "How often the option that fits the gap's antecedent wins. Ties count half.",
    "accuracy_form": "The accuracy on what may stand at the gap.",
    "accuracy_meaning": "The accuracy on what the gap says.",
    "effect": "How much likelier the right option is on average, in nats (log-odds).",
    "consistency": "The share of sets of matched texts (mostly four) with every one right.",
}
EXAMPLES = {
    "auxiliary": "Oh, is she?",
    "polarity": "and so does Bo",
    "silent-noun": "Not many.",
    "fragment": "Who? Bo.",
    "sprouting": "Jealous of whom?",
    "stripping": "and Karen too",
    "sluicing": "someone did, but who?",
    "backward-gap": "though she used to",
    "gapping": "and Bo the dog",
    "pseudogapping": "as Bo did the dog",
    "strict-sloppy": "fed her cat, and Bo did too",
    "chain": "one gap after another",
}
DUTCH_EXAMPLES = {
    "polarity": "maar Piet wel",
    "silent-noun": "het rode",
    "fragment": "Wie? Piet.",
    "stripping": "en Eva ook",
    "sluicing": "maar met wie?",
    "gapping": "en Piet de hond",
}
BASELINES = {
    "constant": "Always the option that comes first in the alphabet.",
    "first_mention": "The option that the text mentions first.",
    "nearest_mention": "The option that the text mentions last.",
    "bag_of_words": "The option that the text mentions more often.",
    "main_clause": "Copying from the main clause, whatever the gap's antecedent is.",
    "clause_deleted": "The most possible without the elliptical clause, from hints in the rest.",
    "negation": "No if the passage has “n't”, and else Yes.",
}


def load(sources: Sources) -> list[Variant]:
    turned = {name: value for name in DIALS if (value := getattr(sources, name)) is not None}
    return antecedents(sources.seed) + antecedents(sources.seed, Dials(**turned))


class Choices(Family):
    meanings = MEANINGS
    baseline_meanings = BASELINES
    kind_examples = EXAMPLES
    kinds, twins = "family", ("accuracy", "accuracy_overt")
    submitted = (*LABELS, *analysis.RULES, *analysis.MARGINS.values())
    chat_metrics: tuple[str, ...] = ("accuracy_chat", "consistency_chat")
    partial_metrics = ("accuracy_partial", "effect_partial", "scored")
    legend = (
        "An item is a set of texts that differ in what the gap says, so each option is right as "
        "often as wrong. Hard ones are no part of the headline. "
        "The right one is underlined. A score is how much likelier the model finds it than the "
        "wrong one: above 0 is right, and one nat is a factor of 2.7."
    )
    warning_texts = {  # noqa: RUF012
        "ties": "{} variants were ties, and count half",
        "unanswered": "{} chat answers picked neither option, and count half",
        "unscored": "{} variants could not be scored, so this is only a part of the task. "
        "Prompt log-probabilities, or --chat, give a score on the whole",
        "too_long": "The hard level's {} variants were left out, as the model's context is short",
    }
    samples = staticmethod(analysis.samples)
    baselines = staticmethod(analysis.baselines)
    details = staticmethod(analysis.details)
    item_views = staticmethod(views.item_views)

    def figures(self, result: Result) -> Iterator[Dots]:
        return views.figures(result)

    def overview(self, result: Result) -> Overview:
        return views.overview(result)

    def in_chat(self, lm: LanguageModel, items: Sequence[Variant]) -> list[Record]:
        return chat.records(lm, items)

    def by_kind(self, records: Sequence[Record]) -> dict[str, list[Record]]:
        return super().by_kind([record for record in records if record["level"] == "plain"])

    def needs(self, kind: str) -> set[str]:
        return {"chat" if kind == "chat" else "choose"}

    def rule(self, kind: str) -> str:
        return {"causal": "start-token,blank-to-last-word", "masked": "fill-mask"}.get(kind, kind)

    def run(self, lm: LanguageModel, items: Sequence[Variant], run: Run) -> list[Record]:
        records: list[Record] = []
        for level, rows in split(items, lambda item: item.level).items():
            try:
                with progress.part(len(rows) / len(items)):
                    records += self._asked(lm, rows, run.chat)
            except TooLong:
                if level == "plain":
                    raise
                # The headline does not need the hard level, so a short context must not lose it.
                records += [_record(item) | {"margin": None, "too_long": True} for item in rows]
        if not analysis.samples(records):
            raise Unable(
                f"{lm.info.name} could score no whole set of these choices. Next-token "
                "log-probabilities score only a last word that is one token. Pass --chat."
            )
        return records

    def _asked(self, lm: LanguageModel, items: Sequence[Variant], in_chat: bool) -> list[Record]:
        asked = [(n, "margin", item.text) for n, item in enumerate(items)]
        if items[0].level == "plain":  # the hard level's twins are long, and no metric needs them
            asked += [(n, "overt_margin", item.overt) for n, item in enumerate(items) if item.overt]
        options = [(items[n].right, items[n].wrong) for n, _, _ in asked]
        chooses = "choose" in lm.abilities
        with progress.part(CHAT_SHARE if chooses else 1):
            answers = self.in_chat(lm, items) if in_chat else [{}] * len(items)
        records = [_record(item) | answer for item, answer in zip(items, answers, strict=True)]
        if chooses:
            with progress.part(1 - CHAT_SHARE * in_chat):
                scores = lm.choose([text for _, _, text in asked], options)
            for (n, name, _), row in zip(asked, scores, strict=True):
                records[n][name] = None if row is None else row[0] - row[1]
        return records


class DutchChoices(Choices):
    kind_examples = DUTCH_EXAMPLES
    legend = Choices.legend.replace("Hard ones are no part of the headline. ", "")

    def in_chat(self, lm: LanguageModel, items: Sequence[Variant]) -> list[Record]:
        return chat.records(lm, items, chat.DUTCH)


def _record(item: Variant) -> Record:
    """A constant answer is taken to be the option that comes first in the alphabet."""
    fields = (*LABELS, "text", "right", "wrong", *analysis.RULES[1:])
    return {name: getattr(item, name) for name in fields if hasattr(item, name)} | {
        "constant": float(item.right < item.wrong)
    }
