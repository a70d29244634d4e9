"""Multinomial logistic regression that starts from weights already learned, and leaves them only as far as it pays."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

# The first is used where there are too few examples to choose.
STRENGTHS = (300.0, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0, 10_000.0)
ENOUGH_TO_FOLD = 30
_FOLDS = 5

# L-BFGS makes many tiny BLAS calls. Sharing those between threads makes it several times slower on a busy machine.
one_thread = threadpool_limits.wrap(1, "blas")


def log_probabilities(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`features` is [examples, features], and `weights` is [features + 1, classes] with the biases last."""
    return log_softmax(features @ weights[:-1] + weights[-1], axis=1)


def log_loss(log_probabilities: np.ndarray, labels: np.ndarray) -> float:
    return -float(log_probabilities[np.arange(len(labels)), labels].sum())


@one_thread
def fit(features: np.ndarray, labels: np.ndarray, start: np.ndarray, strength: float) -> np.ndarray:
    """Minimise the log loss plus `strength / 2` times the squared distance from `start`."""
    inputs = np.column_stack([features, np.ones(len(features))])
    start_logits, truth = inputs @ start, np.eye(start.shape[1])[labels]
    # The change lies in the span of the examples. In that basis, rescaled, the problem is small and well conditioned.
    left, scales, right = np.linalg.svd(inputs, full_matrices=False)
    stretch = 1 / np.sqrt(scales**2 / 4 + strength)
    basis = left * scales * stretch

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(-1, start.shape[1])
        scores, pull = log_softmax(start_logits + basis @ change, axis=1), strength * stretch[:, None] ** 2 * change
        gradient = basis.T @ (np.exp(scores) - truth) + pull
        return log_loss(scores, labels) + (pull * change).sum() / 2, gradient.ravel()

    best = minimize(loss_and_gradient, np.zeros(len(scales) * start.shape[1]), jac=True, method="L-BFGS-B").x
    return start + right.T @ (stretch[:, None] * best.reshape(-1, start.shape[1]))


def folds(groups: Sequence[str]) -> np.ndarray:
    """A fold for each example. Examples in one group, such as those with one premise, share their fold."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) % _FOLDS for group in groups])


def held_out(
    features: np.ndarray, labels: np.ndarray, start: np.ndarray, strength: float, fold: np.ndarray
) -> np.ndarray:
    """Each example's log-probabilities under weights fitted without its fold."""
    scores = log_probabilities(features, start)
    for held in (fold == number for number in np.unique(fold)):
        if not held.all():
            scores[held] = log_probabilities(features[held], fit(features[~held], labels[~held], start, strength))
    return scores
