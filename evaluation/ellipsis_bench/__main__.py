"""The process behind `ellipsis-bench` and `python -m ellipsis_bench`."""

import atexit
import gc
import io
import os
import sys

lazy from ellipsis_bench.cli import app


def main() -> None:
    # torch and transformers make a million objects that live to the end. Searching them for
    # garbage while they load, and freeing them at exit, would add a quarter to a short run.
    gc.set_threshold(50_000, 20, 100)
    # Once glibc has freed a block this large, it reuses memory for smaller ones. Until then it
    # gives each layer's output fresh pages, which costs a tenth of the time.
    bytes(31 * 2**20)
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # the first to be registered is the last to run
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a redirected one has the locale's encoding
    try:
        app(prog_name="ellipsis-bench")
    except SystemExit as stop:
        if isinstance(stop.code, int):
            statuses.append(stop.code)
        raise


def _leave(statuses: list[int]) -> None:
    """After a crash, or if the output cannot be written, Python ends in its own way."""
    for status in statuses:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


if __name__ == "__main__":
    main()
