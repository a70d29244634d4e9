"""Sentences as sparse bags of words and of character n-grams."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tinkuy.text.letters import bare_word
from tinkuy.text.similarity import incidence
from tinkuy.text.words import words_of

_SIZES = range(2, 7)


def bare_words(text: str) -> list[str]:
    """Words without case or diacritics, which writers of a young orthography mark least consistently."""
    return [bare_word(word) for word in words_of(text)]


def ngrams_of(word: str) -> list[str]:
    """The word and its character n-grams. `<` and `>` mark its edges, so that prefixes and suffixes are distinct."""
    edged = f"<{word}>"
    pieces = [edged[at : at + size] for size in _SIZES for at in range(len(edged) - size + 1)]
    return list(dict.fromkeys([*pieces, edged]))


def present(counts: csr_array) -> csr_array:
    """Turn the counts in a sparse matrix into ones, in place."""
    counts.data[:] = 1
    return counts


class Bags:
    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self.sentences = sentences
        self.words, self.vocabulary = incidence(sentences)  # [sentences, words]
        self.letters = self.words @ np.array([len(word) for word in self.vocabulary], float)

    @cached_property
    def _word_incidence(self) -> tuple[csr_array, list[str]]:
        return incidence(map(ngrams_of, self.vocabulary))

    @property
    def word_ngrams(self) -> csr_array:
        """[words, n-grams]"""
        matrix, _ = self._word_incidence
        return matrix

    @property
    def ngram_names(self) -> list[str]:
        _, names = self._word_incidence
        return names

    @cached_property
    def ngrams(self) -> csr_array:
        """[sentences, n-grams]: whether each sentence has each n-gram."""
        return present(self.words @ self.word_ngrams)

    @cached_property
    def sentence_counts(self) -> np.ndarray:
        """The number of sentences that have each n-gram."""
        return np.bincount(self.ngrams.indices, minlength=len(self.ngram_names))
