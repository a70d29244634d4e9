"""Translation and denoising as tasks for the training loop."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from tinkuy.neural.batches import Batch, length_batches
from tinkuy.neural.devices import best_device
from tinkuy.neural.dropout import QuickDropout
from tinkuy.neural.loop import Task
from tinkuy.neural.models.seq2seq import Seq2SeqModel
from tinkuy.neural.nmt.denoising import MASK, NOISES
from tinkuy.neural.runtime.source_encoders import Source
from tinkuy.neural.runtime.tokeniser import Languages
from tinkuy.neural.runtime.vocabulary import END
from tinkuy.sampling import evenly_spaced

Words = Sequence[str]
MOST_PIECES = 250  # in a training sentence
_MOST_JOINED = 64  # pieces
_BATCH_NORM_SOURCES = 200  # that the statistics are recomputed on


@dataclass(frozen=True)
class WeightedDataset:
    """Pairs in one direction. With `noise`, the targets are sentences to denoise and the sources are empty."""

    languages: Languages
    pairs: Sequence[tuple[Words, Words]]
    weight: float = 1.0  # how often an epoch shows each pair
    noise: str | None = None


class Augmentation(NamedTuple):
    """Data augmentation for a small corpus."""

    subword_sampling: float = 0.0  # the chance that a piece is split in two (after Provilkov et al. 2020)
    joining: float = 0.0  # concatenated examples for each single pair; short pairs alone teach short output


class _Example(NamedTuple):
    """One pair, or several that are concatenated."""

    dataset: WeightedDataset
    sources: list[Source]
    targets: list[list[int]]

    @property
    def length(self) -> int:
        return max(sum(map(len, self.sources)), sum(map(len, self.targets))) + 2


class Seq2SeqTask(Task):
    def __init__(
        self,
        network: Seq2SeqModel,
        datasets: Sequence[WeightedDataset],
        dev: WeightedDataset | None,
        augmentation: Augmentation,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.model, self._network, self._subword_sampling = network.model, network, augmentation.subword_sampling
        if best_device().type == "cpu":  # The fused kernel's backward pass is several times slower on sentences.
            self.model.set_attn_implementation("eager")
        self._binary_splits, self._prefixes = (
            cache(network.tokeniser.vocabulary.binary_splits),
            cache(network.tokeniser.prefixes),
        )
        self._examples: list[_Example] = []
        self._draws: list[tuple[range, int]] = []  # a range of examples, and how many of them an epoch draws
        self.too_long, random = 0, np.random.default_rng(seed)
        for dataset in datasets:
            singles = self._encoded(dataset)
            self.too_long += len(dataset.pairs) - len(singles)
            if dataset.noise:
                singles = _passages(singles)
            self._add(singles, dataset.weight * len(singles))
            if augmentation.joining and singles and not dataset.noise:
                joined = _joined(singles, random)
                self._add(joined, dataset.weight * augmentation.joining * len(joined) / 2)
        self.lengths = [example.length for example in self._examples]
        self._dev = self._encoded(dev) if dev else []

    def epoch(self, random: np.random.Generator) -> Sequence[int]:
        return [int(index) for pool, count in self._draws for index in np.resize(random.permutation(pool), count)]

    def batch(self, indices: Sequence[int], random: np.random.Generator) -> Batch:
        return self._batch([self._examples[index] for index in indices], random)

    def forward(self, batch: Batch) -> torch.Tensor:
        with QuickDropout() if batch["input_ids"].is_cpu else nullcontext():
            return torch.nn.functional.cross_entropy(*self._network.predictions(batch), label_smoothing=0.1)

    def dev_score(self) -> float | None:
        """Token accuracy on dev, in percent. On small data the dev loss gets worse while translations still improve."""
        self.update_batch_norm()
        right = []
        for indices in length_batches([example.length for example in self._dev], 64, 1024):
            batch = self._batch([self._dev[index] for index in indices], None)
            logits, wanted = self._network.predictions({name: ids.to(self.model.device) for name, ids in batch.items()})
            right.append(logits.argmax(1) == wanted)
        return 100 * torch.cat(right).float().mean().item() if right else None

    def described(self, dev_score: float) -> str:
        return f"accuracy of the next piece {dev_score:.1f}%"

    def update_batch_norm(self) -> None:
        """Call this after the weights change: the loop restores and averages weights, but not running statistics."""
        end = self._network.tokeniser.vocabulary.ids[END]
        sample = evenly_spaced(self._examples, _BATCH_NORM_SOURCES)
        self._network.update_batch_norm([[*chain(*example.sources), end] for example in sample])

    def _add(self, examples: list[_Example], draws: float) -> None:
        if examples:
            self._draws.append((range(len(self._examples), len(self._examples) + len(examples)), max(round(draws), 1)))
            self._examples += examples

    def _encoded(self, dataset: WeightedDataset) -> list[_Example]:
        tokeniser = self._network.tokeniser
        rows = (
            (tokeniser.source(source), tokeniser.vocabulary.encode(target, "target"))
            for source, target in dataset.pairs
        )
        examples = (_Example(dataset, [source], [target]) for source, target in rows if target)
        return [example for example in examples if example.length <= MOST_PIECES]

    def _batch(self, examples: Sequence[_Example], random: np.random.Generator | None) -> Batch:
        ids, sources, targets = self._network.tokeniser.vocabulary.ids, [], []
        for dataset, source_parts, target_parts in examples:
            source: Source = list(chain(*source_parts))
            target = list(chain(*target_parts))
            if random is not None and dataset.noise:
                source, target = NOISES[dataset.noise](target_parts, ids[MASK], random)
            if random is not None and self._subword_sampling:
                source, target = self._resplit(list(source), random), self._resplit(target, random)
            prefixes = self._prefixes(dataset.languages)
            sources.append([*prefixes.source, *source, ids[END]])
            targets.append([*prefixes.target, *target, ids[END]])
        return self._network.batch(sources, targets)

    def _resplit(self, ids: list, random: np.random.Generator) -> list:
        for place in np.flatnonzero(random.random(len(ids)) < self._subword_sampling)[::-1].tolist():
            if isinstance(ids[place], int) and (binary_splits := self._binary_splits(ids[place])):
                ids[place : place + 1] = binary_splits[random.integers(len(binary_splits))]
        return ids


def _merged(examples: Sequence[_Example]) -> _Example:
    sources = [part for example in examples for part in example.sources]
    return _Example(examples[0].dataset, sources, [part for example in examples for part in example.targets])


def _joined(singles: list[_Example], random: np.random.Generator) -> list[_Example]:
    """Concatenations of two to four random pairs. Twice as many as there are pairs are drawn, and long ones dropped."""
    groups = (random.integers(len(singles), size=size) for size in random.integers(2, 5, 2 * len(singles)))
    merged = (_merged([singles[index] for index in group]) for group in groups)
    return [example for example in merged if example.length <= _MOST_JOINED]


def _passages(singles: list[_Example]) -> list[_Example]:
    """Runs of up to three neighbouring sentences, so that mBART's noise has sentences to permute."""
    passages: list[_Example] = []
    for single in singles:
        if passages and len(passages[-1].targets) < 3 and passages[-1].length + single.length <= _MOST_JOINED:
            passages[-1] = _merged([passages[-1], single])
        else:
            passages.append(single)
    return passages
