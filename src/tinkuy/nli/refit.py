"""A model's last layer: its starting weights, and refitting them on labelled examples."""

from collections.abc import Sequence

import numpy as np

from tinkuy.nli import logistic
from tinkuy.nli.cues.model import shipped_weights
from tinkuy.nli.examples import LABELS, Example, labels_of
from tinkuy.nli.model import Measures, NliModel
from tinkuy.progress import as_job

# On rough translations an encoder is overconfident, and biased towards neutral. Its weight beside the cues, and its
# mean centred log-probabilities on such text, were measured on AmericasNLI dev.
ENCODER_WEIGHT = 0.15
USUAL_VERDICT = (-0.35, 0.6, -0.25)
# Used alone, it is also overconfident in a new language. This scale was chosen on JamPatoisNLI's validation pairs.
_TRUST_IN_VERDICT = 0.5
_NGRAM_SCALE = 1.5


def starting_weights(model: NliModel) -> np.ndarray:
    """[cue features + encoder's verdict + 1, labels]"""
    verdict = np.eye(len(LABELS) + 1, len(LABELS))
    if model.cues is None:
        return verdict
    cues = shipped_weights("learned" if model.cues.is_learned else "listed").weights
    if model.encoder is None:
        return cues
    biases = cues[-1] - ENCODER_WEIGHT * np.array(USUAL_VERDICT)
    return np.vstack([cues[:-1], ENCODER_WEIGHT * verdict[:-1], biases])


def refitted(
    start: np.ndarray,
    measures: Measures,
    examples: Sequence[Example],
    dev: tuple[Measures, Sequence[Example]] | None = None,
) -> tuple[np.ndarray, float]:
    """The refitted weights, which also cover the states, and the strength of their L2 penalty towards `start`.

    That strength is chosen by cross-validation, with `dev` as a further held-out set if it is given.
    """
    fixed, labels = len(start) - 1, labels_of(examples)
    features = measures.features(with_states=True)
    # An encoder's states are standardised. Few examples give poor variances, so each is averaged with their mean.
    centre, variance = features.mean(0), features.var(0)
    scale = np.sqrt((variance + variance[fixed:].sum() / max(len(variance) - fixed, 1)) / 2)
    scale = scale if measures.verdict.shape[1] else np.full_like(scale, _NGRAM_SCALE)
    centre[:fixed], scale[:fixed], scale[scale < 1e-6] = 0, 1, 1
    start = start if measures.cues.shape[1] else _TRUST_IN_VERDICT * start
    start = np.insert(start, [fixed] * (features.shape[1] - fixed), 0, axis=0)
    features -= centre  # In place, since it may fill gigabytes.
    features /= scale
    regression = logistic.Regression(features, labels, start)
    fold = logistic.folds([example.premise for example in examples])

    def held_out_loss(strength: float) -> float:
        loss = 0.0
        if len(labels) >= logistic.ENOUGH_TO_FOLD:
            loss += logistic.log_loss(regression.held_out(strength, fold), labels)
        if dev:
            dev_measures, dev_examples = dev
            weights, held = regression.fit(strength), dev_measures.features(with_states=True)
            loss += logistic.log_loss(
                logistic.log_probabilities((held - centre) / scale, weights), labels_of(dev_examples)
            )
        return loss

    strength = min(as_job("Fitting", logistic.STRENGTHS), key=held_out_loss)
    weights = regression.fit(strength)
    slopes = weights[:-1] / scale[:, None]
    return np.vstack([slopes, weights[-1] - centre @ slopes]), strength
