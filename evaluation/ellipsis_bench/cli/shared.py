"""The options and the handling of failures that commands have in common."""

import logging
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ellipsis_bench.errors import BenchError

log = logging.getLogger("ellipsis_bench")

SOURCES = "A model's name, a results folder, or a result's .json file."
Output = Annotated[Path, Option("--output-dir", "-o", help="Where results are saved and reused.")]
DataDir = Annotated[
    Path | None,
    Option(help="Read upstream data here, not from the network. Also: ELLIPSIS_BENCH_DATA."),
]
Treebank = Annotated[
    list[Path] | None,
    Option(help="A CoNLL-U file to train the probe on, in place of the pinned ones. Repeatable."),
]
Sheet = Annotated[str | None, Option(help="The sheet to read, if several hold tables.")]
Revision = Annotated[str | None, Option(help="A branch, tag or commit on the Hub.")]
Device = Annotated[
    str | None, Option(help="cpu, cuda, cuda:N or mps. Default: a GPU if there is one.")
]
Dtype = Annotated[str | None, Option(help="Default: float32 if it fits, else bfloat16.")]
Trust = Annotated[bool, Option("--trust-remote-code", help="Run code from the model's repository.")]
BatchSize = Annotated[
    int | None, Option(min=1, help="Most sequences in a batch. Default: sized by tokens.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Compute a saved result again.")]


def reporting_failures(command: Callable[..., None]) -> Callable[..., None]:
    """An expected failure becomes one sentence on stderr and exit status 1."""

    @wraps(command)
    def wrapped(**arguments: Any) -> None:
        try:
            command(**arguments)
        except BenchError as error:
            log.error("Error: %s", error)
            raise typer.Exit(1) from None

    return wrapped
