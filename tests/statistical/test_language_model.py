import random
from collections import Counter

import numpy as np
import pytest
from language_model_queries import last_probability

from tinkuy.ragged import Ragged
from tinkuy.statistical.language_model import LanguageModel, estimate
from tinkuy.text.subwords import END, START

VOCABULARY = 9
PIECES = [piece for piece in range(VOCABULARY) if piece != START]


def corpus(size, seed=0):
    chance = random.Random(seed)
    return [chance.choices(range(3, 8), [8, 4, 2, 1, 1], k=chance.randint(1, 7)) for _ in range(size)]


def model_of(sentences, weights=None, **options):
    weights = np.ones(len(sentences)) if weights is None else weights
    return LanguageModel.of(estimate(Ragged.of_rows(sentences), weights, VOCABULARY, **options))


def textbook_kneser_ney(sentences, order):
    """Chen and Goodman's equations on dictionaries, with the same guards on the discounts."""
    padded = [(START, *sentence, END) for sentence in sentences]
    raw = Counter(s[end - n : end] for s in padded for n in range(1, order + 1) for end in range(max(n, 2), len(s) + 1))
    counts = {
        gram: count if len(gram) == order or gram[0] == START else sum(other[1:] == gram for other in raw)
        for gram, count in raw.items()
    }

    def discount(gram):
        seen = Counter(count for other, count in counts.items() if len(other) == len(gram))
        n = [None, seen[1] + 2, seen[2] + 1, seen[3] + 0.6, seen[4] + 0.4]
        k = min(counts[gram], 3)
        return min(max(k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k], 0.1), [None, 0.95, 1.9, 2.8][k])

    def probability(gram):
        lower = probability(gram[1:]) if len(gram) > 1 else 1 / len(PIECES)
        siblings = [other for other in counts if other[:-1] == gram[:-1]]
        if not siblings:
            return lower
        own = counts[gram] - discount(gram) if gram in counts else 0
        return (own + sum(map(discount, siblings)) * lower) / sum(counts[other] for other in siblings)

    return lambda pieces: probability((START, *pieces)[-order:])


@pytest.mark.parametrize(("size", "order"), [(1, 3), (8, 4), (60, 2), (60, 4)])
def test_probabilities_match_the_textbook(size, order):
    sentences = corpus(size)
    model, expected = model_of(sentences, order=order, pruned_from=9), textbook_kneser_ney(sentences, order)
    for history in corpus(12, seed=1):
        for pieces in (history, [*history, END], [*history, 8]):
            assert last_probability(model, np.array(pieces)) == pytest.approx(expected(pieces), rel=1e-4)


@pytest.mark.parametrize("size", [1, 3, 200])
def test_a_pruned_and_weighted_model_sums_to_one(size):
    model = model_of(corpus(size), np.random.default_rng(0).uniform(0.02, 1, size))
    for history in [[], *corpus(10, seed=2)]:
        assert sum(last_probability(model, np.array([*history, piece])) for piece in PIECES) == pytest.approx(1, 1e-4)


def test_a_light_sentence_counts_for_less():
    model = model_of([[3, 4]] * 5 + [[3, 5]] * 5, np.repeat([1, 0.2], 5))
    assert last_probability(model, np.array([3, 4])) > 4 * last_probability(model, np.array([3, 5]))


def test_a_stored_model_gives_the_same_probabilities():
    model = model_of(corpus(200))
    loaded = LanguageModel.checked(model.stored(), VOCABULARY)
    for pieces in map(np.array, corpus(30, seed=3)):
        assert last_probability(loaded, pieces) == pytest.approx(last_probability(model, pieces), rel=0.01)
