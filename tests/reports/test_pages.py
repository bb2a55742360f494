from dataclasses import replace

import pytest

import ellipsis_bench as eb
from ellipsis_bench.results.lookup import find_results

SCRIPT = "<script>alert(1)</script>"
HOSTILE = "Ann typed </script><img src=x onerror=alert(2)>, and Bo the {}."


@pytest.fixture(scope="module")
def board(rival, saved, probed, tmp_path_factory):
    own = [rival(SCRIPT, 160, parameters=10**9), rival("weak", 20), probed, saved]
    return eb.leaderboard(own, tmp_path_factory.mktemp("board"))


@pytest.fixture(scope="module")
def report(saved, masked_folder, probed, tmp_path_factory):
    pairs = [{"good": HOSTILE.format("dog"), "bad": HOSTILE.format("fog")}]
    results = [*find_results(saved / "masked"), probed]
    results += eb.evaluate(masked_folder, items=pairs, output_dir=None)
    results = [replace(result, model=SCRIPT) for result in results]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ELLIPSIS_BENCH_DATA", str(saved))  # no treebank there, and no download
        [path] = eb.report(results, tmp_path_factory.mktemp("report"))
    return path, {result.task: result for result in results}


def column(page, index):
    return page.eval_on_selector_all(
        "#english-causal .models tr",
        f"rows => rows.map(row => row.cells[{index}].dataset.value ?? row.cells[0].innerText)",
    )


def test_columns_sort_both_ways_with_missing_results_last(visit, board):
    page = visit(board)
    for index in (1, 9, 13):  # size, quintuplets, crossed
        for descending in (True, False):
            page.locator("#english-causal .metrics th").nth(index).click()
            values = column(page, index)
            numbers = sorted((value for value in values if value), key=float, reverse=descending)
            assert list(map(float, values[: len(numbers)])) == list(map(float, numbers))
    assert 2 <= len(numbers) <= len(values) - 3
    assert "not run" in page.locator("#english-causal .models tr").last.inner_text()
    page.locator("#english-causal .metrics th").first.click()
    assert column(page, 0)[-1] == "weak"


def test_filters_hide_other_tasks_kinds_and_names(visit, board):
    page = visit(board)

    def boards():
        return [each.get_attribute("id") for each in page.locator(".board:visible").all()]

    page.select_option("#task", "quintuplets")
    assert boards() == ["english-causal", "english-masked"]
    assert set(page.locator(".tasks th:visible").all_inner_texts()) == {"quintuplets v2"}
    assert set(page.locator(".baselines th:visible").all_inner_texts()) == {"chance"}
    page.select_option("#kind", "causal")
    assert boards() == ["english-causal"]
    page.fill("#search", "WEAK")
    assert page.locator(".models th:visible").all_inner_texts() == ["weak"]
    page.select_option("#task", "dutch-probe")
    assert boards() == []
    assert page.is_visible("#nothing")


def test_a_name_is_text_and_opens_its_signature_and_citation(visit, board, whole):
    page = visit(board)
    page.locator(".models button", has_text=SCRIPT).click()
    shown = page.inner_text(":popover-open")
    assert whole.signature in shown
    assert f"We evaluated {SCRIPT} (a causal model" in shown
    assert "--limit 6" in page.inner_text("#left-out")
    assert "@misc{ellipsis-bench" in page.inner_text("#cite")


def test_the_browser_shades_words_and_filters_to_errors(visit, report):
    path, results = report
    page, result = visit(path), results["quintuplets"]
    assert page.inner_text("h1") == SCRIPT
    assert page.locator(".item").count() == 6
    first = page.locator(".line").first
    assert result.items[0]["sentence"] in first.inner_text()
    assert ", ".join(result.items[0]["predictions"]) in first.text_content()
    bits = [float(word.get_attribute("title").split()[0]) for word in first.locator(".word").all()]
    assert sum(bits) == pytest.approx(-result.items[0]["total"] / 0.693147, abs=0.5)
    page.fill("#search", result.items[0]["sentence"].upper())
    assert page.inner_text("#count") == "1 of 6 items"
    page.fill("#search", "")
    for task, metric, total in (("dutch-pairs", "accuracy", 24), ("crossed", "resolution", 6)):
        page.select_option("#task", task)
        page.select_option("#errors", "any")
        wrong = round(total * (1 - results[task].metrics[metric]["value"]))
        assert page.inner_text("#count") == f"{wrong} of {total} items"
        assert page.locator(".item:has(.tag.wrong)").count() == wrong > 0


def test_the_browser_pages_and_keeps_sentences_as_text(visit, report):
    page = visit(report[0])
    page.select_option("#task", "dutch-pairs")
    assert page.locator(".item").count() == 20
    page.click("#more")
    assert (page.locator(".item").count(), page.is_visible("#more")) == (24, False)
    page.select_option("#task", "items")
    assert HOSTILE.format("dog") in page.inner_text("#cards")


def test_links_are_drawn_as_arcs_gold_against_predicted(visit, report):
    path, results = report
    page, record = visit(path), results["dutch-probe"].items[-1]
    page.select_option("#task", "dutch-probe")
    page.fill("#search", f"{record['group']} {record['text']}")
    gold, predicted = (set(map(tuple, record[key])) for key in ("links", "predicted"))
    kinds = ("gold", "gold.dashed", "gold.wrong", "predicted", "predicted.wrong")
    assert [page.locator(f".arc.{kind}").count() for kind in kinds] == [
        len(each)
        for each in (gold, record["elided"], gold - predicted, predicted, predicted - gold)
    ]


def test_pages_fit_a_phone_and_their_figures_load(visit, board, report):
    for path in (board, report[0]):
        page = visit(path, width=360)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert min(page.evaluate("[...document.images].map(image => image.naturalWidth)")) > 0
