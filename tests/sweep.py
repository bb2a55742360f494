"""Hold every architecture, or some real checkpoints, to the plain forward pass.

python tests/sweep.py                 every architecture, tiny and random
python tests/sweep.py --bfloat16      the same in bfloat16
python tests/sweep.py causal:llama    these architectures, or all of a kind such as image-text
python tests/sweep.py --real NAME...  real checkpoints
"""

import copy
import sys
from collections import Counter
from statistics import fmean
from typing import NamedTuple

import torch
import transformers

import architectures
import ellipsis_bench as eb
import reference
import tiny
from ellipsis_bench.models.local.fast.check import NOISE_MARGIN

TOLERANCE = 1e-4  # on a sentence's mean per token, and on a feature relative to its length
CHOICE_TOKENS = 8
OUTCOMES = ("fast", "plain", "refused", "not buildable", "WRONG")
SHORT, LONG = tiny.TEXTS[:3], " ".join(tiny.TEXTS[3:])


class Verdict(NamedTuple):
    outcome: str
    note: str


def check_architecture(kind, model_type, bfloat16=False):
    try:
        model = architectures.build(kind, model_type)
    except architectures.NotBuildable as error:
        return Verdict("not buildable", str(error))
    if model.config.is_encoder_decoder:
        return check_encoder_decoder(model)
    tokenizer = tiny.wordpiece() if kind == "masked" else tiny.bpe()
    if bfloat16:
        return check_bfloat16(model, tokenizer)
    verdict = check(model, tokenizer)
    if verdict.outcome == "WRONG":  # unless the reference itself rounds by that much
        lm = eb.load_model(model, tokenizer=tokenizer)
        if hasattr(model, "set_experts_implementation"):
            model.set_experts_implementation("eager")  # the others have no float64
        scores, features = _own_noise(model, _sequences(lm))
        # Features get the margin that a shortcut gets at load. `check` doubles what it is given.
        return check(model, tokenizer, lm, noise=(scores, features * NOISE_MARGIN / 2))
    return verdict


def check_encoder_decoder(model):
    """In float32 alone, as these take no shortcuts."""
    t5 = "t5" in model.config.model_type and "gemma" not in model.config.model_type
    tokenizer, gap = tiny.bpe("<s> $A </s>"), 0
    tokenizer.add_special_tokens({"mask_token": "<mask>"})
    tokenizer.add_tokens(["<extra_id_0>", "<extra_id_1>"] * t5, special_tokens=True)
    try:
        lm = eb.load_model(model, tokenizer=tokenizer)
        answers = lm.chat(SHORT, max_new_tokens=3)
        if "choose" in lm.abilities:
            found = lm.choose(*zip(*tiny.CHOICES, strict=True))
            expected = [reference.infilling(model, tokenizer, *choice) for choice in tiny.CHOICES]
            gap = _largest_gap(found, expected)
    except eb.BenchError as error:
        return Verdict("refused", str(error))
    same_text = answers == [reference.answer(model, tokenizer, text, 3) for text in SHORT]
    note = f"choices within {gap:.0e}" if "choose" in lm.abilities else "chat alone"
    return Verdict("plain" if same_text and gap <= TOLERANCE else "WRONG", note)


def check_bfloat16(model, tokenizer):
    """Rounding hides faults in scores, so it may also take no shortcut that float32 rules out."""
    rounded = copy.deepcopy(model).bfloat16()
    try:
        sound = eb.load_model(model, tokenizer=tokenizer).shortcuts
    except eb.BenchError as error:
        verdict = check(rounded, tokenizer)
        return verdict if verdict.outcome == "refused" else Verdict("WRONG", f"float32: {error}")
    ids = [tokenizer(text).input_ids for text in (SHORT[0], LONG)]
    try:
        noise = _own_noise(rounded, ids + [each[::-1] for each in ids], torch.float32)
    except Exception as error:
        return Verdict("not buildable", f"its own forward pass fails: {error!r}"[:200])
    lm = eb.load_model(rounded, tokenizer=tokenizer)
    if unsound := set(lm.shortcuts) - set(sound):
        return Verdict("WRONG", f"float32 rules out {', '.join(sorted(unsound))}")
    return check(rounded, tokenizer, lm, noise=noise)


