import copy

import pytest
import torch
import transformers

import ellipsis_bench as eb
import tiny
from ellipsis_bench.models.local.fast import kernels


def test_the_kind_comes_from_the_checkpoint(causal_folder, masked_folder, tmp_path):
    decoder = tiny.save(tiny.causal("bert", is_decoder=True), tiny.wordpiece(), tmp_path)
    kinds = [eb.load_model(folder).kind for folder in (causal_folder, masked_folder, decoder)]
    assert kinds == ["causal", "masked", "causal"]


def test_a_folder_scores_as_the_model_that_was_saved_and_its_files_stay(causal_folder):
    before = eb.load_model(causal_folder).info
    loaded = eb.load_model(tiny.causal("gpt2"), tokenizer=tiny.bpe())
    expected = [score.total for score in loaded.score(tiny.TEXTS)]
    again = eb.load_model(str(causal_folder), device="cpu")
    assert [score.total for score in again.score(tiny.TEXTS)] == pytest.approx(expected, abs=1e-3)
    assert again.info == before


def test_a_half_precision_checkpoint_runs_in_float32(tmp_path):
    folder = tiny.save(tiny.causal("llama").bfloat16(), tiny.bpe(), tmp_path)
    rounded = eb.load_model(tiny.causal("llama").bfloat16().float(), tokenizer=tiny.bpe())
    [score], [expected] = (lm.score("Bo did too.") for lm in (eb.load_model(folder), rounded))
    assert score.total == pytest.approx(expected.total, abs=5e-3)
    assert eb.load_model(folder).info.dtype == "float32"


def test_an_encoder_loaded_as_causal_is_refused():
    with pytest.raises(eb.BenchError, match="later tokens"):
        eb.load_model(tiny.causal("bert"), tokenizer=tiny.wordpiece())


@pytest.mark.parametrize(
    ("auto", "message"),
    [("AutoModel", "language-model head"), ("AutoModelForSequenceClassification", "fine-tuned")],
)
def test_a_model_with_no_trained_head_is_refused(auto, message, tmp_path):
    model = getattr(transformers, auto).from_config(tiny.masked("bert").config)
    with pytest.raises(eb.BenchError, match=message):
        eb.load_model(tiny.save(model, tiny.wordpiece(), tmp_path))
    with pytest.raises(eb.BenchError, match=message):
        eb.load_model(model, tokenizer=tiny.wordpiece())


def test_an_encoder_decoder_that_takes_no_text_is_refused(tmp_path):
    transformers.WhisperConfig().save_pretrained(tmp_path)
    with pytest.raises(eb.BenchError, match="does not turn text into text"):
        eb.load_model(tmp_path)


def test_the_callers_model_and_tokenizer_are_left_as_they_were():
    model, tokenizer = tiny.causal("gpt2", resid_pdrop=0.5), tiny.bpe()
    expected = eb.load_model(model, tokenizer=tokenizer).score(tiny.TEXTS)
    tokenizer.backend_tokenizer.enable_truncation(3)
    model.train()

    def state():
        strides = [(p.stride(), p.dtype, p.requires_grad) for p in model.parameters()]
        return repr(model), model.config.to_dict(), strides, tokenizer.backend_tokenizer.to_str()

    before, weights = state(), copy.deepcopy(model.state_dict())
    assert eb.load_model(model, tokenizer=tokenizer).score(tiny.TEXTS) == expected
    eb.load_model(model, tokenizer=tokenizer, dtype="float64").score(tiny.TEXTS)
    assert state() == before
    assert all(module.training for module in model.modules())
    assert all(torch.equal(weights[name], value) for name, value in model.state_dict().items())


def test_a_kernel_that_is_wrong_is_dropped(monkeypatch):
    model = tiny.causal("gpt2")
    [expected] = eb.load_model(model, tokenizer=tiny.bpe()).score("Bo did too.")
    monkeypatch.setattr(kernels, "onednn_rows", lambda: float("inf"))
    monkeypatch.setattr(kernels, "_onednn_linear", lambda x, w, b: x @ w.t() * 1.01)
    lm = eb.load_model(model, tokenizer=tiny.bpe())
    shared = ["sparse_head", "option_rows", "prefix_tree", "tree_cache", "sparse_last_layer"]
    assert lm.shortcuts == [*shared, "fused_gelu"]
    assert lm.score("Bo did too.")[0].total == pytest.approx(expected.total, abs=1e-4)


def test_our_gelu_is_the_same_function_over_its_whole_range():
    inputs = torch.cat([torch.linspace(-20, 20, 4001), torch.tensor([-1e30, -1e4, 1e4, 1e30])])
    expected = torch.nn.functional.gelu(inputs.double(), approximate="tanh").float()
    torch.testing.assert_close(kernels.TanhGELU()(inputs), expected, rtol=1e-6, atol=1e-6)


def test_rounding_noise_does_not_cost_a_model_its_shortcuts():
    lm = eb.load_model(tiny.causal("llama"), tokenizer=tiny.bpe(), dtype="bfloat16")
    assert {"sparse_head", "prefix_tree", "tree_cache"} <= set(lm.shortcuts)
    assert lm.info.dtype == "bfloat16"


