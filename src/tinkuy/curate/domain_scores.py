"""Ranking a pool of text: by how well it suits a target text, or by how much it would teach a model."""

import heapq
from collections.abc import Sequence

import numpy as np

from tinkuy.progress import as_job
from tinkuy.text.similarity import gram_counts


def moore_lewis(pool: Sequence[str], like: Sequence[str]) -> np.ndarray:
    """Cross-entropy difference (Moore and Lewis 2010) over character n-grams. Higher is closer to `like`."""
    counts = gram_counts([*pool, *like])
    pool_counts, wanted = counts[: len(pool)], counts[len(pool) :].sum(axis=0)
    general = pool_counts.sum(axis=0) + 0.1
    odds = np.log(0.5 + 0.5 * (wanted / wanted.sum()) / (general / general.sum()))
    # Scores are shrunk towards the pool's mean, so that very short texts do not top the list by chance.
    lengths = pool_counts.sum(axis=1)
    totals = pool_counts @ odds
    return (totals + 20 * totals.sum() / lengths.sum()) / (lengths + 20)


def feature_decay(pool: Sequence[str], known: Sequence[str], like: Sequence[str], top: int) -> list[tuple[int, float]]:
    """Feature decay (Biçici and Yuret 2011): the indices and gains of the texts richest in n-grams new to `known`.

    An n-gram is worth more the commoner it is in `like`, and less for each time that it is known or already chosen.
    """
    counts = gram_counts([*pool, *known, *like])
    seen = counts[len(pool) : len(pool) + len(known)].sum(axis=0).astype(np.float64)
    worth = np.log1p(counts[len(pool) + len(known) :].sum(axis=0))

    def grams(index: int) -> np.ndarray:
        return counts.indices[counts.indptr[index] : counts.indptr[index + 1]]

    def gain(index: int) -> float:
        return float((worth[grams(index)] / (1 + seen[grams(index)]) ** 2).sum() / (len(pool[index]) + 30))

    # Lazy greedy selection: gains only fall, so an old gain is an upper bound and only the best is recomputed.
    queue = [(-gain(index), index) for index in as_job("Ranking", range(len(pool)))]
    heapq.heapify(queue)
    chosen: list[tuple[int, float]] = []
    while queue and len(chosen) < top:
        _, index = heapq.heappop(queue)
        now = gain(index)
        if queue and now < -queue[0][0]:
            heapq.heappush(queue, (-now, index))
        else:
            chosen.append((index, now))
            seen[grams(index)] += 1
    return chosen
