"""Options and printing that several commands share."""

import argparse
import dataclasses
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tinkuy.cli.bars import above_bars
from tinkuy.errors import TinkuyError
from tinkuy.reports.text import format_table

if TYPE_CHECKING:
    from tinkuy.corpus.pairs import Source

_TWO_FILES = "two line-aligned files with any names, two USFM books or Paratext folders, or two subtitle files"


def say(message: str) -> None:
    """Progress and warnings go to standard error."""
    with above_bars():
        print(message, file=sys.stderr, flush=True)


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def print_json(result: Any) -> None:
    def as_data(value: Any) -> Any:
        return dataclasses.asdict(value) if dataclasses.is_dataclass(value) else str(value)  # type: ignore[arg-type]

    print(json.dumps(result, ensure_ascii=False, indent=1, default=as_data))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    print(format_table(rows))


def add_language_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("--from", dest="source", metavar="CODE", required=required, help="the source language")
    parser.add_argument("--to", dest="target", metavar="CODE", required=required, help="the target language")


def add_columns_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns", nargs=2, metavar=("FROM", "TO"), help="the two columns, by heading or number, or tiers"
    )
    parser.add_argument("--keep-restricted", action="store_true", help="also read hidden or restricted entries")


def add_pair_option(parser: argparse.ArgumentParser, flag: str = "--pair", purpose: str = _TWO_FILES) -> None:
    parser.add_argument(flag, nargs=2, action="append", default=[], metavar=("FROM_FILE", "TO_FILE"), help=purpose)


def add_corpus_options(parser: argparse.ArgumentParser, languages_required: bool = True) -> None:
    parser.add_argument(
        "corpus",
        nargs="*",
        help="a table, the prefix of two line-aligned files, or TMX, LIFT, Toolbox, FLExText, ELAN, CLDF, PO or XLIFF",
    )
    add_language_options(parser, languages_required)
    add_pair_option(parser)
    parser.add_argument("--machine-made", action="append", default=[], metavar="CORPUS", help="a machine-made corpus")
    add_pair_option(parser, "--machine-made-pair", "two line-aligned files, one of them machine-made")
    add_columns_option(parser)
    parser.add_argument("--group", metavar="COLUMN", help="keep rows that share this column on one side of a split")


def named_source(arguments: argparse.Namespace, path: str, **fields: Any) -> "Source":
    """A corpus, read as the options of `add_columns_option` say."""
    from tinkuy.corpus.pairs import Source

    columns = arguments.columns and tuple(arguments.columns)
    return Source(path, columns=columns, keep_restricted=arguments.keep_restricted, **fields)


def corpus_sources(arguments: argparse.Namespace) -> list["Source"]:
    """The sources named by the options of `add_corpus_options`."""
    from tinkuy.corpus.pairs import Source

    tables = dict.fromkeys(arguments.corpus, False) | dict.fromkeys(arguments.machine_made, True)
    files = dict.fromkeys(map(tuple, arguments.pair), False) | dict.fromkeys(
        map(tuple, arguments.machine_made_pair), True
    )
    sources = [named_source(arguments, path, machine_made=made, group=arguments.group) for path, made in tables.items()]
    sources += [Source(first, second, machine_made) for (first, second), machine_made in files.items()]
    if not sources:
        raise TinkuyError("Name a corpus: a table, the prefix of two line-aligned files, or --pair FILE FILE.")
    return sources


def add_held_out_options(parser: argparse.ArgumentParser, name: str, purpose: str) -> None:
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument(f"--{name}", metavar="CORPUS", help=purpose)
    forms.add_argument(f"--{name}-pair", nargs=2, metavar=("FROM_FILE", "TO_FILE"), help="the same, as two files")


def held_out_source(arguments: argparse.Namespace, name: str) -> "Source | None":
    from tinkuy.corpus.pairs import Source

    if files := getattr(arguments, f"{name}_pair"):
        return Source(*files)
    return getattr(arguments, name) and named_source(arguments, getattr(arguments, name))


def command_name() -> str:
    """How to run tinkuy again from this shell, whose virtual environment may not be active."""
    if Path(sys.argv[0]).stem != "tinkuy":
        return f"{sys.executable} -m tinkuy"
    return "tinkuy" if shutil.which("tinkuy") else sys.argv[0]
