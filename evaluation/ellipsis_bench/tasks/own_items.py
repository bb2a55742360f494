"""A researcher's own quintuplets or minimal pairs, as a task."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ellie_dataset import CONDITIONS, DataError, Item
from ellie_dataset.blimp import MinimalPair
from ellie_dataset.items import THEMATIC_FIT, WH_WORD
from ellie_dataset.spans import FUNCTION_WORDS, filler_spans
from ellie_dataset.tables import SENTENCE, Table, key, read_table
from ellie_dataset.validation import design_problems
from ellipsis_bench.tasks.grouping import split
from ellipsis_bench.tasks.minimal_pairs import PairProtocol
from ellipsis_bench.tasks.protocol import QuintupletProtocol
from ellipsis_bench.tasks.task import Task
from ellipsis_metrics.typicality import checked_condition, checked_group

log = logging.getLogger(__name__)

GOOD = ("good", "sentence_good", "grammatical", "acceptable", "plausible", "typical")
BAD = ("bad", "sentence_bad", "ungrammatical", "unacceptable", "implausible", "atypical")
GROUP = ("group", "quintuplet", "item", "item_id", "pair", "pair_id", "id")
CONDITION = ("condition", "cond")
ROLE, CONSTRUCTION = ("role", "semantic_role"), ("construction",)
UNLABELLED = "unlabelled"

QUINTUPLETS = Task(
    name="items",
    version=1,
    description="Your own items",
    headline=("typicality", "filler_typicality"),
    sources=(),
    load=lambda sources: (),
    protocol=QuintupletProtocol(),
)
PAIRS = replace(
    QUINTUPLETS, headline=("accuracy", "filler_accuracy"), protocol=PairProtocol(fillers=True)
)


def own_task(data: Any, sheet: str | None = None) -> tuple[Task, Sequence[Any]]:
    """The analysis that suits the table, and its items. Breaks in the design are logged by row."""
    table = read_table(data, (*SENTENCE, *GOOD), sheet)
    good, bad = table.find(GOOD), table.find(BAD)
    sentence, condition = table.find(SENTENCE), table.find(CONDITION)
    if sentence is not None and condition is not None:
        labels = [_condition(table, i, label) for i, label in enumerate(table.values(condition))]
        design = ("good", "bad") if labels[0] in ("good", "bad") else CONDITIONS
        texts, groups = _sentences(table, sentence), _groups(table, labels, design)
        if design == CONDITIONS:
            return QUINTUPLETS, [
                item for g in groups.items() for item in _quintuplet(table, texts, *g)
            ]
        pairs = [(name, rows[0], texts[rows[0]], texts[rows[1]]) for name, rows in groups.items()]
    elif good is not None and bad is not None and sentence is None:
        both = enumerate(zip(_sentences(table, good), _sentences(table, bad), strict=True))
        pairs = [(str(index + 1), index, *texts) for index, texts in both]
    else:
        raise DataError(
            f"{table.name} needs the columns sentence and condition, or else whole sentences in "
            f"good and bad. It has {', '.join(table.columns)}."
        )
    for _, row, first, second in pairs:
        if first == second:
            log.warning("%s: both sentences of the pair are the same.", _where(table, [row]))
    return PAIRS, [
        MinimalPair(name, _label(table, CONSTRUCTION, row), *texts) for name, row, *texts in pairs
    ]


def _sentences(table: Table, column: int) -> list[str]:
    # As in ELLie: autocorrect curls some apostrophes and not others, and each costs tokens.
    return [text.replace("’", "'") for text in table.values(column)]


def _condition(table: Table, row: int, label: str) -> str:
    for name, spellings in (("good", GOOD), ("bad", BAD)):
        if key(label) in map(key, spellings):
            return name
    try:
        return checked_condition(label)
    except ValueError as error:
        raise DataError(f"{_where(table, [row])}: {error} For pairs, write good and bad.") from None


def _groups(table: Table, labels: list[str], design: Sequence[str]) -> dict[str, list[int]]:
    """Each group's rows in the order of the design. With no group column, rows run in order."""
    column = table.find(GROUP)
    names = [] if column is None else [checked_group(name) for name in table.values(column)]
    if len(set(names)) == len(names):  # there is none, or it numbers the rows
        names = [str(index // len(design) + 1) for index in range(len(labels))]
    groups = split(range(len(labels)), names.__getitem__)
    for name, rows in groups.items():
        if sorted(found := [labels[row] for row in rows]) != sorted(design):
            raise DataError(
                f"{_where(table, rows)}: group {name} has {', '.join(found)}, "
                f"but needs {', '.join(design)} once each."
            )
        rows.sort(key=lambda row: design.index(labels[row]))
    return groups


def _quintuplet(table: Table, texts: list[str], name: str, rows: list[int]) -> list[Item]:
    sentences = [texts[row] for row in rows]
    try:
        items = list(_items(table, name, rows[0], sentences))
    except DataError as error:
        raise DataError(f"{_where(table, rows)}: {error}") from None
    for problem in design_problems(items):
        log.warning("%s: %s", _where(table, rows), problem)
    return items


def _items(table: Table, name: str, row: int, sentences: list[str]) -> Iterator[Item]:
    role, spans = _label(table, ROLE, row), filler_spans(sentences)
    opening = set(sentences[0][: spans[0][0][0]].lower().split()) <= FUNCTION_WORDS
    wh_word = sentences[0][slice(*spans[0][1])] in ("what", "who", "whom", "when", "where")
    for condition, sentence, (first, second) in zip(CONDITIONS, sentences, spans, strict=True):
        yield Item(
            group=name,
            condition=condition,
            sentence=sentence,
            construction=_label(table, CONSTRUCTION, row),
            role=role,
            contrast=WH_WORD if wh_word else THEMATIC_FIT,
            antecedent_filler=sentence[slice(*first)],
            elliptical_filler=sentence[slice(*second)],
            antecedent_span=first,
            elliptical_span=second,
            filler_before_verb=opening or key(role) == "agent",
        )


def _label(table: Table, names: Sequence[str], row: int) -> str:
    column = table.find(names)
    label = "" if column is None else table.rows[row][1][column].rstrip(".")
    return label.casefold() or UNLABELLED


def _where(table: Table, rows: Sequence[int]) -> str:
    numbers = ", ".join(str(table.rows[row][0]) for row in sorted(rows)[:10])
    return f"{table.name}, row{'s' * (len(rows) > 1)} {numbers}"
