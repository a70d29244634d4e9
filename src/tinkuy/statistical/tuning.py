"""Minimum-risk tuning for corpus chrF++ under a length guard, by natural gradient steps.

Each round samples translations, and regresses their share of the score on their features. A step of bounded size
along that regression cannot overshoot, as a full fit to n-best lists does when the lists miss its new favourites.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tinkuy.metrics.matches import LETTER_ORDERS, LONGEST_RATIO, expected_matches

# Each step's size, as a share of the weights' own. All but the last two look at only a part of the tuning set.
_STRIDES = (0.4, 0.4, 0.3, 0.3, 0.2, 0.15, 0.1, 0.05)
_PART = 250
_PRIOR = 4.0  # the pull back to the starting weights, which a large tuning set outweighs


class Samples(NamedTuple):
    """Distinct sampled translations. Each sentence's first is the model's best."""

    texts: list[str]
    features: np.ndarray  # the mean over the paths that gave each text
    counts: np.ndarray
    starts: np.ndarray  # [sentences + 1]


# From weights and the numbers of some tuning sentences to their samples.
Sample = Callable[[np.ndarray, np.ndarray], Samples]


def tune(sample: Sample, references: Sequence[str], start: np.ndarray, seed: int = 0) -> np.ndarray:
    weights = start
    shuffled = np.random.default_rng(seed).permutation(len(references))
    for number, stride in enumerate(_STRIDES if references else ()):
        parts = -(-len(references) // _PART) if number < len(_STRIDES) - 2 else 1
        chosen = np.sort(shuffled[number % parts :: parts])
        pull = _PRIOR / len(references) * (start - weights)
        weights = weights + _step(sample(weights, chosen), [references[at] for at in chosen], weights, pull, stride)
    return weights


def _step(samples: Samples, references: list[str], weights: np.ndarray, pull: np.ndarray, stride: float) -> np.ndarray:
    sizes, firsts = np.diff(samples.starts), samples.starts[:-1]
    gains, lengths = _shares_of_score(samples, references)
    chances = samples.counts / np.repeat(np.add.reduceat(samples.counts, firsts, dtype=np.float64), sizes)
    features = samples.features - np.repeat(np.add.reduceat(samples.features * chances[:, None], firsts), sizes, axis=0)
    weighted = features.T * chances
    # einsum stays on this thread, where a matrix product would start BLAS's own.
    fisher = np.einsum("ij,jk->ik", weighted, features) / len(sizes) + 0.02 * np.eye(len(weights))
    improving, lengthening = np.einsum("ij,j->i", weighted, gains) + pull, np.einsum("ij,j->i", weighted, lengths)

    # Steps leave the weights' scale alone: sharpening always pays, and would end the variety of the samples.
    scale = weights @ fisher @ weights
    better, longer = (
        np.linalg.solve(fisher, slope) - weights * (weights @ slope) / scale for slope in (improving, lengthening)
    )

    def sized(direction: np.ndarray, size: float) -> np.ndarray:
        trust = len(sizes) / (len(sizes) + 30)
        return direction * size * trust * np.sqrt(scale / (direction @ fisher @ direction + 1e-18))

    longer_rate = lengthening @ longer + 1e-12
    better_at_same_length = better - longer * (lengthening @ better) / longer_rate
    # Length goes up to the guard if the score gains by it, and otherwise to the references' own.
    room = (LONGEST_RATIO if lengthening @ better > 0 else 1.0) - lengths[firsts].sum()
    most = abs(lengthening @ sized(longer, 0.5))
    return sized(better_at_same_length, stride) + longer * np.clip(0.8 * room, -most, most) / longer_rate


def _shares_of_score(samples: Samples, references: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """What each sample adds to the corpus's chrF++, to first order, and to its length ratio."""
    groups = zip(references, samples.starts.tolist(), samples.starts[1:].tolist(), strict=False)
    texts = [text for reference, start, end in groups for text in (reference, *samples.texts[start:end])]
    starts = samples.starts + np.arange(len(samples.starts))
    is_reference = np.zeros(len(texts), np.bool_)
    is_reference[starts[:-1]] = True
    matched, total = expected_matches(texts, starts, is_reference)
    wanted = total[is_reference].sum(axis=0) + 1
    recall, size = (matched / wanted).mean(axis=1), (total / wanted).mean(axis=1)
    # With precision = recall / size, the F-score is 5 * recall / (4 + size).
    gains = 100 * (recall - size * recall[starts[:-1] + 1].sum() / 5)
    lengths = total[:, 0] + total[:, LETTER_ORDERS]
    return gains[~is_reference], lengths[~is_reference] / (lengths[is_reference].sum() + 1)
