"""Progress on stderr: a bar where a person is watching, and else a line now and then."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import Progress

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 60


@contextmanager
def progress(description: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with each further share of the job that is done."""
    log.info("%s", description)
    console = Console(stderr=True)
    if console.is_terminal or console.is_jupyter:
        with Progress(console=console, transient=True, redirect_stdout=False) as bar:
            row = bar.add_task(description, total=1)
            yield lambda share: bar.advance(row, share)
    else:
        yield _logged(description)


def _logged(description: str) -> Callable[[float], None]:
    """In the log of a batch job, a task that is silent for half an hour looks hung."""
    done, last = 0.0, monotonic()

    def advance(share: float) -> None:
        nonlocal done, last
        done += share
        if (now := monotonic()) - last >= SECONDS_BETWEEN_LINES:
            last = now
            log.info("%s: %.0f%%", description, 100 * done)

    return advance
