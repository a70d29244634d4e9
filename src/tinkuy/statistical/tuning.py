"""Minimum-risk tuning of the feature weights for chrF++ and BLEU, with a limit on length, by natural gradient steps.

Each iteration samples translations, regresses their contributions to the score on their features, and takes a step of
bounded size along that regression. Unlike a full fit to n-best lists, as in MERT, it cannot move the weights to where
the lists no longer hold the model's best translations.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from math import ceil
from typing import NamedTuple

import numpy as np

from tinkuy.metrics.chrf import LETTER_ORDERS, MAX_LENGTH_RATIO, objective, reference_matches
from tinkuy.ragged import Ragged, starts_of
from tinkuy.statistical.decoder.features import COPIED_UNKNOWN, TUNED_FEATURES

# Each iteration's step size, as a share of the weights' norm.
_STEP_SIZES = (0.4, 0.4, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 0.15, 0.15, 0.1, 0.1, 0.1, 0.05)
_STEPS_NEAR, _STEPS_AGAIN = 10, 6  # the last ones, for a tuning set like the corpus and for weights already tuned
_FINAL_ITERATIONS = 2  # These use the whole tuning set and freeze the sparse weights, so that the length converges.
_MINIBATCH_SIZE = 250
_LENGTH_DAMPING = 0.45  # The best translation's length moves about twice as much as the samples' mean predicts.
_SPARSE_DAMPING = 2.5
_PRIOR_STRENGTH = 4.0  # of the regulariser towards the starting weights, which a large tuning set outweighs
_COPY_BONUSES = (12.0, 8.0, 5.0, 2.5)
_ACCEPTABLE_LOSS = 0.012  # about one point of chrF++


class Samples(NamedTuple):
    """Distinct sampled translations. Each sentence's first is the model's best."""

    texts: list[str]
    features: np.ndarray  # [texts, FEATURE_COUNT] the mean over the paths that gave each text
    sparse_features: Ragged  # the ids of those that fire on each text
    counts: np.ndarray  # how often each text was drawn
    starts: np.ndarray  # [sentences + 1]

    @classmethod
    def joined(cls, parts: Sequence["Samples"]) -> "Samples":
        texts, features, sparse, counts, starts = zip(*parts, strict=True)
        sizes = np.concatenate([np.diff(each) for each in starts])
        return cls(
            list(chain(*texts)),
            np.concatenate(features),
            Ragged.joined(sparse),
            np.concatenate(counts),
            starts_of(sizes),
        )


# Takes the weights, the sparse weights and the numbers of some tuning sentences, and samples their translations.
Sampler = Callable[[np.ndarray, np.ndarray, np.ndarray], Samples]


class _ScoredSamples(NamedTuple):
    samples: Samples
    probabilities: np.ndarray  # within each sentence
    gains: np.ndarray  # each sample's contribution to the corpus's score, to first order
    lengths: np.ndarray  # its contribution to the corpus's length ratio
    score: float  # the best translations' score, scaled down if they are longer than MAX_LENGTH_RATIO

    def centred(self, values: np.ndarray) -> np.ndarray:
        """The values minus their expectation over each sentence's samples."""
        means = np.add.reduceat((values.T * self.probabilities).T, self.samples.starts[:-1])
        return values - np.repeat(means, np.diff(self.samples.starts), axis=0)


