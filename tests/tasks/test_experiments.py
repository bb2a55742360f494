import csv
import io
import math
import os
import random
from itertools import product

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.anova import AnovaRM
from typer.testing import CliRunner

import ellipsis_bench as eb
import tiny
from ellipsis_bench.cli import app
from ellipsis_metrics.factorial import Factorial, reliability

NOUNS = ["cat", "dog", "goldfish", "potato", "carrot", "chef"]
FACTORS = "voice,ellipsis"


def regions(noun, voice, ellipsis):
    first = f"Ann fed the {noun}," if voice == "match" else f"The {noun} was fed by Ann,"
    return [first, "and Bo did", "" if ellipsis == "+" else "feed it", "too."]


DESIGN = [
    {"item": item, "voice": voice, "ellipsis": ellipsis, "rating": (7 * item + n * n) % 5 + 1.5}
    | {"regions": regions(noun, voice, ellipsis)}
    for item, noun in enumerate(NOUNS, 1)
    for n, (voice, ellipsis) in enumerate(product(["match", "mismatch"], "+-"))
]


def laid_out(layout, design=DESIGN):
    rows = []
    for row in design:
        row = dict(row)
        parts = list(enumerate(row.pop("regions"), 1))
        rows += {
            "marks": [row | {"sentence": " | ".join(text for _, text in parts)}],
            "tight": [row | {"Sentence": "|" + "|".join(text for _, text in parts) + "|"}],
            "columns": [row | {f"Region {n}": text for n, text in parts}],
            "rows": [row | {"region": f"R{n}", "text": text} for n, text in parts],
        }[layout]
    return rows


def merged(rows, *names):
    return [
        row | {n: "" for n in names if at and all(row[k] == rows[at - 1][k] for k in ("item", n))}
        for at, row in enumerate(rows)
    ]


@pytest.fixture(scope="module")
def lm():
    return eb.load_model(tiny.causal("llama"), tokenizer=tiny.bpe())


def run(lm, items, **options):
    options = {"factors": FACTORS, "rating": "rating", "output_dir": None} | options
    return eb.evaluate(lm, items=items, **options)[0]


@pytest.fixture(scope="module")
def result(lm):
    return run(lm, laid_out("marks"))


@pytest.mark.parametrize("layout", ["marks", "tight", "columns", "rows"])
@pytest.mark.parametrize("form", ["plain", "merged", "shuffled"])
def test_each_layout_gives_the_same_result(lm, result, layout, form, tmp_path):
    rows = laid_out(layout)
    if form == "shuffled":
        random.Random(0).shuffle(rows)
    pd.DataFrame(merged(rows, "item", "voice") if form == "merged" else rows).to_csv(
        file := tmp_path / "items.csv", index=False, sep=";", decimal=","
    )
    found = run(lm, file)
    assert (found.signature, found.items, found.details) == (
        result.signature,
        result.items,
        result.details,
    )


def test_regions_add_up_to_the_sentence_and_an_elided_one_has_no_score(lm, result):
    first = result.items[0]
    [score] = lm.score(["Ann fed the cat, and Bo did too."])
    assert first["sentence"] == score.text
    assert first["surprisal"] == pytest.approx(-score.total / math.log(2), abs=1e-4)
    assert first["regions"]["2"] == pytest.approx(-score.span(17, 27) / math.log(2), abs=1e-4)
    assert first["regions"]["3"] is None
    assert sum(filter(None, first["regions"].values())) == pytest.approx(first["surprisal"])
    assert list(result.headline_metrics) == [
        "effect_voice",
        "effect_ellipsis",
        "effect_voice:ellipsis",
        "rating_correlation",
    ]


