"""The decoder against a search that tries every derivation."""

import math
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from language_model_queries import last_probability

from tinkuy.engine import Sentence
from tinkuy.ragged import Ragged
from tinkuy.statistical.decoder.decode import decode_nbest, decode_samples
from tinkuy.statistical.decoder.features import FEATURES, WORD_MODEL, default_weights
from tinkuy.statistical.decoder.input import gather_units
from tinkuy.statistical.decoder.search import SearchSettings
from tinkuy.statistical.engine import StatisticalEngine
from tinkuy.statistical.language_model import LanguageModel, estimate
from tinkuy.statistical.phrases.table import COST_STEP, TABLE_FEATURES, pack_table, quantised
from tinkuy.statistical.target_pieces import TargetPieces
from tinkuy.statistical.trie import ABSENT, ROOT
from tinkuy.statistical.word_model import TargetWords
from tinkuy.text.indexed import IndexedText
from tinkuy.text.subwords import END, OTHER, WholeWords
from tinkuy.text.tokeniser import tokenise
from tinkuy.text.word_counts import SourceWordCounts

SOURCE, TARGET = ["a", "bb", "ccc"], ["w", "xx", "yyy", "z"]
WIDE = SearchSettings(beam_size=4000, beam_threshold=1e6, distortion_limit=3)
TABLE_COLUMNS = [
    "target given source",
    "source given target",
    "lexical target given source",
    "lexical source given target",
    "rarity",
    "source frequency",
]


def random_system(seed):
    """An engine, and its table as {source words: [(target words, costs)]}."""
    chance = random.Random(seed)
    phrases = [("a",), ("bb",), ("ccc",), ("a", "bb"), ("bb", "ccc")]
    table = {
        phrase: [
            (
                chance.choices(TARGET, k=chance.randint(1, 2)),
                [chance.randint(0, 24) * COST_STEP for _ in range(TABLE_FEATURES)],
            )
            for _ in range(2)
        ]
        for phrase in phrases
    }
    source, target = (WholeWords(" ".join(words).encode()) for words in (SOURCE, TARGET))
    parent, piece = np.array([-1, 0, 0, 0, 1, 2], np.int32), np.array([-1, 3, 4, 5, 4, 5], np.int32)
    rows = [row for phrase in phrases for row in table[phrase]]
    targets = Ragged.of_rows([target.split(words).values for words, _ in rows])
    packed = pack_table(
        parent, piece, np.repeat(np.arange(1, 6), 2), targets, quantised(np.array([costs for _, costs in rows]).T)
    )
    text = Ragged.of_rows([chance.choices(range(3, 7), k=5) for _ in range(30)])
    vocabulary = SourceWordCounts(dict.fromkeys(SOURCE, 4), {})
    words = TargetWords.learn(IndexedText(text, ["", "", "", *TARGET]), IndexedText.of([]))
    # The word model's features are checked in test_word_model.py.
    weights = default_weights()
    weights[WORD_MODEL] = 0
    written = TargetPieces(target, LanguageModel.of(estimate(text, np.ones(30), 7)))
    return StatisticalEngine(vocabulary, None, source, written, packed, words, weights=weights), table


def every_derivation(engine, table, words):
    """Each derivation's text and score, from the definitions of the features."""
    weight = {feature.name: feature.default_weight for feature in FEATURES}

    def options(start, end):
        for output, costs in table.get(tuple(words[start:end]), ()):
            counts = (weight["words"] + weight["pieces"]) * len(output) + weight["letters"] * len("".join(output))
            yield (
                output,
                np.dot(costs, [weight[name] for name in TABLE_COLUMNS])
                + counts
                + weight["phrases"]
                + weight["whole words"],
            )
        if end == start + 1:
            letters = len(words[start])
            best = max(math.exp(-sum(costs[:2]) / 2) for _, costs in table[(words[start],)])
            yield (
                [],
                weight["dropped pieces"] + weight["dropped letters"] * letters + weight["dropped clarity"] * best,
            )
            copy = weight["copy"] + weight["copy rate"] * math.log(0.2 / 5) + weight["words"]
            yield [words[start]], copy + (weight["copied letters"] + weight["letters"]) * letters

    def extend(left, position, output, score):
        if not left:
            pieces = [*(TARGET.index(word) + 3 if word in TARGET else OTHER for word in output), END]
            fluency = sum(
                math.log(last_probability(engine.model.language_model, np.array(pieces[: n + 1])))
                for n in range(len(pieces))
            )
            yield " ".join(output), score + weight["language model"] * fluency
        for start in left:
            for end in (start + 1, start + 2):
                span = set(range(start, end))
                if span <= left and (start == min(left) or end - min(left) <= WIDE.distortion_limit):
                    moved = weight["distortion"] * abs(start - position) + weight["jumps"] * (start != position)
                    for more, gain in options(start, end):
                        yield from extend(left - span, end, output + more, score + gain + moved)

    return list(extend(set(range(len(words))), 0, [], 0.0))


