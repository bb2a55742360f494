"""The options and the handling of failures that commands have in common."""

import logging
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelOptions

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
Grammar = Annotated[str | None, Option(help="Dutch: base, np, vp, hard, or a grammar file.")]
Lexicon = Annotated[Path | None, Option(help="Dutch: a lexicon file of your own.")]
Sheet = Annotated[str | None, Option(help="The sheet to read, if several hold tables.")]
Encoding = Annotated[
    str | None, Option(help="Of a text file, such as cp1254. Default: detected from its bytes.")
]
Column = Annotated[str | None, Option(help="The column that holds the sentences.")]
Regions = Annotated[str | None, Option(help="The columns that hold its regions, with commas.")]
Context = Annotated[str | None, Option(help="The column to read before each sentence, or none.")]
Device = Annotated[
    str | None, Option(help="cpu, cuda, cuda:N or mps. Default: a GPU if there is one.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Compute a saved result again.")]
# The flag for each field of ModelOptions, which has the defaults.
MODEL_OPTIONS = {
    "revision": Annotated[str | None, Option(help="A branch, tag or commit on the Hub.")],
    "device": Device,
    "dtype": Annotated[str | None, Option(help="Default: float32 if it fits, else bfloat16.")],
    "trust_remote_code": Annotated[
        bool, Option("--trust-remote-code", help="Run code from the model's repository.")
    ],
    "batch_size": Annotated[
        int | None, Option(min=1, help="Most sequences in a batch. Default: sized by tokens.")
    ],
    "shortcuts": Annotated[
        bool, Option(help="Save work in ways that match the plain forward pass.")
    ],
    "base_url": Annotated[
        str | None, Option(help="An OpenAI-compatible server. Its key is OPENAI_API_KEY.")
    ],
    "concurrency": Annotated[int, Option(help="Server: requests at a time.")],
    "timeout": Annotated[float, Option(help="Server: seconds to wait for a reply.")],
}


def with_model_options(command: Any) -> Any:
    """Show typer the flags of MODEL_OPTIONS in place of the command's `**model_options`."""
    *parameters, _ = signature(command).parameters.values()
    for name, flag in MODEL_OPTIONS.items():
        default = getattr(ModelOptions, name)
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=flag))
    command.__signature__ = Signature(parameters)
    return command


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
