import re
from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import pytest

import ellipsis_bench as eb
from ellie_dataset import crossed
from ellie_dataset.crossed.lexicon import load_lexicon
from ellipsis_bench.results.result import split
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.task import Run
from ellipsis_metrics import estimates

ITEMS = crossed()
VERBS, _ = load_lexicon()
BY_FORM = {form: verb for verb in VERBS for form in (verb.lemma, verb.past)}


def words(text):
    return re.findall(r"\w+", text.lower())


def fit(verb, noun):
    """Perfect knowledge of which nouns a verb can take."""
    return sum(noun in other.nouns for other in VERBS if other == verb or verb.resembles(other)) > 0


def main_verb(context):
    """What is left when the relative clauses are passed over."""
    verbs = [(word, before) for before, word in pairwise(context) if word in BY_FORM]
    return next(
        BY_FORM[word] for word, before in verbs if before not in ("who", "that", "never", "and")
    )


def verbs_of(context):
    return [BY_FORM[word] for word in context if word in BY_FORM]


SCORERS = {
    "bag_of_words": lambda context, noun: (
        sum(fit(verb, noun) for verb in verbs_of(context)) - len(noun)
    ),
    "first_verb": lambda context, noun: fit(verbs_of(context)[0], noun),
    "nearest_verb": lambda context, noun: fit(verbs_of(context)[-1], noun),
    "oracle": lambda context, noun: fit(main_verb(context), noun),
}


def analysed(scorer):
    def score(texts, spans):
        contexts = (
            (words(text[:start]), text[start:end])
            for text, (start, end) in zip(texts, spans, strict=True)
        )
        return [
            SimpleNamespace(total=scorer(c, word) if verbs_of(c) else 0, unknown=0)
            for c, word in contexts
        ]

    family = TASKS["crossed"].family
    records = family.run(
        SimpleNamespace(info=SimpleNamespace(kind="masked"), score=score), ITEMS, Run()
    )
    return family.analyse(records)


@pytest.mark.parametrize("name", ["bag_of_words", "first_verb", "nearest_verb"])
def test_a_scorer_with_no_syntax_does_no_better_than_chance(name):
    metrics, details = analysed(SCORERS[name])
    assert all(tier["resolution"]["value"] <= 0.25 for tier in details["by_tier"].values())
    for metric in ("resolution", "shift_before", "shift_between"):
        assert metrics[metric]["value"] == details["baselines"][name][metric]


def test_a_rule_that_ignores_the_verbs_gets_everything():
    """It takes the remnant of the same class as the main clause's own noun."""

    def same_class(item, text, span):
        verb = BY_FORM[item.verb]
        [*nouns] = (word for word in words(text[: span[0]]) if word in verb.nouns)
        classes = [other.nouns for other in VERBS if nouns[0] in other.nouns]
        return any(text[slice(*span)] in each for each in classes)

    for item in ITEMS:
        assert same_class(item, item.good, item.good_span)
        assert not same_class(item, item.bad, item.bad_span)
    _, details = analysed(SCORERS["bag_of_words"])
    assert details["baselines"]["main_clause_noun"]["resolution"] == 1


def test_the_effect_is_the_mean_of_the_two_shifts():
    assert analysed(SCORERS["oracle"])[0]["effect"]["value"] == 2
    assert analysed(SCORERS["bag_of_words"])[0]["effect"]["value"] == pytest.approx(0)


def test_an_oracle_gets_everything():
    metrics, _ = analysed(SCORERS["oracle"])
    assert (
        metrics["resolution"]
        == metrics["strict_reversal"]
        == {"value": 1, "low": pytest.approx(0.9926, abs=1e-4), "high": 1, "n": 512}
    )


def test_a_set_has_the_same_words_and_swaps_its_remnants():
    assert len(ITEMS) == 2 * 1024
    for first, second in zip(ITEMS[::2], ITEMS[1::2], strict=True):
        assert (first.verb, first.position) == (second.decoy, second.position)
        assert Counter(words(first.good)) == Counter(words(second.bad))
        assert first.good[first.good_span[0] :] == second.bad[second.bad_span[0] :]
        assert (first.answer_good, first.answer_bad) == (second.answer_bad, second.answer_good)


def test_spans_mark_a_new_noun_and_the_verbs():
    for item in ITEMS:
        remnant = item.good[slice(*item.good_span)]
        assert remnant == item.overt_good[slice(*item.overt_good_span)]
        assert words(item.good).count(remnant) == 1
        assert remnant in BY_FORM[item.verb].nouns
        assert BY_FORM[item.answer_bad[slice(*item.answer_bad_span)]].lemma == item.decoy


def test_verb_pairs_are_distinct_and_seeds_give_fresh_sets():
    assert (
        len(
            {
                frozenset((rows[0].verb, rows[0].decoy))
                for rows in split(ITEMS, lambda item: item.group).values()
            }
        )
        == 512
    )
    assert len({item.verb for item in ITEMS}) >= 80
    assert crossed(0) == ITEMS
    assert len({item.good for item in crossed(1)} & {item.good for item in ITEMS}) < 20


def resolution_width(is_right, missing=(), step=1):
    """The width of the interval, from only the fields that a submitted result keeps."""
    family = TASKS["crossed"].family
    records = [
        {
            name: getattr(item, name, 1 if is_right(item) else -1)
            for name in family.submitted
            if name not in missing
        }
        for item in ITEMS
        if item.group % step == 0
    ]
    found = estimates(family.samples(records))["resolution"]
    return found["high"] - found["low"]


def test_differences_between_frames_do_not_widen_the_interval():
    assert 0 < resolution_width(lambda item: item.role == "Patient") < 0.01
    assert resolution_width(lambda item: item.group % 2) == pytest.approx(0.089, abs=0.002)


def test_records_without_cells_and_cells_of_one_pair_get_the_wider_interval():
    def is_right(item):
        return item.role == "Patient"

    cell = ("role", "construction", "tier")
    assert resolution_width(is_right, missing=cell) == pytest.approx(0.084, abs=0.002)
    assert resolution_width(is_right, step=16) == resolution_width(is_right, cell, step=16) > 0.3


def test_margins_are_those_of_whole_sentences_under_a_causal_model(causal_folder):
    lm = eb.load_model(causal_folder)
    [result] = eb.evaluate(lm, "crossed", limit=8, output_dir=None)
    items = {item.good: item for item in ITEMS}
    for record in result.items[::3]:
        item = items[record["good"]]
        answers = [f"{item.question} {answer}" for answer in (item.answer_good, item.answer_bad)]
        totals = [
            s.total
            for s in lm.score([item.good, item.bad, item.overt_good, item.overt_bad, *answers])
        ]
        margins = [record[name] for name in ("margin", "overt_margin", "retrieval_margin")]
        assert margins == pytest.approx(
            [a - b for a, b in zip(totals[::2], totals[1::2], strict=True)], abs=2e-3
        )
    assert result.metrics["verb_retrieval_no_context"]["value"] == 0.5


def test_blimp_has_both_sets(causal_folder, data_dir):
    [result] = eb.evaluate(
        causal_folder, "blimp-ellipsis", data_dir=data_dir, limit=4, output_dir=None
    )
    assert [result.metrics[name]["n"] for name in result.headline] == [8, 4, 4]
