import shutil
from dataclasses import replace

import pytest

import ellipsis_bench as eb
from ellipsis_bench.results.lookup import find_results
from ellipsis_bench.tasks.catalogue import task_of
from ellipsis_bench.tasks.dutch_probe import family as dutch_probe
from ellipsis_metrics import estimates


@pytest.fixture(scope="session")
def whole(saved):
    [result] = [result for result in find_results(saved) if not result.limit]
    return result


@pytest.fixture(scope="session")
def rival(whole):
    """A model that has the first `right` quintuplets in perfect order, and the others reversed."""
    order = {"T-T": 3, "T-AT": 2, "AT-T": 2, "AT-AT": 1, "T-SP_v": 0}

    def rival(name, right, **changes):
        items = [
            item | {"score": order[item["condition"]] * (1 if item["group"] <= right else -1)}
            for item in whole.items
        ]
        found = task_of(whole).family.samples(items)
        metrics = estimates(found)
        return replace(whole, model=name, items=items, metrics=metrics, path=None, **changes)

    return rival


@pytest.fixture(scope="session")
def probed(masked_folder, treebank):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ellipsis_bench.tasks.dutch_probe.items.PRESET_SIZE", 4)
        patch.setattr(dutch_probe, "SEEDS", 1)
        return eb.evaluate(masked_folder, "dutch-probe", treebank=treebank, output_dir=None)[0]


@pytest.fixture(scope="session")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs a browser: put chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a page. A console message, an alert or a request for anything else fails the test."""
    context, faults = browser.new_context(offline=True), []

    def visit(path, width=1280, address=""):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda r: r.url.startswith(("data:", path.as_uri())) or faults.append(r.url),
        )
        page.goto(path.as_uri() + f"#{address}" * bool(address))
        return page

    yield visit
    context.close()
    assert faults == []
