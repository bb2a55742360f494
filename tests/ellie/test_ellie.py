from collections import Counter

import pytest

from ellie_dataset import CONDITIONS, DataError, corrected_ellie, released_ellie, validate
from ellie_dataset.ellie.corrections import Patch, patches
from ellie_dataset.upstream import ellie as source


@pytest.fixture(scope="module")
def released(data_dir):
    return released_ellie(data_dir)


@pytest.fixture(scope="module")
def corrected(data_dir):
    return corrected_ellie(data_dir)


def test_both_versions_keep_the_authors_rows_in_order(released, corrected):
    order = [(group, condition) for group in range(1, 116) for condition in CONDITIONS]
    assert [(item.group, item.condition) for item in released] == order
    assert [(item.group, item.condition) for item in corrected] == order
    assert list(Counter(item.role for item in corrected).values()) == [125, 125, 125, 100, 100]
    assert sum(item.scored_sentence != item.sentence for item in released) == 64


def test_the_corrected_version_follows_the_design(corrected):
    assert validate(corrected) == []


def test_the_validator_finds_the_eight_broken_quintuplets(released):
    broken = {problem.split(":")[0] for problem in validate(released) if "the design" in problem}
    assert broken == {f"Quintuplet {n}" for n in (13, 31, 38, 79, 87, 89, 90, 107)}


def test_derived_fillers_hold_the_token_that_the_authors_read(released, data_dir):
    astray = {
        item.group
        for item, row in zip(
            released, source.read_table(source.FILLER_SCORES, data_dir), strict=True
        )
        if row["Standard_filler"].lstrip("#") not in item.antecedent_filler
        or row["Elliptical_filler"].lstrip("#") not in item.elliptical_filler
    }
    # There the authors' position is on a neighbouring word.
    assert astray == {5, 7, 71, 72, 73, 74, 75}


def test_objects_are_those_of_the_elliptical_clause(released, corrected):
    rows = [(a, b) for a, b in zip(released, corrected, strict=True) if 15 <= a.group <= 25]
    assert len(rows) == 55
    for before, after in rows:
        assert after.object != before.object
        assert after.sentence.endswith(f" {after.object}.")
    assert sum(item.object is not None for item in corrected) == 480


def test_flags_and_short_prompts(released, corrected):
    assert Counter(item.condition for item in corrected if item.doubtful) == {"T-SP_v": 22}
    assert sum(item.short_prompt is not None for item in corrected) == 525
    assert {item.role for item in released if item.short_prompt} == {"Agent"}


def test_a_patch_has_a_reason_and_must_match_once():
    assert all(patch.reason and set(patch.conditions) <= set(CONDITIONS) for patch in patches())
    patch = Patch(1, ["sentence"], "cat", "dog", "A test.")
    assert patch.apply("The cat scattered.") == "The dog scattered."
    for text in ("The bird.", "The cat and the cat."):
        with pytest.raises(DataError, match="not once"):
            patch.apply(text)
