"""Train a translator from parallel text, and say how good it is."""

import argparse

from tinkuy.cli.common import (
    add_corpus_options,
    add_held_out_options,
    add_json_option,
    corpus_sources,
    held_out_source,
    print_json,
    say,
)


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the folder to write")
    add_held_out_options(parser, "dev", "pairs to tune and score on")
    parser.add_argument(
        "--mono", action="append", default=[], metavar="FILE", help="untranslated text in the --to language"
    )
    parser.add_argument(
        "--mono-from", action="append", default=[], metavar="FILE", help="the same, in the --from language"
    )
    parser.add_argument("--spelling", metavar="TABLE", help="spelling rules: a file, or the name of a shipped table")
    parser.add_argument("--no-clean", action="store_true", help="train on the rows exactly as they are")
    parser.add_argument("--one-way", action="store_true", help="skip the reverse direction")
    parser.add_argument(
        "--engine",
        default="statistical",
        help="statistical (the default), thorough (slower, better), or word (IBM Model 2)",
    )
    parser.add_argument("--seed", type=int, default=0, help="the same seed and data give the same model")
    parser.add_argument("--terms", metavar="TEXT", help="credit and terms of use, kept with the model")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from tinkuy.translate.training import train

    training = train(
        corpus_sources(arguments),
        arguments.source,
        arguments.target,
        arguments.output,
        dev=held_out_source(arguments, "dev"),
        mono=arguments.mono,
        source_mono=arguments.mono_from,
        spelling=arguments.spelling,
        clean=not arguments.no_clean,
        one_way=arguments.one_way,
        engine=arguments.engine,
        seed=arguments.seed,
        terms=arguments.terms,
        progress=say,
    )
    say(f"Wrote {training.model} in {training.seconds:.0f} s.")
    if arguments.json:
        print_json(training)
    else:
        print(*training.verdicts, sep="\n\n")
