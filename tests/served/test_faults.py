import itertools
import json
import logging
import threading
import time
import traceback

import pytest
from typer.testing import CliRunner

import ellipsis_bench as eb
from ellipsis_bench.cli import app
from ellipsis_bench.models.served.offer import without_paths
from ellipsis_bench.tasks import TASKS

KEY = "sk-0123456789abcdef"
QUESTIONS = [f"Question {n}?" for n in range(20)]


def run(server, folder, **options):
    [result] = eb.evaluate(
        "mock", "antecedents", base_url=server.url, limit=1, output_dir=folder, **options
    )
    return result


def of_items(requests):
    return [json.dumps(body) for body in requests if "letter only" in json.dumps(body)]


def error(status, message, **headers):
    return status, {"error": {"message": message}}, headers


def test_a_chat_server_is_asked_in_chat_and_says_so(server, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    result = run(server, tmp_path)
    assert (result.kind, result.settings["server"]) == ("chat", "chat")
    assert list(result.headline_metrics) == ["accuracy_chat", "consistency_chat"]
    assert result.metrics["accuracy_chat"]["value"] == pytest.approx(0.5)  # it always says A
    assert f"antecedents takes {len(of_items(server.requests))} requests." in caplog.text
    assert result.environment["server"]["reports"] == {"root": "run7/weights", "model": "mock-1"}
    assert result.date
    assert str(server.server_port) not in json.dumps(result.environment)
    [page] = eb.report(result, tmp_path / "report")
    assert "asked with A for" in page.read_text("utf-8")
    assert "accuracy_chat 0.500 against 0.500" in eb.compare(result, result).verdict


def test_a_whole_run_in_chat_gets_a_table_and_other_tasks_are_left_out(
    server, tmp_path, monkeypatch
):
    monkeypatch.delitem(TASKS, "hardt")  # 4,000 more requests
    arguments = ["run", "mock", "--base-url", server.url, "-o", tmp_path, "--concurrency", "4"]
    outcome = CliRunner().invoke(app, [*map(str, arguments), "-t", "all"])
    assert outcome.exit_code == 0, outcome.stderr
    assert "antecedents accuracy_chat: 0.500" in outcome.stdout
    assert "gets no prompt log-probabilities from its server" in outcome.stderr
    page = eb.leaderboard(tmp_path, tmp_path / "site", bundled=False)
    assert "English, chat models" in page.read_text("utf-8")


def test_an_outage_costs_no_request_twice(server, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    count, answered = itertools.count(), []
    server.fault = lambda body: answered.append(body) if next(count) < 90 else error(503, "down")
    with pytest.raises(eb.BenchError, match=r"503: down\. Replies so far are kept"):
        run(server, tmp_path)
    [kept] = tmp_path.glob("*/*.replies")
    kept.write_bytes(kept.read_bytes() + b'\n{"cut short')
    server.fault = answered.append
    result = run(server, tmp_path)
    assert len(of_items(answered)) == len(set(of_items(answered))) == len(result.items)
    assert "were answered before" in caplog.text
    assert not kept.exists()


def test_requests_go_together(server):
    lm = eb.load_model("mock", base_url=server.url, concurrency=5)
    together = threading.Barrier(5, timeout=20)
    server.fault = lambda body: together.wait() and None
    assert lm.chat(QUESTIONS, max_new_tokens=4) == ["A"] * 20


def test_retry_after_is_honoured(server):
    lm, times = eb.load_model("mock", base_url=server.url), []

    def limited(body):
        times.append(time.monotonic())
        return len(times) == 1 and error(429, "slow down", **{"Retry-After": "1"})

    server.fault = limited
    assert lm.chat(["Hi"], max_new_tokens=4) == ["A"]
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(401, f"Incorrect key {KEY}"), "401: it does not accept the key"),
        (error(404, "No such model"), r"404, not found \(No such model\)"),
        (error(429, f"{KEY} has no quota", **{"Retry-After": "9999"}), "Retry-After: 9999"),
        (error(400, f"Bad header Bearer {KEY}"), r"400: Bad header Bearer \*\*\*"),
        (error(500, KEY), "500"),
        ((200, {"error": {"code": 429, "message": "Busy"}}), "429, a rate limit"),
        ((200, b""), "empty or not JSON"),
        ((200, {"choices": []}), "it is empty, or lacks a part"),
        ((200, {"choices": [{"message": {"content": None}}]}), "empty"),
        ((200, b"{", {"Content-Length": 99}), "cut off"),
    ],
)
@pytest.mark.parametrize("late", [False, True])
def test_a_fault_is_named_and_the_key_is_not(
    server, tmp_path, monkeypatch, caplog, fault, cause, late
):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    caplog.set_level(logging.INFO)
    server.fault = lambda body: (of_items([body]) or not late) and fault
    with pytest.raises(eb.BenchError, match=cause) as caught:
        run(server, tmp_path)
    assert server.keys == {f"Bearer {KEY}"}
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text
    server.fault = lambda body: None  # no fault was kept as a reply
    assert run(server, tmp_path).metrics["unanswered_chat"]["value"] == 0


