"""The process behind `ellipsis-bench` and `python -m ellipsis_bench`."""

import atexit
import gc


def main() -> None:
    # torch and transformers make a million objects that live to the end. Searching them for
    # garbage, while they load and again at exit, would add a quarter to a short run.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    from ellipsis_bench.cli import app

    app(prog_name="ellipsis-bench")


if __name__ == "__main__":
    main()
