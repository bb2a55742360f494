import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import peft
import pytest
import transformers
from accelerate import cpu_offload, hooks

import ellipsis_bench as eb
import reference
import tiny

TEXT = tiny.TEXTS[0]
REMOTE_CODE = """
import transformers

class OwnConfig(transformers.GPT2Config):
    model_type = "own"

class OwnModel(transformers.GPT2LMHeadModel):
    config_class = OwnConfig

open(__import__("os").environ["OWN_CODE_RAN"], "w").close()
"""


def in_a_process(script, **environment):
    """The Hub client reads its settings on import."""
    command = [sys.executable, "-c", f"import ellipsis_bench as eb\n{script}"]
    return subprocess.check_output(command, env=os.environ | environment, text=True).splitlines()


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_an_adapter_is_applied_from_a_folder_or_in_memory(causal_folder, tmp_path):
    base = transformers.AutoModelForCausalLM.from_pretrained(causal_folder)
    adapted = peft.get_peft_model(
        base, peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False)
    )
    adapted.eval().save_pretrained(tmp_path)
    plain, saved = eb.load_model(causal_folder), eb.load_model(tmp_path)
    loaded = eb.load_model(adapted, tokenizer=tiny.bpe())
    expected = reference.causal_logprobs(adapted, [1, *tiny.bpe()(TEXT).input_ids])
    assert saved.score(TEXT)[0].logprobs == pytest.approx(expected, abs=1e-4)
    assert loaded.score(TEXT)[0].logprobs == pytest.approx(expected, abs=1e-4)
    assert plain.score(TEXT)[0].logprobs != pytest.approx(expected, abs=1e-2)
    assert saved.info.revision.endswith(f"+{plain.info.revision}")
    with adapted.disable_adapter():
        assert eb.load_model(adapted, tokenizer=tiny.bpe()).info != loaded.info

    config = json.loads((tmp_path / "adapter_config.json").read_text())
    (tmp_path / "adapter_config.json").write_text(json.dumps(config | {"target_modules": ["c_fc"]}))
    with pytest.raises(eb.BenchError, match="missing adapter keys"):
        eb.load_model(tmp_path)


def test_an_adapter_that_cannot_be_merged_is_refused(causal_folder, tmp_path):
    base = transformers.AutoModelForCausalLM.from_pretrained(causal_folder)
    adapted = peft.get_peft_model(
        base, peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    )
    adapted.save_pretrained(tmp_path)
    with pytest.raises(eb.BenchError, match="PROMPT_TUNING"):
        eb.load_model(tmp_path)
    with pytest.raises(eb.BenchError, match="transformers model"):
        eb.load_model(adapted, tokenizer=tiny.bpe())


def test_a_models_own_code_runs_only_when_trusted(causal_folder, tmp_path, monkeypatch):
    folder = tiny.save(tiny.causal("gpt2"), tiny.bpe(), tmp_path / "own")
    (folder / "own.py").write_text(REMOTE_CODE)
    config = json.loads((folder / "config.json").read_text())
    auto_map = {"AutoConfig": "own.OwnConfig", "AutoModelForCausalLM": "own.OwnModel"}
    config |= {"model_type": "own", "architectures": ["OwnModel"], "auto_map": auto_map}
    (folder / "config.json").write_text(json.dumps(config))
    monkeypatch.setenv("OWN_CODE_RAN", str(tmp_path / "ran"))
    with pytest.raises(eb.BenchError, match="--trust-remote-code"):
        eb.load_model(folder)
    assert not (tmp_path / "ran").exists()
    assert eb.load_model(folder, trust_remote_code=True).score(TEXT) == eb.load_model(
        causal_folder
    ).score(TEXT)
    assert (tmp_path / "ran").exists()


