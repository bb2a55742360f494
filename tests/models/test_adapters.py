"""An adapter scores as in peft's own forward pass, or is refused."""

import shutil

import peft
import pytest
import torch
import transformers

import ellipsis_bench as eb
import reference
import tiny

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TEXT = tiny.TEXTS[0]
IDS = [1, *tiny.bpe()(TEXT).input_ids]
ON_TIED_WEIGHTS = {
    "embedding": {"target_modules": ["q_proj", "embed_tokens"]},
    "head": {"target_modules": ["lm_head"]},
    "both": {"target_modules": ["embed_tokens", "lm_head"]},
    "both-kept-tied": {"target_modules": ["embed_tokens", "lm_head"], "ensure_weight_tying": True},
    "dora": {"target_modules": ["q_proj", "embed_tokens"], "use_dora": True},
    "saved-head": {"modules_to_save": ["lm_head"]},
    "saved-embedding": {"modules_to_save": ["embed_tokens"]},
    "tokens": {"trainable_token_indices": IDS[:4]},
}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    model = tiny.causal("llama", tie_word_embeddings=True)
    return tiny.save(model, tiny.bpe(), tmp_path_factory.mktemp("base"))


def trained(base, folder, spread=0.1, dtype="float32", **settings):
    model = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=dtype)
    adapted = peft.get_peft_model(model, peft.LoraConfig(task_type="CAUSAL_LM", **settings))
    for weight in adapted.parameters():
        if weight.requires_grad:
            weight.data += spread * torch.randn_like(weight)
    adapted.save_pretrained(folder)
    return adapted.eval()


@pytest.mark.parametrize("name", ON_TIED_WEIGHTS)
def test_an_adapter_on_tied_weights_scores_as_in_peft(name, base, tmp_path):
    adapted = trained(base, tmp_path, **ON_TIED_WEIGHTS[name])
    expected = reference.causal_logprobs(adapted, IDS)
    for lm in (eb.load_model(tmp_path), eb.load_model(adapted, tokenizer=tiny.bpe())):
        assert lm.score(TEXT)[0].logprobs == pytest.approx(expected, abs=1e-4)
        assert "prefix_tree" in lm.shortcuts
    [(_, states)] = eb.load_encoder(tmp_path).encoder.hidden_states([tuple(IDS)])
    assert torch.allclose(states[-1, 0], reference.hidden_states(adapted, IDS)[-1], atol=1e-4)


def test_a_small_adapter_is_not_rounded_into_bfloat16_weights(base, tmp_path):
    adapted = trained(base, tmp_path, spread=0.005, dtype="bfloat16", target_modules="all-linear")
    [(_, states)] = eb.load_encoder(tmp_path, dtype="bfloat16").encoder.hidden_states([tuple(IDS)])
    assert torch.equal(states[-1, 0], reference.hidden_states(adapted, IDS)[-1].float())


def test_an_adapter_that_needs_pefts_wrapper_is_refused(base, tmp_path):
    adapted = trained(base, tmp_path, alora_invocation_tokens=IDS[2:4])
    for model in (tmp_path, adapted):
        with pytest.raises(eb.BenchError, match="activated LoRA"):
            eb.load_model(model, tokenizer=tiny.bpe())


def test_merging_after_loading_does_not_apply_the_adapter_twice(base, tmp_path):
    adapted = trained(base, tmp_path)
    lm = eb.load_model(adapted, tokenizer=tiny.bpe())
    adapted.merge_adapter()
    with pytest.raises(eb.BenchError, match="Call load_model again"):
        lm.score(TEXT)


def test_whole_weights_beside_an_adapter_are_ambiguous(base, tmp_path):
    both = tmp_path / "both"
    tiny.save(trained(base, both).merge_and_unload(), tiny.bpe(), both)
    with pytest.raises(eb.BenchError, match="both whole weights and an adapter"):
        eb.load_model(both)


@pytest.mark.parametrize("keeps_weights", [True, False])
def test_an_adapter_whose_base_holds_an_adapter_is_refused(keeps_weights, base, tmp_path):
    middle = shutil.copytree(base, tmp_path / "middle")
    trained(middle, tmp_path / "top")
    trained(base, middle)
    if not keeps_weights:
        (middle / "model.safetensors").unlink()
    with pytest.raises(eb.BenchError, match=r"base model of .*top: .*an adapter"):
        eb.load_model(tmp_path / "top")


def test_a_hub_repository_is_told_apart_as_a_folder_is(base, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    commit = "1" * 40
    snapshot = shutil.copytree(base, tmp_path / "models--lab--tiny" / "snapshots" / commit)
    adapted = trained(base, snapshot)
    with pytest.raises(eb.BenchError, match="both whole weights and an adapter"):
        eb.load_model("lab/tiny", revision=commit)
    (snapshot / "model.safetensors").unlink()
    lm = eb.load_model("lab/tiny", revision=commit)
    expected = reference.causal_logprobs(adapted, IDS)
    assert lm.score(TEXT)[0].logprobs == pytest.approx(expected, abs=1e-4)
    assert lm.info.revision == f"{commit}+{eb.load_model(base).info.revision}"


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"modules_to_save": ["embed_tokens", "lm_head"]},
        {"target_modules": ["q_proj", "embed_tokens", "lm_head"]},
        {"trainable_token_indices": [400]},
    ],
)
def test_an_adapter_with_added_tokens(tied, settings, tmp_path):
    base = tiny.save(tiny.causal("llama", tie_word_embeddings=tied), tiny.bpe(), tmp_path / "base")
    model = transformers.AutoModelForCausalLM.from_pretrained(base)
    model.resize_token_embeddings(408, mean_resizing=False)
    config = peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False, **settings)
    adapted = peft.get_peft_model(model, config).eval()
    adapted.save_pretrained(tmp_path / "adapter", save_embedding_layers=True)
    [score] = eb.load_model(tmp_path / "adapter").score(TEXT)
    assert score.logprobs == pytest.approx(reference.causal_logprobs(adapted, IDS), abs=1e-4)
