from collections import Counter
from dataclasses import replace

import pytest

from ellie_dataset import ROLES, corrected_ellie, quintuplets, validate
from ellie_dataset.design.prompts import build_prompts
from ellie_dataset.design.spans import filler_spans
from ellie_dataset.quintuplets.frames import build
from ellie_dataset.quintuplets.patterns import PATTERNS
from ellipsis_bench.results.result import split

FRAME = {
    "id": 1,
    "verb": "slice/sliced",
    "elided": "a loaf",
    "first": "the baker _ with a {knife|saw}",
    "second": "the cook _ with a {bread knife|sword|puddle}",
}
GROUP = list(build(FRAME, "Instrument", PATTERNS["did-too"]))
ITEMS = quintuplets()


def test_a_frame_gives_sentence_twin_and_prompts():
    item = GROUP[3]
    first = "The baker sliced a loaf with a saw, and the cook"
    assert item.sentence == f"{first} did too, with a sword."
    assert item.overt_sentence == f"{first} sliced a loaf too, with a sword."
    assert (
        item.masked_prompt == f"{item.sentence} What the cook did with a sword was [MASK] a loaf."
    )
    assert item.short_masked_prompt == f"{item.sentence} The cook [MASK] a loaf with a sword."
    assert (item.verb, item.object, item.filler_before_verb) == ("slice", "loaf", False)


@pytest.mark.parametrize(
    ("question", "short"),
    [
        ("What Bo didn't do was", "Bo didn't"),
        ("What the vet will do at noon is", "The vet will"),
        ("What the dog walker has done is", "The dog walker has"),
    ],
)
def test_the_short_prompt_keeps_tense_and_negation(question, short):
    assert build_prompts("S.", question, " it.", "Gapping")["short_prompt"] == f"S. {short}"


def test_the_bundled_set_follows_the_design():
    assert validate(ITEMS) == []
    assert list(split(ITEMS, lambda item: item.group)) == list(range(1, 161))
    assert len({item.sentence for item in ITEMS}) == 800
    for item in ITEMS:
        assert item.overt_sentence[slice(*item.overt_span)] == item.elliptical_filler


def test_every_role_has_every_construction_that_it_allows():
    cells = Counter((item.role, item.construction) for item in ITEMS)
    anywhere, swallow_the_object = ["Gapping", "Sluicing"], ["VP-ellipsis", "Do-so anaphora"]
    expected = {(role, construction) for role in ROLES for construction in anywhere}
    expected |= {(r, c) for r in ROLES if r != "Patient" for c in swallow_the_object}
    expected |= {
        ("Agent", "Pseudo-gapping"),
        ("Patient", "Pseudo-gapping"),
    }  # these leave an object
    assert set(cells) == expected | {("Instrument", "Sluice-stranding")}
    assert min(cells.values()) >= 25


def test_comparing_rows_finds_the_fillers_that_the_frames_put_in():
    for group in [GROUP, *split(ITEMS, lambda item: item.group).values()]:
        expected = [(item.antecedent_span, item.elliptical_span) for item in group]
        assert filler_spans([item.sentence for item in group]) == expected
        assert filler_spans([item.sentence.replace(",", " ") for item in group]) == expected


def test_no_verb_is_ellies(data_dir):
    ours, theirs = ({item.verb for item in items} for items in (ITEMS, corrected_ellie(data_dir)))
    assert ours & theirs == set()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"condition": "T-T"}, "each condition once"),
        (vars(GROUP[1]) | {"condition": "T-SP_v"}, "two fits share one"),
        ({"sentence": GROUP[4].sentence.replace("knife", "spoon")}, "a fit has two"),
        ({"sentence": GROUP[4].sentence.replace("cook", "chef")}, "the frame does too"),
        ({"sentence": GROUP[4].sentence + " "}, "stray whitespace"),
        ({"sentence": GROUP[4].sentence[:-1]}, "no full stop"),
        ({"elliptical_span": (0, 3)}, "does not hold its filler"),
        ({"prompt": GROUP[4].prompt.replace("What the cook", "What the cooks")}, "lacks: cooks"),
        ({"masked_prompt": GROUP[4].prompt}, "one mask"),
        ({"object": "cake"}, "object is not in"),
    ],
)
def test_the_validator_names_each_kind_of_break(change, message):
    assert validate(GROUP) == []
    problems = validate([*GROUP[:4], replace(GROUP[4], **change)])
    assert any(message in problem and problem.startswith("Quintuplet 1") for problem in problems)


def test_a_gapped_clause_cannot_be_read_as_a_second_object():
    """As "minced garlic with a knife, and the chef with a cleaver" can."""
    adjuncts = [
        i for i in ITEMS if i.construction == "Gapping" and i.role not in ("Agent", "Patient")
    ]
    transitive = [item for item in adjuncts if item.object]
    assert transitive
    assert all(", and I " in item.sentence for item in transitive)
