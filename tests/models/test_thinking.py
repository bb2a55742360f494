"""A model that says a script, so that each form of a chat answer can be tried."""

from itertools import pairwise

import pytest
import torch

import ellipsis_bench as eb
import tiny

SPECIALS = ["<|channel|>", "<|message|>", "<|end|>", "<|start|>", "<|turn|>", "<|reply|>"]
THOUGHT = [f"<{n}>" for n in range(20)]


def saying(script, opening="<go>"):
    """Each token predicts the next of the script, so none may occur in it twice."""
    tokenizer = tiny.bpe(chat_template="{{ messages[0].content }}" + opening)
    tokenizer.add_tokens(SPECIALS, special_tokens=True)
    tokenizer.add_tokens([t for t in (opening, *script) if t not in (*SPECIALS, "</s>")])
    size = len(tokenizer)
    model = tiny.causal("llama", vocab_size=size, hidden_size=448, num_hidden_layers=1)
    with torch.no_grad():
        for weight in model.parameters():
            weight.fill_(weight.dim() == 1)
        model.get_input_embeddings().weight.copy_(torch.eye(size, 448))
        for token, following in pairwise(tokenizer.convert_tokens_to_ids([opening, *script])):
            model.lm_head.weight[following, token] = 1
    model.generation_config.eos_token_id = [2, tokenizer.convert_tokens_to_ids("<|turn|>")]
    return eb.load_model(model, tokenizer=tokenizer)


@pytest.mark.parametrize(
    ("script", "opening"),
    [
        (["B", "<|turn|>", "A"], "<go>"),
        (["<|reply|>", "B", "<|end|>", "A", "</s>"], "<go>"),
        (["<|channel|>", "final", "<|message|>", "B", "</s>"], "<go>"),
        (
            [
                "<|channel|>",
                "A",
                *THOUGHT,
                "<|end|>",
                "<|channel|>final",
                "<|message|>",
                "B",
                "</s>",
            ],
            "<go>",
        ),
        (["<think>", "A", *THOUGHT, "</think>", "B", "</s>"], "<go>"),
        (["A", *THOUGHT, "</think>", "B", "</s>"], "<think>"),
        (["[THINK]", "A", "[/THINK]", "B", "</s>"], "<go>"),
    ],
)
def test_only_the_final_answer_is_read(script, opening):
    assert saying(script, opening).chat(["Which?"], max_new_tokens=8) == ["B"]


def test_a_turn_that_ends_at_once_is_empty():
    assert saying(["<|turn|>", "A", "</s>"]).chat(["Which?"], max_new_tokens=8) == [""]


def test_a_thought_with_no_end_is_an_error():
    with pytest.raises(eb.BenchError, match="cut off in mid-thought"):
        saying(["<think>", "A", "A"]).chat(["Which?"], max_new_tokens=8)
