"""Encoder-decoders, multimodal, quantized and GGUF models give their own forward pass's margins."""

import json

import gguf
import pytest
import transformers

import architectures
import ellipsis_bench as eb
import reference
import tiny
import to_gguf


def margins_agree(result, plain, step=9):
    for record in result.items[::step]:
        right, wrong = plain(record["text"], [record["right"], record["wrong"]])
        assert record["margin"] == pytest.approx(right - wrong, abs=2e-4)


def evaluated(model, **options):
    [result] = eb.evaluate(model, "antecedents", limit=1, **{"output_dir": None} | options)
    return result


def causal(model, tokenizer):
    return lambda text, options: reference.choice(model, tokenizer, text, options, [1])


def test_flan_t5_fills_the_blank_and_answers():
    name = "google/flan-t5-small"
    lm, tokenizer = eb.load_model(name), transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    texts, options = zip(*tiny.CHOICES, strict=True)
    for found, choice in zip(lm.choose(texts, options), tiny.CHOICES, strict=True):
        assert found == pytest.approx(reference.infilling(model, tokenizer, *choice), abs=2e-4)
    question = "Is a cat an animal?\nA. yes\nB. no"
    assert lm.chat([question], max_new_tokens=4) == [
        reference.answer(model, tokenizer, question, 4)
    ]
    with pytest.raises(eb.BenchError, match="is an encoder-decoder, which cannot score text"):
        eb.evaluate(lm, "quintuplets", output_dir=None)


def test_a_bart_folder(tmp_path):
    model, tokenizer = architectures.build("encoder-decoder", "bart"), tiny.bpe("<s> $A </s>")
    tokenizer.add_special_tokens({"mask_token": "<mask>"})
    result = evaluated(tiny.save(model, tokenizer, tmp_path))
    assert result.kind == "encoder-decoder"
    margins_agree(result, lambda *choice: reference.infilling(model, tokenizer, *choice))


@pytest.mark.parametrize("model_type", ["qwen2_5_vl", "qwen3_vl", "llava", "mistral3"])
def test_a_multimodal_folder(model_type, tmp_path):
    model = architectures.build("image-text", model_type)
    lm = eb.load_model(tiny.save(model, tiny.bpe(), tmp_path), tokenizer=tiny.bpe())
    assert "prefix_tree" in lm.shortcuts
    margins_agree(evaluated(lm), causal(model, tiny.bpe()))


def test_a_template_of_the_processor_that_wants_parts(tmp_path):
    tiny.save(architectures.build("image-text", "llava"), tiny.bpe(), tmp_path)
    parts = "messages[0].content | selectattr('type', 'equalto', 'text')"
    template = f"USER: {{% for part in {parts} %}}{{{{ part.text }}}}{{% endfor %}} BOT:"
    (tmp_path / "chat_template.json").write_text(json.dumps({"chat_template": template}))
    assert tiny.bpe().decode(eb.load_model(tmp_path).tokenizer.chat("Hi")) == "USER: Hi BOT:"


def test_a_model_that_needs_an_image_is_refused():
    model = transformers.Blip2ForConditionalGeneration(architectures.small_config("blip-2"))
    with pytest.raises(eb.BenchError, match="does not run on text alone"):
        eb.load_model(model, tokenizer=tiny.bpe())


@pytest.mark.parametrize("bits", [8, 4])
def test_a_bitsandbytes_model_in_memory_and_saved(bits, tmp_path):
    whole = tiny.save(tiny.causal("llama", hidden_size=64), tiny.bpe(), tmp_path / "whole")
    settings = transformers.BitsAndBytesConfig(**{f"load_in_{bits}bit": True})
    model = transformers.AutoModelForCausalLM.from_pretrained(whole, quantization_config=settings)
    folder = tiny.save(model, tiny.bpe(), tmp_path / "packed")
    for each in (folder, eb.load_model(model, tokenizer=tiny.bpe())):
        result = evaluated(each)
        assert result.settings["dtype"] == f"bitsandbytes-{bits}bit"
        margins_agree(result, causal(model, tiny.bpe()))


@pytest.fixture
def files(tmp_path):
    for kind in ("Q8_0", "F16"):
        to_gguf.convert(tiny.causal("llama"), tiny.bpe(), tmp_path / f"tiny-{kind}.gguf", kind)
    return tmp_path


def test_a_quantized_gguf_file(files):
    name, saved = "tiny-Q8_0.gguf", files / "results"
    result = evaluated(files / name, output_dir=saved)
    assert (result.model, result.settings["dtype"]) == (name, "gguf-Q8_0")
    model = transformers.AutoModelForCausalLM.from_pretrained(files, gguf_file=name)
    margins_agree(result, causal(model, tiny.bpe()))
    assert eb.report(files / name, files / "report", results_dir=saved)
    with pytest.raises(eb.BenchError, match=r"has the GGUF files tiny-F16\.gguf, tiny-Q8_0\.gguf"):
        eb.load_model(files)
    (files / "tiny-F16.gguf").unlink()
    assert eb.load_model(files).info.revision == result.revision


@pytest.mark.parametrize("name", ["own/tiny/tiny-Q8_0.gguf", "own/tiny:q8_0"])
def test_a_gguf_file_in_a_hub_repository(files, name, monkeypatch):
    snapshot = files / "snapshots" / ("c" * 40)
    snapshot.mkdir(parents=True)
    listed = [path.rename(snapshot / path.name).name for path in files.glob("*.gguf")]
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda *_, **__: listed)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file, **__: snapshot / file)
    info = eb.load_model(name).info
    assert (info.name, info.revision) == ("own/tiny/tiny-Q8_0.gguf", "c" * 40)


def test_gguf_files_that_would_score_wrongly_are_refused(tmp_path):
    def yarn(writer):
        writer.add_rope_scaling_type(gguf.RopeScalingType.YARN)

    to_gguf.convert(tiny.causal("llama"), tiny.bpe(), tmp_path / "yarn.gguf", change=yarn)
    (tmp_path / "text.gguf").write_text("no model")
    (tmp_path / "a-00001-of-00002.gguf").write_text("a part")
    causes = {"yarn": "scales positions", "text": "not a GGUF", "a-00001-of-00002": "one part"}
    for name, cause in (causes | {"absent": "not a folder or a file"}).items():
        with pytest.raises(eb.BenchError, match=cause):
            eb.load_model(tmp_path / f"{name}.gguf")
