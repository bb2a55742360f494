"""Variants from a user's table of texts with a blank, each with a right and a wrong option."""

import logging
import re
from collections import Counter
from itertools import groupby

from ellie_dataset.antecedents.templates import BLANK
from ellie_dataset.antecedents.variants import FILL_QUESTION, Variant
from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.table import Table
from ellipsis_bench.results.result import split
from ellipsis_bench.tasks.own.columns import first_typed, group_label, ids_in, labels_in, where
from ellipsis_bench.tasks.views import UNLABELLED
from ellipsis_metrics.typicality import checked_group, win

log = logging.getLogger(__name__)


def read_choices(table: Table, text: int, group_column: str | None) -> list[Variant]:
    def ids(name: str, named: str | None = None) -> list[str]:
        return first_typed(ids_in(table, table.find([name], named)), checked_group)

    def optional(name: str) -> list[str]:
        column = table.find([name])
        return ["" if column is None else cells[column] for _, cells in table.rows]

    texts = _with_blanks(table, table.values(text))
    twins = _with_blanks(table, ids_in(table, table.find(["overt"])))
    rights, wrongs = (ids_in(table, table.find([name])) for name in ("right", "wrong"))
    if not (rights and wrongs):
        raise BenchError(f"{table.name} has no options in the column right or wrong.")
    sets = ids("set") or [str(row + 1) for row in range(len(texts))]
    families, wordings = labels_in(table, ["family"]), ids("wording", group_column) or sets
    for _, run in groupby(range(len(sets)), sets.__getitem__):
        label = group_label(families, rows := list(run))  # which merged cells give only once
        for row in rows:
            families[row] = label if families[row] == UNLABELLED else families[row]
    in_full = [f"{family}-{name}" for family, name in zip(families, wordings, strict=True)]
    if len(set(in_full)) > len(set(wordings)):  # each family numbers its own
        wordings = in_full
    variants, passages, questions = [], optional("passage"), optional("question")
    for row, (passage, question) in enumerate(zip(passages, questions, strict=True)):
        if rights[row] == wrongs[row]:
            raise BenchError(f"{where(table, [row])}: the right and the wrong option are the same.")
        variants.append(
            Variant(
                text=texts[row],
                right=rights[row],
                wrong=wrongs[row],
                set=sets[row],
                family=families[row],
                wording=wordings[row],
                overt=twins[row] if twins else None,
                passage=passage or None,
                question=question or FILL_QUESTION,
                **_shallow_rules(texts[row], rights[row], wrongs[row]),
            )
        )
    sizes = Counter(sets)
    for rows in split(range(len(variants)), lambda row: (wordings[row], sets[row])).values():
        balanced = Counter(rights[r] for r in rows) == Counter(wrongs[r] for r in rows)
        if len(rows) == 1 and sizes[sets[rows[0]]] > 1:
            log.warning("%s is a set alone: a set has one family and wording.", where(table, rows))
        elif len(rows) > 1 and not balanced:
            log.warning(
                "%s: the set's options are not each right and wrong equally often.",
                where(table, rows),
            )
    return variants


def _with_blanks(table: Table, typed: list[str]) -> list[str]:
    """People type a blank with any number of underscores."""
    texts = [re.sub(r"_{2,}|(?<!\w)_(?!\w)", BLANK, text) for text in typed]
    for row, text in enumerate(texts):
        if text.count(BLANK) != 1:
            raise BenchError(
                f"{where(table, [row])}: {text!r} must have exactly one blank, {BLANK}."
            )
    return texts


def _shallow_rules(text: str, right: str, wrong: str) -> dict:
    """By where the options' own words stand before the blank."""
    before = text.partition(BLANK)[0]
    ours, theirs = (
        [found.start() for found in re.finditer(rf"(?<!\w){re.escape(option)}(?!\w)", before, re.I)]
        for option in (right, wrong)
    )
    return {
        "first_mention": win(min(theirs, default=len(text)), min(ours, default=len(text))),
        "nearest_mention": win(max(ours, default=-1), max(theirs, default=-1)),
        "bag_of_words": win(len(ours), len(theirs)),
    }
