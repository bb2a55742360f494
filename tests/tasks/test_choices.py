import re
from dataclasses import dataclass

import pytest
from typer.testing import CliRunner

import ellie_dataset
import ellipsis_bench as eb
import tiny
from ellipsis_bench.cli import app
from ellipsis_bench.inputs.reading import Reading
from ellipsis_bench.reports.lead import lead_line
from ellipsis_bench.results.lookup import bundled_folder
from ellipsis_bench.tasks.choices.chat import picked
from ellipsis_bench.tasks.choices.family import load
from ellipsis_bench.tasks.own.reading import PAIRS, own_task
from ellipsis_bench.tasks.sources import Sources

ITEMS = load(Sources())
KEY = {text: item for item in ITEMS for text in (item.text, item.overt)}
ROWS = [
    {"Set": 1, "Text": "Ann wants to win, and Tom does too. The winner is ___.", "Right": "Tom"},
    {"Set": 1, "Text": "Tom wants Ann to win, and Bo does too. The winner is _.", "Right": "Ann"},
]
ROWS = [row | {"Wrong": wrong} for row, wrong in zip(ROWS, ("Ann", "Tom"), strict=True)]


@dataclass
class Knowing:
    """Right on some families, and with a fixed preference on the others."""

    families: tuple[str, ...] = ()
    answer: str = "A"
    abilities = frozenset({"choose", "chat"})
    info = eb.ModelInfo("knowing", "causal", "1")

    def choose(self, texts, options):
        return [
            [
                option == KEY[text].right
                if KEY[text].family in self.families
                else min(row) == option
                for option in row
            ]
            for text, row in zip(texts, options, strict=True)
        ]

    def chat(self, questions, max_new_tokens):
        return [self.answer] * len(questions)


def run(lm, **options):
    [result] = eb.evaluate(lm, "antecedents", output_dir=None, **options)
    return result


def values(result, *names):
    return [result.metrics[name]["value"] for name in names]


def test_a_constant_answer_gets_half_no_effect_and_no_set():
    result = run(Knowing(), chat=True)
    names = ("accuracy", "effect", "consistency", "accuracy_chat", "consistency_chat")
    assert values(result, *names) == pytest.approx([0.5, 0, 0, 0.5, 0])
    assert values(result, "unanswered_chat") == [0]
    assert result.details["baselines"]["chance"]["consistency"] == pytest.approx(1 / 16)


def test_families_weigh_equally_and_the_hard_level_stands_apart():
    result = run(Knowing(("polarity",)))  # which has fewer wordings than most
    assert values(result, "accuracy", "consistency") == pytest.approx([0.5 + 0.5 / 12, 1 / 12])
    assert result.metrics["accuracy"]["n"] == len(ellie_dataset.antecedents())
    assert result.details["hard"]["accuracy"]["value"] == pytest.approx(0.5)


def test_the_right_option_is_as_often_a_as_b():
    for_a = [item["chat_options"][0] == item["right"] for item in run(Knowing(), chat=True).items]
    assert sum(for_a) == len(for_a) / 2


def test_a_chat_model_that_reads_the_key_gets_everything():
    unasked = iter(ITEMS)

    def chat(questions, max_new_tokens):
        pairs = zip(questions, unasked, strict=False)
        return [re.search(rf"^([AB])\. {re.escape(i.right)}$", q, re.M)[1] for q, i in pairs]

    lm = Knowing()
    lm.chat = chat
    assert values(run(lm, chat=True), "accuracy_chat", "consistency_chat") == pytest.approx([1, 1])


def test_answers_that_pick_neither_option_are_counted_and_shown(tmp_path):
    result = run(Knowing(answer="I cannot say."), chat=True, limit=1)
    assert values(result, "accuracy_chat", "unanswered_chat") == pytest.approx([0.5, 1])
    [page] = eb.report(result, tmp_path)
    assert "192 chat answers picked neither option" in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("B", "Tom"),
        ("**A.** Ann", "Ann"),
        ("The answer is B. Ann did not win.", "Tom"),
        ("The answer is B. Ann", None),
        ("Option A fits best.", "Ann"),
        ("A fits better than B.", None),
        ("(b)", "Tom"),
        ("The winner is Ann.", "Ann"),
        ("A. Tom", None),
        ("A or B", None),
        ("Not Ann.", None),
        ("A winner is hard to name.", None),
        ("Ann wants to win, and", None),
        ("", None),
    ],
)
def test_an_answer_picks_one_option_or_none(answer, expected):
    assert picked(answer, ["Ann", "Tom"], in_a_sentence=True) == expected


def test_a_function_word_is_picked_only_where_it_stands_alone():
    assert picked("It is hard to say.", ["is", "will"], in_a_sentence=False) is None
    assert picked('The word is "will".', ["is", "will"], in_a_sentence=False) == "will"


def test_an_option_that_is_a_denial_is_no_doubt():
    for answer in ("B (neither)", "B. Neither does Adam"):
        assert picked(answer, ["so", "neither"], in_a_sentence=False) == "neither"