def test_the_statistics_are_those_of_scipy_and_statsmodels_on_the_long_table(result, tmp_path):
    eb.report(result, tmp_path)
    long = pd.read_csv(tmp_path / "tables/items-long.csv")
    sentences = pd.read_csv(tmp_path / "tables/items-sentences.csv")
    parts = {"(sentence)": sentences} | {str(n): long[long.region == n] for n in (2, 4)}
    for name, rows in parts.items():
        ours = result.details["by_region"][name]
        anova = AnovaRM(rows, "surprisal", "item", ["voice", "ellipsis"]).fit().anova_table
        a, b, c, d = rows.pivot(
            index="item", columns=["voice", "ellipsis"], values="surprisal"
        ).T.values
        effects = {"voice": (c + d - a - b) / 2, "ellipsis": (b + d - a - c) / 2}
        for term, values in (effects | {"voice:ellipsis": d - c - b + a}).items():
            if name == "2" and term != "voice":
                assert ours["p"][term] is None  # the region comes before the gap
                continue
            test, effect = scipy.stats.ttest_1samp(values, 0), ours["effects"][term]
            expected = [values.mean(), *test.confidence_interval(), test.pvalue]
            assert [
                effect["value"],
                effect["low"],
                effect["high"],
                ours["p"][term],
            ] == pytest.approx(expected)
            assert list(ours["anova"][term].values()) == pytest.approx(anova.loc[term].tolist())
    assert (
        result.metrics["effect_voice:ellipsis"]
        == result.details["by_region"]["(sentence)"]["effects"]["voice:ellipsis"]
    )
    expected = scipy.stats.spearmanr(-sentences.surprisal, sentences.rating).statistic
    assert result.metrics["rating_correlation"]["value"] == pytest.approx(expected)
    assert {"items-regions.pdf", "items-interaction.pdf"} <= {
        p.name for p in tmp_path.glob("figures/*")
    }
    assert "people: mean" in (tmp_path / "tables/items-interaction.md").read_text("utf-8")


@given(st.lists(st.integers(2, 4), min_size=1, max_size=3), st.integers(0, 99))
def test_any_design_gets_statsmodels_analysis_of_variance(sizes, seed):
    levels = {f"f{n}": [f"l{k}" for k in range(size)] for n, size in enumerate(sizes)}
    rng = np.random.default_rng(seed)
    rows = [(item, cell, rng.normal()) for item in range(4) for cell in product(*levels.values())]
    table = Factorial.of(levels, rows)
    frame = pd.DataFrame([(i, *cell, y) for i, cell, y in rows], columns=["item", *levels, "y"])
    expected = AnovaRM(frame, "y", "item", list(levels)).fit().anova_table
    assert {term: list(test) for term, test in table.anova().items()} == {
        term: pytest.approx(row.tolist()) for term, row in expected.iterrows()
    }
    assert len(table.effects()) == math.prod(sizes) - 1
    means = frame.groupby("f0").y.mean()
    name = "f0" if sizes[0] == 2 else "f0[l1]"
    assert table.effects()[name].value == pytest.approx(means["l1"] - means["l0"])


def test_reliability_is_the_share_of_true_variance():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=400)
    ratings = [(f"p{p}", n, x + 2 * rng.normal()) for p in range(12) for n, x in enumerate(truth)]
    assert reliability(ratings) == pytest.approx(1 / (1 + 4 / 12), abs=0.05)


@pytest.mark.parametrize("layout", ["marks", "rows"])
def test_participants_rows_give_means_and_a_ceiling_and_are_not_kept(lm, result, layout):
    design = [
        row | {"participant": f"secret{p}", "rating": row["rating"] + (p - 1.5) * (-1) ** n}
        for p in range(4)
        for n, row in enumerate(DESIGN)
    ]
    found = run(lm, laid_out(layout, design))
    assert found.metrics == result.metrics
    assert 0.5 < found.details["baselines"]["ceiling"]["rating_correlation"] < 1
    assert "ceiling" not in result.details["baselines"]
    assert "secret" not in repr([found.to_dict(), found.items])


