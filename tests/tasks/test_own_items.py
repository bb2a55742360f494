import csv
import io
import math
import random

import pandas as pd
import pytest
from typer.testing import CliRunner

import ellie_dataset
import ellipsis_bench as eb
import tiny
from ellipsis_bench.cli import app
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.tasks.own.reading import PAIRS, own_task
from ellipsis_bench.tasks.sources import Sources

GROUPS = {item.group for item in prepare("quintuplets", Sources(), 2)[0].selected()}
ROWS = [
    {"Item": item.group, "Condition": item.condition, "Sentence": item.sentence}
    for item in ellie_dataset.quintuplets()
    if item.group in GROUPS
]


@pytest.fixture(scope="module")
def lm(causal_folder):
    return eb.load_model(causal_folder)


def run(lm, items):
    [result] = eb.evaluate(lm, items=items, output_dir=None)
    return result


def test_own_quintuplets_get_the_analysis_of_the_bundled_ones(lm):
    [bundled] = eb.evaluate(lm, "quintuplets", limit=2, output_dir=None)
    dataset = ellie_dataset.load("quintuplets").filter(lambda row: row["group"] in GROUPS)
    ungrouped = pd.DataFrame(ROWS).drop(columns="Item")
    for items in (ROWS, random.Random(0).sample(ROWS, len(ROWS)), ungrouped, dataset):
        result = run(lm, items)
        assert result.task == "items"
        assert all(result.metrics[name] == bundled.metrics[name] for name in result.headline)
        assert "verb_retrieval" not in result.metrics


def test_a_masked_model_runs_them_from_a_file(masked_folder, tmp_path):
    pd.DataFrame(ROWS).to_excel(tmp_path / "items.xlsx")
    arguments = ["run", masked_folder, "--items", tmp_path / "items.xlsx", "-o", tmp_path]
    outcome = CliRunner().invoke(app, list(map(str, arguments)))
    assert outcome.exit_code == 0
    assert "filler_typicality" in outcome.stdout
    assert "task:quintuplets" not in outcome.stdout


def test_pairs_in_one_row_or_two(lm):
    good, bad = "Ann fed the cat, and Bo the dog.", "Ann fed the cat, and Bo the hairdryer."
    long = [
        {"sentence": bad, "condition": "Ungrammatical"},
        {"sentence": good, "condition": "good"},
    ]
    wide = run(lm, [{"sentence_good": good, "sentence_bad": bad}])
    assert run(lm, long).items == wide.items
    first, second = lm.score([good, bad])
    assert wide.items[0]["filler_scores"] == [first.span(28, 31), second.span(28, 37)]
    assert wide.metrics["accuracy"]["value"] == (first.total > second.total)


@pytest.mark.parametrize("file", ["ELLie.csv", "Task3_Verb_and_dObj_retrieval/ELLie_Prompts.csv"])
def test_ellies_own_files_load_and_their_breaks_are_reported_by_row(data_dir, caplog, file):
    _, items = own_task(data_dir / "ellie" / file)
    released = ellie_dataset.released_ellie(data_dir)
    assert [item.elliptical_filler for item in items] == [
        item.elliptical_filler for item in released
    ]
    assert len({message.split(":")[0] for message in caplog.messages}) == 8
    assert "rows 62, 63, 64, 65, 66: the design needs one elliptical filler" in caplog.messages[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[:-1], f"rows 6, 7, 8, 9: group {max(GROUPS)} has T-T, T-AT, AT-T, AT-AT, but needs"),
        ([*ROWS[:2], ROWS[2] | {"Condition": "odd"}], "row 3: The condition 'odd'"),
        ([row | {"Sentence": "Bo did."} for row in ROWS], "rows 1, 2, 3, 4, 5: The fillers cannot"),
        ([{"sentence": "Bo fed the _.", "good": "dog", "bad": "fog"}], "whole sentences"),
        ([("Bo did.", "good")], "a sentence or a dict"),
        ([{"sentence": "Bo did."}], "needs the columns sentence and condition"),
    ],
)
def test_what_cannot_be_analysed_is_named_by_row(lm, rows, message):
    with pytest.raises(eb.BenchError, match=message):
        run(lm, rows)


