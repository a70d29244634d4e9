"""Natural language inference: does a premise entail a hypothesis, contradict it, or neither?"""

import argparse
from typing import Any

from tinkuy.cli.adapt import add_training_options, training_options
from tinkuy.cli.common import add_json_option, print_json, say

_FILE = "a table with the columns premise, hypothesis and label"
_COLUMNS = "the columns of the premise, the hypothesis and the label, by heading or number"
_METHODS = (
    "cues, zero-shot, few-shot, translate-train, translate-test or combined (default: the best for what you give)"
)
_TRAIN_OPTIONS = (
    *("translator", "examples", "base", "language", "method", "dev", "shots", "tuning", "search", "layers"),
    *("source_examples", "download", "cue_words", "word_list", "respell", "columns"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for action, add_options in ((train, _train), (predict, _predict), (evaluate, _evaluate), (sweep, _sweep)):
        command = commands.add_parser(action.__name__, help=action.__doc__, description=action.__doc__)
        command.set_defaults(run=action, parser=command)
        add_options(command)
        command.add_argument("--columns", nargs="+", metavar="COLUMN", help=_COLUMNS)
        add_json_option(command)


def run(arguments: argparse.Namespace) -> None:
    arguments.run(arguments)


def _train(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="NLI_MODEL", help="the folder to write")
    add("--translator", metavar="MODEL", help="a model from `tinkuy train`; enough by itself")
    add("--examples", metavar="FILE", help=f"pairs in the language: {_FILE}")
    add("--dev", metavar="FILE", help="more such pairs, used only to choose settings and when to stop")
    add("--shots", type=int, metavar="N", help="use only this many examples of each label")
    add("--language", metavar="CODE", help="the language of the pairs; jam is respelled towards English")
    add("--cue-words", metavar="FILE", help="if the translator's other language is not Spanish or English")
    add("--word-list", metavar="FILE", help="a table of respellings, with the columns word and respelling")
    add("--no-respelling", dest="respell", action="store_false", help="leave the text as it is written")
    add = parser.add_argument_group("encoders, which need the neural extra").add_argument
    add("--base", metavar="ID", help="a Hugging Face encoder's name or folder, or an earlier NLI model")
    add("--method", metavar="M", help=_METHODS)
    add("--tuning", default="frozen", metavar="T", help="what --examples changes: frozen (the default), bitfit or full")
    add("--search", action="store_true", help="try three learning rates, and keep the best on dev")
    add("--layers", type=int, metavar="N", help="keep only the first N layers, to learn NLI sooner on a CPU")
    add("--source-examples", metavar="FILE", help="labelled English or Spanish pairs that teach the encoder the task")
    add("--download", action="store_true", help="fetch a sample of MultiNLI to serve as those")
    add_training_options(parser)


def train(arguments: argparse.Namespace) -> None:
    """Build an inference model from a translator, labelled examples, an encoder, or several of them."""
    from tinkuy.nli.training import train_nli

    options = {name: getattr(arguments, name) for name in _TRAIN_OPTIONS} | training_options(arguments)
    model = train_nli(arguments.output, progress=say, **options)
    if arguments.json:
        print_json(model.manifest)
        return
    print(f"Wrote {model}")
    say(f"To learn how often it is right: tinkuy nli evaluate {arguments.output} --on FILE")


def _predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="NLI_MODEL")
    parser.add_argument("file", metavar="FILE", help="a table with the columns premise and hypothesis")
    parser.add_argument("--explain", action="store_true", help="add the cues that weighed most")


def predict(arguments: argparse.Namespace) -> None:
    """Print a line for each pair: its label, then the probability of entailment, neutral and contradiction."""
    from tinkuy.nli.model import load_nli

    model = load_nli(arguments.model)
    predictions = model.predict(arguments.file, columns=arguments.columns, explain=arguments.explain, progress=say)
    if arguments.json:
        print_json(predictions)
    elif predictions:
        print(predictions)


def _evaluate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="+", metavar="NLI_MODEL")
    parser.add_argument("--on", required=True, metavar="FILE", help=_FILE)
    parser.add_argument("--language", metavar="CODE", help="the rows to use, in a file of several languages")
    parser.add_argument("--chains", metavar="FILE", help="pairs rewritten step by step, to follow in the report")
    parser.add_argument("--report", metavar="FILE.html", help="also write a page with statistics and charts")


def evaluate(arguments: argparse.Namespace) -> None:
    """Score models on labelled pairs, beside the majority and hypothesis-only baselines."""
    from tinkuy.evaluation.nli import evaluate_nli

    options = {name: getattr(arguments, name) for name in ("language", "columns", "chains", "report")}
    _show(evaluate_nli(arguments.models, arguments.on, progress=say, **options), arguments)


def _sweep(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="NLI_MODEL", help="a model trained without --examples")
    add("--examples", required=True, metavar="FILE", help=f"where the shots are drawn from: {_FILE}")
    add("--on", required=True, metavar="FILE", help="the pairs to score on")
    add("--dev", metavar="FILE", help="pairs used only to choose settings and when to stop")
    add("--shots", nargs="+", type=int, metavar="N", help="default: 0 1 2 4 8 16 32 64 83")
    add("--seeds", type=int, default=3, metavar="N", help="draws for each number of shots (default: 3)")
    add("--tuning", dest="tunings", nargs="+", default=["frozen"], metavar="T", help="frozen, bitfit or full")
    add("--report", metavar="FILE.html", help="also write a page with the curves")
    add_training_options(parser, seed=False)


def sweep(arguments: argparse.Namespace) -> None:
    """Measure how accuracy grows with the number of examples. A shot is one example of each label."""
    from tinkuy.evaluation.nli_sweep import sweep_nli

    options = {name: getattr(arguments, name) for name in ("dev", "columns", "shots", "seeds", "tunings", "report")}
    options |= training_options(arguments)
    _show(sweep_nli(arguments.model, arguments.examples, arguments.on, progress=say, **options), arguments)


def _show(result: Any, arguments: argparse.Namespace) -> None:
    if arguments.json:
        print_json(result)
    else:
        print(f"\n{result}")
