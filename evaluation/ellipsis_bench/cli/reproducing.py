"""The command that sets the two papers' tables beside ours."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ellipsis_bench.cli import shared
from ellipsis_bench.errors import BenchError
from ellipsis_bench.models import ModelOptions
from ellipsis_bench.paths import REPORTS, RESULTS
lazy from ellipsis_bench.reports.output import write_folder
lazy from ellipsis_bench.reproduce.dutch import reproduce_dutch
lazy from ellipsis_bench.reproduce.ellie import reproduce_ellie
lazy from ellipsis_bench.running.runner import Runner


def reproduce(
    paper: Annotated[
        Literal["ellie", "dutch"] | None, Argument(help="One of the two. Default: both.")
    ] = None,
    run: Annotated[
        bool, Option("--run", help="Run the models, and check each of ELLie's rows.")
    ] = False,
    tables_dir: Annotated[Path, Option(help="Where the tables are written.")] = REPORTS
    / "reproduction",
    dutch_model: Annotated[
        str | None, Option(help="Default: BERTje, or multilingual BERT if it cannot be had.")
    ] = None,
    output_dir: Annotated[
        Path | None, Option("--output-dir", "-o", help="For the results. Default: results.")
    ] = None,
    device: shared.Device = None,
    data_dir: shared.DataDir = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Print the tables of the ELLie paper and the Dutch paper beside ours, and write them as files.

    They come from the bundled results. An option that only a run can use implies --run.
    """
    runs = run or dutch_model or output_dir or device or overwrite
    runner = Runner(output_dir or RESULTS, overwrite, ModelOptions(device=device)) if runs else None
    tables, agrees = ([], True) if paper == "dutch" else reproduce_ellie(runner, data_dir)
    if paper != "ellie":
        tables += reproduce_dutch(runner, data_dir, dutch_model)
    files = {name: content for table in tables for name, content in table.files().items()}
    folder = write_folder(tables_dir, files, "reproduce", keep=("tables/",))
    shared.log.info("The tables as Markdown, CSV and LaTeX: %s", folder / "tables")
    if not agrees:
        raise BenchError("Some of ELLie's rows differ from the authors' outputs, as listed above.")
