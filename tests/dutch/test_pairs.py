import re
from collections import Counter, defaultdict

import pytest

from dutch_ellipsis_cfg import DataError, agreement_pairs
from dutch_ellipsis_cfg.grammar.lexicon import load_lexicon

LEXICON = load_lexicon()
NUMBER = {
    entry[form]: (entry["sg"], form.removeprefix("past_"))
    for category, entries in LEXICON.items()
    for entry in entries
    for form in (("sg", "pl") if category == "noun" else ("past_sg", "past_pl"))
}
PAIRS = agreement_pairs()


def noun_numbers(text):
    return [NUMBER[noun][1] for noun in re.findall(r"\b(?:de|het) [\w']+", text.lower())]


def test_members_differ_only_in_the_number_of_the_verb():
    for pair in PAIRS:
        (start, good_end), (bad_start, bad_end) = pair.good_span, pair.bad_span
        assert pair.good[:start] == pair.bad[:bad_start]
        assert pair.good[:start].endswith((" en ", " maar "))
        assert pair.good[good_end:] == pair.bad[bad_end:]
        good, bad = NUMBER[pair.good[start:good_end]], NUMBER[pair.bad[start:bad_end]]
        assert good[0] == bad[0]
        assert good[1] == pair.number != bad[1]


def test_attractor_tells_the_halves_apart():
    for pair in PAIRS:
        subject, *others = noun_numbers(pair.good)
        assert subject == pair.number
        assert {other != subject for other in others} == {pair.attractor}


def test_always_singular_and_nearest_noun_get_half_of_every_cluster():
    singular, nearest = Counter(), Counter()
    for pair in PAIRS:
        singular[pair.cluster] += pair.number == "sg"
        nearest[pair.cluster] += noun_numbers(pair.good[: pair.good_span[0]])[-1] == pair.number
    assert set(Counter(pair.cluster for pair in PAIRS).values()) == {4}
    assert set(singular.values()) == set(nearest.values()) == {2}


def test_a_cluster_shares_its_words():
    clusters = defaultdict(set)
    for pair in PAIRS:
        words = re.findall(r"(?:de|het) [\w']+|\w+", pair.good.lower())
        clusters[pair.cluster].add(tuple(NUMBER[word][0] for word in words if word in NUMBER))
    assert {len(lemmas) for lemmas in clusters.values()} == {1}


def test_pairs_are_distinct_seeded_and_even_over_frames():
    assert len({pair.id for pair in PAIRS}) == len({pair.good for pair in PAIRS}) == 1200
    assert set(Counter(pair.frame for pair in PAIRS).values()) == {200}
    assert agreement_pairs(8) == PAIRS[:8] != agreement_pairs(8, seed=1)


@pytest.mark.parametrize(("size", "cause"), [(10, "multiple of 4"), (0, "range"), (10**9, "range")])
def test_a_size_that_cannot_be_met_is_refused(size, cause):
    with pytest.raises(DataError, match=cause):
        agreement_pairs(size)
