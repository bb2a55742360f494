"""A new family and a new kind of model go through every command, with no edit to the harness."""

import csv
import json
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import ellipsis_bench as eb
from ellipsis_bench.cli import app
from ellipsis_bench.reports.terminal import print_results
from ellipsis_bench.tasks import TASKS, Family, Task
from ellipsis_bench.tasks.views import Dots, ItemView, Line, Overview, Piece
from ellipsis_metrics import Sample

MEANING = "How often the question word has the case of its antecedent."
MEANINGS = {"treffer": MEANING}
CASES = {"wem": ("hilft", "dankt", "folgt", "traut"), "wen": ("lobt", "sucht", "kennt", "ruft")}


@dataclass(frozen=True)
class Question:
    group: str
    text: str
    options: tuple[str, ...]  # the right one first


QUESTIONS = [
    Question(verb, f"Er {verb} jemande{word[-1]}, aber ich weiß nicht, ___.", (word, *others))
    for word, verbs in CASES.items()
    for others in [sorted({"wem", "wen", "wer"} - {word})]
    for verb in verbs
]


class MultipleChoice(Family):
    meanings = MEANINGS

    def needs(self, kind):
        return {"choose"}

    def rule(self, kind):
        return "three-way"

    def run(self, lm, items, run):
        rows = lm.choose([item.text for item in items], [item.options for item in items])
        return [
            {"group": item.group, "hit": row[0] > max(row[1:])}
            for item, row in zip(items, rows, strict=True)
        ]

    def samples(self, records):
        return {"treffer": Sample.of_means((r["group"], r["hit"]) for r in records)}

    def figures(self, result):
        yield Dots("overall", "Hits.", {"all": result.metrics}, "share", chance=1 / 3)

    def overview(self, result):
        return Overview("By verb", {r["group"]: {"hit": float(r["hit"])} for r in result.items})

    def item_views(self, records):
        return [ItemView(r["group"], r["hit"], [Line("", [Piece(r["text"])])]) for r in records]


class Rhymer:
    """Takes the option that ends as the third word does, or else always "wem"."""

    abilities = ("choose",)

    def __init__(self, reads):
        self.reads, self.info = reads, eb.ModelInfo("reader" if reads else "guesser", "rule", "1")

    def choose(self, texts, options):
        endings = [text.split()[2][-2] if self.reads else "m" for text in texts]
        return [
            [math.log(0.8 if option.endswith(ending) else 0.1) for option in row]
            for ending, row in zip(endings, options, strict=True)
        ]


class Counter:
    """Each word costs its length, and every prompt goes on alike."""

    abilities, info = ("score", "complete"), eb.ModelInfo("counter", "causal", "1")

    def score(self, texts, **options):
        rows = [list(re.finditer(r"\S+", text)) for text in texts]
        return [
            eb.TextScore(
                text,
                tokens=[word[0] for word in words],
                ids=[sum(word[0].encode()) for word in words],
                offsets=[word.span() for word in words],
                logprobs=[-float(len(word[0])) for word in words],
            )
            for text, words in zip(texts, rows, strict=True)
        ]

    def complete(self, prompts, **options):
        return [" to knead"] * len(prompts)


@pytest.fixture(autouse=True)
def task(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    task = Task(
        name="kasus",
        version=1,
        language="de",
        default=True,
        description="Case under sluicing",
        family=MultipleChoice(),
        headline=("treffer",),
        load=lambda sources: QUESTIONS,
    )
    monkeypatch.setitem(TASKS, task.name, task)
    return task


def command(*arguments):
    outcome = CliRunner().invoke(app, arguments)
    assert outcome.exit_code == 0, outcome.stderr
    return outcome.stdout


@pytest.mark.usefixtures("short_leaderboard")
def test_a_new_family_and_model_go_through_run_report_compare_and_leaderboard(capsys):
    [reader], [guesser] = (eb.evaluate(Rhymer(reads), language="de") for reads in (True, False))
    assert [result.metrics["treffer"]["value"] for result in (reader, guesser)] == [1, 0.5]
    print_results([guesser])
    assert re.search(r"By verb.*lobt +0\.000", capsys.readouterr().out, re.S)

    page = Path(command("report", "guesser").strip())
    assert MEANING in page.read_text()
    assert "Er lobt jemanden" in page.read_text()
    assert (page.parent / "figures" / "kasus-overall.pdf").exists()

    compared = json.loads(command("compare", "reader", "guesser", "--json"))
    assert compared["differences"][0]["difference"] == 0.5
    assert {row["item"] for row in compared["disagreements"]} == set(CASES["wen"])

    page = Path(command("leaderboard", "--no-bundled").strip())
    assert "German, rule models" in page.read_text()
    with (page.parent / "scores.csv").open() as file:
        assert {row["model"]: row["value"] for row in csv.DictReader(file)} == {
            "reader": "1.0",
            "guesser": "0.5",
        }


def test_a_task_that_a_model_cannot_do_is_left_out_unless_it_was_named(task, monkeypatch, caplog):
    pairs = replace(TASKS["dutch-pairs"], name="paare", language="de")
    monkeypatch.setitem(TASKS, "paare", pairs)
    assert [result.task for result in eb.evaluate(Rhymer(True), language="de")] == ["kasus"]
    assert "Leaving out the task paare. reader cannot score text" in caplog.text
    with pytest.raises(eb.BenchError, match="cannot score text"):
        eb.evaluate(Rhymer(True), "kasus,paare")


def test_our_own_families_take_any_model_with_the_abilities():
    results = eb.evaluate(Counter(), "quintuplets,crossed,dutch-pairs", limit=2)
    first = results[0].items[0]
    assert first["total"] == -len(first["sentence"].replace(" ", ""))
    assert results[0].metrics["verb_retrieval"]["value"] == 0.5
    assert eb.report(results)[0].exists()


def test_a_model_that_lacks_a_method_it_claims_is_refused():
    model = Rhymer(True)
    model.abilities = ("score",)
    with pytest.raises(eb.BenchError, match="a method for each"):
        eb.evaluate(model, "kasus")


def test_no_code_of_the_reports_names_a_task_or_a_metric():
    names = {name for task in TASKS.values() for name in (task.name, *task.headline)}
    for path in (Path(eb.__file__).parent / "reports").rglob("*.*"):
        if path.suffix != ".pyc":
            assert not names & set(re.findall(r"[\w-]+", path.read_text("utf-8").lower())), path