def check_checkpoint(name):
    lm = eb.load_model(name, device="cpu")
    auto = "AutoModelForCausalLM" if lm.kind == "causal" else "AutoModelForMaskedLM"
    model = getattr(transformers, auto).from_pretrained(name, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    return check(model, tokenizer, lm, name, _own_noise(model, _sequences(lm)))


def _own_noise(model, sequences, exact=torch.float64):
    """How far the reference is from a wider dtype: in a token's score, and in a feature."""
    both, score_gaps, feature_gaps = (model, copy.deepcopy(model).to(exact)), [], []
    for ids in map(list, sequences):
        scores = zip(*(reference.causal_logprobs(each, ids) for each in both), strict=True)
        score_gaps.append(fmean(abs(rounded - wide) for rounded, wide in scores))
        feature_gaps += map(_distance, *(reference.hidden_states(each, ids) for each in both))
    return max(score_gaps[:2]), max(feature_gaps)


def check(model, tokenizer, lm=None, name=None, noise=(0, 0)):
    try:
        lm = lm or eb.load_model(model, tokenizer=tokenizer)
        gap, same_text = (_causal if lm.kind == "causal" else _masked)(lm, model, tokenizer)
        choice_gap = _choices(lm, model, tokenizer)
    except eb.BenchError as error:
        return Verdict("refused", str(error))
    note = f"scores within {gap:.0e}, choices within {choice_gap:.0e}"
    try:
        feature_gap = _features(eb.load_encoder(name) if name else lm, model)
        note += f", features within {feature_gap:.0e}"
    except eb.BenchError as error:
        feature_gap, note = 0, f"{note}, probe refused: {error}"
    if max(noise) > TOLERANCE:
        note += f" (its own rounding: {noise[0]:.0e} and {noise[1]:.0e})"
    same_text |= model.dtype == torch.bfloat16  # in which the best tokens often tie
    # Two rounded results can each be that far from the exact one.
    limits = [max(TOLERANCE, 2 * own) for own in noise]
    # A choice sums several tokens' rounding, where a score takes their mean.
    same_choices = choice_gap <= max(TOLERANCE, 2 * CHOICE_TOKENS * noise[0])
    if not (gap <= limits[0] and feature_gap <= limits[1] and same_text and same_choices):
        return Verdict("WRONG", note + ("" if same_text else ", other greedy text"))
    fast = ("prefix_tree" if lm.kind == "causal" else "sparse_head") in lm.shortcuts
    return Verdict("fast" if fast else "plain", f"{note}; {', '.join(lm.shortcuts)}")


def _causal(lm, model, tokenizer):
    """Short texts fit any window and can be packed; the long one is past every window."""
    gaps, same_text = [], True
    start = list(lm.tokenizer.start(len(tokenizer)))
    for texts in (SHORT, [SHORT[0], LONG]):
        for score, text in zip(lm.score(texts), lm.complete(texts, max_new_tokens=3), strict=True):
            ids = start + tokenizer(score.text, add_special_tokens=False).input_ids
            gaps.append(_gap(score, reference.causal_logprobs(model, ids)))
            same_text &= text == reference.greedy(model, tokenizer, ids, 3)
    return max(gaps), same_text


def _masked(lm, model, tokenizer):
    scores = lm.score([*SHORT[:2], LONG])
    return max(_gap(s, reference.masked_logprobs(model, tokenizer, s.text)) for s in scores), True


def _choices(lm, model, tokenizer):
    start = list(lm.tokenizer.start(len(tokenizer))) if lm.kind == "causal" else None
    found = lm.choose(*zip(*tiny.CHOICES, strict=True))
    expected = (reference.choice(model, tokenizer, *choice, start) for choice in tiny.CHOICES)
    return _largest_gap(found, expected)


def _largest_gap(found, expected):
    rows = zip(found, expected, strict=True)
    return max(abs(a - b) for row in rows for a, b in zip(*row, strict=True))


def _gap(score, expected):
    return abs(score.mean - sum(expected) / len(expected))


def _sequences(lm):
    encoded = lm.tokenizer.encode([SHORT[0], LONG])
    sequences = [lm.enclosed(0, text) for text in encoded]
    return sequences + [ids[::-1] for ids in sequences]  # so that each batch has two rows


def _features(lm, model):
    sequences, gaps = _sequences(lm), []
    for indices, states in lm.encoder.hidden_states(sequences):
        for row, index in enumerate(indices):
            expected = reference.hidden_states(model, list(sequences[index]))
            expected = [layer for layer in expected if layer.shape == expected[0].shape]
            for found, plain in zip(states[:, row], expected, strict=True):
                gaps.append(_distance(found, plain))
    return max(gaps)


def _distance(found, plain):
    found, plain = found.double(), plain.double()
    return float(((found - plain).norm(dim=-1) / plain.norm(dim=-1).clamp(min=1)).max())


def main(arguments):
    transformers.logging.set_verbosity_error()
    every = [f"{kind}:{name}" for kind, names in architectures.MAPPINGS.items() for name in names]
    real, bfloat16 = "--real" in arguments, "--bfloat16" in arguments
    counts = Counter()
    named = [name for name in arguments if not name.startswith("--")]
    for name in (
        named if real else [n for n in every if not named or {n, n.split(":")[0]} & {*named}]
    ):
        try:
            verdict = (
                check_checkpoint(name) if real else check_architecture(*name.split(":"), bfloat16)
            )
        except Exception as error:  # a crash is no refusal
            verdict = Verdict("WRONG", f"crashed: {error!r}"[:200])
        counts["real" if real else name.partition(":")[0], verdict.outcome] += 1
        print(f"{name}: {verdict.outcome}: {verdict.note}", flush=True)
    print(f"\n| | {' | '.join(OUTCOMES)} |")
    for kind in dict.fromkeys(kind for kind, _ in counts):
        print(f"| {kind} | {' | '.join(str(counts[kind, outcome]) for outcome in OUTCOMES)} |")
    return any(outcome == "WRONG" for _, outcome in counts)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