def test_scores_that_are_not_finite_are_an_error():
    model = tiny.causal("llama")
    lm = eb.load_model(model, tokenizer=tiny.bpe())
    model.model.norm.weight.data[0] = torch.nan
    with pytest.raises(eb.BenchError, match="not finite"):
        lm.score(tiny.TEXTS)
    with pytest.raises(eb.BenchError, match="not finite"):
        eb.load_model(model, tokenizer=tiny.bpe())


def test_text_longer_than_the_context_is_refused_by_number():
    lm = eb.load_model(tiny.causal("gpt2", max_position_embeddings=16), tokenizer=tiny.bpe())
    with pytest.raises(eb.BenchError, match=r"Text 1 .* holds 16"):
        lm.score(["Bo did too.", "Bo did too. " * 9])
    with pytest.raises(eb.BenchError, match="holds 16"):
        lm.complete(["Bo did too."], max_new_tokens=20)


def test_robertas_context_is_shorter_than_its_position_table():
    lm = eb.load_model(
        tiny.masked("roberta", max_position_embeddings=16), tokenizer=tiny.wordpiece()
    )
    assert len(lm.score("cat " * 13)[0].tokens) == 13
    with pytest.raises(eb.BenchError, match="holds 15"):
        lm.score("cat " * 14)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "abacus"}, "device 'abacus'"),
        ({"dtype": "int8"}, "dtype"),
        ({"batch_size": 0}, "at least 1"),
        ({"revision": "v1"}, "no revisions"),
    ],
)
def test_bad_options_are_named(causal_folder, options, message):
    with pytest.raises(eb.BenchError, match=message):
        eb.load_model(causal_folder, **options)


def test_what_is_not_a_model_is_named(tmp_path):
    with pytest.raises(eb.BenchError, match=r"config\.json"):
        eb.load_model(tmp_path)
    with pytest.raises(eb.BenchError, match="not a folder"):
        eb.load_model(tmp_path / "missing")
    with pytest.raises(eb.BenchError, match="tokenizer="):
        eb.load_model(tiny.causal("gpt2"))
    tiny.causal("gpt2").save_pretrained(tmp_path)
    with pytest.raises(eb.BenchError, match="tokenizer"):
        eb.load_model(tmp_path)


@pytest.mark.parametrize("folder", ["causal_folder", "masked_folder"])
def test_scoring_a_span_alone_gives_its_score_in_the_whole_text(folder, request):
    lm = eb.load_model(request.getfixturevalue(folder))
    spans = [(8, 15), (28, 37), (0, 3)]
    whole, parts = lm.score(tiny.TEXTS[:3]), lm.score(tiny.TEXTS[:3], spans=spans)
    for score, part, span in zip(whole, parts, spans, strict=True):
        assert part.total == part.span(*span) == pytest.approx(score.span(*span), abs=1e-4)


@pytest.mark.parametrize("rows", [0, 8, float("inf")])
def test_scores_are_the_same_whichever_kernel_the_processor_favours(
    rows, causal_folder, monkeypatch
):
    expected = [score.mean for score in eb.load_model(causal_folder).score(tiny.TEXTS)]
    monkeypatch.setattr(kernels, "onednn_rows", lambda: rows)
    lm = eb.load_model(causal_folder)
    assert ("onednn" in lm.shortcuts) == (rows > 0)
    found = [lm.score(tiny.TEXTS), [lm.score(text)[0] for text in tiny.TEXTS]]
    for scores in found:
        assert [score.mean for score in scores] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("folder", ["causal_folder", "masked_folder"])
def test_one_switch_turns_every_shortcut_off(folder, request):
    fast, plain = (
        eb.load_model(request.getfixturevalue(folder), shortcuts=s) for s in (True, False)
    )
    assert fast.shortcuts
    assert plain.shortcuts == list(plain.encoder.shortcuts) == []
    for found, expected in zip(plain.score(tiny.TEXTS), fast.score(tiny.TEXTS), strict=True):
        assert found.logprobs == pytest.approx(expected.logprobs, abs=1e-4)


@pytest.mark.parametrize("part", ["model", "forward", "layer"])
def test_a_compiled_model_is_scored_uncompiled(part):
    model = tiny.causal("gpt2").train()
    expected = eb.load_model(model, tokenizer=tiny.bpe()).score(tiny.TEXTS)

    def never(*_):
        pytest.fail("compiled")

    if part == "model":
        model = torch.compile(model, backend=never)
    elif part == "forward":
        model.forward = torch.compile(model.forward, backend=never)
    else:
        model.transformer.h[0] = torch.compile(model.transformer.h[0], backend=never)
    assert eb.load_model(model, tokenizer=tiny.bpe()).score(tiny.TEXTS) == expected


def test_mistrals_own_tokenizer_is_never_chosen(tmp_path, monkeypatch):
    tiny.save(tiny.causal("mistral"), tiny.bpe(), tmp_path)
    (tmp_path / "tekken.json").write_text("{}")
    resolver = "transformers.integrations.mistral.tokenizer.resolve_mistral_format"
    monkeypatch.setattr(resolver, lambda *_, **__: (True, None))  # as with mistral-common
    assert eb.load_model(tmp_path).score(tiny.TEXTS[0])[0].total < 0
