import random

import numpy as np
import pytest
import torch
import transformers

import ellipsis_bench as eb
import tiny


def trained(folder, callback=None, **settings):
    transformers.set_seed(0)
    model, tokenizer = tiny.causal("gpt2", max_position_embeddings=512), tiny.bpe()  # with dropout
    rows = [{"input_ids": range(n, n + 12), "labels": range(n, n + 12)} for n in range(3, 30)]
    arguments = transformers.TrainingArguments(
        folder,
        max_steps=5,
        eval_strategy="steps",
        eval_steps=2,
        learning_rate=0.01,
        save_strategy="no",
        use_cpu=True,
        disable_tqdm=True,
        **settings,
    )
    trainer = transformers.Trainer(
        model,
        arguments,
        transformers.default_data_collator,
        train_dataset=rows,
        eval_dataset=rows[:2],
        processing_class=tokenizer,
    )
    if callback:
        trainer.add_callback(callback(trainer))
    trainer.train()
    return trainer, (torch.rand(1).item(), random.random(), np.random.random())


@pytest.mark.parametrize("settings", [{}, {"activation_checkpointing": True, "bf16": True}])
def test_training_is_the_same_with_it_and_its_results_make_a_curve(
    tmp_path, settings, short_leaderboard
):
    results = tmp_path / "results"
    plain, draws = trained(tmp_path / "plain", **settings)

    def callback(trainer):
        return eb.EllipsisCallback(
            limit=1, output_dir=results, trainer=trainer if settings else None
        )

    watched, same_draws = trained(tmp_path / "trial", callback, **settings)
    assert draws == same_draws
    torch.testing.assert_close(watched.model.state_dict(), plain.model.state_dict(), rtol=0, atol=0)

    history = watched.state.log_history
    logged = {
        row["step"]: row[name] for row in history if (name := "eval_antecedents_effect") in row
    }
    saved = {r.model: r for r in map(eb.load_result, results.glob("*/*.json"))}
    assert len(set(logged.values())) == len(logged) >= 2
    assert logged == {s: saved[f"trial/step-{s}"].metrics["effect"]["value"] for s in logged}
    eb.leaderboard(results, tmp_path / "site")
    assert list(tmp_path.glob("site/**/english-causal-limit-1-*steps.pdf"))


def test_it_fails_before_training_if_it_has_no_tokenizer(tmp_path):
    arguments = transformers.TrainingArguments(tmp_path, use_cpu=True)
    rows, callbacks = [{"input_ids": [3, 4], "labels": [3, 4]}], [eb.EllipsisCallback()]
    trainer = transformers.Trainer(
        tiny.causal("gpt2"), arguments, train_dataset=rows, callbacks=callbacks
    )
    with pytest.raises(eb.BenchError, match="Give EllipsisCallback a tokenizer"):
        trainer.train()
    assert trainer.state.global_step == 0
