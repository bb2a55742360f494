"""Progress on stderr: a bar where a person is watching, and else a line now and then."""

__lazy_modules__ = ["rich.console", "rich.progress"]

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from time import monotonic

from rich.console import Console
from rich.progress import Progress

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 60

_listener: ContextVar[Callable[[float], None]] = ContextVar("listener", default=lambda share: None)


def advance(share: float) -> None:
    """Report that a further share of the current job is done."""
    _listener.get()(share)


def part(share: float) -> AbstractContextManager[None]:
    """The work inside counts as this share of the current job."""
    whole = _listener.get()
    return reported_to(lambda done: whole(done * share))


@contextmanager
def reported_to(listener: Callable[[float], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def shown(description: str) -> Iterator[None]:
    log.info("%s", description)
    console = Console(stderr=True)
    watched = console.is_terminal or console.is_jupyter
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not watched
    ) as bar:
        row, last = bar.add_task(description, total=1), monotonic()

        def listen(share: float) -> None:
            nonlocal last
            bar.advance(row, share)
            # In the log of a batch job, a task that is silent for half an hour looks hung.
            if not watched and (now := monotonic()) - last >= SECONDS_BETWEEN_LINES:
                last = now
                log.info("%s: %.0f%%", description, bar.tasks[0].percentage)

        with reported_to(listen):
            yield
