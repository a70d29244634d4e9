"""How the library speaks while it works: lines through a callback, long jobs to a display, warnings to `logging`."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[str], None]
# For a progress bar: the stage that is under way, and the share of the work that is done, from 0 to 1.
Advance = Callable[[str, float], None]

Done = Callable[[float], None]  # takes the share of a job that is done
Display = Callable[[str], AbstractContextManager[Done]]  # shows a job of this name while its context lasts

LOGGER = logging.getLogger("tinkuy")
_display: ContextVar[Display | None] = ContextVar("display", default=None)


def quiet(message: str) -> None:
    """The default progress callback."""


def unwatched(stage: str, share: float) -> None:
    """The default `Advance`."""


def unshown(share: float) -> None:
    """The default `Done`."""


def within(advance: Advance, start: float, end: float) -> Advance:
    """For a step that takes this part of the work, and counts its own share from 0 to 1."""
    return lambda stage, share: advance(stage, start + share * (end - start))


@contextmanager
def displaying(display: Display | None) -> Iterator[None]:
    """Show this thread's jobs. Those that it hands to other threads are parts of its own, and are not shown."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def job(name: str) -> AbstractContextManager[Done]:
    """A context for work that may take over a few seconds."""
    display = _display.get()
    return display(name) if display else nullcontext(unshown)


def as_job(name: str, items: Collection[Item]) -> Iterator[Item]:
    """The items of a job in which each takes about as long."""
    with job(name) if len(items) > 1 else nullcontext(unshown) as done:
        for count, item in enumerate(items, 1):
            yield item
            done(count / len(items))


def warn(message: str) -> None:
    """Report something that the user should know even when progress is off, such as a guess about their file."""
    LOGGER.warning(message)