def decoded(engine, text, count, decode=decode_nbest):
    batch = engine.batch(gather_units([Sentence(tokenise(text), [])], engine.vocabulary))
    return decode(engine.model, batch, WIDE, count)


@pytest.mark.parametrize(
    ("seed", "text"), [(0, "a"), (1, "a bb ccc"), (2, "ccc a bb"), (3, "bb ccc a bb"), (4, "a ccc a bb")]
)
def test_the_n_best_list_is_the_true_one(seed, text):
    engine, table = random_system(seed)
    best = {}
    for output, score in every_derivation(engine, table, text.split()):
        best[output] = max(score, best.get(output, -math.inf))
    output = decoded(engine, text, 8)
    texts = output.texts()
    assert len(texts) >= min(4, len(best))
    assert output.scores[: len(texts)] == pytest.approx(sorted(best.values(), reverse=True)[: len(texts)], abs=1e-3)
    assert output.scores[: len(texts)] == pytest.approx([best[text] for text in texts], abs=1e-3)


def test_samples_follow_the_model_and_carry_its_features():
    engine, table = random_system(5)
    mass = Counter()
    derivations = every_derivation(engine, table, ["a", "bb"])
    for output, score in derivations:
        mass[output] += math.exp(score)
    output = decoded(engine, "a bb", 4000, decode_samples)
    for text, count, features in zip(output.texts(), output.scores, output.features, strict=False):
        assert count / 4000 == pytest.approx(mass[text] / mass.total(), abs=0.025)
        scores = [score for other, score in derivations if other == text]
        assert min(scores) - 1e-3 <= features @ engine.weights <= max(scores) + 1e-3


def test_a_sparse_weight_adds_to_the_score_of_the_text_that_it_fires_on():
    engine, _ = random_system(6)
    before = decoded(engine, "a bb", 1, decode_samples)
    fired = before.sparse_ids[: before.sparse_starts[1]]
    weights = np.zeros_like(engine.sparse_weights)
    np.add.at(weights, fired, 1)
    after = decoded(replace(engine, sparse_weights=weights), "a bb", 1)
    assert after.texts() == before.texts()
    assert after.scores[0] == pytest.approx(decoded(engine, "a bb", 1).scores[0] + weights[fired].sum(), abs=1e-3)


def test_search_and_tuning_agree_on_the_best_translations_score_under_any_weights():
    engine, _ = random_system(7)
    for seed in range(10):
        weighted = replace(engine, weights=np.random.default_rng(seed).normal(size=len(FEATURES)))
        features = decoded(weighted, "ccc a Unseen bb", 1, decode_samples).features[0]
        score = decoded(weighted, "ccc a Unseen bb", 1).scores[0]
        assert features @ weighted.weights == pytest.approx(score, abs=1e-3)


def test_feature_names_are_distinct():
    assert len({feature.name for feature in FEATURES}) == len(FEATURES)


def test_the_best_translation_probability_averages_both_directions():
    parent, piece = np.array([ABSENT, ROOT, ROOT, 1], np.int32), np.array([ABSENT, 3, 4, 4], np.int32)
    costs = np.zeros((4, TABLE_FEATURES))
    costs[:, :2] = [[3, 3], [0.5, 1.5], [4, 2], [0, 0]]  # The last is of both pieces together.
    table = pack_table(parent, piece, np.array([1, 1, 2, 3]), Ragged.of_rows([[3]] * 4), quantised(costs.T))
    assert table.best_translation_probability(6) == pytest.approx([0, 0, 0, np.exp(-1), np.exp(-3), 0])
