"""An experiment's stimuli from a user's table, with any ratings or reading times."""

import logging
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.inputs.columns import ITEM, PERHAPS_ITEM, REGION, filled_down
from ellipsis_bench.inputs.layouts import Layout, read_layout
from ellipsis_bench.inputs.reading import Reading, names_in, read_table
from ellipsis_bench.inputs.regions import natural_order
from ellipsis_bench.inputs.table import Table
from ellipsis_bench.results.result import split
from ellipsis_bench.tasks.experiments.stimuli import Stimulus, Trial, stimuli
from ellipsis_bench.tasks.own.columns import first_typed, folded, where
from ellipsis_bench.tasks.own.tasks import straight
from ellipsis_metrics.typicality import checked_group

log = logging.getLogger(__name__)

PARTICIPANT: tuple[str, ...] = (
    "participant",
    "participant_id",
    "rater",
    "subject_id",
    "subj",
    "sid",
    "worker_id",
)
PARTICIPANT += ("pid", "prolific_pid", "prolific_id", "response_id")
MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", ".")
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
MOST_CELLS = 256


def read_experiment(data: Any, reading: Reading) -> list[Stimulus]:
    factors = names_in(reading.factors)
    if not factors:
        raise BenchError("Name the experiment's factors, as in --factors voice,ellipsis.")
    table = read_table(data, factors, reading)
    columns = [_column(table, name) for name in factors]
    item = table.find(PERHAPS_ITEM, reading.group_column)
    rating = None if reading.rating is None else _column(table, reading.rating)
    if item is None:
        raise BenchError(f"{table.name} has no column item. Name yours with --group-column.")
    if len({item, rating, *columns}) < len(columns) + 2:
        raise BenchError("The item, the rating and each factor need a column of their own.")
    items = first_typed(_complete(table, item, filled_down(table, item)), checked_group)
    levels = [
        first_typed(_complete(table, column, filled_down(table, column, items)), folded)
        for column in columns
    ]
    person = _participant_column(table, reading, [item, *columns])
    people: Sequence[Any] = [None] * len(items) if person is None else filled_down(table, person)
    keys = list(zip(items, people, *levels, strict=True))
    taken = [item, rating, person, *columns]
    layout = read_layout(table, reading, keys, taken)
    trials = []
    measures = _measures(layout, _numbers(table, rating))
    for passage, [row, *_], measured in zip(layout.passages, layout.rows, measures, strict=True):
        regions = tuple((name, straight(text)) for name, text in passage.regions)
        passage = replace(passage, regions=regions, context=straight(passage.context))
        cell = dict(zip(factors, keys[row][2:], strict=True))
        trials.append(Trial(items[row], cell, passage, people[row], *measured))
    _check_regions(table, layout, keys, taken)
    found = stimuli(trials)
    if _check_design(table.name, found) > 1:
        several = f"{table.name}: each {table.columns[item]} has several sentences in one condition"
        # That is also how a wrong guess at the columns would show.
        if layout.guessed or not (reading.group_column or table.find(ITEM) == item):
            advice = "--regions" if layout.guessed else "--group-column"
            raise BenchError(f"{several}. Name the columns that you mean with {advice}.")
        log.warning("%s, which are averaged.", several)
    return sorted(found, key=lambda s: [*map(natural_order, (s.group, *dict(s.levels).values()))])


def _column(table: Table, name: str) -> int:
    column = table.find([], name or "?")
    assert column is not None
    return column


def _complete(table: Table, column: int, values: list[str]) -> list[str]:
    if "" in values:
        place = where(table, [values.index("")])
        raise BenchError(f"{place} has no {table.columns[column]}. Fill it in, or delete the row.")
    return values


def _participant_column(table: Table, reading: Reading, taken: list[int]) -> int | None:
    found = table.find(PARTICIPANT, reading.participant_column)
    subject = table.find(["subject"]) if found is None and reading.rating else None
    # A subject may be a factor or a region, too. Participants' ids have digits.
    if subject is not None and all(re.search(r"^$|\d", cell) for cell in table.cells(subject)):
        found = subject
    return None if found in taken else found


