"""Where a task's items come from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import dutch_ellipsis_cfg
import ellie_dataset
from ellipsis_bench.errors import BenchError
from ellipsis_bench.paths import Folder


@dataclass(frozen=True)
class Sources:
    """What a task may need to find or make its data."""

    data_dir: Folder | None = None
    seed: int = 0
    treebank: Sequence[Folder] = ()
    # The dials of the hard level of `antecedents`, where the user has turned them.
    clauses: int | None = None
    aside: int | None = None
    links: int | None = None
    # In place of the bundled Dutch ones.
    grammar: str | Path | None = None
    lexicon: str | Path | None = None


class DataUnavailable(BenchError):
    """Data cannot be downloaded, read or generated."""


@contextmanager
def reading_data(where: str = "") -> Iterator[None]:
    """The data packages know nothing of the harness, so their errors become ours here."""
    try:
        yield
    except (ellie_dataset.DataError, dutch_ellipsis_cfg.DataError) as error:
        raise DataUnavailable(f"{where}: {error}" if where else str(error)) from error
