"""The word model's features, as the decoder adds them up piece by piece, against their definitions on whole words."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from language_model_queries import last_probability

from tinkuy.engine import Sentence, TrainingText
from tinkuy.statistical.decoder import features
from tinkuy.statistical.decoder.decode import decode_samples
from tinkuy.statistical.decoder.input import gather_units
from tinkuy.statistical.decoder.search import SearchSettings
from tinkuy.statistical.training import Segmentation, Shared, train_phrase_engine
from tinkuy.statistical.word_model import INVENTED, TargetWords
from tinkuy.text.indexed import IndexedText
from tinkuy.text.subwords import END
from tinkuy.text.tokeniser import tokenise
from tinkuy.text.word_counts import SourceWordCounts

LEXICON = {"casa": "wasi", "casas": "wasikuna", "encasa": "wasipi", "perros": "allqukuna", "muy": "ancha ancha"}


def sampled():
    """The target's words, the pairs of them that are attested, and random translations with their features."""
    chance = random.Random(0)
    sources = [chance.sample(list(LEXICON), 3) for _ in range(80)]
    targets = [" ".join(map(LEXICON.get, source)).split() for source in sources]
    vocabulary, nothing = SourceWordCounts.learn(zip(sources, targets, strict=True)), IndexedText.of([])
    text = TrainingText(
        IndexedText.of(sources), IndexedText.of(targets), np.ones(80), np.ones(80), vocabulary, nothing, ""
    )
    words = TargetWords.learn(text.target, nothing)
    engine = train_phrase_engine(text, Shared(words, None, frozenset()), 0, Segmentation(8, 8))
    weights = engine.model.weights * 0.03  # so that the samples vary
    weights[features.COPY] = -50
    batch = engine.batch(gather_units([Sentence(tokenise("casas muy perros casa encasa"), [])], vocabulary))
    output = decode_samples(engine.model._replace(weights=weights), batch, SearchSettings(300, 30.0, 5), 200)
    attested = {pair for target in targets for pair in pairwise(target)}
    return words, attested, list(zip(output.texts(), output.features, strict=False))


@pytest.mark.parametrize("real_words", [(), ("allqu", "wa")], ids=["open", "closed"])
def test_counts_of_new_invented_and_repeated_words(real_words, monkeypatch):
    monkeypatch.setattr("tinkuy.statistical.word_model.common_words", lambda language: frozenset(real_words))
    words, attested, samples = sampled()
    assert any(word not in words.words for text, _ in samples for word in text.split())
    for text, values in samples:
        unknown = [word for word in text.split() if word not in words.words]
        invented = [word for word in unknown if real_words and word not in real_words]
        repeats = [pair for pair in pairwise(text.split()) if pair[0] == pair[1] and pair[0] in words.words]
        stutters = [pair for pair in repeats if real_words or pair not in attested]
        counted = values[[features.INVENTED_WORDS, features.NEW_WORDS, features.STUTTERS, features.REPEATS]]
        wanted = [len(invented), len(unknown) - len(invented), len(stutters), len(repeats) - len(stutters)]
        assert counted == pytest.approx(wanted, abs=1e-3), text


def test_the_log_probability_is_that_of_the_whole_words():
    words, _, samples = sampled()
    numbers = {word: number for number, word in enumerate(words.words, INVENTED + 1)}
    known = [(text.split(), values) for text, values in samples if set(text.split()) <= numbers.keys()]
    assert known
    for written, values in known:
        ids = np.array([*map(numbers.get, written), END])
        model = words.model.language_model
        wanted = sum(math.log(last_probability(model, ids[: end + 1])) for end in range(len(ids)))
        assert values[features.WORD_MODEL] == pytest.approx(wanted, abs=1e-2)
