"""The AmericasNLI paper's four methods with XLM-R, at a size that a CPU can afford.

Usage: python benchmarks/nli_routes.py MODELS WORK_FOLDER [--languages gn quy] [--only METHOD...] [--download]

MODELS holds the translators of `tinkuy benchmark americasnli --tune-only`. What is already in WORK_FOLDER is not
trained or scored again.
"""

import argparse
from pathlib import Path

import tinkuy
from tinkuy.cli.common import say
from tinkuy.corpus.catalogue import fetch
from tinkuy.corpus.reader import read_corpus
from tinkuy.experiments.americasnli import into_spanish
from tinkuy.experiments.americasnlp import task
from tinkuy.experiments.translation import Settings, translator_for
from tinkuy.nli.examples import labelled_examples
from tinkuy.nli.transfer import MULTINLI_SAMPLES
from tinkuy.sampling import evenly_spaced
from tinkuy.storage.folder import is_model

METHODS = ("multinli", "zero-shot", "translate-test", "translate-train", "mlm")
HELD_OUT_MULTINLI = "haoNTT/dsga1011hw2/hw2_data/mnli_val.tsv"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("models", type=Path)
parser.add_argument("folder", type=Path)
parser.add_argument("--base", default="FacebookAI/xlm-roberta-base")
parser.add_argument("--languages", nargs="+", default=["gn", "quy"])
parser.add_argument("--layers", type=int, default=8)
parser.add_argument("--pairs", type=int, default=6000, help="of English; translate-train takes a quarter as many")
parser.add_argument("--mlm-steps", type=int, default=150)
parser.add_argument("--only", nargs="+", choices=METHODS, default=METHODS)
parser.add_argument("--download", action="store_true")
options = parser.parse_args()
options.folder.mkdir(parents=True, exist_ok=True)
SCHEDULE = {"epochs": 1, "batch_size": 16, "learning_rate": 5e-5, "progress": say}


def shortest(language: str, count: int) -> list:
    """A step takes time in proportion to its tokens, and a short pair teaches about as much as a long one."""
    examples = labelled_examples(fetch(MULTINLI_SAMPLES[language], options.download))
    return sorted(examples, key=lambda example: len(example.premise + example.hypothesis))[:count]


def trained(name: str, **settings) -> Path:
    if not is_model(output := options.folder / name):
        tinkuy.train_nli(output, **SCHEDULE, **settings)
    return output


def english(name: str = "english", base: str | Path = options.base) -> Path:
    return trained(name, base=base, layers=options.layers, source_examples=shortest("eng", options.pairs))


def adapted() -> Path:
    """One encoder for all the languages, which then has to learn NLI only once."""
    if not is_model(output := options.folder / "adapted"):
        lines = []
        for language in options.languages:
            pairs = read_corpus(task(language, False, options.download).train, "es", language).pairs
            lines += evenly_spaced([pair.target for pair in pairs if 4 <= len(pair.target.split()) <= 10], 3000)
        (text := options.folder / "text.txt").write_text("\n".join(lines), "utf-8")
        print(tinkuy.adapt(options.base, text, output, steps=options.mlm_steps, batch_size=24, progress=say))
    return output


def model_for(method: str, language: str) -> Path:
    name = f"{method}-{language}"
    if method == "translate-test":
        translator = into_spanish(language, options.models, True, options.download, say)
        return trained(name, base=english(), method=method, translator=translator)
    if method == "translate-train":
        files, from_spanish = task(language, False, options.download), options.folder / f"es-{language}"
        translator_for(files, "es", language, from_spanish, Settings(one_way=True, tune_only=True))
        spanish = shortest("spa", options.pairs // 4)
        return trained(name, base=english(), method=method, translator=from_spanish, source_examples=spanish)
    return english("adapted-english", adapted()) if method == "mlm" else english()


for method in options.only:
    for language in ["en"] if method == "multinli" else options.languages:
        if not (saved := options.folder / f"{method}-{language}.txt").exists():
            test = (
                HELD_OUT_MULTINLI if method == "multinli" else f"abteen/americasnli/data/anli_final/test/{language}.tsv"
            )
            model = model_for(method, language)
            score = tinkuy.evaluate_nli(model, fetch(test, options.download)).systems[0].score
            saved.write_text(f"{method}, {language}: accuracy {score}; {tinkuy.info(model)['stages']}", "utf-8")
        print(saved.read_text("utf-8"), flush=True)
