"""The `tinkuy` command. Each command's module imports its library function only when it runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from tinkuy import TinkuyError, __version__

# Each names a module here with `configure(parser)` and `run(arguments)`, whose docstring is its help.
COMMANDS = (
    "demo", "train", "translate", "evaluate", "check", "select", "adapt", "nli", "serve", "review", "info", "benchmark",
)  # fmt: skip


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
    return parser


def _names_only(arguments: argparse.Namespace) -> argparse.Namespace:
    """What the outer parsers found, without the options that parsing again would append to."""
    return argparse.Namespace(**{name: value for name, value in vars(arguments).items() if name in ("run", "name")})


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    arguments, unplaced = build_parser().parse_known_args(argv)
    if unplaced:  # File names after an option, as in `translate MODEL --to es FILE`.
        arguments = arguments.parser.parse_intermixed_args(
            argv[len(arguments.parser.prog.split()) - 1 :], _names_only(arguments)
        )
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        return 130
    except TinkuyError as error:
        print(f"tinkuy: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"tinkuy: {error.filename or 'cannot go on'}: {error.strerror or error}.", file=sys.stderr)
        return 1
    return 0


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = main()
    if status in (130, 141):
        os._exit(status)  # A normal exit would wait for running kernels, and complain of the closed pipe.
    sys.exit(status)
