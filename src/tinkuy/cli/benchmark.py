"""Run a published benchmark, and print our scores beside the published ones."""

import argparse

from tinkuy.cli.common import add_json_option, print_json, say


def configure(parser: argparse.ArgumentParser) -> None:
    names = parser.add_subparsers(title="benchmarks", dest="name", metavar="NAME", required=True)
    americasnlp = _add_translation_benchmark(names, "americasnlp", "Spanish to and from eleven Indigenous languages")
    americasnlp.add_argument("--data", choices=["base", "all"], default="all", help="which sources to train on")
    _add_translation_benchmark(names, "menyo", "English to and from Yorùbá")
    _add_translation_benchmark(names, "mafand", "News in Bambara, Nigerian Pidgin, Fon and Twi, beside M2M-100")
    _add_translation_benchmark(names, "chren", "English to and from Cherokee")
    _add_translation_benchmark(names, "qeqchi", "Spanish to and from Q'eqchi'")
    _add_translation_benchmark(names, "talpco", "English to and from Thai, Burmese and Japanese")
    americasnli = _add_nli_benchmark(names, "americasnli", "Inference in ten Indigenous languages, with no labels")
    americasnli.add_argument("--models", metavar="FOLDER", help="keep the translators here, and use those already here")
    americasnli.add_argument("--base", metavar="ID", help="an NLI checkpoint, to add translate-test to the cues")
    americasnli.add_argument(
        "--tune-only", action="store_true", help="translators only tune on dev, and learn none of it"
    )
    fewshot = _add_nli_benchmark(names, "americasnli-fewshot", "Inference in five of them, with up to 83 shots")
    patois = _add_nli_benchmark(names, "jampatoisnli", "Inference in Jamaican Patois")
    patois.add_argument("--base", metavar="ID", default="FacebookAI/roberta-large-mnli", help="an NLI checkpoint")
    for several in (americasnli, fewshot):
        several.add_argument("--languages", nargs="+", metavar="CODE", help="only these")
    for sampled in (fewshot, patois):
        sampled.add_argument("--seeds", type=int, default=3, metavar="N", help="draws for each number of shots")
    genre = _add_benchmark(names, "genre", "Selecting treebank sentences by genre, and parsing with them")
    genre.add_argument("--base", metavar="ID", default=argparse.SUPPRESS, help="another multilingual encoder")
    genre.add_argument("--epochs", type=int, default=3, metavar="N", help="for each parser; 0 trains none")
    genre.add_argument("--seed", type=int, default=0, help="for every random choice (default: 0)")


def _add_benchmark(names: argparse._SubParsersAction, name: str, summary: str) -> argparse.ArgumentParser:
    """Every option but --json goes to the benchmark's function, under its own name."""
    parser = names.add_parser(name, help=summary, description=summary)
    parser.set_defaults(parser=parser)
    parser.add_argument("--download", action="store_true", help="fetch the public data that is not here yet")
    add_json_option(parser)
    return parser


def _add_translation_benchmark(names: argparse._SubParsersAction, name: str, summary: str) -> argparse.ArgumentParser:
    parser = _add_benchmark(names, name, summary)
    parser.add_argument("--languages", nargs="+", metavar="CODE", help="only these")
    parser.add_argument("--tune-only", action="store_true", help="tune on dev, and do not learn from it")
    parser.add_argument("--background", action="store_true", help="add general text in the major language")
    parser.add_argument("--engine", default="statistical", help="as for train (default: statistical)")
    parser.add_argument("--split", choices=["test", "dev"], default="test", help="dev scores each half in turn")
    parser.add_argument("--one-way", action="store_true", help="skip the reverse direction")
    parser.add_argument("--seed", type=int, default=0, help="for every random choice (default: 0)")
    parser.add_argument("--models", metavar="FOLDER", help="keep the models here, and use those already here")
    return parser


def _add_nli_benchmark(names: argparse._SubParsersAction, name: str, summary: str) -> argparse.ArgumentParser:
    parser = _add_benchmark(names, name, summary)
    parser.add_argument("--report", metavar="FILE.html", help="also write a page with statistics and charts")
    return parser


def run(arguments: argparse.Namespace) -> None:
    from tinkuy.experiments.benchmark import benchmark

    options = {name: value for name, value in vars(arguments).items() if name not in ("run", "parser", "json")}
    result = benchmark(progress=say, **options)
    if not arguments.json:
        print(f"\n{result}")
    elif arguments.name == "genre":
        print_json(result.as_data())
    else:
        print_json(result)
