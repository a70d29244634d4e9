"""Rank a pool of text by its fit to a target text, or by what it would teach a model."""

import argparse

from tinkuy.cli.common import add_json_option, add_language_options, print_json, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pool", nargs="+", help="text files or tables; with --from and --to, parallel corpora")
    parser.add_argument("--like", metavar="FILE", help="a sample of the target text, in the --from language")
    parser.add_argument("--teach", metavar="MODEL", help="list the untranslated sentences that would teach it most")
    add_language_options(parser, required=False)
    parser.add_argument("--top", type=int, metavar="N", help="keep the best N (default: all, or 200 with --teach)")
    parser.add_argument("-o", "--output", metavar="FILE", help="write a table with scores and origins, or plain lines")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from tinkuy.experiments.select import select

    options = {name: getattr(arguments, name) for name in ("source", "target", "teach", "top", "output")}
    selected = select(arguments.pool, arguments.like, **options, progress=say)
    if arguments.json:
        print_json(selected)
    elif arguments.output:
        say(f"Wrote {len(selected):,} rows to {arguments.output}")
    else:
        for each in selected:
            print(f"{each.text}\t{each.translation}" if each.translation else each.text)