def test_reading_times_are_correlated_by_region(lm, result):
    rows = [row for row in laid_out("rows") if row["text"]]
    bits = [x for record in result.items for x in record["regions"].values() if x is not None]
    found = run(
        lm, [row | {"rt": 200 + 3 * x} for row, x in zip(rows, bits, strict=True)], rating="rt"
    )
    assert found.details["by_region"]["1"]["rating_correlation"]["value"] == pytest.approx(-1)
    assert list(found.details["by_region"]) == list(result.details["by_region"])


@pytest.mark.parametrize("layout", ["marks", "rows"])
def test_a_context_is_read_but_not_scored(lm, layout):
    design = [row | {"context": f"Bo had {row['item']} pets."} for row in DESIGN]
    rows = merged(laid_out(layout, design), "item", "context")
    second = run(lm, rows).items[1]
    [score] = lm.score(["Bo had 1 pets. Ann fed the cat, and Bo did feed it too."])
    expected = score.span(15, len(score.text))
    assert second["surprisal"] == pytest.approx(-expected / math.log(2), abs=1e-4)
    scored = eb.score(lm, rows)[1 if layout == "marks" else 4]
    assert (scored["sentence"], scored["logprob"]) == (
        score.text[15:],
        pytest.approx(expected, abs=1e-4),
    )


def test_regions_with_names_of_their_own(lm, result):
    names = ["first", "subject", "verb", "end"]
    rows = [
        {**row, "regions": None, "notes": "x"} | dict(zip(names, row["regions"], strict=True))
        for row in DESIGN
    ]
    for found in (run(lm, rows), run(lm, rows, regions=names)):
        assert found.metrics == result.metrics
        assert list(found.items[0]["regions"]) == names
    with pytest.raises(eb.BenchError, match="--regions"):
        run(lm, [row | {"gloss": "some more words"} for row in rows])


MARKS = laid_out("marks")


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (MARKS[:9] + MARKS[10:], {}, "item 3 lacks match, -"),
        ([*MARKS, MARKS[0] | {"sentence": "A | b | c | d."}], {}, "item 1 has 2 sentences"),
        ([*MARKS, MARKS[0] | {"item": 9, "voice": ""}], {}, "row 25 has no voice"),
        (
            [MARKS[0] | {"sentence": "A | b."}, *MARKS[1:]],
            {},
            "row 1 has 2 regions, and most have 4",
        ),
        (
            [MARKS[0] | {"rating": "good"}, *MARKS[1:]],
            {},
            "row 1: the rating 'good' is not a number",
        ),
        ([MARKS[0] | {"rating": "1,250"}, *MARKS[1:]], {}, "decimals or thousands"),
        (MARKS[::2], {}, "ellipsis has only one level"),
        (MARKS, {"factors": "voice,tense"}, "no column 'tense'"),
        (MARKS, {"factors": "voice,voice"}, "a column of their own"),
        (MARKS, {"factors": None}, "--factors"),
    ],
)
def test_a_broken_design_is_named(lm, rows, options, cause):
    with pytest.raises(eb.BenchError, match=cause):
        run(lm, rows, **options)


def test_items_are_known_by_name_and_their_last_version_is_shown(
    causal_folder, masked_folder, tmp_path
):
    file, saved = tmp_path / "my study.csv", tmp_path / "results"

    def edited(rows, time, model=causal_folder, **options):
        pd.DataFrame(rows).to_csv(file, index=False)
        os.utime(file, (time, time))
        return run(model, file, output_dir=saved, **options)

    def shown():
        eb.leaderboard(saved, tmp_path / "site", bundled=False)
        scores = pd.read_csv(tmp_path / "site/scores.csv")
        return set(zip(scores.task, scores.signature, strict=True))

    first = edited(MARKS, 1)
    edited(MARKS, 1, masked_folder)
    second = edited(MARKS[4:], 2)
    assert shown() == {("my_study", second.signature)}
    assert "ran an earlier version of my_study" in (tmp_path / "site/index.html").read_text("utf-8")
    assert edited(MARKS, 3).path == first.path  # the edit is undone
    assert len(shown()) == 2
    [page] = eb.report(causal_folder, tmp_path / "report", results_dir=saved)
    assert first.signature in page.read_text("utf-8")
    assert second.signature not in page.read_text("utf-8")
    assert eb.compare(causal_folder, masked_folder, results_dir=saved).verdict.startswith(
        "On my_study"
    )
    edited(MARKS, 3, rating=None)  # another analysis is no new version
    assert len(shown()) == 3
    assert edited(MARKS, 3, items_name="pilot").title == "pilot"


