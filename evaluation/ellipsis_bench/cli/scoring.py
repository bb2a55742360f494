"""The command that scores a user's own sentences."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ellipsis_bench.cli import shared


def score(
    model: Annotated[str, Argument(help="A Hub name or a folder.")],
    file: Annotated[
        Path, Argument(help="Text with a sentence a line, CSV, TSV, JSON Lines or xlsx.")
    ],
    words: Annotated[
        bool, Option("--words", help="A row for each word, with its surprisal.")
    ] = False,
    column: Annotated[str | None, Option(help="The column that holds the sentences.")] = None,
    sheet: shared.Sheet = None,
    start_token: Annotated[bool, Option(help="Causal: score the first token too.")] = True,
    pll: Annotated[str, Option(help="Masked: word-l2r or original.")] = "word-l2r",
    revision: shared.Revision = None,
    device: shared.Device = None,
    dtype: shared.Dtype = None,
    trust_remote_code: shared.Trust = False,
    batch_size: shared.BatchSize = None,
) -> None:
    """Print each sentence's log-probability as CSV, beside the file's other columns."""
    from ellipsis_bench.reports.spreadsheet import write_csv
    from ellipsis_bench.scoring import score

    rows = score(
        model,
        file,
        column=column,
        sheet=sheet,
        words=words,
        start_token=start_token,
        pll=pll,
        revision=revision,
        device=device,
        dtype=dtype,
        batch_size=batch_size,
        trust_remote_code=trust_remote_code,
    )
    write_csv(rows, sys.stdout)
