"""ELLie as its authors released it, and the outputs that they stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched

from ellie_dataset.design.items import CONDITIONS, THEMATIC_FIT, WH_WORD, Item, sentence_fields
from ellie_dataset.design.prompts import short_prompts, split_prompt
from ellie_dataset.design.spans import filler_spans
from ellie_dataset.upstream import ellie as source
from ellie_dataset.upstream.pinned import DataDir

RENAMED = {"Do-x/ Do-so anaphora": "Do-so anaphora", "Sluice-Stranding": "Sluice-stranding"}

# Quintuplets whose violation has a literal reading or an animate agent (model-labelled).
DOUBTFUL = {11, 17, 23, 24, 28, 31, 32, 33, 40, 44, 45, 61, 70, 77, 79, 82, 84, 86, 91, 93}
DOUBTFUL |= {101, 115}


@dataclass(frozen=True, kw_only=True)
class ReleasedItem(Item):
    """An item with the further fields that are needed to repeat the authors' runs."""

    scored_sentence: str  # the text that they scored, which in 64 rows is an earlier one
    gpt2_positions: tuple[int, int]  # the token that they read for each filler
    bert_positions: tuple[int, int]


@dataclass(frozen=True)
class StoredOutput:
    """What the authors saved for one row and one model."""

    sentence_score: float
    antecedent_score: float | None
    elliptical_score: float | None
    answer: str  # BERT's token, or GPT-2's prompt with its greedy continuation
    samples: tuple[str, ...]
    verb_retrieved: bool


def read_items(data_dir: DataDir = None) -> Iterator[Item]:
    """The 575 rows verbatim, with normalised labels and derived spans."""
    for group in batched(source.read_table(source.PROMPTS, data_dir), len(CONDITIONS)):
        fillers = filler_spans([row["Sentence"] for row in group])
        for row, condition, spans in zip(group, CONDITIONS, fillers, strict=True):
            number, sentence, role = int(float(row["ID"])), row["Sentence"], row["Semantic_Role"]
            prompt, masked_prompt = row["Prompt_GPT"], row["Prompt_BERT"]
            short = {}
            # The authors tried the short form on Agent rows only, and did not release it.
            if role == "Agent":
                short = short_prompts(sentence.strip(), *split_prompt(prompt, masked_prompt))
            yield Item(
                group=number,
                condition=condition,
                **sentence_fields(sentence, *spans),
                construction=RENAMED.get(row["Construction"], row["Construction"]),
                role=role,
                contrast=WH_WORD if row["Construction"].startswith("Sluic") else THEMATIC_FIT,
                filler_before_verb=role == "Agent",
                prompt=prompt,
                masked_prompt=masked_prompt,
                **short,
                verb=row["Verb_to_retrieve"],
                object=None if row["DObj_to_retrieve"] == "nan" else row["DObj_to_retrieve"],
                doubtful=condition == "T-SP_v" and number in DOUBTFUL,
            )


def released_ellie(data_dir: DataDir = None) -> list[ReleasedItem]:
    """The authors' own version, faults included."""
    scored = source.read_table(source.SENTENCE_SCORES, data_dir)
    fillers = source.read_table(source.FILLER_SCORES, data_dir)
    return [
        ReleasedItem(
            **vars(item),
            scored_sentence=row["Sentence"],
            gpt2_positions=_positions(filler, "GPT"),
            bert_positions=_positions(filler, "BERT"),
        )
        for item, row, filler in zip(read_items(data_dir), scored, fillers, strict=True)
    ]


def stored_outputs(model: str, data_dir: DataDir = None) -> list[StoredOutput]:
    """The authors' per-row outputs for "GPT" (GPT-2 large) or "BERT" (BERT-base-cased)."""
    names = (source.SENTENCE_SCORES, source.FILLER_SCORES, source.RETRIEVALS)
    answer, match, samples = {
        "GPT": ("Generated_text_GPT_noSampling", "Match_verb_GPT_noSampling", (1, 2, 3)),
        "BERT": ("Generated_token_BERT", "Match_verb_BERT", ()),
    }[model]
    return [
        StoredOutput(
            sentence_score=float(scored[f"Sentence_score_({model})"]),
            antecedent_score=_number(filler[f"Score1_{model}"]),
            elliptical_score=_number(filler[f"Score2_{model}"]),
            answer=retrieval[answer],
            samples=tuple(retrieval[f"Generated_text_GPTsampling_{n}"] for n in samples),
            verb_retrieved=retrieval[match] == "Yes",
        )
        for scored, filler, retrieval in zip(
            *(source.read_table(name, data_dir) for name in names), strict=True
        )
    ]


def _positions(row: dict[str, str], model: str) -> tuple[int, int]:
    return (
        int(row[f"Standard_Filler_position_{model}"]),
        int(row[f"Elliptical_Filler_position_{model}"]),
    )


def _number(cell: str) -> float | None:
    return float(cell) if cell else None
