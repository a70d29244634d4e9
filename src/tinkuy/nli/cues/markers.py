"""How a language marks each cue: the character n-grams that go with the cue's words in parallel text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csc_array, csr_array
from scipy.special import expit, xlogy

from tinkuy.nli.cues.bags import Bags, ngrams_of, present
from tinkuy.nli.cues.words import NEGATION, CueWords
from tinkuy.nli.logistic import one_thread
from tinkuy.progress import as_job

_CANDIDATES = 40
_CANDIDATES_FOR_NEGATION = 200  # It is frequent, and often an affix with many forms.
_LEAST_EVIDENCE = 5.0  # a log-likelihood ratio, near p = 0.002
_L1, _L2 = 2.0, 0.5
_USUAL_LETTERS = 40
_NEVER = -20.0


@dataclass(frozen=True)
class Markers:
    """For each cue, a logistic regression on a sentence's n-grams and length."""

    weights: dict[str, dict[str, float]]  # by cue, then by n-gram
    per_length: list[float]
    biases: list[float]

    @classmethod
    @one_thread
    def learn(cls, known: Bags, new: Bags, cue_words: CueWords) -> "Markers":
        """`known` and `new` are the two sides of the parallel text."""
        recurring = np.flatnonzero(new.sentence_counts >= 3)
        ngrams, counts = new.ngrams[:, recurring], new.sentence_counts[recurring]
        by_column, length = ngrams.tocsc(), _log_length(new)
        markers = cls({}, [], [])
        for cue, has_cue in zip(as_job("Learning cues", cue_words.cues), cue_words.detect(known).T, strict=True):
            together = np.bincount(ngrams[np.flatnonzero(has_cue)].indices, minlength=len(recurring))
            chosen = _candidates(together, counts, has_cue, cue in (NEGATION, "not"))
            *weights, per_length, bias = _regression(by_column[:, chosen], together[chosen], length, has_cue)
            names = (new.ngram_names[number] for number in recurring[chosen])
            markers.weights[cue] = {name: weight for name, weight in zip(names, weights, strict=True) if weight > 0.05}
            markers.per_length.append(per_length)
            markers.biases.append(bias)
        return markers

    @property
    def cues(self) -> list[str]:
        return list(self.weights)

    def detect(self, bags: Bags) -> np.ndarray:
        """[sentences, cues]: the probability that a sentence's translation would have the cue's words."""
        numbers, table = self._table
        found = [(at, numbers[name]) for at, name in enumerate(bags.ngram_names) if name in numbers]
        columns, rows = np.array(found, int).reshape(-1, 2).T
        evidence = present(bags.words @ bags.word_ngrams[:, columns]) @ table[rows]
        return expit(evidence + np.outer(_log_length(bags), self.per_length) + self.biases)

    def by_word(self, vocabulary: list[str]) -> csr_array:
        """[words, cues]: how strongly each word marks each cue."""
        numbers, table = self._table
        rows = [table[[numbers[name] for name in ngrams_of(word) if name in numbers]].sum(0) for word in vocabulary]
        return csr_array(np.reshape(rows, (len(vocabulary), len(self.weights))))

    @cached_property
    def _table(self) -> tuple[dict[str, int], np.ndarray]:
        names = dict.fromkeys(name for weights in self.weights.values() for name in weights)
        numbers = {name: number for number, name in enumerate(names)}
        table = np.zeros((len(numbers), len(self.weights)))
        for cue, weights in enumerate(self.weights.values()):
            table[[numbers[name] for name in weights], cue] = list(weights.values())
        return numbers, table


def _log_length(bags: Bags) -> np.ndarray:
    return np.log(np.maximum(bags.letters, 1) / _USUAL_LETTERS)


def _candidates(together: np.ndarray, counts: np.ndarray, has_cue: np.ndarray, is_negation: bool) -> np.ndarray:
    """The n-grams most surely associated with a cue, by the log-likelihood ratio (Dunning 1993)."""

    def log_likelihood(hits: np.ndarray, trials: np.ndarray | int) -> np.ndarray:
        rate = hits / np.maximum(trials, 1)
        return xlogy(hits, rate) + xlogy(trials - hits, 1 - rate)

    sentences, with_cue = len(has_cue), has_cue.sum()
    likely = np.flatnonzero((together >= 2) & (together * sentences > (2 - has_cue.mean()) * with_cue * counts))
    hits, trials = together[likely], counts[likely]
    ratio = log_likelihood(hits, trials) + log_likelihood(with_cue - hits, sentences - trials)
    ratio -= log_likelihood(with_cue, sentences)
    best = np.argsort(-ratio, kind="stable")[: _CANDIDATES_FOR_NEGATION if is_negation else _CANDIDATES]
    return likely[best[ratio[best] > _LEAST_EVIDENCE]]


def _regression(ngrams: csc_array, together: np.ndarray, length: np.ndarray, has_cue: np.ndarray) -> list[float]:
    """Sparse non-negative weights for the n-grams, then the weight of the length, then the bias."""
    if not len(together):
        return [0.0, _NEVER]
    by_ngram, with_cue = ngrams.T, has_cue.sum()
    scale = np.sqrt([*together, with_cue, with_cue])  # preconditions the search, so that few steps are needed

    def loss_and_gradient(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        values = scaled / scale
        weights = values[:-2]
        logits = ngrams @ weights + values[-2] * length + values[-1]
        chance = expit(logits)
        errors = chance - has_cue
        loss = ((1 - has_cue) * logits - np.log(chance + 1e-300)).sum() + (weights * (_L1 + _L2 / 2 * weights)).sum()
        return loss, np.append(by_ngram @ errors + _L1 + _L2 * weights, [(errors * length).sum(), errors.sum()]) / scale

    start = np.append(np.zeros(len(together) + 1), np.log(has_cue.mean())) * scale
    bounds = [(0, None)] * len(together) + [(None, None)] * 2
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 30})
    return (best.x / scale).round(3).tolist()
