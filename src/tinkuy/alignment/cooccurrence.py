"""Numbering the word pairs that co-occur in a corpus, so that alignment models need no hash table."""

from typing import NamedTuple

import numpy as np

from tinkuy.kernels import kernel, step
from tinkuy.ragged import Ragged, starts_of


class CooccurrenceIndex(NamedTuple):
    """A word pair is a source word and a target word that share a sentence. Models keep one parameter for each.

    A cell is a possible link. Target token t of a sentence with n source words has n + 1 cells from `first_cell[t]`.
    The last is for the NULL word, which has the source id `null`.

    A dense index numbers every two words, as `target * (null + 1) + source`. Its last three arrays are empty.
    """

    source: Ragged
    target: Ragged
    first_cell: np.ndarray  # [target tokens + 1]
    word_pairs: np.ndarray  # [cells], unsigned so that indexing by it needs no test for negative indices
    pair_source: np.ndarray  # [word pairs]
    pair_target: np.ndarray  # [word pairs], ascending
    null: int

    @classmethod
    def of(cls, source: Ragged, target: Ragged) -> "CooccurrenceIndex":
        dense = cls.dense(source, target)
        first_cell, null = dense.first_cell, dense.null
        word_pairs = np.empty(first_cell[-1], np.uint32)
        # Pages that are never written take no memory, so room for the worst case is free.
        room = min(len(word_pairs), dense.pair_count)
        sentence_of = np.repeat(np.arange(len(target.starts) - 1, dtype=np.int32), target.lengths())
        index = cls(source, target, first_cell, word_pairs, np.empty(room, np.int32), np.empty(room, np.int32), null)
        used = _number_word_pairs(index, np.argsort(target.values, kind="stable"), sentence_of, np.full(null + 1, -1))
        return index._replace(pair_source=index.pair_source[:used].copy(), pair_target=index.pair_target[:used].copy())

    @classmethod
    def dense(cls, source: Ragged, target: Ragged) -> "CooccurrenceIndex":
        first_cell = starts_of(np.repeat(source.lengths() + 1, target.lengths()))
        null, nothing = int(source.values.max(initial=0)) + 1, np.empty(0, np.int32)
        return cls(source, target, first_cell, np.empty(0, np.uint32), nothing, nothing, null)

    @classmethod
    def smallest(cls, source: Ragged, target: Ragged) -> "CooccurrenceIndex":
        """A long text in few subwords has more cells than there could be pairs."""
        dense = cls.dense(source, target)
        return dense if dense.pair_count < dense.first_cell[-1] else cls.of(source, target)

    @property
    def pair_count(self) -> int:
        return len(self.pair_source) or (self.null + 1) * (int(self.target.values.max(initial=0)) + 1)

    def linked(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The word pair and the source word of each target token's link to a position, which may be NULL's."""
        if len(self.word_pairs):
            pairs = self.word_pairs[self.first_cell[:-1] + positions]
            return pairs, self.pair_source[pairs]
        ended = np.insert(self.source.values, self.source.starts[1:], self.null)
        words = ended[np.repeat(starts_of(self.source.lengths() + 1)[:-1], self.target.lengths()) + positions]
        return self.target.values * (self.null + 1) + words, words

    def pairs_of(self, source_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The word pairs that join each target word to its entry in `source_of`, and their source words."""
        if len(self.word_pairs):
            pairs = np.flatnonzero(source_of[self.pair_target] == self.pair_source)
            return pairs, self.pair_source[pairs]
        targets = np.flatnonzero(np.bincount(self.target.values))
        targets = targets[(source_of[targets] >= 0) & (source_of[targets] < self.null)]
        return targets * (self.null + 1) + source_of[targets], source_of[targets]


@step
def number_dense_cells(index: CooccurrenceIndex, token: int, source_words: np.ndarray, word_pairs: np.ndarray) -> None:
    """Write the word pair of each of a target token's cells."""
    first = index.target.values[token] * (index.null + 1)
    for position in range(np.uint64(len(source_words))):
        word_pairs[position] = first + source_words[position]
    word_pairs[len(source_words)] = first + index.null


@kernel
def _number_word_pairs(
    index: CooccurrenceIndex, tokens_by_word: np.ndarray, sentence_of: np.ndarray, latest_pair: np.ndarray
) -> int:
    """Fill the index, and return the number of word pairs.

    Each target word's tokens are visited together, so that its pairs get adjacent numbers and share cache lines.
    """
    used = first_pair_of_word = 0
    target_word = -1
    for token in tokens_by_word:
        if index.target.values[token] != target_word:
            target_word, first_pair_of_word = index.target.values[token], used
        begin, end = index.source.starts[sentence_of[token]], index.source.starts[sentence_of[token] + 1]
        for position in range(begin, end + 1):
            source_word = index.source.values[position] if position < end else index.null
            if latest_pair[source_word] < first_pair_of_word:
                latest_pair[source_word] = used
                index.pair_source[used], index.pair_target[used] = source_word, target_word
                used += 1
            index.word_pairs[index.first_cell[token] + position - begin] = latest_pair[source_word]
    return used
