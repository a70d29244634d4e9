import math
import random
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
from toy_alignments import indexed_sides, links_of, one_sentence

from tinkuy.alignment import aligner, hmm
from tinkuy.alignment.aligner import align
from tinkuy.alignment.cooccurrence import CooccurrenceIndex
from tinkuy.alignment.ibm import LONGEST_DISTANCE, UNLINKED, train_ibm
from tinkuy.alignment.lexicon import Lexicon
from tinkuy.alignment.symmetrise import symmetrise
from tinkuy.ragged import Ragged
from tinkuy.text.indexed import IndexedText
from tinkuy.text.words import words_of

SOURCES, TARGETS = [[0, 1], [0, 2], [3, 2, 1], [1]], [[5, 6], [7, 5], [8, 7, 6], [6, 5]]


def em_pass_by_enumeration(translation, distance):
    """Sum over every whole alignment of every sentence. Source word 4 is NULL."""
    counts = Counter()
    for source, target in zip(SOURCES, TARGETS, strict=True):
        words, joint = [*source, 4], {}
        for links in product(range(len(words)), repeat=len(target)):
            offsets = [i - math.floor((j + 0.5) * len(source) / len(target)) for j, i in enumerate(links)]
            priors = [
                distance[LONGEST_DISTANCE + offset if i < len(source) else -1]
                for i, offset in zip(links, offsets, strict=True)
            ]
            joint[links] = np.prod(priors) * np.prod([translation[words[i], target[j]] for j, i in enumerate(links)])
        for links, probability in joint.items():
            for j, i in enumerate(links):
                counts[words[i], target[j]] += probability / sum(joint.values())
    return {pair: n / sum(m for other, m in counts.items() if other[0] == pair[0]) for pair, n in counts.items()}


def table_of(index, values):
    return dict(
        zip(zip(index.pair_source.tolist(), index.pair_target.tolist(), strict=True), values.tolist(), strict=True)
    )


def test_model_1_matches_enumeration():
    index, expected = CooccurrenceIndex.of(Ragged.of_rows(SOURCES), Ragged.of_rows(TARGETS)), defaultdict(lambda: 1.0)
    for _ in range(4):
        expected = em_pass_by_enumeration(expected, np.ones(2 * LONGEST_DISTANCE + 2))
    assert table_of(index, train_ibm(index, 4, 0).translation) == pytest.approx(expected, rel=1e-4)


def test_a_pass_of_model_2_matches_enumeration():
    index = CooccurrenceIndex.of(Ragged.of_rows(SOURCES), Ragged.of_rows(TARGETS))
    before, after = train_ibm(index, 3, 1), train_ibm(index, 3, 2)
    assert np.ptp(before.distance) > 0.1
    expected = em_pass_by_enumeration(table_of(index, before.translation), before.distance)
    assert table_of(index, after.translation) == pytest.approx(expected, rel=1e-4)


def test_a_dense_index_gives_the_same_links():
    chance = np.random.default_rng(0)
    source, target = (Ragged.of_rows([chance.integers(9, size=chance.integers(6)) for _ in range(200)]) for _ in "st")
    identical = np.array([3, -1, 0, *[-1] * 6], np.int32)
    sparse, dense = (make(source, target) for make in (CooccurrenceIndex.of, CooccurrenceIndex.smallest))
    assert len(sparse.word_pairs) and not len(dense.word_pairs)
    assert np.array_equal(*(hmm.sample_alignments(index, 6, 2, [0], identical) for index in (sparse, dense)))


def test_the_sampler_visits_alignments_as_often_as_their_posterior():
    source, target, alpha = [0, 1], [0, 1, 0], hmm.LEXICAL_PRIOR
    index = CooccurrenceIndex.of(Ragged.of_rows([source]), Ragged.of_rows([target]))
    sampler = hmm.new_sampler(index, [0])
    sampler.counts[:] += 1  # as if from other sentences; under the sparse prior alone the chain would hardly move
    sampler.totals[:] += 2
    sampler.jump[:] = [0.05, 0.1, 0.2, 0.3, 0.9, 0.4, 0.15]
    sampler.fertility_ratio[:, :3] = [[2, 0.5, 0.2], [1, 0.7, 0.1]]

    def joint(links):
        weight, position, counts, totals = 1.0, -1, Counter(), Counter()
        for word, link in zip(target, links, strict=True):
            weight *= (counts[link, word] + 1 + alpha) / (totals[link] + 2 + 2 * alpha)
            if link == UNLINKED:
                weight *= hmm.NULL_ODDS
            else:
                weight, position = (
                    weight * sampler.jump[3 + link - position] * sampler.fertility_ratio[link, totals[link]],
                    link,
                )
            counts[link, word] += 1
            totals[link] += 1
        return weight * sampler.jump[3 + len(source) - position]

    posterior = {links: joint(links) for links in product((UNLINKED, 0, 1), repeat=3)}
    visits = Counter()
    for _ in range(8000):
        hmm.sweep(index, sampler)
        visits[tuple(sampler.links.tolist())] += 1
    for links, weight in posterior.items():
        assert visits[links] / 8000 == pytest.approx(weight / sum(posterior.values()), abs=0.02)


def test_the_aligner_recovers_planted_links():
    chance = random.Random(0)
    sources = [chance.sample(range(150), chance.randint(3, 9)) for _ in range(400)]
    targets = [
        [f"t{word}" for word in [*words[1:], words[0]]] + ["particle"] * chance.randint(0, 1) for words in sources
    ]
    source, target = IndexedText.of([[f"s{word}" for word in words] for words in sources]), IndexedText.of(targets)
    alignment = align(source, target)
    right = sum(
        source.vocabulary[source.sentences.values[i]][1:] == target.vocabulary[target.sentences.values[j]][1:]
        for i, j in zip(*alignment.links(), strict=True)
    )
    assert right > 0.98 * len(source.sentences.values)
    assert right > 0.9 * len(alignment.links()[0])


def test_the_lexicon_ranks_the_true_translation_first(toy_pairs):
    lexicon = Lexicon.learn(*([words_of(pair[side]) for pair in toy_pairs[0]] for side in (0, 1)))
    assert next(iter(lexicon.translations("mira"))) == "qhawan"
    assert next(iter(lexicon.flipped().translations("yuraq"))) == "blanco"


def test_symmetrising_grows_from_agreed_links_and_ends_with_lone_ones():
    alignment = symmetrise(one_sentence([0, 0, -1, 0, 4], [0, -1, -1, -1, -1]))
    assert links_of(alignment) == {(0, 0), (1, 0), (4, 4)}


def test_a_corpus_that_is_aligned_in_parts_gets_the_same_links(toy_pairs, monkeypatch):
    source, target = indexed_sides([(spanish, toy) for spanish, toy in toy_pairs[0]] + [("el perro", "allqu")] * 7)
    whole = set(zip(*align(source, target).agreed_links(), strict=True))
    monkeypatch.setattr(aligner, "_MOST_CELLS", 5000)
    in_parts = set(zip(*align(source, target).agreed_links(), strict=True))
    assert len(whole & in_parts) > 0.9 * len(whole) > 2000
