import re
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from huggingface_hub import parse_eval_result_entries
from typer.testing import CliRunner

import ellipsis_bench as eb
from ellipsis_bench.cli import app
from ellipsis_bench.hub.eval_results import eval_results, eval_yaml
from ellipsis_bench.reports.citation import version_to_cite
from ellipsis_bench.results.lookup import bundled_folder


@pytest.fixture(scope="module")
def result(causal_folder, tmp_path_factory):
    return eb.evaluate(
        causal_folder, "quintuplets", limit=2, output_dir=tmp_path_factory.mktemp("r")
    )[0]


def cite(*arguments):
    text = CliRunner().invoke(app, ["cite", *map(str, arguments)]).stdout
    assert text.count("{") == text.count("}")
    return text, [key.split("-")[0] for key in re.findall(r"^@\w+\{(.+),$", text, re.MULTILINE)]


def test_only_the_sources_of_the_tasks_used_are_cited_and_each_once():
    text, keys = cite("-t", "ellie,ellie-paper")
    assert keys == ["ellipsis", "testa"]
    assert f"Version {eb.__version__}. Tasks: ellie v2 (data 72669ba42760), ellie-paper v2" in text
    assert {"testa", "haagen", "van", "bouma"} <= set(cite()[1])


def test_a_result_gets_a_methods_sentence(result):
    sentence = cite(result.path)[0].splitlines()[0]
    assert result.signature in sentence
    assert result.revision in sentence
    assert "at most 2 groups of each subset" in sentence


def test_the_citation_file_has_this_version():
    cff = yaml.safe_load((Path(__file__).parents[2] / "CITATION.cff").read_text("utf-8"))
    assert cff["version"] == eb.__version__
    assert cff["title"] in cite()[0]


def test_eval_results_are_read_back_by_the_hubs_parser(result):
    whole = replace(result, limit=None)
    entries = parse_eval_result_entries(yaml.safe_load(eval_results([whole], "lab")))
    assert [(e.dataset_id, e.task_id, e.value) for e in entries] == [
        ("lab/quintuplets", f"quintuplets_{name}", result.metrics[name]["value"])
        for name in result.headline
    ]
    assert result.signature in entries[0].notes
    defined = {task["id"] for task in yaml.safe_load(eval_yaml("quintuplets", "default"))["tasks"]}
    assert {entry.task_id for entry in entries} < defined
    with pytest.raises(eb.BenchError, match="one model"):
        eval_results([whole, replace(whole, model="other")], "lab")
    outcome = CliRunner().invoke(app, ["eval-results", str(result.path), "--owner", "lab"])
    assert "--limit" in outcome.stderr


def test_a_bundled_result_is_cited_by_the_release_that_ships_it():
    [path] = bundled_folder().glob("openai-community__gpt2/antecedents-*.json")
    result = replace(eb.load_result(path), environment={"libraries": {"ellipsis-bench": "0.9"}})
    assert version_to_cite(result) == eb.__version__
    assert version_to_cite(replace(result, path=None)) == "0.9"
