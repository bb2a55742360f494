"""All that can change the numbers of a model in memory changes its revision, and little else."""

import pytest
import torch

import ellipsis_bench as eb
import tiny

TEMPLATE = "{{ bos_token }}{{ pad_token }}{{ messages[0].content }}"
CHANGES = {
    "chat template": lambda model, tokenizer: setattr(tokenizer, "chat_template", "Q: " + TEMPLATE),
    "start token": lambda model, tokenizer: setattr(tokenizer, "bos_token", "</s>"),
    "end token": lambda model, tokenizer: setattr(tokenizer, "eos_token", "<s>"),
    "mask token": lambda model, tokenizer: setattr(tokenizer, "mask_token", "<s>"),
    "token in the template": lambda model, tokenizer: setattr(tokenizer, "pad_token", "<s>"),
    "unsaved buffer": lambda model, tokenizer: model.model.rotary_emb.inv_freq.mul_(2),
    "layer setting": lambda model, tokenizer: setattr(model.model.norm, "variance_epsilon", 1.0),
    "layer type": lambda model, tokenizer: setattr(
        model.model.layers[0].mlp, "act_fn", torch.nn.Tanh()
    ),
    "attention": lambda model, tokenizer: model.set_attn_implementation("eager"),
}


def revision(model, tokenizer):
    return eb.load_model(model, tokenizer=tokenizer).info.revision


@pytest.mark.parametrize("change", CHANGES)
def test_what_can_change_a_number_changes_the_revision(change):
    model, tokenizer = tiny.causal("llama"), tiny.bpe(chat_template=TEMPLATE)
    before = revision(model, tokenizer)
    CHANGES[change](model, tokenizer)
    assert revision(model, tokenizer) != before


def test_a_hook_that_steers_the_model_changes_the_revision():
    model, strength = tiny.causal("llama"), torch.ones(())
    revisions = [revision(model, tiny.bpe())]
    model.model.norm.register_forward_hook(lambda module, inputs, output: output + strength)
    lm = eb.load_model(model, tokenizer=tiny.bpe())
    revisions += [lm.info.revision, lm.info.revision]
    strength += 1
    assert len({*revisions, lm.info.revision}) == 3


def test_using_a_model_leaves_its_revision():
    model, tokenizer = tiny.causal("llama"), tiny.bpe(pad_token="<pad>")
    lm = eb.load_model(model, tokenizer=tokenizer)
    before = lm.info.revision
    lm.score(tiny.TEXTS)
    batch = tokenizer(tiny.TEXTS, padding=True, truncation=True, max_length=9, return_tensors="pt")
    model.train()(batch.input_ids, output_hidden_states=True)
    assert before == lm.info.revision == revision(model, tokenizer)
    assert before == revision(tiny.causal("llama"), tiny.bpe(pad_token="<pad>"))


def test_a_tokenizer_that_changes_after_loading_changes_nothing():
    tokenizer = tiny.bpe(chat_template=TEMPLATE)
    lm = eb.load_model(tiny.causal("llama"), tokenizer=tokenizer)
    before = lm.info, lm.tokenizer.chat("Who did?")
    for change in ("chat template", "start token", "token in the template"):
        CHANGES[change](None, tokenizer)
        assert (lm.info, lm.tokenizer.chat("Who did?")) == before
