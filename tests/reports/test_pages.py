from dataclasses import replace
from urllib.parse import unquote

import pytest

import ellipsis_bench as eb
from ellipsis_bench.results.lookup import bundled_folder, find_results

SCRIPT = "<script>alert(1)</script>"
HOSTILE = "Ann typed </script><img src=x onerror=alert(2)>, and Bo the {}."


@pytest.fixture(scope="module")
def board(rival, saved, probed, tmp_path_factory):
    own = [rival(SCRIPT, 160, parameters=10**9), rival("weak", 20), probed, saved]
    return eb.leaderboard(own, tmp_path_factory.mktemp("board"))


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    files = [
        *bundled_folder().glob("*/antecedents-*.json"),
        *bundled_folder().glob("*gpt2/voice*.json"),
    ]
    return eb.leaderboard(files, tmp_path_factory.mktemp("shipped"), bundled=False)


@pytest.fixture(scope="module")
def compared(rival, tmp_path_factory):
    comparison = eb.compare(rival("a", 100), rival("<b>", 70))
    return comparison.save(tmp_path_factory.mktemp("compared")).with_name("comparison.html")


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


WIDTHS = pytest.mark.parametrize("width", [1280, 360])
CAUSAL = ".task:visible [data-board=english-causal]"


def names(page):
    rows = page.locator(f"{CAUSAL} .models tr:visible").all()
    return [row.get_attribute("data-name") for row in rows]


def values(page, index):
    cells = page.locator(f"{CAUSAL} .models tr > :nth-child({index})").all()
    return [float(cell.get_attribute("data-value")) for cell in cells]


def test_the_leaderboard_opens_on_the_headline_and_explains_it(visit, shipped):
    page = visit(shipped)
    [view] = page.locator(".task:visible").all()
    text = view.inner_text()
    assert view.get_attribute("data-task") == "antecedents"
    assert f"{names(page)[0].split('/')[1]} has the highest accuracy" in text
    for words in (
        "so does Dan",
        "chance Guessing.",
        "Higher is better.",
        "chat models",
        "by family",
    ):
        assert words in text
    page.select_option("#task", "voice-mismatch")
    assert (
        "0.958" in page.locator(f"{CAUSAL} .baselines tr", has_text="people's ratings").inner_text()
    )


@pytest.mark.parametrize("width", [360])
def test_the_leaderboards_view_survives_a_reload_back_and_a_link(visit, board, width):
    page = visit(board, width)
    assert page.input_value("#task") == "quintuplets"  # the first task that its maker has run
    page.select_option("#task", "crossed")
    assert values(page, 3) == sorted(values(page, 3), reverse=True)
    by_effect = names(page)
    for descending in (True, False):
        page.locator(f"{CAUSAL} [data-sort=resolution] button").click()
        assert values(page, 4) == sorted(values(page, 4), reverse=descending)
    page.fill("#search", "GPT2")
    shown = names(page)
    assert len(shown) == 3
    page.reload()
    for each in (page, visit(board, width, page.url.partition("#")[2])):
        assert (each.input_value("#task"), each.input_value("#search"), names(each)) == (
            "crossed",
            "GPT2",
            shown,
        )
    for _ in range(3):
        page.go_back()
    assert (page.input_value("#search"), names(page)) == ("", by_effect)
    page.select_option("#task", "quintuplets")
    assert values(page, 3) == sorted(values(page, 3), reverse=True)


def test_the_name_filter_reaches_the_figures_and_the_breakdown(visit, board):
    page = visit(board, address="task=antecedents&name=pythia")
    drawn = page.eval_on_selector_all(
        "[data-task=antecedents] [data-board=english-causal] [data-models]:not([hidden])",
        "parts => parts.map(part => part.dataset.models)",
    )
    [row] = page.locator(f"{CAUSAL} .kinds tbody tr:visible").all()
    assert drawn == [row.get_attribute("data-number")] * 4  # its dot and bar, and its legend's two
    page.fill("#search", "no such model")
    assert page.is_visible("#nothing")


def test_a_name_is_text_and_opens_its_signature_and_citation(visit, board, whole):
    page = visit(board)
    page.locator(f"{CAUSAL} .models button", has_text=SCRIPT).click()
    shown = page.inner_text(":popover-open")
    assert whole.signature in shown
    assert f"We evaluated {SCRIPT} (a causal model" in shown
    assert "--limit 6" in page.inner_text("#left-out")
    assert "@misc{ellipsis-bench" in page.text_content("#cite")


@WIDTHS
def test_the_browsers_filters_are_exact_and_live_in_the_address(visit, report, width):
    path, results = report
    page, records = visit(path, width), results["quintuplets"].items
    gapped = len({r["group"] for r in records if r["construction"] == "Gapping"})
    page.select_option("[name=construction]", "Gapping")
    page.select_option("#task", "crossed")
    page.go_back()
    page.reload()
    for each in (page, visit(path, width, page.url.partition("#")[2])):
        assert (each.input_value("#task"), each.input_value("[name=construction]")) == (
            "quintuplets",
            "Gapping",
        )
        assert each.inner_text("#count") == f"{gapped} of 6 items"
    page.click("nav a >> nth=0")  # a jump keeps the view
    assert "Gapping" in page.url
    page.go_back()
    assert (page.input_value("[name=construction]"), page.inner_text("#count")) == (
        "",
        "6 of 6 items",
    )


def test_a_crossed_item_has_a_cross_only_if_it_counts_as_wrong(visit, report):
    page = visit(report[0], address="task=crossed")
    for item in page.locator(".item").all():
        assert item.locator(".note.wrong").count() == item.locator(".tag.wrong").count()


@WIDTHS
def test_a_comparison_lists_every_differing_item_with_both_answers(visit, compared, width):
    page = visit(compared, width)
    assert "a scores higher than <b>" in page.inner_text(".verdict")
    assert "by role" in page.inner_text("#task-quintuplets")
    page.select_option("#errors", "A does better")
    page.reload()
    assert page.inner_text("#count") == "30 of 30 items"
    sides = page.locator(".item").first.locator(".side")
    assert ["is no likelier" in text for text in sides.all_inner_texts()] == [False, True]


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


@pytest.mark.parametrize("width", [1920, 1280, 360])
def test_nothing_runs_off_a_page_and_each_download_is_there(visit, board, report, compared, width):
    overflowing = """() => {
        for (const part of document.querySelectorAll("details")) part.open = true;
        for (const part of document.querySelectorAll(".task")) part.hidden = false;
        return [...document.querySelectorAll(".scroll")]
            .filter((each) => each.scrollWidth > each.clientWidth + 1)
            .map((each) => each.innerText);
    }"""
    for path in (board, report[0], compared):
        page = visit(path, width, "task=dutch-probe")
        assert page.evaluate(overflowing) == [] or width == 360  # where a table scrolls by itself
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert 0 not in page.evaluate("[...document.images].map(image => image.naturalWidth)")
        links = page.eval_on_selector_all(
            "[download]", "all => all.map(a => a.getAttribute('href'))"
        )
        assert links
        assert all((path.parent / unquote(link)).exists() for link in links)
