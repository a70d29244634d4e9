"""Test scores of the neural engines.

python benchmarks/neural_quality.py bribri FOLDER [--minutes 15]
python benchmarks/neural_quality.py combination FOLDER [--minutes 20] [--every 3]
python benchmarks/neural_quality.py menyo FOLDER [--minutes 30] [--base google/flan-t5-small] [--every 10]
python benchmarks/neural_quality.py stages FOLDER [--steps 1200]
"""

import argparse
from pathlib import Path
from unittest import mock

from msgspec.structs import replace

import tinkuy
from tinkuy.cli.common import say
from tinkuy.corpus.catalogue import fetch
from tinkuy.corpus.reader import read_corpus
from tinkuy.experiments.americasnlp import task
from tinkuy.experiments.tasks import Workspace, mafand_task
from tinkuy.files.writer import write_table
from tinkuy.metrics.translation import METRICS, Scorer
from tinkuy.neural.runtime.vocabulary import UNKNOWN
from tinkuy.training import system_combination
from tinkuy.training.recipe import read_recipe, resolve_paths

RECIPES = Path(__file__).parents[1] / "recipes"
STAGES = (
    "one-pair", "checkpoint-averaging", "denoising-t5", "denoising-mbart", "back-translation", "distillation",
    "multilingual", "multilingual-then-one", "ensemble",
)  # fmt: skip
SMALL = {"width": 128, "encoder_layers": 2, "decoder_layers": 1, "dropout": 0.1}


class Table:
    """Prints each system's scores, and its paired test against the first."""

    def __init__(self, pairs):
        self.sources, self.scorer = [pair.source for pair in pairs], Scorer([pair.target for pair in pairs])
        self.first = None
        print(f"{len(pairs)} pairs")

    def add(self, name, outputs):
        scores, self.first = self.scorer.score(name, outputs), self.first or name
        figures = "  ".join(f"{metric} {scores[metric]}" for metric in METRICS)
        p_values = ", ".join(f"{self.scorer.p_value(name, self.first, metric):.3f}" for metric in METRICS)
        print(f"{name:<22} {figures}  length {scores.length_ratio:.2f}  p {p_values}", flush=True)

    def add_trained(self, name, training):
        drafts = tinkuy.load(training.model).explain(self.sources)
        self.add(name, [draft.text for draft in drafts])
        loops = sum(any(flag.kind == "repetition" for flag in draft.flags) for draft in drafts)
        print(f"  {training.seconds:.0f} s in all; {loops} loops flagged; {training.neural[0]}", flush=True)


def bribri(arguments):
    files = task("bzd", more=False)
    options = {"dev": files.dev, "engine": "transformer", "minutes": arguments.minutes or 15, "one_way": True}
    training = tinkuy.train(files.train, "es", "bzd", arguments.folder / "bribri", **options, progress=say)
    table = Table(read_corpus(files.test, "es", "bzd").pairs)
    table.add("copying the source", table.sources)
    table.add_trained("transformer", training)


def combination(arguments):
    """The three systems that `--combine` chooses from, from Nigerian Pidgin into English."""

    def remembered(*parts, make=system_combination.systems):
        systems.update(make(*parts))
        return systems

    files, systems = mafand_task("pcm", Workspace(arguments.folder)).flipped(), {}
    options = {"dev": files.dev, "tune_only": True, "minutes": arguments.minutes or 20, "one_way": True}
    options |= {"engine": "pretrained", "base": arguments.base, "lora": 16, "combine": True, "progress": say}
    with mock.patch.object(system_combination, "systems", remembered):
        training = tinkuy.train(files.train, "pcm", "en", arguments.folder / "combination", **options)
    print(f"{training.seconds:.0f} s in all; {training.neural[0]}")
    print(f"Votes: {systems['combined'].reranker.votes}")
    pairs = read_corpus(files.test, "pcm", "en").pairs[:: arguments.every]
    table = Table(pairs)
    drafts = {name: [draft.text for draft in systems[name].drafts(table.sources)] for name in reversed(systems)}
    for name, texts in drafts.items():
        table.add(name, texts)
    table.add("copying the source", table.sources)
    rows = zip(table.sources, [pair.target for pair in pairs], *drafts.values(), strict=True)
    write_table(arguments.folder / "combination.tsv", [("source", "reference", *drafts), *rows])


def menyo(arguments):
    train, dev, test = (fetch(f"uds-lsv/menyo-20k_MT/data/{split}.tsv") for split in ("train", "dev", "test"))
    pairs = read_corpus(test, "yo", "en").pairs
    table = Table(pairs[:: arguments.every])
    for name, minutes in (("before", 0), ("after", arguments.minutes or 30)):
        options = {"dev": dev, "engine": "pretrained", "base": arguments.base, "minutes": minutes, "one_way": True}
        training = tinkuy.train(train, "yo", "en", arguments.folder / f"menyo-{name}", **options, progress=say)
        table.add_trained(name, training)
        vocabulary = tinkuy.load(training.model).direction().engines[0].tokeniser.vocabulary
        for split, its_pairs in (("train", read_corpus(train, "yo", "en").pairs), ("test", pairs)):
            words = [word for pair in its_pairs for word in pair.source.split()]
            lost = [word for word in words if vocabulary.ids[UNKNOWN] in vocabulary.encode_word(word, "source")]
            letters = "".join(sorted({letter for word in lost for letter in word if letter not in vocabulary.ids}))
            print(f"  {split}: {len(lost):,} of {len(words):,} Yorùbá words have a letter with no piece: {letters!a}")
    table.add("copying the source", table.sources)


def stages(arguments):
    """Each recipe gets the same small network and the same number of steps in all."""
    table = Table(read_corpus(task("bzd", more=False).test, "es", "bzd").pairs[:: arguments.every])
    for name in arguments.recipes:
        recipe = resolve_paths(read_recipe(RECIPES / f"{name}.toml", {"minutes": 600, "shape": SMALL}), RECIPES)
        steps = arguments.steps / recipe.ensemble / sum(stage.share for stage in recipe.stages)
        limited = [replace(stage, steps=round(steps * stage.share)) for stage in recipe.stages]
        text = {"dev": recipe.dev, "mono": recipe.mono, "source_mono": recipe.source_mono}
        config = replace(recipe, stages=limited)
        training = tinkuy.train(
            recipe.corpus, "es", "bzd", arguments.folder / name, engine=config, one_way=True, **text
        )
        table.add_trained(name, training)
    table.add("copying the source", table.sources)


if __name__ == "__main__":
    runs = {run.__name__: run for run in (bribri, combination, menyo, stages)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", choices=runs)
    parser.add_argument("folder", type=Path, help="for the models")
    parser.add_argument("--minutes", type=float, help="for each model")
    parser.add_argument("--steps", type=int, default=1200, help="for each recipe")
    parser.add_argument("--base", default="google/flan-t5-small")
    parser.add_argument("--every", type=int, default=1, help="score every Nth test pair")
    parser.add_argument("--recipes", nargs="+", default=STAGES)
    parsed = parser.parse_args()
    runs[parsed.run](parsed)
