import pytest
import torch

import ellipsis_bench as eb
import tiny
from ellie_dataset import quintuplets, released_ellie, stored_outputs
from ellipsis_bench.reproduce.ellie_rows import print_rows
from ellipsis_bench.running.jobs import prepare
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.tasks.sources import Sources

BERT = "google-bert/bert-base-cased"
BUNDLED = ("antecedents", "quintuplets", "crossed", "dutch-pairs")


def run(model, task="quintuplets", **options):
    [result] = eb.evaluate(model, [task], output_dir=None, **options)
    return result


@pytest.fixture(scope="module")
def causal(causal_folder):
    return run(causal_folder, limit=10)


def test_records_hold_the_models_own_scores(causal, causal_folder):
    lm = eb.load_model(causal_folder)
    items = {(item.group, item.condition): item for item in quintuplets()}
    for record in causal.items[::7]:
        item = items[record["group"], record["condition"]]
        score, overt = lm.score([item.sentence, item.overt_sentence])
        antecedent = None if item.filler_before_verb else score.span(*item.antecedent_span)
        assert [record[name] for name in ("score", "antecedent_score", "elliptical_score")] == (
            pytest.approx([score.total, antecedent, score.span(*item.elliptical_span)], abs=1e-3)
        )
        in_twin = record["overt_filler_score"] or record["elliptical_score"]
        assert in_twin == pytest.approx(overt.span(*item.overt_span), abs=1e-3)
        assert record["continuations"] == lm.complete([item.prompt])


def test_a_result_has_intervals_breakdowns_and_tests(causal):
    metrics, details = causal.metrics, causal.details
    assert metrics["typicality"]["n"] == 60
    assert all(m["low"] <= m["value"] <= m["high"] for m in metrics.values())
    cost = metrics["typicality_overt"]["value"] - metrics["typicality"]["value"]
    assert metrics["ellipsis_cost"]["value"] == pytest.approx(cost)
    assert {"verb_retrieval_short_sampled", "object_retrieval_sampled"} <= set(metrics)
    assert [role["typicality"]["n"] for role in details["by_role"].values()] == [12] * 5
    assert len(details["by_pair"]) == 6
    assert len(details["tests"]["score"]["signed_rank"]) == 10


def test_filler_pairs_compare_the_filler_that_differs(causal):
    antecedent = {"T-T": -1, "T-AT": -1, "AT-T": -2, "AT-AT": -2, "T-SP_v": -1}
    elliptical = {"T-T": -3, "T-AT": -4, "AT-T": -3, "AT-AT": -4, "T-SP_v": -3.5}
    records = [
        r
        | {
            "antecedent_score": antecedent[r["condition"]],
            "elliptical_score": elliptical[r["condition"]],
        }
        for r in causal.items
    ]
    metrics, _ = TASKS["quintuplets"].family.analyse(records)
    names = ("filler_typicality_antecedent", "filler_typicality_elliptical", "filler_typicality")
    assert [metrics[name]["value"] for name in names] == pytest.approx([1, 3 / 4, 5 / 6])


def test_a_model_with_constant_logits_is_at_chance(data_dir):
    model = tiny.causal("llama")
    torch.nn.init.zeros_(model.lm_head.weight)
    result = run(
        eb.load_model(model, tokenizer=tiny.bpe()), "ellie-paper", data_dir=data_dir, limit=5
    )
    sentences, fillers = result.metrics["typicality"], result.metrics["filler_typicality"]
    assert (sentences["value"], sentences["n"]) == (0.5, 30)
    n = 6 * len({record["group"] for record in result.items if record["role"] != "Agent"})
    assert 0 < n < 30
    assert (fillers["value"], fillers["n"]) == (0.5, n)


def test_a_masked_model_gets_ranks_and_both_fillers(masked_folder):
    result = run(masked_folder, limit=3)
    assert result.metrics["filler_typicality"]["n"] == 18
    assert result.details["counts"]["no_one_token_verb"] == 15
    assert result.metrics["verb_retrieval"]["value"] == 0
    assert "pll-word-l2r" in result.signature


def test_bert_gives_the_authors_outputs_and_a_difference_is_reported(data_dir, capsys):
    result = run(BERT, "ellie-paper", data_dir=data_dir, limit=3)
    groups = {record["group"] for record in result.items}
    rows = zip(released_ellie(data_dir), stored_outputs("BERT", data_dir), strict=True)
    items, stored = zip(
        *((item, output) for item, output in rows if item.group in groups), strict=True
    )
    assert [record["predictions"][0] for record in result.items] == [s.answer for s in stored]
    assert print_rows(result, items, stored)
    assert "elliptical scores: 15/15 within" in capsys.readouterr().out
    result.items[1]["score"] += 0.01
    assert not print_rows(result, items, stored)
    assert "quintuplet 1, T-AT differs by 1.0e-02" in capsys.readouterr().out


def test_the_gpt2_vocabulary_is_read_at_the_authors_positions(data_dir):
    result = run("distilbert/distilgpt2", "ellie-paper", data_dir=data_dir, limit=10)
    items = {(item.group, item.condition): item for item in released_ellie(data_dir)}
    stranded = next(r for r in result.items if r["construction"] == "Sluice-stranding")
    start, end = stranded["offsets"][items[stranded["group"], "T-T"].gpt2_positions[1]]
    assert items[stranded["group"], "T-T"].scored_sentence[start:end] == " with"
    assert not any(item.sentence[:30] in str(result.items) for item in items.values())
    assert stranded["elliptical_score"] == pytest.approx(
        stranded["logprobs"][stranded["offsets"].index([start, end])]
    )
    assert all(r["elliptical_score"] is None for r in result.items if r["role"] == "Agent")


@pytest.mark.parametrize("name", TASKS)
def test_a_tasks_data_has_the_hash_that_it_states(name, request):
    data_dir = request.getfixturevalue("data_dir") if name not in BUNDLED else None
    [job] = prepare(name, Sources(data_dir))
    assert job.data_hash == job.task.data_hash


@pytest.mark.parametrize("limit", [8, 10, 20, 50, 100])
def test_a_limit_does_not_keep_step_with_a_cycle_in_the_data(limit):
    crossed, pairs = (job.selected() for job in prepare("crossed,dutch-pairs", Sources(), limit))
    assert len({item.group for item in crossed}) == len({item.group for item in pairs}) == limit
    assert len({item.tier for item in crossed}) >= 3
    assert len({item.pair.frame for item in pairs}) >= 4


def test_a_chat_model_that_repeats_ellie_leaves_none_of_it_in_the_saved_files(data_dir, tmp_path):
    lm = eb.load_model(tiny.causal("llama"), tokenizer=tiny.bpe(chat_template="unused"))
    lm.chat = lambda questions, **_: questions
    tasks = ("ellie", "quintuplets")
    eb.evaluate(lm, tasks, chat=True, limit=1, data_dir=data_dir, output_dir=tmp_path)
    stored = "".join(path.read_text("utf-8") for path in tmp_path.glob("*/*.json*"))
    theirs, ours = (job.selected() for job in prepare(tasks, Sources(data_dir), 1))
    assert [item.sentence[:30] in stored for item in theirs] == [False] * 5
    assert [item.sentence[:30] in stored for item in ours] == [True] * 5