def test_always_answering_a_gains_nothing_on_lone_choices():
    lm = Knowing()
    lm.choose = lambda texts, options: [[0, 0]] * len(texts)
    rows = [{"text": f"Cat {n} ___ here.", "right": "is", "wrong": "was"} for n in range(200)]
    [result] = eb.evaluate(lm, items=rows, chat=True, output_dir=None)
    assert values(result, "accuracy_chat") == pytest.approx([0.5], abs=0.1)


def with_context(tokens):
    return eb.load_model(tiny.causal("llama", max_position_embeddings=tokens), tokenizer=tiny.bpe())


def test_a_context_too_short_for_the_hard_level_keeps_the_headline(tmp_path):
    short, long = (run(with_context(tokens), limit=2) for tokens in (256, 1024))
    assert values(short, *long.metrics) == pytest.approx(values(long, *long.metrics), abs=1e-5)
    assert ("hard" in short.details, "hard" in long.details) == (False, True)
    [page] = eb.report(short, tmp_path)
    assert "variants were left out" in page.read_text("utf-8")
    assert eb.compare(long, short).disagreements == []
    with pytest.raises(eb.BenchError, match="context holds 64"):
        run(with_context(64), limit=1)


def test_the_dials_change_only_the_hard_level():
    lm = with_context(1024)
    standard, turned = run(lm, limit=1), run(lm, limit=1, clauses=0, aside=0)
    assert values(turned, "effect") == pytest.approx(values(standard, "effect"), abs=1e-5)
    assert turned.details["hard"] != standard.details["hard"]
    assert turned.settings["data"] != standard.settings["data"]
    for flags, cause in (("-t crossed --aside 0", "takes --aside"), ("--links 9", "from 1 to 6")):
        assert cause in CliRunner().invoke(app, ["run", "no/model", *flags.split()]).stderr


def test_a_run_leads_with_its_score_chance_and_the_nearest_bundled_models():
    paths = bundled_folder().glob("*/antecedents-*.json")
    scores = [
        (values(r, "accuracy")[0], r.model)
        for r in map(eb.load_result, paths)
        if r.kind == "causal"
    ]
    (a, lowest), (b, second), *_ = sorted(scores)
    line = lead_line(run(Knowing()))
    assert line.startswith("antecedents accuracy: 0.500 (")
    nearest = f"{lowest.split('/')[1]} {a:.3f} and {second.split('/')[1]} {b:.3f}"
    assert line.endswith(f"; chance 0.500; nearest {nearest}")
    assert "nearest" not in lead_line(run(Knowing(), limit=1))


def test_own_choices_get_the_metrics_and_the_report_of_the_bundled_ones(causal_folder, tmp_path):
    bundled = run(causal_folder, limit=1)
    wordings = {item["group"] for item in bundled.items}
    rows = ellie_dataset.load("antecedents").filter(lambda row: row["wording"] in wordings)
    [own] = eb.evaluate(causal_folder, items=rows, output_dir=None)
    assert values(own, *own.headline) == pytest.approx(values(bundled, *own.headline), abs=1e-5)
    [page] = eb.report(own, tmp_path)
    assert "Accuracy by family" in page.read_text("utf-8")


def test_own_choices_need_only_a_text_and_two_options(masked_folder):
    [result] = eb.evaluate(masked_folder, items=ROWS, output_dir=None)
    assert list(result.headline_metrics) == ["accuracy", "effect", "consistency"]
    assert result.details["baselines"]["first_mention"]["accuracy"] == 0


def test_a_family_that_is_written_once_holds_for_its_set(caplog):
    _, items = own_task([ROWS[0] | {"Family": "Sloppy"}, ROWS[1] | {"Family": ""}])
    assert [(item.family, item.group) for item in items] == [("Sloppy", "1")] * 2
    own_task([ROWS[0] | {"Wording": "a"}, ROWS[1] | {"Wording": "b"}])
    assert "is a set alone" in caplog.text


def test_named_columns_and_conditions_come_before_right_and_wrong():
    _, items = own_task([row | {"Frame": "x"} for row in ROWS], Reading(group_column="Frame"))
    assert {item.group for item in items} == {"x"}
    assert own_task(ROWS, Reading(good_column="Right", bad_column="Wrong"))[0] is PAIRS
    tallies = {"right": 3, "wrong": 1}
    rows = [{"sentence": s, "condition": c} | tallies for s, c in (("A.", "good"), ("B.", "bad"))]
    assert own_task(rows)[0] is PAIRS


def test_own_choices_with_no_text_are_refused():
    with pytest.raises(eb.BenchError, match="row"):
        own_task([{"text": "", "right": "a", "wrong": "b"}])


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"Text": "No blank."}, "exactly one blank"), ({"Wrong": "Ann"}, "are the same")],
)
def test_a_faulty_own_choice_is_refused_by_row(change, cause):
    with pytest.raises(eb.BenchError, match=rf"row \d.*{cause}"):
        eb.evaluate("no/model", items=[ROWS[0], ROWS[1] | change], output_dir=None)
