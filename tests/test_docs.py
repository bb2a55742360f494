import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import patch

import pandas
import pytest
import typer
from typer.testing import CliRunner

import tiny
from ellipsis_bench import __version__
from ellipsis_bench.cli import app
from ellipsis_bench.tasks import TASKS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


EXAMPLES = {page.name: code for page in PAGES if (code := "".join(blocks(page, "python")))}
COMMANDS = {
    page.name: found
    for page in PAGES
    if (found := re.findall(r"ellipsis-bench ([^>#\n]+)", "".join(blocks(page, "sh"))))
}
# These need the Hub, large models or whole runs, and have tests of their own. Here they must parse.
PARSED_ONLY = re.compile(
    r"^(publish|reproduce|submit|link)|--revision|--language nl|--base-url|hardt|--grammar"
)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_pages_examples_run_in_order_and_print(
    name, tmp_path, monkeypatch, capsys, no_upstream, short_leaderboard
):
    monkeypatch.chdir(tmp_path)
    with patch.dict(TASKS):
        exec(EXAMPLES[name], {"__name__": __name__})
    assert capsys.readouterr().out


@pytest.fixture
def users_folder(tmp_path, monkeypatch, causal_folder, saved, no_upstream, short_leaderboard):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(saved, "results")
    for name in ("checkpoint-500", "checkpoint-1000"):
        shutil.copytree(causal_folder, f"out/{name}")
    pairs = pandas.DataFrame({"good": tiny.TEXTS[:1], "bad": tiny.TEXTS[1:2]})
    pairs.to_excel("items.xlsx", index=False)
    pandas.DataFrame({"sentence": tiny.TEXTS}).to_excel("stimuli.xlsx", index=False)
    Path("study.csv").write_text(*blocks(ROOT / "docs/experiments.md", "csv"))
    Path("sentences.txt").write_text("\n".join(tiny.TEXTS))


@pytest.mark.parametrize("page", COMMANDS)
def test_a_pages_commands_run_in_order(page, users_folder, causal_folder):
    """A tiny model stands in for GPT-2, and on a part of each task."""
    for line in COMMANDS[page]:
        name, *words = shlex.split(line.replace("openai-community/gpt2", str(causal_folder)))
        if PARSED_ONLY.search(line):
            typer.main.get_command(app).commands[name].make_context(name, words)
            continue
        words = [str(w) for word in words for w in (Path().glob(word) if "*" in word else [word])]
        if name == "run" and "--items" not in words:
            words += ["--limit", "1"]
        outcome = CliRunner().invoke(app, [name, *words])
        assert outcome.exit_code == 0, f"{line}\n{outcome.stderr}"
        assert outcome.stdout
    if page == "experiments.md":
        promised = re.findall(
            r"`((?:figures|tables)/\S+)`", (ROOT / "docs" / page).read_text("utf-8")
        )
        assert len(promised) == 6
        assert all(any(Path("paper").rglob(name)) for name in promised)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_changelog_starts_with_this_version():
    assert re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.M)[1] == __version__
