"""The process behind `ellipsis-bench` and `python -m ellipsis_bench`."""

import atexit
import gc
import io
import sys


def main() -> None:
    # torch and transformers make a million objects that live to the end. Searching them for
    # garbage, while they load and again at exit, would add a quarter to a short run.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a redirected one has the locale's encoding
    from ellipsis_bench.cli import app

    app(prog_name="ellipsis-bench")


if __name__ == "__main__":
    main()
