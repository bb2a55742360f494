import doctest
import subprocess
import sys
from pathlib import Path

import evaluate
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

import ellie_dataset
import ellipsis_metrics
from ellie_dataset import CONDITIONS
from ellie_dataset.upstream import ellie as source
from ellipsis_metrics.loading import MODULES

ROOT = Path(__file__).parents[2]
GOOD = {
    "typicality_ranking": {
        "predictions": [-1, -2, -2, -3, -1.5],
        "references": CONDITIONS,
        "groups": [7] * 5,
    },
    "verb_retrieval": {"predictions": [["fed"], ["ate"]], "references": ["feed", "dig"]},
    "subject_verb_f1": {"predictions": [[[0, 0]], []], "references": [[[0, 0]], [[0, 1]]]},
}


@pytest.mark.parametrize("name", MODULES)
def test_the_cards_examples_run(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile(f"metrics/{name}/README.md", module_relative=False, encoding="utf-8")
    assert outcome.attempted >= 3
    assert outcome.failed == 0


@pytest.mark.parametrize("name", MODULES)
def test_every_way_in_gives_the_plain_functions_result(name):
    inputs = GOOD[name]
    expected = getattr(ellipsis_metrics, name)(*inputs.values())
    for metric in (ellipsis_metrics.load(name), evaluate.load(str(ROOT / "metrics" / name))):
        assert metric.name == name
        assert metric.compute(**inputs) == expected
        metric.add_batch(**{column: values[:-1] for column, values in inputs.items()})
        last = {column: values[-1] for column, values in inputs.items()}
        metric.add(prediction=last.pop("predictions"), reference=last.pop("references"), **last)
        assert metric.compute() == expected


def test_scores_stay_float64_and_labels_may_be_numbers():
    scores = np.array([-100.000001, -100.000002, -100.000002, -100.000003, -100.000004])
    metric = ellipsis_metrics.load("typicality_ranking")
    assert (
        metric.compute(predictions=scores, references=np.arange(5), groups=np.ones(5))["accuracy"]
        == 1
    )


def test_conditions_may_be_spelled_as_in_ellies_files():
    spellings = ["T – T", "T - AT", "at-t", " AT – AT"]
    metric = ellipsis_metrics.load("typicality_ranking")
    for violation in ("T – SP violation", "T - SP violation", "T-SP viol", "T - SP_v"):
        inputs = GOOD["typicality_ranking"] | {"references": [*spellings, violation]}
        assert metric.compute(**inputs)["accuracy"] == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("typicality_ranking", {"predictions": [0] * 4}, "4 predictions, 5 references"),
        ("typicality_ranking", {"predictions": [0, 0, np.nan, 0, 0]}, "nan is not a finite"),
        ("typicality_ranking", {"predictions": [0, 0, None, 0, 0]}, "None is not a finite"),
        ("typicality_ranking", {"references": [*CONDITIONS[:4], "odd"]}, "'odd' is not one of"),
        ("typicality_ranking", {"references": [0, 1, 2, 3, -1]}, "-1 is not one of"),
        ("typicality_ranking", {"groups": [7, 7, 7, 7, 8]}, "Group 7 has no score for T-SP_v"),
        ("typicality_ranking", {"groups": [np.nan] * 5}, "Every row needs one"),
        ("typicality_ranking", {"predictions": [], "references": [], "groups": []}, "at least one"),
        ("verb_retrieval", {"predictions": [["fed"], "dug"]}, "list of strings, not 'dug'"),
        ("verb_retrieval", {"references": ["feed", None]}, "lemma"),
        ("verb_retrieval", {"predictions": [], "references": []}, "at least one"),
        ("verb_retrieval", {"predictions": None, "references": None}, "nothing to compute"),
        ("subject_verb_f1", {"predictions": [[[0, 0]], [[0, 0.7]]]}, "noun index"),
        ("subject_verb_f1", {"predictions": [], "references": []}, "at least one"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(name, change, message):
    metric = ellipsis_metrics.load(name)
    with pytest.raises(ValueError, match=message):
        metric.compute(**GOOD[name] | change)
    assert metric.compute(**GOOD[name]) == getattr(ellipsis_metrics, name)(*GOOD[name].values())


def test_a_rejected_batch_does_not_lose_those_before_it():
    metric, inputs = ellipsis_metrics.load("verb_retrieval"), GOOD["verb_retrieval"]
    metric.add_batch(**inputs)
    with pytest.raises(ValueError, match="list of strings"):
        metric.compute(predictions=["fed"], references=["feed"])
    assert metric.compute() == {"accuracy": 0.5}


links = st.sets(st.tuples(st.integers(0, 2), st.integers(0, 3)))


@given(st.lists(st.tuples(links, links), min_size=1, max_size=8))
def test_f1_agrees_with_scikit_learn(sentences):
    pairs = [(verb, noun) for verb in range(3) for noun in range(4)]
    predicted, gold = (
        [pair in row[side] for row in sentences for pair in pairs] for side in (0, 1)
    )
    expected = precision_recall_fscore_support(gold, predicted, average="binary", zero_division=0)
    scores = ellipsis_metrics.load("subject_verb_f1").compute(
        predictions=[row[0] for row in sentences], references=[row[1] for row in sentences]
    )
    assert list(scores.values()) == pytest.approx(expected[:3])


@pytest.mark.slow
def test_two_processes_at_once():
    script = """
import sys, evaluate
metric = evaluate.load("metrics/verb_retrieval")
metric.add_batch(predictions=[[sys.argv[1]]], references=["feed"])
print("ready", flush=True)
input()
print(metric.compute()["accuracy"])
"""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    processes = [
        subprocess.Popen([sys.executable, "-c", script, w], **options) for w in ("fed", "ate")
    ]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * 2
    assert [process.communicate("\n")[0] for process in processes] == ["1.0\n", "0.0\n"]


@pytest.mark.parametrize(("model", "wins", "retrieved"), [("GPT", 574.5, 85), ("BERT", 544.5, 335)])
def test_the_authors_files_as_they_are(data_dir, model, wins, retrieved):
    rows = source.read_table(source.SENTENCE_SCORES, data_dir)
    ranking = ellipsis_metrics.load("typicality_ranking").compute(
        predictions=[float(row[f"Sentence_score_({model})"]) for row in rows],
        references=[row["Condition"] for row in rows],
        groups=[row["ID"] for row in rows],
    )
    assert ranking["accuracy"] * 690 == pytest.approx(wins)
    prompts = ellie_dataset.load("original", data_dir=data_dir)["prompt"]
    outputs = zip(ellie_dataset.stored_outputs(model, data_dir), prompts, strict=True)
    retrieval = ellipsis_metrics.load("verb_retrieval").compute(
        predictions=[[output.answer.removeprefix(prompt)] for output, prompt in outputs],
        references=ellie_dataset.load(data_dir=data_dir)["verb"],
    )
    assert retrieval["accuracy"] * 575 == pytest.approx(retrieved)
