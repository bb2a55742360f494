import json
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import pytest
import torch
import transformers
from typer.testing import CliRunner

import dutch_ellipsis_cfg as dutch
import ellipsis_bench as eb
import tiny
from dutch_ellipsis_cfg.files import BUNDLED
from dutch_ellipsis_cfg.grammar.lexicon import load_lexicon
from ellipsis_bench import progress
from ellipsis_bench.cli import app
from ellipsis_bench.cli.dutch import parse_marked
from ellipsis_bench.probe import linking
from ellipsis_bench.probe.features import stored_features
from ellipsis_bench.probe.network import Probe, batches
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.dutch_probe import items as probe_items
from ellipsis_bench.tasks.dutch_probe.analysis import SECOND
from ellipsis_bench.tasks.sources import Sources
from ellipsis_bench.tasks.task import Run

SENTENCES = list(dutch.generate("hard", 2, 12))


@pytest.fixture(scope="module")
def options(treebank, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(probe_items, "PRESET_SIZE", 6)
        patch.setattr("ellipsis_bench.probe.network.BATCH_TEXTS", 8)
        yield {"treebank": treebank, "output_dir": tmp_path_factory.mktemp("results")}


@pytest.fixture(scope="module")
def result(masked_folder, options):
    return eb.evaluate(masked_folder, "dutch-probe", **options)[0]


@pytest.mark.parametrize("kind", ["masked", "causal"])
def test_features_are_the_plain_hidden_states_of_the_spans(kind):
    model, tokenizer = (
        (tiny.masked("bert"), tiny.wordpiece())
        if kind == "masked"
        else (tiny.causal("gpt2"), tiny.bpe("<s> $A"))
    )
    encoder = eb.load_encoder(model, tokenizer=tokenizer)
    with stored_features(encoder, SENTENCES, range(3)) as features:
        layers = [features.layer(layer) for layer in range(3)]
    assert all(file.closed for file in features.files.values())
    for sentence, (verbs, nouns) in zip(SENTENCES, features.rows, strict=True):
        encoding = tokenizer(sentence.text, return_tensors="pt")
        states = model(input_ids=encoding.input_ids, output_hidden_states=True).hidden_states
        for (start, end), rows in zip(sentence.verbs + sentence.nouns, verbs + nouns, strict=True):
            first, last = encoding.char_to_token(start), encoding.char_to_token(end - 1)
            for stored, plain in zip(layers, states, strict=True):
                # A token that is only the space before a word belongs to that word.
                assert len(rows) - (last + 1 - first) in (0, 1)
                expected = plain[0, last + 1 - len(rows) : last + 1]
                assert torch.allclose(stored[rows.start : rows.stop], expected, atol=1e-4)


def test_the_probe_pools_by_attention_then_maps_then_takes_a_dot_product(masked_folder):
    with stored_features(eb.load_encoder(masked_folder), SENTENCES, [1]) as features:
        states, [batch] = features.layer(1), batches(features, [3, 0])
    probe = Probe(32)

    def vector(linear, rows):
        tokens = states[rows.start : rows.stop]
        return linear(torch.softmax(linear(tokens)[:, -1], dim=0) @ tokens)[:-1]

    expected = [
        vector(probe.verbs, features.rows[text][0][verb])
        @ vector(probe.nouns, features.rows[text][1][noun])
        for text, (verb, noun) in batch.names
    ]
    assert torch.allclose(probe(states, batch) * 128**0.5, torch.stack(expected), atol=1e-3)
    assert batch.labels.sum() == len(SENTENCES[3].links) + len(SENTENCES[0].links)


def test_the_probe_learns_what_can_be_learned_and_reports_its_controls(result):
    details = result.details
    assert result.metrics["validation_f1"]["value"] == result.metrics["test_f1"]["value"] == 1
    assert set(result.headline) <= set(result.metrics)
    assert [len(by_seed) for by_seed in details["f1_by_layer_and_seed"]["hard-3"]] == [3, 3, 3]
    assert details["word_order"]["vp"]["elided_recall"]["value"] == 1
    assert "elided_recall" not in details["random_encoder"]["base"]
    assert details["subsets"]["test"]["true_baseline"] == 0.5
    assert not any("text" in record for record in result.items if record["subset"] == "test")


def test_metrics_are_pooled_counts_and_only_validation_picks_the_layer():
    def record(subset, first, second):
        tallies = {"0": [first], "1": [second]}
        return {
            "group": subset, "subset": subset, "pairs": 10, "gold": 4, "gold_elided": 2,
            "gapping": True, "subject_ellipsis": False,
            "word_order": first, "probe": tallies, "random_encoder": tallies,
        }  # fmt: skip

    records = [record("validation", [4, 4, 2], [1, 4, 0]), record("vp-2", [3, 6, 1], [4, 4, 2])]
    metrics, details = TASKS["dutch-probe"].family.analyse(records)
    names = ("precision", "recall", "f1", "accuracy", "elided_recall", "f1_last_layer")
    assert details["layer"] == 0
    assert [metrics[f"vp_{name}"]["value"] for name in names] == [0.5, 0.75, 0.6, 0.6, 0.5, 1]


def test_saved_probes_are_reused_and_give_the_same_result(
    result, masked_folder, options, monkeypatch
):
    trained, train = [], linking.train_probes
    monkeypatch.setattr(linking, "train_probes", lambda *a: trained.append(a[2]) or train(*a))
    result.path.unlink()
    assert eb.evaluate(masked_folder, "dutch-probe", **options) == [result]
    assert len(trained) == 3  # the second probe, and the two random controls
    assert eb.evaluate(masked_folder, "dutch-probe", overwrite=True, **options) == [result]
    assert len(trained) == 7


def test_the_second_probe_meets_new_words_in_deeper_sentences(options):
    items = probe_items.load(Sources(treebank=[options["treebank"]]))
    lemmas = {
        form: e["sg"]
        for c, es in load_lexicon().items()
        if c != "auxiliary"
        for e in es
        for form in e.values()
    }
    words, depths = defaultdict(set), defaultdict(set)
    for item in items:
        name, sentence = item.subset.partition("-")[0], item.sentence
        spans = sentence.verbs + sentence.nouns
        words[name] |= {lemmas.get(sentence.text[slice(*span)].lower()) for span in spans} - {None}
        depths[name].add(sentence.depth)
    assert [depths[name] for name in SECOND] == [{2}, {2}, {3, 4}]
    for first, second in combinations(SECOND, 2):
        assert words[first]
        assert not words[first] & words[second]


def test_the_two_kinds_of_elided_link_are_counted_apart(result):
    unseen = [record for record in result.items if record["subset"].startswith("unseen")]
    layer = str(result.details["second_layer"])
    gapped = [record for record in unseen if record["gapping"]]
    found = sum(tally[2] for record in gapped for tally in record["probe"][layer])
    recall = found / (3 * sum(record["gold_elided"] for record in gapped))
    assert result.headline_metrics["unseen_gapped_recall"]["value"] == pytest.approx(recall)
    by_layer = result.details["unseen_by_layer"]
    assert by_layer["probe"][int(layer)]["gapped_recall"]["value"] == pytest.approx(recall)
    assert len(by_layer["random_encoder"]) == 3
    rule = result.details["word_order"]
    assert rule["vp"]["gapped_recall"]["value"] == rule["np"]["subject_elided_recall"]["value"] == 1
    assert "gapped_recall" not in rule["np"]
    assert "subject_elided_recall" not in rule["vp"]


def test_progress_ends_at_the_whole(masked_folder, options):
    task, shares = TASKS["dutch-probe"], []
    items = task.items(Sources(treebank=[options["treebank"]]))
    with progress.reported_to(shares.append):
        task.family.run(eb.load_encoder(masked_folder), items, Run())
    assert sum(shares) == pytest.approx(1)


def test_a_grammar_with_one_added_rule_goes_to_a_report(
    masked_folder, options, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    added = '[[rules]]\nrule = "FRONT -> hopelijk"\n' * 30  # as likely as the others together
    Path("mine.toml").write_text((BUNDLED / "hard.toml").read_text() + added)
    arguments = ["--grammar", "mine.toml", "--treebank", str(options["treebank"]), "--report"]
    outcome = CliRunner().invoke(app, ["run", str(masked_folder), *arguments])
    assert outcome.exit_code == 0, outcome.stderr
    [page] = Path("reports").glob("*/index.html")
    assert "Hopelijk" in page.read_text()
    assert "own_f1" in outcome.stdout
    assert "base_f1" not in outcome.stdout


def test_a_small_lexicon_and_a_flat_grammar_leave_out_only_the_second_probe(
    masked_folder, options, tmp_path, caplog
):
    grammar, lexicon = tmp_path / "g.toml", tmp_path / "l.toml"
    grammar.write_text('[[rules]]\nrule = "S -> s:noun.sg v:intransitive.sg"\nlinks = { v = "s" }')
    lexicon.write_text(
        'noun = [["de", "hond", "honden"], ["de", "kat", "katten"]]\n'
        'intransitive = [["rent", "rennen", "rende", "renden"]]'
    )
    [result] = eb.evaluate(masked_folder, grammar=grammar, lexicon=lexicon, **options)
    texts = {record["text"] for record in result.items if record["subset"] == "own-1"}
    assert texts == {"De hond rent.", "De kat rent."}
    assert result.headline == ["own_f1", "validation_f1"]
    assert "Leaving out the second probe" in caplog.text
    assert eb.report(result, tmp_path / "report")[0].exists()


def test_a_probe_links_a_users_sentence(result, masked_folder, options):
    probe = eb.load_probe(masked_folder, **options)
    assert probe.link("de kokak groet de bakker", verbs=[(9, 14)], nouns=[(0, 8), (15, 24)]) == [
        (0, 1)
    ]
    arguments = ["--treebank", str(options["treebank"]), "-o", str(options["output_dir"])]
    marked = "[de bakker] {groet} [de kokak]"
    outcome = CliRunner().invoke(app, ["link", str(masked_folder), marked, *arguments])
    assert outcome.stdout == "de bakker groet de kokak\n  groet -> de bakker\n"


@pytest.mark.parametrize(
    "marked", ["de bakker groet", "[de {bakker}] {groet} [hem]", "[de bakker {groet}"]
)
def test_faulty_marks_are_named(marked):
    with pytest.raises(eb.BenchError, match="brackets"):
        parse_marked(marked)


def test_a_fine_tuned_checkpoint_can_be_probed_but_not_scored(options, tmp_path):
    model = transformers.AutoModelForSequenceClassification.from_config(tiny.masked("bert").config)
    folder = tiny.save(model, tiny.wordpiece(), tmp_path / "classifier")
    arguments = [
        "--language",
        "nl",
        "--treebank",
        options["treebank"],
        "--limit",
        8,
        "-o",
        tmp_path,
    ]
    outcome = CliRunner().invoke(app, ["run", str(folder), *map(str, arguments)])
    assert outcome.exit_code == 0
    assert "word-order rule" in outcome.stdout
    assert "Leaving out the task dutch-pairs. classifier cannot score text" in outcome.stderr


def test_pairs_are_decided_as_whole_sentences_would_be(causal_folder):
    lm = eb.load_model(causal_folder)
    [result] = eb.evaluate(lm, "dutch-pairs", limit=7, output_dir=None)
    for record in result.items:
        good, bad = lm.score([record["good"], record["bad"]])
        assert record["good_score"] - record["bad_score"] == pytest.approx(
            good.total - bad.total, abs=1e-3
        )
    baselines = {name: list(found.values()) for name, found in result.details["baselines"].items()}
    assert baselines == {
        "chance": [0.5, 0.5, 0.5],
        "always_singular": [0.5, 0.5, 0.5],
        "nearest_noun": [0.5, 0, 1],
    }
    assert [result.metrics[name]["n"] for name in result.headline] == [28, 14, 14]


def test_generate_streams_json_lines_or_shows_trees():
    arguments = ["generate", "--grammar", "hard", "--depth", "2", "-n", "12", "--seed", "0"]
    lines = CliRunner().invoke(app, arguments).stdout.splitlines()
    assert [json.loads(line) for line in lines] == [sentence.to_dict() for sentence in SENTENCES]
    assert dutch.describe(SENTENCES[5]) in CliRunner().invoke(app, [*arguments, "--show"]).stdout
    refused = CliRunner().invoke(app, ["generate", "--depth", "99"])
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "depth" in refused.stderr