def test_a_level_that_csv_must_guard_is_also_written_as_typed(lm, tmp_path):
    eb.report(run(lm, [row | {"ellipsis": f"{row['ellipsis']}gap"} for row in MARKS]), tmp_path)
    assert set(pd.read_parquet(tmp_path / "tables/items-long.parquet").ellipsis) == {"+gap", "-gap"}


@pytest.mark.parametrize("layout", ["marks", "columns", "rows"])
def test_score_reads_regions_in_context(lm, result, layout):
    rows = eb.score(lm, merged(laid_out(layout), "item"))
    expected = list(result.items[1]["regions"].values())
    if layout == "rows":
        found = [row["surprisal"] for row in rows[4:8]]
    else:
        found = [rows[1][f"surprisal_{n}"] for n in range(1, 5)]
    assert found == pytest.approx(expected, abs=1e-4)
    assert rows[0]["sentence"] == "Ann fed the cat, and Bo did too."
    words = eb.score(lm, laid_out(layout), words=True)[:8]
    assert [w["region"].removeprefix("R") for w in words] == list("11112224")


def test_a_column_that_only_shares_a_name_is_left_alone(lm):
    rows = [
        {"region": place, "context": "neutral", "sentence": text}
        for place, text in zip(["north", "south"], [*tiny.TEXTS[:1], r"Ann \| Bo."], strict=True)
    ]
    expected = [score.total for score in lm.score([tiny.TEXTS[0], "Ann | Bo."])]
    assert [row["logprob"] for row in eb.score(lm, rows)] == pytest.approx(expected, abs=1e-4)


def test_words_do_not_repeat_the_text_and_chinese_has_several(lm):
    rows = eb.score(lm, [{"id": "a", "text": "Bo did too. " * 12, "copy": "x" * 200}], words=True)
    assert [bool(row["sentence"]) + bool(row["copy"]) for row in rows] == [2] + [0] * 35
    assert {(row["id"], row["sentence_number"]) for row in rows} == {("a", 1)}
    rows = eb.score(lm, ["猫吃了fish。"], words=True)
    assert [row["word"] for row in rows] == ["猫", "吃", "了", "fish", "。"]
    assert sum(row["surprisal"] for row in rows) == pytest.approx(-rows[0]["logprob"] / math.log(2))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl", ".csv"])
def test_score_writes_text_as_it_was_typed(causal_folder, tmp_path, suffix):
    typed = ["+ellipsis", "=1+1", "007", "#N/A"]
    pd.DataFrame({"level": typed, "sentence": tiny.TEXTS[:4]}).to_csv(
        tmp_path / "in.csv", index=False
    )
    out = tmp_path / f"out{suffix}"
    arguments = ["score", str(causal_folder), str(tmp_path / "in.csv"), "-o"]
    assert CliRunner().invoke(app, [*arguments, str(out)]).exit_code == 0
    if suffix == ".csv":
        assert next(csv.DictReader(io.StringIO(out.read_text())))["level"] == "'+ellipsis"
        assert "being scored" in CliRunner().invoke(app, [*arguments, arguments[2]]).stderr
        assert "ends in" in CliRunner().invoke(app, [*arguments, "out.doc"]).stderr
        return
    read = {
        ".xlsx": lambda: pd.read_excel(out, dtype={"level": str}, na_filter=False),
        ".parquet": lambda: pd.read_parquet(out),
        ".jsonl": lambda: pd.read_json(out, lines=True, dtype=False),
    }
    frame = read[suffix]()
    assert frame.level.tolist() == typed
    assert (frame.logprob < 0).all()
