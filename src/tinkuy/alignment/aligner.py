"""Word alignment in both directions, for the phrase table, the corpus audit and the bilingual lexicon."""

from functools import partial

import numpy as np

from tinkuy.alignment.cooccurrence import CooccurrenceIndex
from tinkuy.alignment.hmm import most_frequent_links, sample_alignments
from tinkuy.alignment.symmetrise import Alignment, symmetrise
from tinkuy.kernels import CORES, in_parallel
from tinkuy.ragged import Ragged
from tinkuy.text.indexed import IndexedText

_MOST_PIECES = 1000
_MOST_CHAINS = 4
_CELL_BUDGET = 20_000_000  # for all chains together; a cell is a possible link
_MOST_CELLS = 100_000_000  # in memory at once


def alignable(source: Ragged, target: Ragged) -> np.ndarray:
    """The rows that are short enough, since aligning costs the product of the two lengths."""
    lengths = source.lengths()
    return np.flatnonzero(np.maximum(lengths, target.lengths()[: len(lengths)]) <= _MOST_PIECES)


def align(
    source: IndexedText, target: IndexedText, seed: int = 0, workers: int = CORES, rough: bool = False
) -> Alignment:
    """Align with the HMM in both directions, and symmetrise. A `rough` alignment takes a fraction of the time."""
    directions = [(target, source), (source, target)]
    one_way = partial(_align_one_way, seed=seed, rough=rough, workers=max(workers // 2, 1))
    of_source, of_target = in_parallel(lambda sides: one_way(*sides), directions, workers)
    return symmetrise(Alignment(source.sentences, target.sentences, of_source, of_target))


def _align_one_way(source: IndexedText, target: IndexedText, seed: int, rough: bool, workers: int) -> np.ndarray:
    """For each target token, the source position that it is aligned to."""
    source_ids = {word: number for number, word in enumerate(source.vocabulary) if len(word) > 2}
    identical_words = np.array([source_ids.get(word, -1) for word in target.vocabulary], np.int32)
    lengths = target.sentences.lengths()
    # A large corpus is aligned in parts. Each still has tens of thousands of pairs, which is enough to learn from.
    parts = int(lengths @ source.sentences.lengths()) // _MOST_CELLS + 1
    part_of = np.arange(len(lengths), dtype=np.int32) % parts
    links = np.empty(len(target.sentences.values), np.int16)
    for part in range(parts):
        rows = np.flatnonzero(part_of == part)
        index = CooccurrenceIndex.smallest(source.sentences.take(rows), target.sentences.take(rows))
        links[np.repeat(part_of == part, lengths)] = _voted_links(index, identical_words, seed, rough, workers)
        del index  # so that two parts are never in memory together
    return links


def _voted_links(
    index: CooccurrenceIndex, identical_words: np.ndarray, seed: int, rough: bool, workers: int
) -> np.ndarray:
    # A sweep learns more from a large corpus, which therefore needs fewer. On a small corpus a Markov chain
    # stays near its starting point, so several independent chains vote.
    sweeps = int(np.clip(1000 / np.sqrt(len(index.source.starts)), 7, 30))
    chains = int(np.clip(_CELL_BUDGET / (index.first_cell[-1] + 1), 1, _MOST_CHAINS))
    if rough:
        sweeps, chains = max(sweeps // 2, 7), 1
    kept = min(sweeps - 2, 16 // chains)
    drawn = in_parallel(
        lambda chain: sample_alignments(index, sweeps, kept, [seed, chain], identical_words), range(chains), workers
    )
    samples = np.concatenate(list(drawn))
    links = np.empty(samples.shape[1], np.int16)
    most_frequent_links(samples, links)
    return links
