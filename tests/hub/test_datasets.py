import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import datasets
import pyarrow.parquet as pq
import pytest
import yaml
from typer.testing import CliRunner

import dutch_ellipsis_cfg as dutch
import ellie_dataset
import ellipsis_bench as eb
from ellie_dataset.hub import catalogue
from ellipsis_bench.cli import app

DUTCH = "dutch_ellipsis_cfg"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("streaming", [False, True])
def test_load_gives_typed_rows_with_version_and_citation(streaming):
    rows = ellie_dataset.load("quintuplets", streaming=streaming)
    assert isinstance(rows, datasets.IterableDataset if streaming else datasets.Dataset)
    assert (str(rows.info.version), "Testa" in rows.info.citation) == ("2.0.0", True)
    for row, item in zip(rows, ellie_dataset.quintuplets(), strict=True):
        assert rows.features["condition"].int2str(row["condition"]) == item.condition
        assert row["sentence"][slice(*row["elliptical_span"])] == item.elliptical_filler
    generated = dutch.load(grammar="hard", depth=3, size=7, seed=5, streaming=streaming)
    assert list(generated) == [s.to_dict() for s in dutch.generate("hard", 3, 7, 5)]
    assert "Haagen" in generated.info.citation


def test_bad_requests_are_named():
    with pytest.raises(ellie_dataset.DataError, match="no set 'elie'"):
        ellie_dataset.load("elie")
    for request in ({"size": -1}, {"size": 0}, {"seed": None}):
        with pytest.raises(dutch.DataError, match=next(iter(request))):
            dutch.load(**request)


def test_changed_data_never_comes_from_an_old_cache(monkeypatch):
    def lengths():
        eb.export(".", ["quintuplets"])
        return len(ellie_dataset.load("quintuplets")), len(
            datasets.load_dataset("quintuplets")["test"]
        )

    assert lengths() == (800, 800)
    fewer = replace(
        catalogue.CATALOGUE["quintuplets"], rows=lambda *_: ellie_dataset.quintuplets()[:5]
    )
    monkeypatch.setitem(catalogue.CATALOGUE, "quintuplets", fewer)
    assert lengths() == (5, 5)


def test_other_rows_under_the_same_name_and_size_are_fresh_too():
    texts = []
    grammar = Path(shutil.copy(Path(dutch.__file__).parent / "data" / "vp.toml", "mine.toml"))
    for _ in range(2):
        eb.export(".", [DUTCH], grammar=grammar, size=9)
        texts.append(list(dutch.load(grammar, size=9)["text"]))
        assert list(datasets.load_dataset(DUTCH)["test"]["text"]) == texts[-1]
        grammar.write_text(grammar.read_text("utf-8").replace('"maar"', '"doch"'), "utf-8")
    assert texts[0] != texts[1]


def test_the_literal_load_dataset_works_offline(data_dir):
    eb.export(".", data_dir=data_dir)
    script = """
import json, datasets, evaluate
metrics = [*map(evaluate.load, ("verb_retrieval", "typicality_ranking", "subject_verb_f1"))]
assert metrics[0].compute(predictions=[["fed"]], references=["feed"]) == {"accuracy": 1}
ellie = datasets.load_dataset("ellie")["test"]
configs = datasets.get_dataset_config_names
sizes = {
    name: [len(datasets.load_dataset(name, config)["test"]) for config in configs(name)]
    for name in ("ellie", "antecedents", "quintuplets", "crossed", "dutch-antecedents",
        "dutch_ellipsis_cfg")
}
info, roles = ellie.info, ellie.features["role"].names
print(json.dumps([sizes, str(info.version), info.citation, ellie[64], roles]))
"""
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    sizes, version, citation, row, roles = json.loads(output)
    assert sizes == {
        "ellie": [575, 575, 125, 125, 125, 100, 100],
        "antecedents": [3424, 476],
        "dutch-antecedents": [1632],
        "quintuplets": [800],
        "crossed": [2048],
        DUTCH: [300] * 8,
    }
    assert (version, row["elliptical_filler"], roles[0]) == ("1.0.0", "pen", "Agent")
    assert "Testa" in citation and "ellipsis-bench" in citation
    card = Path("ellie/README.md").read_text("utf-8")
    assert "| 75 | all | verb | fliipped | flip |" in card
    assert "| `original` | 575 |" in card