def test_offline_each_cached_revision_gets_its_own_result(tmp_path):
    repository = tmp_path / "hub" / "models--lab--tiny"
    (repository / "refs").mkdir(parents=True)
    for branch, commit, scale in (("step1", "1" * 40, 1), ("step2", "2" * 40, 2)):
        model = tiny.causal("gpt2")
        model.transformer.wpe.weight.data *= scale
        tiny.save(model, tiny.bpe(), repository / "snapshots" / commit)
        (repository / "refs" / branch).write_text(commit)
    script = f"""
options = dict(limit=1, output_dir={str(tmp_path)!r})
for revision in ("step1", "step2", "step3"):
    try:
        [r] = eb.evaluate("lab/tiny", "quintuplets", revision=revision, **options)
        print(r.revision, r.path.name, r.items[0]["score"])
    except eb.BenchError as error:
        print(error)
"""
    first, second, missing = in_a_process(
        script, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub")
    )
    assert (first[:40], second[:40]) == ("1" * 40, "2" * 40)
    assert not set(first.split()) & set(second.split())
    assert "Unset HF_HUB_OFFLINE" in missing


class Refusing(BaseHTTPRequestHandler):
    """Answers as the Hub does, with the error that the repository is named for."""

    def do_HEAD(self):
        code = self.path.removeprefix("/api/models").split("/")[2]
        self.send_response(int(code) if code.isdigit() else 403 if code == "GatedRepo" else 404)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Error-Message", "Invalid credentials in Authorization header")
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_HEAD

    def log_message(self, *args):
        pass


def test_each_refusal_of_the_hub_has_its_own_remedy(tmp_path):
    remedies = {
        "GatedRepo": "Accept its terms",
        "RepoNotFound": "Check the spelling",
        "RevisionNotFound": "no revision 'v9'",
        "EntryNotFound": "has no config.json",
        "401": "refused the token",
        "403": "denied access",
        "429": "limiting requests",
    }
    script = f"""
import time
time.sleep = lambda seconds: None
for code in {list(remedies)}:
    try:
        eb.load_model("lab/" + code, revision="v9")
    except eb.BenchError as error:
        print(error)
"""
    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        lines = in_a_process(
            script, HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}", HF_HOME=str(tmp_path)
        )
        hub.shutdown()
    for remedy, line in zip(remedies.values(), lines, strict=True):
        assert remedy in line


def test_chat_is_a_separate_measure_that_follows_the_template():
    model, tokenizer = tiny.causal("llama"), tiny.bpe()
    lm = eb.load_model(model, tokenizer=tokenizer)
    [plain] = eb.evaluate(lm, "quintuplets", limit=1, output_dir=None)
    with pytest.raises(eb.BenchError, match="no chat template"):
        eb.evaluate(lm, "quintuplets", chat=True, limit=1, output_dir=None)
    tokenizer.chat_template = (
        "<s>User: {{ messages[0].content }}</s>{% if add_generation_prompt %}Bo:{% endif %}"
    )
    lm = eb.load_model(model, tokenizer=tokenizer)
    ids = tokenizer("<s>User: Who did?</s>Bo:").input_ids
    assert lm.chat(["Who did?"], max_new_tokens=4) == [reference.greedy(model, tokenizer, ids, 4)]
    [chat] = eb.evaluate(lm, "quintuplets", chat=True, limit=1, output_dir=None)
    assert chat.signature == plain.signature.replace("lemma", "lemma,chat")
    assert chat.metrics.pop("verb_retrieval_chat")["n"] == 5
    assert chat.metrics == plain.metrics
    answers = [
        "Knead.",
        'In "kneaded dough, and the" it is "knead"',
        "kneaded dough, and the",
        "bake",
        "",
    ]
    lm.chat = lambda *_, **__: answers
    [chat] = eb.evaluate(lm, "quintuplets", chat=True, limit=1, output_dir=None)
    assert [item["verb_retrieval_chat"] for item in chat.items][:2] == [True, True]
    assert chat.metrics["verb_retrieval_chat"]["value"] == 0.4


def test_the_hooks_of_a_device_map_keep_the_fast_path_and_offloading_is_refused():
    model = tiny.causal("llama")
    [expected] = eb.load_model(model, tokenizer=tiny.bpe()).score(TEXT)
    for module in list(model.modules()):
        hooks.add_hook_to_module(module, hooks.AlignDevicesHook("cpu", io_same_device=True))
    lm = eb.load_model(model, tokenizer=tiny.bpe())
    assert "prefix_tree" in lm.shortcuts
    assert lm.score(TEXT)[0].logprobs == pytest.approx(expected.logprobs, abs=1e-4)
    with pytest.raises(eb.BenchError, match="offloaded"):
        eb.load_model(cpu_offload(tiny.causal("llama"), "cpu"), tokenizer=tiny.bpe())
