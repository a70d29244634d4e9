"""The one aligner: it feeds the phrase table, the corpus audit and the bilingual lexicon."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tinkuy.align.grid import build_grid
from tinkuy.align.hmm import most_frequent_links, sample_alignments
from tinkuy.align.symmetrise import Alignment, symmetrise
from tinkuy.kernels import in_parallel
from tinkuy.ragged import Ragged


class Numbered(NamedTuple):
    """Sentences as ids into a vocabulary."""

    sentences: Ragged
    vocabulary: list[str]

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> "Numbered":
        ids: dict[str, int] = {}
        rows = [[ids.setdefault(word, len(ids)) for word in sentence] for sentence in sentences]
        return cls(Ragged.of_rows(rows), list(ids))


def sample_both_ways(source: Numbered, target: Numbered, seed: int = 0, workers: int = 2) -> list[np.ndarray]:
    """Samples of the source tokens' links, and of the target tokens'."""
    # Each sweep learns from more sentences in a large corpus, which therefore needs fewer.
    sweeps = int(np.clip(3000 / np.sqrt(len(source.sentences.starts)), 10, 100))

    def one_way(sides: tuple[Numbered, Numbered]) -> np.ndarray:
        given, choosing = sides
        ids = {word: number for number, word in enumerate(given.vocabulary) if len(word) > 2}
        twins = np.array([ids.get(word, -1) for word in choosing.vocabulary])
        grid = build_grid(given.sentences, choosing.sentences)
        return sample_alignments(grid, sweeps, min(sweeps // 2, 16), seed, twins)

    return list(in_parallel(one_way, [(target, source), (source, target)], workers))


def align(source: Numbered, target: Numbered, seed: int = 0, workers: int = 2) -> Alignment:
    """Align with the HMM in both directions, and symmetrise."""
    samples = sample_both_ways(source, target, seed, workers)
    links = [np.empty(side.shape[1], np.int16) for side in samples]
    for side, chosen in zip(samples, links, strict=True):
        most_frequent_links(side, chosen)
    return symmetrise(Alignment(source.sentences, target.sentences, *links))
