"""Teach a pretrained encoder a new language or script, from plain or parallel text."""

import argparse

from tinkuy.cli.common import (
    add_columns_option,
    add_json_option,
    add_language_options,
    add_pair_option,
    named_source,
    print_json,
    say,
)
from tinkuy.errors import TinkuyError

TRAINING_OPTIONS = ("epochs", "minutes", "learning_rate", "batch_size", "seed")
_STARTS = "random, copy (the default), factorised, clustered, spelling or aligned"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", metavar="BASE", help="a Hugging Face encoder's name or folder")
    parser.add_argument("text", nargs="*", help="lines of text or a .conllu file; with --from and --to, a corpus")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write")
    add_language_options(parser, required=False)
    add_pair_option(parser)
    add_columns_option(parser)
    parser.add_argument("--objective", choices=("mlm", "tlm"), help="default: mlm for plain text, tlm for parallel")
    parser.add_argument("--whole-vocabulary", action="store_true", help="also train tokens that the text lacks (slow)")
    add = parser.add_argument_group("a new vocabulary, trained with the rest of the model frozen").add_argument
    add("--new-vocabulary", action=argparse.BooleanOptionalAction, help="default: if over 5%% of tokens are unknown")
    add("--start", metavar="S", help=_STARTS)
    add("--pieces", type=int, metavar="N", help="the most to add besides letters (default: one for ten words of text)")
    add_training_options(parser).add_argument("--steps", type=int, metavar="N", help="the most batches to train on")
    add_json_option(parser)


def add_training_options(parser: argparse.ArgumentParser, seed: bool = True) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("neural training")
    group.add_argument("--minutes", type=float, metavar="N", help="fit the training into this time")
    group.add_argument("--epochs", type=int, metavar="N", help="the most passes over the data")
    group.add_argument("--learning-rate", type=float, metavar="X", help="at its peak (default: by what is trained)")
    group.add_argument("--batch-size", type=int, metavar="N", help="the most examples in a step")
    if seed:
        group.add_argument("--seed", type=int, metavar="N", help="for every random choice")
    return group


def training_options(arguments: argparse.Namespace) -> dict:
    """The training options that the user gave. The library's defaults apply to the rest."""
    return {name: value for name in TRAINING_OPTIONS if (value := getattr(arguments, name, None)) is not None}


def run(arguments: argparse.Namespace) -> None:
    from tinkuy.corpus.pairs import Source
    from tinkuy.neural.encoders.adapt import adapt

    if bool(arguments.source) != bool(arguments.target):
        raise TinkuyError("Give both --from and --to for parallel text, or neither for plain text.")
    texts = [named_source(arguments, path) for path in arguments.text]
    result = adapt(
        arguments.base,
        texts + [Source(*files) for files in arguments.pair],
        arguments.output,
        languages=(arguments.source, arguments.target) if arguments.source else None,
        objective=arguments.objective,
        whole_vocabulary=arguments.whole_vocabulary,
        new_vocabulary=arguments.new_vocabulary,
        start=arguments.start,
        pieces=arguments.pieces,
        steps=arguments.steps,
        progress=say,
        **training_options(arguments),
    )
    if arguments.json:
        print_json(result)
        return
    print(result)