def test_score_keeps_every_column_and_formulas_stay_text(causal_folder, lm, tmp_path):
    (path := tmp_path / "mine.csv").write_text(
        'Text;logprob;=note\n=Bo did too.;-1,5;@x\n"Ann, too.";2;-\n'
    )
    output = CliRunner().invoke(app, ["score", str(causal_folder), str(path)]).stdout
    rows = list(csv.DictReader(io.StringIO(output)))
    assert [list(row.values())[:3] for row in rows] == [
        ["'=Bo did too.", "-1,5", "'@x"],
        ["Ann, too.", "2", "'-"],
    ]
    assert list(rows[0])[:4] == ["sentence", "logprob_input", "'=note", "logprob"]
    expected = [score.total for score in lm.score(["=Bo did too.", "Ann, too."])]
    assert [float(row["logprob"]) for row in rows] == pytest.approx(expected, abs=1e-4)


def test_word_surprisals_add_up_to_the_sentence(lm):
    rows = eb.score(lm, ["Zoë fed the hairdryer, too."], words=True)
    assert [row["word"] for row in rows] == ["Zoë", "fed", "the", "hairdryer,", "too."]
    assert sum(row["surprisal"] for row in rows) == pytest.approx(-rows[0]["logprob"] / math.log(2))
    assert eb.score(lm, ["Bo did."], words=True, start_token=False)[0]["surprisal"] is None


def test_a_long_file_is_scored_in_blocks_and_checked_before_the_first(causal_folder, monkeypatch):
    lm, texts = eb.load_model(causal_folder), [*tiny.TEXTS, tiny.TEXTS[0]]
    monkeypatch.setattr("ellipsis_bench.running.scoring.BLOCK_CHARACTERS", 40)
    rows = eb.score(lm, [{"item": n, "sentence": text} for n, text in enumerate(texts)])
    assert [(row["item"], row["sentence"]) for row in rows] == [
        (str(n), text) for n, text in enumerate(texts)
    ]
    assert [row["logprob"] for row in rows] == pytest.approx(
        [score.total for score in lm.score(texts)], abs=1e-3
    )
    monkeypatch.setattr(lm, "score", pytest.fail)
    with pytest.raises(eb.BenchError, match=r"Text 7 .* context holds"):
        eb.score(lm, [*texts, "Zoe did too. " * 100])


GOOD, BAD = "Ann fed the cat, and Bo the dog.", "Ann fed the cat, and Bo the fog."


def shown(result):
    return [record.get("id", record["group"]) for record in result.items]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_pairs_in_one_row_keep_their_ids(lm, tmp_path, suffix):
    ids = ["EXP1-017", "5", "3", "1.0", "1.10", "1.1", "007", "7"]
    frame = pd.DataFrame({"id": ids, "good": GOOD, "bad": BAD})
    lines = frame.to_json(orient="records", lines=True).replace('"1.10"', "1.10")
    (path := tmp_path / f"a.{suffix}").write_text(frame.to_csv() if suffix == "csv" else lines)
    assert shown(run(lm, path)) == shown(run(lm, frame.set_index("id"))) == ids


def test_pairs_that_share_an_id_are_one_group(lm):
    frame = pd.DataFrame({"item": list("aabb"), "id": list("wxyz"), "good": GOOD, "bad": BAD})
    result = run(lm, frame)
    assert [record["group"] for record in result.items] == list("aabb")
    assert shown(result) == list("wxyz")
    assert len(PAIRS.family.samples(result.items)["accuracy"].units) == 2


def test_groups_of_several_rows_keep_their_ids(lm):
    frame = pd.DataFrame({"sentence": [GOOD, BAD], "condition": ["good", "bad"]})
    assert shown(run(lm, frame.assign(id=["17a", "17b"]))) == ["17a/17b"]
    assert set(shown(run(lm, [row | {"Item": "1.0"} for row in ROWS[:5]]))) == {"1.0"}
    with pytest.raises(eb.BenchError, match=r"group 2\.0 has"):
        run(lm, [row | {"Item": "2.0"} for row in ROWS[:4]])


