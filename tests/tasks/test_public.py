"""The field's public tests. The sentences here are our own."""

import re
from collections import Counter

import pytest
import transformers

import ellipsis_bench as eb
import tiny
from ellie_dataset.upstream.hoosier import Entry, entries
from ellipsis_bench.models.local.tokenizer import Tokenizer
from ellipsis_bench.reports.citation import bibtex
from ellipsis_bench.results.lookup import bundled_folder
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.choices.yes_no import margin
from ellipsis_bench.tasks.reconstruction import family, items
from ellipsis_bench.tasks.sources import Sources

AUTHORS = {
    "voice-mismatch": "Poppels",
    "hardt": "Hardt",
    "turblimp-ellipsis": "Padovani",
    "zhoblimp-ellipsis": "Liu, Yikang",
    "hoosier": "Cavar",
}


def bundled(model, task):
    return eb.load_result(next(bundled_folder().glob(f"*__{model}/{task}-*.json")))


@pytest.fixture(scope="module")
def models():
    tokenizer = tiny.bpe(chat_template="{{ messages[0].content }}")
    made = (tiny.causal(kind, max_position_embeddings=2048) for kind in ("llama", "gpt2"))
    return [eb.load_model(model, tokenizer=tokenizer) for model in made]


@pytest.mark.parametrize("name", AUTHORS)
def test_a_task_is_reported_compared_and_cited_with_no_text_in_its_result(
    name, models, data_dir, tmp_path
):
    task = TASKS[name]
    options = {"limit": 1 if name == "hoosier" else 2, "chat": bool(task.family.chat_metrics)}
    a, b = (eb.evaluate(lm, name, output_dir=tmp_path, **options)[0] for lm in models)
    assert a.settings["data"] == task.data_hash
    assert set(task.headline) <= set(a.headline_metrics)
    stored = a.path.with_suffix(".jsonl").read_text()
    assert not re.search(r'"(text|sentence|good|bad|passage|full|elliptical|participant)"', stored)
    [page] = eb.report(a, tmp_path / "report")
    assert (page.parent / "private-do-not-share.html").exists() == task.private
    assert eb.compare(a, b).verdict.startswith(f"On {name}")
    assert AUTHORS[name] in bibtex([(name, task.version, task.data_hash)])


def test_voice_mismatch_gives_peoples_means(models, data_dir):
    [result] = eb.evaluate(models[0], "voice-mismatch", output_dir=None)
    people = result.details["by_experiment"]["expt2"]["people"]
    means = {tuple(cell["levels"]): cell["mean"]["value"] for cell in people["means"]}
    expected = {
        ("match", "yes"): 3.5,
        ("mismatch", "yes"): 2.34,
        ("match", "no"): 3.72,
        ("mismatch", "no"): 3.76,
    }
    assert means == pytest.approx(expected, abs=0.0051)
    assert result.details["baselines"]["people"] == {"items_with_interaction": 23 / 24}
    assert people["reliability"] == pytest.approx(0.83, abs=0.03)


@pytest.mark.parametrize(
    ("model", "nats", "count"),
    [
        ("distilgpt2", -1.06, 3),
        ("gpt2", -0.17, 11),
        ("SmolLM2-135M-Instruct", 0.23, 14),
        ("gpt2-large", 1.10, 20),
        ("SmolLM2-360M-Instruct", 1.29, 21),
    ],
)
def test_the_stored_interactions(model, nats, count):
    metrics = bundled(model, "voice-mismatch").metrics
    assert metrics["interaction"]["value"] == pytest.approx(nats, abs=0.005)
    assert metrics["items_with_interaction"]["value"] == pytest.approx(count / 24)


def test_hardts_sample_is_even_and_the_rule_solves_five_structures(data_dir):
    questions = TASKS["hardt"].items(Sources())
    assert set(Counter((q.family, q.right) for q in questions).values()) == {167}
    rule = Counter()
    for question in questions:
        rule[question.family] += question.negation / 334
    assert rule.pop("2Actions") == pytest.approx(0.5)
    assert list(rule.values()) == pytest.approx([1] * 5)
    assert {q.set for q in TASKS["hardt"].items(Sources(seed=1))} != {q.set for q in questions}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Yes", 1),
        ("**yes**, she did.", 1),
        ("The answer is: Yes.", 1),
        ("No, he didn't.", -1),
        ("Yes or No.", 0),
        ("Nobody knows.", 0),
        ("No one says.", 0),
        ("", 0),
        ("Yesterday", 0),
    ],
)
def test_a_yes_or_no_answer(answer, expected):
    assert margin(answer, "Yes") == expected


CORPUS = """# A comment

Ann fed the cat, and Bo __ the dog.
----
Ann fed the cat, and Bo fed the dog.
# its source

Bo ___.
Boo ___ (a transliteration)
----
Bo fed it.
B: Who fed it?

Ann did, too.
----
Ann did ___ too.

Bo will ___.
----
"""


def test_entries_are_read_and_malformed_ones_told_apart():
    found = list(entries(CORPUS.replace("\n", "\r\n"), "eng/own"))
    assert found[:2] == [
        Entry(
            "eng/own:4",
            "Ann fed the cat, and Bo ___ the dog.",
            "Ann fed the cat, and Bo fed the dog.",
        ),
        Entry("eng/own:10", "Bo ___.", "Bo fed it.", "Who fed it?"),
    ]
    assert [*map(items.is_sound, found)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("answer", "f1", "exact"),
    [
        ("Ann fed the cat, and Bo ___ too.", 0, 0),
        ("ann fed the cat and Bo fed the cat too", 1, 1),
        ("Ann fed the cat, and Bo fed it too.", 0.4, 0),
        ("", 0, 0),
    ],
)
def test_only_restored_words_earn_a_score(answer, f1, exact):
    entry = Entry(
        "", "Ann fed the cat, and Bo ___ too.", "Ann fed the cat, and Bo fed the cat too."
    )
    found = family.scores(items.Gapped("", "eng", entry, [entry.full], [], 0), answer)
    assert (found["f1"], found["exact_match"]) == (pytest.approx(f1), exact)


def test_in_the_corpus_copying_scores_0_and_the_full_form_1(data_dir):
    found = TASKS["hoosier"].items(Sources())
    assert len({item.subset for item in found}) == 9
    assert len({item.group for item in found}) == len(found)
    for item in found:
        assert item.entry not in item.examples
        assert family.scores(item, item.entry.elliptical)["f1"] == 0
        assert family.scores(item, item.entry.full)["f1"] == 1


def test_a_masked_model_does_not_take_a_chinese_sentence_for_one_word():
    tokenizer = Tokenizer(transformers.AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base"))
    [text] = tokenizer.encode(["我们今天喝了茶 hairdryers"])
    ends = text.word_ends()
    assert ends[:3] == [1, 2, 3]
    assert ends[-2] == len(ends)
