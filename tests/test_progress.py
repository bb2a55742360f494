import logging

from ellipsis_bench import progress


def test_a_log_gets_the_share_that_is_done_once_a_minute(monkeypatch, caplog):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    monkeypatch.setattr("ellipsis_bench.progress.monotonic", iter(range(0, 300, 25)).__next__)
    caplog.set_level(logging.INFO, "ellipsis_bench")
    with progress.shown("Running"), progress.part(0.5):
        for _ in range(8):
            progress.advance(0.2)
    assert caplog.messages == ["Running", "Running: 30%", "Running: 60%"]
