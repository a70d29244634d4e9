"""The `tinkuy` command. Each command's module imports its library function only when it runs."""

import argparse
import errno
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module

from tinkuy import TinkuyError, __version__
from tinkuy.cli.bars import above_bars, showing_jobs
from tinkuy.cli.interrupts import Interrupts
from tinkuy.errors import naming_flags
from tinkuy.files.encodings import text_encoding
from tinkuy.progress import LOGGER

CLOSED_PIPE, INTERRUPTED = 141, 130  # as a shell reports these signals

# Each names a module here with `configure(parser)` and `run(arguments)`, whose docstring is its help.
COMMANDS = (
    "demo", "train", "translate", "evaluate", "check", "align", "select", "adapt", "nli", "serve", "review", "info",
    "benchmark",
)  # fmt: skip
_READ_NO_TEXT = ("demo", "info", "benchmark")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tinkuy", description="Translators and inference models for languages that large models leave out."
    )
    parser.add_argument("--version", action="version", version=f"tinkuy {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"tinkuy.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run, parser=command)
        module.configure(command)
        if name not in _READ_NO_TEXT:
            _add_encoding_option(command)
    return parser


def _add_encoding_option(parser: argparse.ArgumentParser) -> None:
    """Give the option to the command, or to each of its subcommands."""
    groups = [action.choices for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    for command in [command for group in groups for command in group.values()] or [parser]:
        command.add_argument("--encoding", metavar="NAME", help="of text that is not UTF-8, such as cp850")


def _names_only(arguments: argparse.Namespace) -> argparse.Namespace:
    """What the outer parsers found, without the options that parsing again would append to."""
    return argparse.Namespace(**{name: value for name, value in vars(arguments).items() if name == "run"})


def _parsed(argv: list[str]) -> argparse.Namespace:
    arguments, unplaced = build_parser().parse_known_args(argv or ["--help"])
    if not unplaced:
        return arguments
    # File names after an option, as in `translate MODEL --to es FILE`.
    own = argv[len(arguments.parser.prog.split()) - 1 :]
    return arguments.parser.parse_intermixed_args(own, _names_only(arguments))


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        try:
            arguments = _parsed(list(sys.argv[1:] if argv is None else argv))
            encoding = getattr(arguments, "encoding", None)
            with naming_flags(), _warnings_on_stderr(), showing_jobs(), text_encoding(encoding):
                arguments.run(arguments)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except TinkuyError as error:
        return _failed(str(error))
    except MemoryError:
        return _failed("there is not enough memory. Close other programs, or give it less text at a time.")
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if isinstance(error, BrokenPipeError) or (os.name, error.errno, error.filename) == ("nt", errno.EINVAL, None):
            return CLOSED_PIPE
        return _failed(f"{error.filename or 'cannot go on'}: {error.strerror or error}.")
    return 0


class _AboveBars(logging.StreamHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with above_bars():
            super().emit(record)


@contextmanager
def _warnings_on_stderr() -> Iterator[None]:
    handler = _AboveBars(sys.stderr)
    LOGGER.addHandler(handler)
    try:
        yield
    finally:
        LOGGER.removeHandler(handler)


def _failed(message: str) -> int:
    with suppress(OSError):
        print(f"tinkuy: {message}", file=sys.stderr, flush=True)
    return 1


def run() -> None:
    if sys.getfilesystemencoding() == "ascii":  # In the C locale, Python cannot read an accent in an argument.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(100_000)  # A corpus is millions of small objects, and by default they are searched all the time.
    with Interrupts():
        status = main()
    if status:
        os._exit(status)  # A normal exit would wait for running kernels, and try again to write what it could not.