def test_labels_are_shown_as_first_typed(lm):
    labels = ["VP Ellipsis", "vp  ellipsis", "NPE (cf. N.)", "ＶＰellipsis."]
    result = run(lm, pd.DataFrame({"construction": labels, "good": GOOD, "bad": BAD}))
    assert [record["subset"] for record in result.items] == [labels[i] for i in (0, 0, 2, 0)]
    assert "accuracy_VP Ellipsis" in result.metrics
    result = run(lm, [row | {"Role": "Agent", "Construction": "Do-so"} for row in ROWS])
    assert [*result.details["by_role"], *result.details["by_construction"]] == ["Agent", "Do-so"]


def test_text_is_kept_as_typed_and_only_apostrophes_are_straightened_for_scoring(lm):
    typed, scored = "Ann didn’t say ‘yes’. ", "Ann didn't say ‘yes’. "
    [pair] = run(lm, [{"good": typed + GOOD, "bad": typed + BAD}]).items
    [first, *_] = run(lm, [row | {"Sentence": typed + row["Sentence"]} for row in ROWS]).items
    assert (pair["good"], first["sentence"]) == (typed + GOOD, typed + ROWS[0]["Sentence"])
    expected = [score.total for score in lm.score([scored + GOOD, scored + ROWS[0]["Sentence"]])]
    assert [pair["good_score"], first["total"]] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "header",
    [
        "good_sentence;bad_sentence",
        "Good Sentence;Bad Sentence",
        "sentence_grammatical;sentence_ungrammatical",
        "Acceptable sentence;Unacceptable sentence",
        "sent_good;sent_bad",
        "good_sentence;bad_sentence;good;bad;sentence",
    ],
)
def test_the_headers_of_real_files_of_pairs(tmp_path, header):
    (path := tmp_path / "a.csv").write_text(f"{header}\n{GOOD};{BAD}\n")
    [pair] = own_task(path)[1]
    assert (pair.good, pair.bad) == (GOOD, BAD)


def test_turblimps_own_file_loads(data_dir):
    if not (path := data_dir / "turblimp/data/base/augmented_ellipsis.csv").exists():
        pytest.skip("TurBLiMP is not in the data folder")
    pairs = [(pair.good, pair.bad) for pair in own_task(path)[1]]
    rows = pd.read_csv(path, sep=";").values
    assert pairs == [(" ".join(row[0].split()), " ".join(row[1].split())) for row in rows]


def test_options_name_other_columns(lm, causal_folder, tmp_path):
    text = f"nr;ja;nee;sentence;condition\nÉ1;{GOOD};{BAD};x;y\n"
    (path := tmp_path / "a.csv").write_text(text, "cp850")
    options = "--good-column ja --bad-column nee --group-column nr --encoding cp850"
    arguments = ["run", causal_folder, "--items", path, "-o", tmp_path, *options.split()]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    [wide] = eb.load_result(next(tmp_path.glob("*/items*.json"))).items
    assert (wide["group"], wide["good"], wide["bad"]) == ("É1", GOOD, BAD)
    rows = [{"nr": "É1", "zin": BAD, "soort": "bad"}, {"nr": "É1", "zin": GOOD, "soort": "good"}]
    names = {"column": "zin", "condition_column": "soort", "group_column": "nr"}
    assert eb.evaluate(lm, items=rows, output_dir=None, **names)[0].items == [wide]
    assert eb.score(lm, path, column="nr", encoding="cp850")[0]["sentence"] == "É1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group_column": "set"}, "no column 'set'. It has good, bad"),
        ({"good_column": "bad"}, "both the good and the bad"),
        ({"column": "good", "bad_column": "bad"}, "not both"),
        ({"items": None, "good_column": "good"}, "Add --items"),
    ],
)
def test_options_that_do_not_fit_are_refused(lm, options, message):
    with pytest.raises(eb.BenchError, match=message):
        eb.evaluate(lm, output_dir=None, **{"items": [{"good": GOOD, "bad": BAD}]} | options)