def test_without_ellie_the_rest_is_exported_with_cards_built_from_the_data(no_upstream, caplog):
    assert "ellie" not in [path.name for path in eb.export("out")]
    with pytest.raises(eb.BenchError, match="Cannot download"):
        eb.export("out", ["ellie"])
    card = Path("out/quintuplets/README.md").read_text("utf-8")
    assert "Model-written" in card
    assert ellie_dataset.quintuplets()[4].sentence in card
    assert all(f"| `{field}` |" in card for field in ellie_dataset.load("quintuplets").features)
    assert next(dutch.generate("vp", 2, 1)).text in Path(f"out/{DUTCH}/README.md").read_text(
        "utf-8"
    )


def test_the_card_describes_a_users_own_grammar_and_lexicon():
    Path("mine.toml").write_text(
        '[[rules]]\nrule = "S -> s:noun.sg v:intransitive.sg"\nlinks = {v = "s"}'
    )
    Path("pets.toml").write_text(
        'noun = [["de", "<b>hond", "honden"]]\n'
        'intransitive = [["rent", "rennen", "rende", "renden"]]'
    )
    arguments = ["--only", DUTCH, "--grammar", "mine.toml", "--lexicon", "pets.toml", "-n", "1"]
    assert CliRunner().invoke(app, ["export", ".", *arguments]).exit_code == 0
    assert list(datasets.load_dataset(DUTCH, "mine-1")["test"]["text"]) == ["De <b>hond rent."]
    card = Path(DUTCH, "README.md").read_text("utf-8").split("## Licence")[0].split("\n# ")[1]
    assert not Path(DUTCH, "eval.yaml").exists()
    assert "`mine`: a grammar of the exporter's own" in card
    assert "`pets`, a lexicon of the exporter's own" in card
    assert not re.search(r"Haagen|model-written|(?<!\\)<b", card)


def test_export_replaces_its_own_files_and_keeps_all_others():
    eb.export(".", [DUTCH])
    Path(DUTCH, "notes.txt").write_text("mine")
    eb.export(".", [DUTCH], grammar="np", depth=4)
    assert {path.relative_to(DUTCH).as_posix() for path in snapshot()} == {
        "README.md",
        "ellipsis-bench.json",
        "eval.yaml",
        "notes.txt",
        "np-4/test.parquet",
    }


@pytest.mark.parametrize("exported", [False, True])
def test_export_refuses_to_overwrite_what_it_did_not_write(exported):
    if exported:
        eb.export(".", [DUTCH])
    Path(DUTCH).mkdir(exist_ok=True)
    Path(DUTCH, "README.md").write_text("mine")
    before = snapshot()
    with pytest.raises(eb.BenchError, match="Move it"):
        eb.export(".", ["quintuplets", DUTCH])
    assert snapshot() == before


def test_the_card_does_not_depend_on_how_parquet_is_written(monkeypatch):
    [first] = eb.export("first", ["quintuplets"])
    monkeypatch.setattr(pq, "ParquetWriter", partial(pq.ParquetWriter, compression="gzip"))
    [second] = eb.export("second", ["quintuplets"])
    files = ("README.md", "quintuplets/test.parquet")
    assert [(first / f).read_bytes() == (second / f).read_bytes() for f in files] == [True, False]


def test_lm_evals_task_has_each_variant_with_its_right_text():
    eb.export(".", ["antecedents"])
    group = yaml.safe_load(Path("lm-eval/antecedents.yaml").read_text())
    lines = [
        x for name in group["task"] for x in Path(f"lm-eval/{name}.jsonl").read_text().splitlines()
    ]
    rights = [row["texts"][row["right"]] for row in map(json.loads, lines)]
    filled = [item.text.replace("___", item.right) for item in ellie_dataset.antecedents()]
    assert rights == [text.rstrip('.?!"') for text in filled]