def _numbers(table: Table, column: int | None) -> list[float | None]:
    if column is None:
        return [None] * len(table.rows)
    cells, numbers = table.cells(column), []
    commas = [cell for cell in cells if "," in cell]
    if commas and all(map(THOUSANDS.fullmatch, commas)):
        raise BenchError(
            f"{where(table, [cells.index(commas[0])])}: the comma in {commas[0]} may mark decimals "
            "or thousands. Write decimals with a point, and thousands with nothing."
        )
    for row, cell in enumerate(cells):
        try:
            number = (
                None if cell.lower() in MISSING else float(cell.replace(",", ".").replace("−", "-"))
            )
            if not math.isfinite(number or 0):
                raise ValueError
        except ValueError:
            cause = f"the {table.columns[column]} {cell!r} is not a number"
            raise BenchError(
                f"{where(table, [row])}: {cause}. Leave a missing one empty."
            ) from None
        numbers.append(number)
    if numbers.count(None) == len(numbers):
        raise BenchError(f"{table.name} has no numbers in the column {table.columns[column]}.")
    return numbers


def _measures(layout: Layout, numbers: list[float | None]) -> list[tuple[Any, Any]]:
    """Each sentence's rating. Numbers that differ by region are times, which add up."""
    given = [
        {name: numbers[row] for (name, _), row in zip(p.regions, rows, strict=False)}
        for p, rows in zip(layout.passages, layout.rows, strict=True)
    ]
    found = [{name: x for name, x in each.items() if x is not None} for each in given]
    if all(len(set(each.values())) <= 1 for each in found):
        return [(next(iter(each.values()), None), None) for each in found]
    read = [{name for name, text in passage.regions if text} for passage in layout.passages]
    pairs = zip(found, read, strict=True)
    return [(sum(each.values()) if each.keys() >= names else None, each) for each, names in pairs]


def _check_regions(table: Table, layout: Layout, keys: Sequence[Any], taken: Sequence[Any]) -> None:
    region = table.find(REGION)
    named = (
        set()
        if region is None or region in taken
        else {*zip(keys, table.cells(region), strict=True)}
    )
    if not layout.by_row and len(named) > len(set(keys)):
        raise BenchError(
            f"{table.name} has a row for each region, but no column with that region's own words. "
            "Add one named content."
        )
    # Marks number the regions by position, so one that is missing would shift all after it.
    sizes = [len(passage.regions) for passage in layout.passages]
    [(usual, _)] = Counter(sizes).most_common(1)
    if not layout.by_row and (odd := [n for n, size in enumerate(sizes) if size != usual]):
        raise BenchError(
            f"{where(table, odd)} has {sizes[odd[0]]} regions, and most have {usual}. "
            "Write an empty region as ||."
        )


def _check_design(name: str, found: Sequence[Stimulus]) -> int:
    """The most sentences that an item has in a cell."""
    levels = {
        factor: list(dict.fromkeys(stimulus.levels[n][1] for stimulus in found))
        for n, (factor, _) in enumerate(found[0].levels)
    }
    if single := next((factor for factor, own in levels.items() if len(own) < 2), None):
        raise BenchError(f"{name}: the factor {single} has only one level. Leave it out.")
    if (size := math.prod(map(len, levels.values()))) > MOST_CELLS:
        raise BenchError(f"{name}: the factors make {size} cells, and the most is {MOST_CELLS}.")
    cells, faults = list(product(*levels.values())), []
    counts = {
        item: Counter(tuple(level for _, level in s.levels) for s in rows)
        for item, rows in split(found, lambda s: s.group).items()
    }
    for item, own in counts.items():
        most = max(own.values())
        if lacking := [", ".join(cell) for cell in cells if not own[cell]]:
            faults.append(f"item {item} lacks {'; '.join(lacking[:4])}")
        elif min(own.values()) < most:
            faults.append(
                f"item {item} has {most} sentences for {', '.join(own.most_common(1)[0][0])}"
            )
    if faults:
        more = f", and so on for {len(faults) - 5} more" * (len(faults) > 5)
        raise BenchError(
            f"{name}: {'. Also, '.join(faults[:5])}{more}. Each item needs each combination of "
            f"{' and '.join(levels)} equally often. Leave out fillers and between-item factors."
        )
    return max(max(own.values()) for own in counts.values())
