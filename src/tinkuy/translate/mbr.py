"""Minimum Bayes risk (MBR) decoding (Kumar and Byrne 2004), with chrF++ as the utility."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tinkuy.engine import Candidates
from tinkuy.metrics.chrf import MAX_LENGTH_RATIO, expected_matches, objective, reference_matches
from tinkuy.ragged import starts_of
from tinkuy.translate.reranking import Choice

CANDIDATES = 20  # from each engine
_ORDER_WEIGHTS = np.array([1, 1, 1, 1, 1, 1, 2, 2, 1.5, 1.5], np.float32) / 13  # of letter and then word n-grams


@dataclass(frozen=True)
class MbrReranker:
    beta: float = 1.0  # A larger beta weighs recall more, and so prefers longer candidates.
    votes: tuple[float, ...] = ()  # each engine's weight, if they are not equal
    candidate_count: int = CANDIDATES

    def rerank(self, by_engine: Sequence[Sequence[Candidates]]) -> list[Choice]:
        return MbrPool(by_engine, self.votes).choose(self.beta)


class MbrPool:
    """The pooled candidates of several engines for a batch of sentences."""

    def __init__(self, by_engine: Sequence[Sequence[Candidates]], votes: Sequence[float] = ()) -> None:
        votes = votes or [1] * len(by_engine)
        self._by_sentence = list(zip(*by_engine, strict=True))
        lists = [candidates for engines in self._by_sentence for candidates in engines]
        sizes = [len(candidates.texts) for candidates in lists]
        starts = starts_of(sizes)
        scores = np.concatenate([candidates.scores for candidates in lists])
        chances = np.exp(scores - np.repeat(scores[starts[:-1]], sizes))
        shares = np.resize(votes, len(lists)) / sum(votes)
        chances *= np.repeat(shares / np.add.reduceat(chances, starts[:-1]), sizes)

        self._texts = [text for candidates in lists for text in candidates.texts]
        self._starts = starts[:: len(by_engine)]
        matched, total = expected_matches(self._texts, self._starts, chances)
        expected_total = np.add.reduceat(total * chances[:, None], self._starts[:-1])
        self._precision = (matched / total.clip(1) * _ORDER_WEIGHTS).sum(axis=1)
        self._recall = (
            matched / np.repeat(expected_total.clip(1), np.diff(self._starts), axis=0) * _ORDER_WEIGHTS
        ).sum(axis=1)

    def choose(self, beta: float) -> list[Choice]:
        """Each sentence's candidate with the highest expected chrF++."""
        winners, ranks = [], self._best(beta)
        agreements = ((self._precision + self._recall)[self._starts[:-1] + ranks] / 2).tolist()
        for engines, rank, agreement in zip(self._by_sentence, ranks, agreements, strict=True):
            for candidates in engines:
                if rank < len(candidates.texts):
                    winners.append(Choice(candidates, rank, agreement))
                    break
                rank -= len(candidates.texts)
        return winners

    def tune_beta(self, references: Sequence[str], tuned_on: bool = True) -> float:
        """The beta that scores best within the length guard.

        If the engines were `tuned_on` these pairs, they are overfitted to them, and on new text a little more recall is
        worth having. Then it is the largest that scores about as well.
        """
        matched, total, wanted = reference_matches(self._texts, self._starts, references)
        lengths, allowed = np.array(list(map(len, self._texts))), MAX_LENGTH_RATIO * sum(map(len, references))

        choices = {float(beta): self._starts[:-1] + self._best(beta) for beta in np.geomspace(0.5, 2, 13)}
        scores = {
            beta: objective(matched[chosen], total[chosen], wanted).score
            for beta, chosen in choices.items()
            if lengths[chosen].sum() <= allowed
        }
        enough = max(scores.values(), default=0) - (0.001 if tuned_on else 0)
        return max((beta for beta in scores if scores[beta] >= enough), default=0.5)

    def _best(self, beta: float) -> list[int]:
        utility = self._precision * self._recall / (beta**2 * self._precision + self._recall + 1e-9)
        return [int(utility[start:end].argmax()) for start, end in pairwise(self._starts.tolist())]
