"""Hold every architecture, or some real checkpoints, to the plain forward pass.

python tests/sweep.py                 every architecture, tiny and random
python tests/sweep.py causal:llama    these architectures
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

TOLERANCE = 1e-4  # on a sentence's mean per token, and on a feature relative to its length
OUTCOMES = ("fast", "plain", "refused", "not buildable", "WRONG")
SHORT, LONG = tiny.TEXTS[:3], " ".join(tiny.TEXTS[3:])


class Verdict(NamedTuple):
    outcome: str
    note: str


def check_architecture(kind, model_type):
    try:
        model = architectures.build(kind, model_type)
    except architectures.NotBuildable as error:
        return Verdict("not buildable", str(error))
    return check(model, tiny.bpe() if kind == "causal" else tiny.wordpiece())


def check_checkpoint(name):
    lm = eb.load_model(name, device="cpu")
    auto = "AutoModelForCausalLM" if lm.kind == "causal" else "AutoModelForMaskedLM"
    model = getattr(transformers, auto).from_pretrained(name, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    return check(model, tokenizer, lm, name, _own_noise(model, _sequences(lm.encoder())))


def _own_noise(model, sequences):
    """How far the reference itself is from float64: in a token's score, and in a feature."""
    both, score_gaps, feature_gaps = (model, copy.deepcopy(model).double()), [], []
    for ids in map(list, sequences):
        scores = zip(*(reference.causal_logprobs(each, ids) for each in both), strict=True)
        score_gaps.append(fmean(abs(rounded - exact) for rounded, exact in scores))
        feature_gaps += map(_distance, *(reference.hidden_states(each, ids) for each in both))
    return max(score_gaps[:2]), max(feature_gaps)


def check(model, tokenizer, lm=None, name=None, noise=(0, 0)):
    try:
        lm = lm or eb.load_model(model, tokenizer=tokenizer)
        gap, same_text = (_causal if lm.kind == "causal" else _masked)(lm, model, tokenizer)
    except eb.BenchError as error:
        return Verdict("refused", str(error))
    note = f"scores within {gap:.0e}"
    try:
        feature_gap = _features(eb.load_encoder(name) if name else lm.encoder(), model)
        note += f", features within {feature_gap:.0e}"
    except eb.BenchError as error:
        feature_gap, note = 0, f"{note}, probe refused: {error}"
    if max(noise) > TOLERANCE:
        note += f" (its own rounding: {noise[0]:.0e} and {noise[1]:.0e})"
    # Two float32 results can each be that far from the exact one.
    limits = [max(TOLERANCE, 2 * own) for own in noise]
    if not (gap <= limits[0] and feature_gap <= limits[1] and same_text):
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


def _gap(score, expected):
    return abs(score.mean - sum(expected) / len(expected))


def _sequences(encoder):
    encoded = encoder.tokenizer.encode([SHORT[0], LONG])
    sequences = [encoder.prefix + text.ids + encoder.tokenizer.suffix for text in encoded]
    return sequences + [ids[::-1] for ids in sequences]  # so that each batch has two rows


def _features(encoder, model):
    sequences, gaps = _sequences(encoder), []
    for indices, states in encoder.hidden_states(sequences):
        for row, index in enumerate(indices):
            expected = reference.hidden_states(model, list(sequences[index]))
            expected = [layer for layer in expected if layer.shape == expected[0].shape]
            for found, plain in zip(states[:, row], expected, strict=True):
                gaps.append(_distance(found, plain))
    return max(gaps)


def _distance(found, plain):
    return float(((found - plain).norm(dim=-1) / plain.norm(dim=-1).clamp(min=1)).max())


def main(arguments):
    transformers.logging.set_verbosity_error()
    every = [f"{kind}:{name}" for kind, names in architectures.MAPPINGS.items() for name in names]
    real = arguments[:1] == ["--real"]
    counts = Counter()
    for name in arguments[real:] or every:
        try:
            verdict = check_checkpoint(name) if real else check_architecture(*name.split(":"))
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