def test_a_key_that_the_server_repeats_is_in_no_file(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.calls_itself, server.message = KEY, lambda body: ({"content": f"A {KEY}"}, "stop")
    run(server, tmp_path)
    assert not any(KEY.encode() in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())


def test_a_timeout_and_a_closed_port_are_named(server, closed_port):
    lm = eb.load_model("mock", base_url=server.url, timeout=1)
    server.fault, before = lambda body: time.sleep(2), len(server.requests)
    with pytest.raises(eb.BenchError, match=r"timed out.*--timeout"):
        lm.chat(["Hi"], max_new_tokens=4)
    assert len(server.requests) == before + 1
    with pytest.raises(eb.BenchError, match="Is the server up") as caught:
        eb.load_model("mock", base_url=closed_port.replace("//", "//me:password@"))
    assert "password" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"base_url": "localhost:1"}, "must look like"),
        ({"base_url": "http://127.0.0.1:1", "dtype": "float16"}, "dtype is for a local model"),
        ({"base_url": "http://127.0.0.1:80a"}, "must look like"),
        ({"concurrency": 2}, "concurrency is for a server"),
        ({"base_url": "http://127.0.0.1:1", "concurrency": 0}, "must be from 1"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(eb.BenchError, match=cause):
        eb.load_model("mock", **options)


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions", "/v1?api-version=1"])
def test_a_url_as_people_type_it(server, ending):
    usual = eb.load_model("mock", base_url=server.url).info
    assert eb.load_model("mock", base_url=server.url.removesuffix("/v1") + ending).info == usual


def test_reuse_is_announced_and_another_model_is_asked_anew(server, tmp_path, caplog):
    first = run(server, tmp_path)
    server.requests.clear()
    assert run(server, tmp_path) == first
    assert f"That result is from {first.date}" in caplog.text
    assert not of_items(server.requests)
    server.calls_itself = "mock-2"
    assert run(server, tmp_path).revision != first.revision
    assert first.path.exists()


def test_a_model_that_changes_in_a_run_gives_no_result(server, tmp_path):
    server.fault = lambda body: len(server.requests) > 50 and setattr(server, "calls_itself", "new")
    with pytest.raises(eb.BenchError, match="changed from mock-1 to new"):
        run(server, tmp_path)
    assert not list(tmp_path.glob("*/*.json"))


def thinking(form, needs=500, on=""):
    def message(body):
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        if on not in body["messages"][0]["content"]:
            return {"content": "B"}, "stop"
        done = limit > needs
        return {
            "field": {"reasoning_content": "Is it A?", "content": "B" if done else ""},
            "hidden": {"content": "B" if done else None},
            "opened": {"content": "Is it A?" + "</think>B" * done},
            "tags": {"content": "<think>Is it A?" + "</think>\n\nB" * done},
        }[form], "stop" if done else "length"

    return message


@pytest.mark.parametrize(
    ("form", "on"),
    [*itertools.product(["field", "hidden", "tags"], ["", "Question 1"]), ("opened", "")],
)
def test_a_reasoning_model_gets_room_and_only_its_answer_is_read(server, form, on):
    server.message = thinking(form, on=on)
    lm = eb.load_model("mock", base_url=server.url)
    assert lm.chat(QUESTIONS, max_new_tokens=16) == ["B"] * 20


def test_refused_settings_are_dropped_and_the_room_fits_the_context(server, tmp_path):
    def refuse(body):
        if refused := {"temperature", "max_tokens"} & body.keys():
            return error(400, f"Unsupported parameter: {refused}")
        return body["max_completion_tokens"] >= 4096 and error(400, "Over the context length")

    server.fault, server.message = refuse, thinking("hidden")
    assert run(server, tmp_path).settings["server"] == "chat,no-temperature"
    assert server.requests[-1]["max_completion_tokens"] == 2048


def test_endless_thinking_is_named(server, caplog):
    lm = eb.load_model("mock", base_url=server.url)
    server.message = thinking("tags", needs=10**6, on="Question 7")
    assert lm.chat(QUESTIONS, max_new_tokens=16)[6:9] == ["B", "", "B"]
    assert "1 of 20 replies were cut off in mid-thought" in caplog.text
    server.message = thinking("tags", needs=10**6)
    with pytest.raises(eb.BenchError, match="20 of 20 replies were cut off"):
        lm.chat(QUESTIONS, max_new_tokens=16)
    with pytest.raises(eb.BenchError, match="cut off in mid-thought"):
        eb.load_model("mock", base_url=server.url)


def test_overwrite_uses_no_reply_of_an_earlier_run(server, tmp_path):
    server.fault = lambda body: len(server.requests) > 50 and error(400, "Stop")
    with pytest.raises(eb.BenchError):
        run(server, tmp_path)
    server.fault, server.message = lambda body: None, lambda body: ({"content": "B"}, "stop")
    assert {record["chat_answer"] for record in run(server, tmp_path, overwrite=True).items} == {
        "B"
    }
    assert not list(tmp_path.glob("*/*.replies"))


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("org/model", "org/model"),
        ("/home/someone/run1/final/", "run1/final"),
        ("C:/Users/someone/smol.gguf", "smol.gguf"),
        ("models\\someone\\smol.gguf", "smol.gguf"),
    ],
)
def test_a_path_is_cut_to_what_names_the_model(name, kept):
    assert without_paths(name) == kept
