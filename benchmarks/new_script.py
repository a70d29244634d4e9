"""The starts of a new vocabulary, compared on held-out masked-language-model loss, each at its best learning rate.

Usage: python benchmarks/new_script.py {amharic,bribri} WORK_FOLDER [--starts S...] [--rates R...] [--download]

Runs whose losses are already in WORK_FOLDER are not repeated.
"""

import argparse
from collections import Counter
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForMaskedLM

from tinkuy.cli.common import print_table, say
from tinkuy.corpus.catalogue import fetch
from tinkuy.corpus.pairs import Source
from tinkuy.corpus.splits import hold_out
from tinkuy.metrics.bootstrap import interval, resampled_scores
from tinkuy.neural.cpu import reusing_memory
from tinkuy.neural.devices import best_device
from tinkuy.neural.encoders.adapt import STARTS
from tinkuy.neural.encoders.adapt_texts import encode, read_text, vocabulary_fit
from tinkuy.neural.encoders.mlm import IGNORED, MaskedLanguageModelling
from tinkuy.neural.encoders.new_embeddings import only_new_embeddings
from tinkuy.neural.encoders.tokeniser_extension import EncoderVocabulary
from tinkuy.neural.hub import load_model, load_tokenizer
from tinkuy.neural.loop import Schedule, fit

HELD_OUT = 150  # sentences in each of dev and test
TEST_MASKINGS = 2
FROZEN = "copy-and-freeze"  # `copy`, but with the shared tokens' rows frozen, as the other starts have them

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("language", choices=("amharic", "bribri"))
parser.add_argument("folder", type=Path)
parser.add_argument("--base", default="distilbert/distilbert-base-multilingual-cased")
parser.add_argument("--starts", nargs="+", choices=(*STARTS, FROZEN), help="the others are compared with the first")
parser.add_argument("--rates", nargs="+", type=float, default=[1e-3, 3e-3, 1e-2])
parser.add_argument("--steps", type=int, default=90)
parser.add_argument("--download", action="store_true")
options = parser.parse_args()
options.folder.mkdir(parents=True, exist_ok=True)

if options.language == "amharic":  # Only 28 of its sentences are translated, and the model can spell none of it.
    languages, starts = None, ("random", "copy", FROZEN, "factorised", "clustered")
    source = Source(fetch("UniversalDependencies/UD_Amharic-ATT/am_att-ud-test.conllu", options.download))
else:
    languages, starts = ("es", "bzd"), ("random", "copy", FROZEN, "spelling", "aligned")
    prefix = "AmericasNLP/americasnlp2025/ST1_MachineTranslation/data/bribri-spanish/train"
    source = Source(*(fetch(f"{prefix}.{language}", options.download) for language in languages))
train, (dev, test) = hold_out(read_text(source, languages).pairs, [HELD_OUT, HELD_OUT], seed=0)
tokenizer, base = load_tokenizer(options.base), load_model(AutoModelForMaskedLM, options.base)
held_out = [pair.target for pair in (*dev, *test)]
say(f"Dev and test in the old vocabulary: {vocabulary_fit(tokenizer, held_out)}")
vocabulary = EncoderVocabulary(tokenizer)
vocabulary.learn([pair.target for pair in train])
say(f"With {len(vocabulary.added):,} tokens from {len(train):,} sentences: {vocabulary_fit(tokenizer, held_out)}")
train_ids, dev_ids, test_ids = (encode(pairs, "mlm", tokenizer, 256).sequences for pairs in (train, dev, test))


class Watched(MaskedLanguageModelling):
    """Keeps each dev loss."""

    curve: tuple[float, ...] = ()

    def dev_score(self) -> float:
        self.curve += (self.held_out_loss(),)
        return -self.curve[-1]


@torch.no_grad()
def test_losses(task: MaskedLanguageModelling) -> np.ndarray:
    """For each sentence: the model's summed loss, that of token frequencies alone, and the hidden tokens."""
    seen = Counter(token for ids in train_ids for token in ids[1:-1])
    total, sums = seen.total() + len(task.tokens), np.zeros((len(test_ids), 3))
    for indices, batch in task.fixed_batches(test_ids * TEST_MASKINGS):
        logits, labels = task.masked_logits(batch)
        model = torch.nn.functional.cross_entropy(logits, labels, reduction="none").cpu()
        frequencies = [-np.log((seen[token] + 1) / total) for token in labels.tolist()]
        sentences = np.array(indices)[(batch["labels"] != IGNORED).nonzero()[:, 0]] % len(test_ids)
        np.add.at(sums, sentences, np.column_stack([model, frequencies, np.ones(len(labels))]))
    return sums


def trained(start: str, rate: float) -> Watched:
    torch.manual_seed(0)
    task = Watched(deepcopy(base), tokenizer, train_ids, dev_ids).to(best_device())
    with only_new_embeddings(task, vocabulary, "copy" if start == FROZEN else start, train), reusing_memory():
        task.model.new_embeddings.kept.requires_grad_(start == "copy")
        fit(task, Schedule(rate, epochs=1000, batch_size=16, steps=options.steps, check_every=options.steps // 2))
    say(f"{start} at {rate:g}: dev loss {np.round(task.curve, 2)}")
    return task


def measured(start: str) -> dict[str, np.ndarray]:
    """The run that ends best on dev."""
    if not (saved := options.folder / f"{options.language}-{start}-{options.steps}.npz").exists():
        rate, task = min(((rate, trained(start, rate)) for rate in options.rates), key=lambda run: min(run[1].curve))
        np.savez(saved, rate=rate, curve=task.curve, test=test_losses(task))
    return dict(np.load(saved))


def mean_loss(sums: np.ndarray) -> float:
    return sums[0] / sums[2]


def on_test(sums: np.ndarray, baseline: np.ndarray) -> list[str]:
    low, high = interval(resampled_scores(sums, mean_loss) - resampled_scores(baseline, mean_loss))
    loss = mean_loss(sums.sum(0))
    return [f"{loss:.2f}", f"{loss - mean_loss(baseline.sum(0)):+.2f} [{low:+.2f}, {high:+.2f}]"]


results = {start: measured(start) for start in options.starts or starts}
first = next(iter(results.values()))["test"]
rows = [
    [start, f"{run['rate']:g}", ", ".join(f"{loss:.2f}" for loss in run["curve"]), *on_test(run["test"], first)]
    for start, run in results.items()
]
rows.append(["token frequencies", "", "", *on_test(first[:, [1, 0, 2]], first)])
print_table([["Start", "Rate", "Dev: at first, halfway, at the end", "Test", "Difference"], *rows])
