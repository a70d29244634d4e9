"""Texts as vectors of the letter n-grams in their words, which suits words of any length and script."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from tinkuy.ragged import Ragged

_GRAM = 4


def count_matrix(rows: Ragged, columns: int) -> csr_array:
    return csr_array((np.ones(len(rows.values), np.float32), rows.values, rows.starts), (len(rows.starts) - 1, columns))


def gram_counts(texts: Sequence[str]) -> csr_array:
    """[texts, n-grams]"""
    words: dict[str, int] = {}
    grams: dict[str, int] = {}
    by_text = Ragged.of_rows([[words.setdefault(word, len(words)) for word in text.lower().split()] for text in texts])
    padded = (f" {word.strip('.,;:?!¿¡')} " for word in words)
    by_word = Ragged.of_rows(
        [
            [grams.setdefault(word[at : at + _GRAM], len(grams)) for at in range(max(len(word) - _GRAM, 0) + 1)]
            for word in padded
        ]
    )
    return count_matrix(by_text, len(words)) @ count_matrix(by_word, len(grams))


def unit_vectors(counts: csr_array) -> csr_array:
    """TF-IDF weights, with each row of length 1."""
    weighted = counts.copy()
    rarity = np.log((counts.shape[0] + 1) / (np.bincount(counts.indices) + 0.5)).astype(np.float32)
    weighted.data = np.sqrt(counts.data) * rarity[counts.indices]
    return diags_array(1 / np.sqrt(weighted.power(2).sum(axis=1) + 1e-9)) @ weighted


def similar_pairs(texts: Sequence[str], least: float) -> list[tuple[int, int]]:
    """Each text with its two most similar others, where their cosine is at least `least`."""
    vectors = unit_vectors(gram_counts(texts))
    cosines = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, 0)
    closest = np.argsort(-cosines, axis=1, kind="stable")[:, :2]
    return [(one, int(other)) for one, others in enumerate(closest) for other in others if cosines[one, other] >= least]


def nearest(queries: Sequence[str], pool: Sequence[str]) -> list[int]:
    """For each query, the index of the most similar text in the pool."""
    vectors = unit_vectors(gram_counts([*queries, *pool]))
    by_gram, block = vectors[len(queries) :].T.tocsr(), 5_000_000 // len(pool) + 1
    blocks = (vectors[start : min(start + block, len(queries))] for start in range(0, len(queries), block))
    return [int(best) for some in blocks for best in (some @ by_gram).toarray().argmax(axis=1)]
