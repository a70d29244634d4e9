"""Showing how far a job has come: a bar on a terminal, and a plain line now and then anywhere else."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from threading import Event, Thread

from tinkuy.cli.terminal import printable
from tinkuy.progress import Done, displaying

_BAR = "{desc}: {percentage:3.0f}% |{bar}| {elapsed} so far, {remaining} left"
_LINE = "{desc}: {percentage:.0f}%, about {remaining} left"
_SECONDS_BEFORE_BAR, _SECONDS_BETWEEN_DRAWINGS, _SECONDS_BETWEEN_LINES = 2, 0.5, 20


@contextmanager
def showing_jobs() -> Iterator[None]:
    """An error leaves a job that is a generator unfinished, so its bar is taken down here."""
    open_jobs: set[ExitStack] = set()

    @contextmanager
    def display(name: str) -> Iterator[Done]:
        with ExitStack() as stack:
            open_jobs.add(stack)
            stack.callback(open_jobs.discard, stack)
            yield stack.enter_context(_shown(printable(name)))  # It may be a file's name.

    try:
        with displaying(display if os.environ.get("RANK", "0") == "0" else None):  # Of several processes, the first.
            yield
    finally:
        for stack in list(open_jobs):
            stack.close()


@contextmanager
def _shown(name: str) -> Iterator[Done]:
    """A job that soon ends shows nothing. A thread draws, so that reporting a share costs the job nothing."""
    share, ended = 0.0, Event()

    def done(new: float) -> None:
        nonlocal share
        share = min(max(share, new), 0.999)

    def draw_bar() -> None:
        from tqdm import tqdm

        options = {"delay": _SECONDS_BEFORE_BAR, "mininterval": 0, "miniters": 0, "smoothing": 0, "leave": False}
        with tqdm(desc=name, total=1, bar_format=_BAR, dynamic_ncols=True, **options) as bar:
            while not ended.wait(_SECONDS_BETWEEN_DRAWINGS):
                bar.update(share - bar.n)

    def write_lines() -> None:
        seconds = 0.0
        while not ended.wait(_SECONDS_BETWEEN_LINES):
            from tqdm import tqdm

            seconds += _SECONDS_BETWEEN_LINES
            if share:
                print(tqdm.format_meter(share, 1, seconds, prefix=name, bar_format=_LINE), file=sys.stderr, flush=True)

    watcher = Thread(target=draw_bar if sys.stderr.isatty() else write_lines, daemon=True)
    watcher.start()
    try:
        yield done
    finally:
        ended.set()
        watcher.join()


def above_bars() -> AbstractContextManager[None]:
    """A context for printing, in which any bars are off the screen."""
    if "tqdm" not in sys.modules or not sys.stderr.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode()
