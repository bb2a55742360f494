import csv
import math
import re
from dataclasses import replace

import pytest

import ellipsis_bench as eb
from ellie_dataset import released_ellie
from ellipsis_bench.reports.sentences import with_text
from ellipsis_bench.reports.tables import PValue, Table
from ellipsis_bench.results.lookup import find_results
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.views import NO_TEXT

ESTIMATE = {"value": 0.5, "low": -0.25, "high": 0.123456, "n": 4}


def test_a_report_has_each_figure_and_its_numbers(saved, whole, tmp_path):
    eb.report("causal", tmp_path, results_dir=saved)
    figures = ["sentence-scores", "filler-scores", "paired-differences", "retrieval", "overt"]
    figures = [f"quintuplets-{name}" for name in (*figures, "by-role", "by-construction")]
    for name in (*figures, "crossed-by-tier", "dutch-pairs-accuracy"):
        assert (tmp_path / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "<svg" in (tmp_path / "figures" / f"{name}.svg").read_text()
    with (tmp_path / "tables" / "quintuplets-paired-differences.csv").open() as file:
        first = next(csv.DictReader(file))
    scores = whole.to_frame().pivot(index="group", columns="condition", values="score")
    assert first["pair"] == "T-T > T-AT"
    assert float(first["difference"]) == pytest.approx((scores["T-T"] - scores["T-AT"]).mean())
    assert "testa" in (tmp_path / "references.bib").read_text().lower()


def test_a_second_report_keeps_the_firsts_figures_and_the_users_files(saved, tmp_path):
    (tmp_path / "paper.tex").write_text("mine")
    compared = eb.compare(saved / "masked", saved / "masked", top=0).save(tmp_path)
    for task in ("crossed", "dutch-pairs"):
        eb.report(next(saved.glob(f"masked/{task}*.json")), tmp_path)
    assert {path.stem for path in (tmp_path / "figures").iterdir()} >= {
        "dutch-pairs-accuracy",
        "crossed-effect",
    }
    assert "crossed" not in (tmp_path / "tables" / "summary.tex").read_text()
    assert (tmp_path / "paper.tex").read_text() == "mine"
    assert "--limit 6" in (compared / "differences.tex").read_text()
    assert "dutch-pairs (limit 6)" in (tmp_path / "tables" / "summary.tex").read_text()
    with pytest.raises(eb.BenchError, match="report of one model, but there are results for caus"):
        eb.report(saved, tmp_path)


def test_unlabelled_pairs_do_not_pass_for_the_whole(causal_folder, tmp_path):
    a, b = "Ann fed the cat.", "Ann fed the hat."
    rows = [{"good": a, "bad": b, "construction": "x"}, {"good": b, "bad": a, "construction": ""}]
    eb.report(eb.evaluate(causal_folder, items=rows, output_dir=None), tmp_path)
    with (tmp_path / "tables" / "items-accuracy.csv").open() as file:
        found = {row["part"]: float(row["accuracy"]) for row in csv.DictReader(file)}
    assert (found["(overall)"], found["x"] + found["unlabelled"]) == (0.5, 1)


def test_each_model_gets_its_own_folder(saved, tmp_path):
    [result] = find_results(next(saved.glob("masked/dutch-pairs*.json")))
    models = [result, replace(result, revision="abcdef0"), replace(result, model="../up")]
    pages = eb.report(models, tmp_path)
    assert len({page.parent for page in pages}) == 3
    assert {page.parent.parent for page in pages} == {tmp_path}


@pytest.mark.parametrize("task", ["ellie", "ellie-paper", "blimp-ellipsis"])
def test_upstream_sentences_are_joined_back_or_said_to_be_absent(
    task, causal_folder, data_dir, tmp_path, caplog
):
    [result] = eb.evaluate(causal_folder, task, data_dir=data_dir, limit=3, output_dir=None)
    views = TASKS[task].family.item_views
    [joined], [bare] = with_text([result], data_dir), with_text([result], tmp_path)
    assert {view.text for view in views(bare)} == {NO_TEXT}
    assert f"Leaving out the upstream sentences of {task}" in caplog.text
    *_, first = views(joined)
    [score] = eb.load_model(causal_folder).score(first.text, start_token=task != "ellie-paper")
    expected = score.mean if task == "ellie-paper" else score.total
    assert float(first.lines[0].score.split()[0]) == pytest.approx(
        -expected / math.log(2), abs=0.006
    )


def test_text_stays_text_in_every_form_of_a_table():
    rows = [("=a_b | <i>50% & $x$", ESTIMATE, PValue(2e-9)), ("[1]", None, PValue(0.5))]
    table = Table("name", "A\n\\caption", ("model", "score", "p"), rows)
    assert table.markdown().splitlines()[2:] == [
        r"| =a_b \| \<i\>50% \& \$x\$ | 0.500 (−0.250, 0.123) | 2.0e-09 |",
        r"| \[1\] | – | 0.500 |",
    ]
    assert table.csv().splitlines() == [
        "model,score,score low,score high,p",
        "'=a_b | <i>50% & $x$,0.5,-0.25,0.123456,2e-09",
        "[1],,,,0.5",
    ]
    latex = table.latex().splitlines()
    assert latex[0].startswith(r"% A \caption")
    assert latex[5].startswith(r"=a\_b \textbar{} \textless{}i\textgreater{}50\% \& \$x\$ & 0.500")
    assert latex[6] == r"{[}1{]} & -- & 0.500 \\"


def test_a_notebook_gets_a_table_and_a_data_frame(whole, causal_folder, saved):
    html = replace(whole, model="<b>")._repr_html_()
    assert "&lt;b&gt;" in html
    assert f"<td>{whole.metrics['typicality']['value']:.3f}</td>" in html
    assert list(whole.to_frame()["score"]) == [item["score"] for item in whole.items]
    results = eb.evaluate(causal_folder, "quintuplets", output_dir=saved)
    assert results._repr_html_() == whole._repr_html_()


@pytest.mark.parametrize("task", ["ellie", "ellie-paper"])
def test_unlicensed_text_is_in_one_private_file_and_no_other(
    task, causal_folder, masked_folder, data_dir, tmp_path
):
    options = {"data_dir": data_dir, "limit": 8, "output_dir": None}
    a, b = (eb.evaluate(model, task, **options) for model in (causal_folder, masked_folder))
    comparison = eb.compare(a, b, data_dir=data_dir)
    comparison.save(tmp_path / "compare")
    (tmp_path / "compare" / "notebook.html").write_text(comparison._repr_html_())
    eb.report(a, tmp_path / "report", data_dir=data_dir)
    phrases = {" ".join(item.sentence.split()[1:5]) for item in released_ellie(data_dir)}

    def quotes(path):
        # The item browser's data has a sentence word by word.
        text = re.sub(r'",\w+,[\w.-]+\],\["', "", path.read_text("utf-8", "replace"))
        return any(phrase in text for phrase in phrases)

    quoting = {p.relative_to(tmp_path).as_posix() for p in tmp_path.rglob("*.*") if quotes(p)}
    assert quoting == {
        "compare/private-do-not-share.csv",
        "compare/private-do-not-share-comparison.html",
        "report/private-do-not-share.html",
    }
