"""Tell a table's design from its columns, and make items of its rows."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

from ellie_dataset import CONDITIONS, Item
from ellie_dataset.design.items import THEMATIC_FIT, WH_WORD, sentence_fields
from ellie_dataset.design.spans import FUNCTION_WORDS, filler_spans
from ellie_dataset.design.validation import design_problems
from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.reading import DEFAULT_READING, Reading, read_table
from ellipsis_bench.inputs.table import SENTENCE, Table, key
from ellipsis_bench.results.result import split
from ellipsis_bench.tasks.own.choices import read_choices
from ellipsis_bench.tasks.own.columns import first_typed, group_label, ids_in, labels_in, where
from ellipsis_bench.tasks.own.experiment import read_experiment
from ellipsis_bench.tasks.own.tasks import (
    CHOICES,
    EXPERIMENT,
    PAIRS,
    QUINTUPLETS,
    OwnPair,
    straight,
)
from ellipsis_bench.tasks.sources import reading_data
from ellipsis_bench.tasks.task import Task
from ellipsis_metrics.typicality import checked_condition, checked_group

log = logging.getLogger(__name__)

GOOD = ("good", "grammatical", "acceptable", "plausible", "typical", "correct", "gram")
BAD = ("bad", "ungrammatical", "unacceptable", "implausible", "atypical", "incorrect", "ungram")
# A bare "good" comes last, since beside "good_sentence" it holds a word or a judgement.
FORMS = ("sentence_{}", "{}_sentence", "sent_{}", "{}_sent", "text_{}", "{}_text", "{}")
GOOD_COLUMNS, BAD_COLUMNS = (
    [key(f.format(w)) for f in FORMS for w in words] for words in (GOOD, BAD)
)
GROUP = ("group", "quintuplet", "item", "item_id", "pair", "pair_id", "id")
ID = ("id", "pair_id", "pair")
CONDITION = ("condition", "cond")
ROLE, CONSTRUCTION = ("role", "semantic_role"), ("construction",)


def own_task(data: Any, reading: Reading = DEFAULT_READING) -> tuple[Task, Sequence[Any]]:
    """The analysis that suits the table, and its items. Breaks in the design are logged by row."""
    if reading.factors is not None:
        return EXPERIMENT, read_experiment(data, reading)
    if reading.rating or reading.regions or reading.participant_column or reading.context_column:
        raise BenchError("Ratings and regions belong to an experiment. Name its --factors too.")
    long, wide = (
        reading.column or reading.condition_column,
        reading.good_column or reading.bad_column,
    )
    if long and wide:
        raise BenchError("Name the sentence and condition columns, or good and bad, but not both.")
    named = reading.column or reading.good_column
    table = read_table(data, [named] if named else [*SENTENCE, *GOOD_COLUMNS], reading)
    good = table.find(GOOD_COLUMNS, reading.good_column)
    bad = table.find(BAD_COLUMNS, reading.bad_column)
    sentence = table.find(SENTENCE, reading.column)
    condition = table.find(CONDITION, reading.condition_column)
    group = table.find(GROUP, reading.group_column)
    has_options = None not in (table.find(["right"]), table.find(["wrong"]))
    # Beside a condition, right and wrong may be a user's own tallies. Only a blank makes a choice.
    if (
        sentence is not None
        and has_options
        and not (wide or reading.condition_column)
        and (condition is None or any("__" in text for text in table.values(sentence)))
    ):
        return CHOICES, read_choices(table, sentence, reading.group_column)
    if sentence is not None and condition is not None and not wide:
        return _sentence_a_row(table, sentence, condition, group)
    if good is not None and bad is not None and not long:
        if good == bad:
            raise BenchError(f"{table.columns[good]} cannot be both the good and the bad column.")
        # Beside a sentence, a bare "good" is likely to be a word that fills a gap in it.
        if wide or sentence is None or key(table.columns[good]) not in GOOD:
            return PAIRS, _pair_a_row(table, good, bad, group)
    raise BenchError(
        f"{table.name} needs the columns sentence and condition, or text, right and wrong, or "
        f"whole sentences in good and bad. It has {', '.join(table.columns)}. Name them with "
        "--column and --condition-column, or with --good-column and --bad-column. For an "
        "experiment, name its --factors."
    )


def _pair_a_row(table: Table, good: int, bad: int, group: int | None) -> list[OwnPair]:
    names = ids_in(table, group) or [str(row + 1) for row in range(len(table.rows))]
    groups, ids = first_typed(names, checked_group), ids_in(table, table.find(ID)) or names
    columns = (groups, labels_in(table, CONSTRUCTION), table.values(good), table.values(bad), ids)
    pairs = zip(*columns, strict=True)
    return [_checked(table, [row], OwnPair(*cells)) for row, cells in enumerate(pairs)]


def _sentence_a_row(
    table: Table, sentence: int, condition: int, group: int | None
) -> tuple[Task, Sequence[Any]]:
    conditions = [_condition(table, *cell) for cell in enumerate(table.values(condition))]
    design = ("good", "bad") if conditions[0] in ("good", "bad") else CONDITIONS
    texts, constructions = table.values(sentence), labels_in(table, CONSTRUCTION)
    roles = labels_in(table, ROLE)
    items: list[Any] = []
    for name, rows in _groups(table, ids_in(table, group), conditions, design).items():
        sentences, construction = [texts[row] for row in rows], group_label(constructions, rows)
        if design == CONDITIONS:
            items += _quintuplet(
                table, rows, _items(name, construction, group_label(roles, rows), sentences)
            )
        else:
            good, bad = sentences
            items.append(_checked(table, rows, OwnPair(name, construction, good, bad, name)))
    return QUINTUPLETS if design == CONDITIONS else PAIRS, items


def _checked(table: Table, rows: list[int], pair: OwnPair) -> OwnPair:
    if straight(pair.good) == straight(pair.bad):
        log.warning("%s: both sentences of the pair are the same.", where(table, rows))
    return pair


def _condition(table: Table, row: int, label: str) -> str:
    for name, spellings in (("good", GOOD_COLUMNS), ("bad", BAD_COLUMNS)):
        if key(label) in spellings:
            return name
    try:
        return checked_condition(label)
    except ValueError as error:
        raise BenchError(
            f"{where(table, [row])}: {error} For pairs, write good and bad. For a design of your "
            "own, name its columns with --factors."
        ) from None


def _groups(
    table: Table, ids: list[str], labels: list[str], design: Sequence[str]
) -> dict[str, list[int]]:
    """Each group's rows in the order of the design. Where no id is shared, rows run in order."""
    names, size = first_typed(ids, checked_group), len(design)
    if len(set(names)) == len(names):
        starts = (row - row % size for row in range(len(labels)))
        names = ["/".join(ids[start : start + size]) or str(start // size + 1) for start in starts]
    groups = split(range(len(labels)), names.__getitem__)
    for name, rows in groups.items():
        if sorted(found := [labels[row] for row in rows]) != sorted(design):
            raise BenchError(
                f"{where(table, rows)}: group {name} has {', '.join(found)}, "
                f"but needs {', '.join(design)} once each. If another column tells the groups "
                "apart, name it with --group-column."
            )
        rows.sort(key=lambda row: design.index(labels[row]))
    return groups


def _quintuplet(table: Table, rows: list[int], found: Iterator[Item]) -> list[Item]:
    with reading_data(where(table, rows)):
        items = list(found)
    for problem in design_problems(items):
        log.warning("%s: %s", where(table, rows), problem)
    return items


def _items(name: str, construction: str, role: str, sentences: list[str]) -> Iterator[Item]:
    spans = filler_spans(sentences)
    opening = set(sentences[0][: spans[0][0][0]].lower().split()) <= FUNCTION_WORDS
    wh_word = sentences[0][slice(*spans[0][1])] in ("what", "who", "whom", "when", "where")
    for condition, sentence, (first, second) in zip(CONDITIONS, sentences, spans, strict=True):
        yield Item(
            group=name,
            condition=condition,
            construction=construction,
            role=role,
            contrast=WH_WORD if wh_word else THEMATIC_FIT,
            **sentence_fields(sentence, first, second),
            filler_before_verb=opening or key(role) == "agent",
        )
