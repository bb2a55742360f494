"""Slow and obviously right: one sequence at a time, through the model's own forward pass."""

import re

import torch


@torch.no_grad()
def distributions(model, ids):
    logits = model(input_ids=torch.tensor([ids], device=model.device), **no_cache(model)).logits
    return logits[0].double().log_softmax(-1)


def causal_logprobs(model, ids):
    table = distributions(model, ids)
    return [table[position, token].item() for position, token in enumerate(ids[1:])]


def greedy(model, tokenizer, ids, steps):
    new = []
    while len(new) < steps:
        token = distributions(model, ids + new)[-1].argmax().item()
        if token == tokenizer.eos_token_id:
            break
        new.append(token)
    before, after = (tokenizer.decode(part, skip_special_tokens=True) for part in (ids, ids + new))
    return after[len(before) :]


def masked_logprobs(model, tokenizer, text, whole_word=True):
    encoding = tokenizer(text)
    ids, words = encoding.input_ids, encoding.word_ids()
    logprobs = []
    for position, word in enumerate(words):
        if word is not None:
            hidden = [
                tokenizer.mask_token_id
                if other == position or (whole_word and other > position and words[other] == word)
                else token
                for other, token in enumerate(ids)
            ]
            logprobs.append(distributions(model, hidden)[position, ids[position]].item())
    return logprobs


@torch.no_grad()
def hidden_states(model, ids):
    states = model(input_ids=torch.tensor([ids]), output_hidden_states=True, **no_cache(model))
    return [layer[0] for layer in states.hidden_states]


def no_cache(model):
    return {"use_cache": False} if hasattr(model.config.get_text_config(), "use_cache") else {}


def choice(model, tokenizer, text, options, start=None):
    """Log-probabilities over the options. A causal model has a `start`, which may be empty."""
    before, after = text.split("___")
    scores = []
    for option in options:
        if start is not None:
            filled = re.sub(r"\W+$", "", before + option + after)
            ids = start + tokenizer(filled, add_special_tokens=False).input_ids
            scores.append(sum(causal_logprobs(model, ids)))
            continue
        encoding = tokenizer(before + option + after)
        ids, end = encoding.input_ids, len(before + option) - 1
        first, stop = encoding.char_to_token(len(before)), encoding.char_to_token(end) + 1
        scores.append(0)
        for at in range(first, stop):
            hidden = ids[:at] + [tokenizer.mask_token_id] * (stop - at) + ids[stop:]
            scores[-1] += distributions(model, hidden)[at, ids[at]].item()
    return torch.tensor(scores, dtype=torch.float64).log_softmax(-1).tolist()


@torch.no_grad()
def infilling(model, tokenizer, text, options):
    """By the model's own loss: T5 writes the option between sentinels, and BART the whole text."""
    t5 = "<extra_id_0>" in tokenizer.get_vocab()
    before, _, after = text.partition(" ___")
    whole = tokenizer(f"{before} the{after}")  # which is one token
    source, blank = whole.input_ids, "<extra_id_0>" if t5 else tokenizer.mask_token
    source[whole.char_to_token(len(before) + 1)] = blank = tokenizer.convert_tokens_to_ids(blank)
    scores = []
    for option in options:
        labels = tokenizer(text.replace("___", option)).input_ids
        if t5:
            own = tokenizer(f" {option}", add_special_tokens=False).input_ids
            labels = [blank, *own, tokenizer.convert_tokens_to_ids("<extra_id_1>")]
        loss = model(input_ids=torch.tensor([source]), labels=torch.tensor([labels])).loss
        scores.append(-loss.item() * len(labels))
    return torch.tensor(scores, dtype=torch.float64).log_softmax(-1).tolist()


@torch.no_grad()
def answer(model, tokenizer, question, steps):
    """An encoder-decoder's greedy answer, up to the first special token after its words."""
    source, settings = torch.tensor([tokenizer(question).input_ids]), model.generation_config
    start = settings.decoder_start_token_id
    ids, text = [settings.bos_token_id if start is None else start], ""
    for _ in range(steps):
        logits = model(input_ids=source, decoder_input_ids=torch.tensor([ids]), use_cache=False)[0]
        ids.append(token := logits[0, -1].argmax().item())
        special = getattr(tokenizer.added_tokens_decoder.get(token), "special", False)
        if token == tokenizer.eos_token_id or (special and text.strip()):
            break
        text = tokenizer.decode(ids[1:], skip_special_tokens=True)
    return text if text.strip() else ""