def tune(
    sample: Sampler,
    references: Sequence[str],
    weights: np.ndarray,
    sparse_weights: np.ndarray,
    is_distant: bool,
    seed: int,
    again: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The tuned weights and sparse weights, or the given ones if tuning does not beat them.

    A tuning set that `is_distant` from the corpus has more to teach, and so gets larger steps.
    """
    if not references:
        return weights, sparse_weights
    initial_weights, initial_sparse_weights = weights, sparse_weights
    steps, sparse_rate = (len(_STEP_SIZES), 1.7) if is_distant else (_STEPS_NEAR, 0.7)
    step_sizes = _STEP_SIZES[-_STEPS_AGAIN:] if again else _STEP_SIZES[-steps:]
    shuffled = np.random.default_rng(seed).permutation(len(references))
    for iteration, step_size in enumerate(step_sizes):
        is_first, is_final = iteration == 0, iteration >= len(step_sizes) - _FINAL_ITERATIONS
        minibatches = 1 if is_first or is_final else ceil(len(references) / _MINIBATCH_SIZE)
        chosen = np.sort(shuffled[iteration % minibatches :: minibatches])
        scored = _score_samples(sample(weights, sparse_weights, chosen), [references[at] for at in chosen])
        if is_first:
            initial_score = scored.score
        prior_gradient = _PRIOR_STRENGTH / len(references) * (initial_weights - weights)
        scored_weights, weights = weights, weights.copy()
        weights[TUNED_FEATURES] += _weight_step(
            scored, weights[TUNED_FEATURES], prior_gradient[TUNED_FEATURES], step_size
        )
        if not is_final:
            sparse_weights = sparse_weights + sparse_rate * _sparse_step(scored, len(sparse_weights))
    if len(references) <= _MINIBATCH_SIZE:  # On so few sentences the last step may overshoot, with none to undo it.
        last = _score_samples(sample(weights, sparse_weights, chosen), list(references))
        weights = weights if last.score > scored.score - _ACCEPTABLE_LOSS else scored_weights
    # If the samples hardly differ, the steps follow noise and can end below where they began.
    if scored.score > initial_score:
        return weights, sparse_weights
    return initial_weights, initial_sparse_weights


def favour_copying_unknown_words(
    translate: Callable[[np.ndarray], list[str]], references: Sequence[str], weights: np.ndarray
) -> np.ndarray:
    """Raise the weight of copying an unknown word by the largest bonus that costs little on the tuning set.

    A sample of the corpus has few unknown words, and most are new forms of known ones, which subwords can translate.
    Text on another topic has many that are not, and with the tuned weight its drafts would lose a third of their words.
    """

    def score(trial: np.ndarray) -> float:
        return objective(*reference_matches(translate(trial), np.arange(len(references) + 1), references)).score

    lowest_acceptable = score(weights) - _ACCEPTABLE_LOSS
    for bonus in _COPY_BONUSES:
        trial = weights.copy()
        trial[COPIED_UNKNOWN] += bonus
        if score(trial) >= lowest_acceptable:
            return trial
    return weights


def _sparse_step(scored: _ScoredSamples, feature_count: int) -> np.ndarray:
    """Regress on each sparse feature, separately, the part of the gain that length does not explain."""
    from scipy.sparse import csr_array  # slow to import, and translating never needs it

    samples, probabilities = scored.samples, scored.probabilities
    sentences = len(samples.starts) - 1
    gains, lengths = scored.centred(scored.gains), scored.centred(scored.lengths)
    gains -= lengths * (probabilities * gains * lengths).sum() / ((probabilities * lengths**2).sum() + 1e-18)
    gains /= np.sqrt((probabilities * gains**2).sum() / sentences + 1e-12)

    fired = samples.sparse_features
    used = np.flatnonzero(np.bincount(fired.values))
    column_of = np.zeros(feature_count, np.int32)
    column_of[used] = np.arange(len(used))
    columns = column_of[fired.values]
    counts = csr_array((np.ones(len(columns)), columns, fired.starts.copy()), (len(gains), len(used)))
    counts.sum_duplicates()
    means = csr_array((probabilities, np.arange(len(gains)), samples.starts), (sentences, len(gains))) @ counts
    variances = probabilities @ counts.power(2) - means.power(2).sum(axis=0)
    step = np.zeros(feature_count, np.float32)
    step[used] = ((probabilities * gains) @ counts) / (variances + _SPARSE_DAMPING)
    return step


def _weight_step(
    scored: _ScoredSamples, weights: np.ndarray, prior_gradient: np.ndarray, step_size: float
) -> np.ndarray:
    """A step that raises the expected score at constant length, plus one that corrects the length."""
    samples = scored.samples
    sentences, best = len(samples.starts) - 1, samples.starts[:-1]
    features = scored.centred(samples.features[:, TUNED_FEATURES])
    weighted = features.T * scored.probabilities
    # einsum stays on this thread, where a matrix product would start BLAS's own.
    fisher = np.einsum("ij,jk->ik", weighted, features) / sentences + 0.02 * np.eye(len(weights))
    score_gradient = np.einsum("ij,j->i", weighted, scored.gains) + prior_gradient
    length_gradient = np.einsum("ij,j->i", weighted, scored.lengths)
    squared_norm = weights @ fisher @ weights

    def natural(gradient: np.ndarray) -> np.ndarray:
        # Project out the weights' own direction. Scaling them up always lowers the risk, but makes all samples alike.
        return np.linalg.solve(fisher, gradient) - weights * (weights @ gradient) / squared_norm

    def scaled(direction: np.ndarray, size: float) -> np.ndarray:
        shrinkage = sentences / (sentences + 30)  # Few sentences give a noisy gradient.
        return direction * size * shrinkage * np.sqrt(squared_norm / (direction @ fisher @ direction + 1e-18))

    better, longer = natural(score_gradient), natural(length_gradient)
    length_per_step = length_gradient @ longer + 1e-12
    better_at_same_length = better - longer * (length_gradient @ better) / length_per_step
    length_change = MAX_LENGTH_RATIO - scored.lengths[best].sum()
    if length_gradient @ better <= 0:  # Lengthen up to the limit only if that raises the score.
        length_change = min(length_change, 0)
    largest_change = abs(length_gradient @ scaled(longer, 0.5))
    length_change = np.clip(_LENGTH_DAMPING * length_change, -largest_change, largest_change)
    return scaled(better_at_same_length, step_size) + longer * length_change / length_per_step


def _score_samples(samples: Samples, references: list[str]) -> _ScoredSamples:
    best = samples.starts[:-1]
    draws = np.add.reduceat(samples.counts, best, dtype=np.float64)
    probabilities = samples.counts / np.repeat(draws, np.diff(samples.starts))
    matched, total, reference_total = reference_matches(samples.texts, samples.starts, references)
    score, per_match, per_ngram = objective(matched[best], total[best], reference_total)
    gains = 100 * (matched * per_match + total * per_ngram).sum(axis=1)
    letters, words = 0, LETTER_ORDERS  # the columns that count single letters and single words
    lengths = (total[:, letters] + total[:, words]) / (reference_total[letters] + reference_total[words])
    length_penalty = min(1, MAX_LENGTH_RATIO / max(lengths[best].sum(), 1e-9))
    return _ScoredSamples(samples, probabilities, gains, lengths, float(score * length_penalty))
