"""Fitting one direction: its engines, their weights, and their consensus."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tinkuy.align.aligner import Numbered
from tinkuy.corpus.pairs import Pair
from tinkuy.engine import Candidates, TrainingText
from tinkuy.kernels import in_parallel
from tinkuy.progress import Progress
from tinkuy.statistical.engine import StatisticalEngine
from tinkuy.statistical.training import SEGMENTATIONS, train_phrase_engine, train_word_engine
from tinkuy.text.sentences import MOST_WORDS, framed
from tinkuy.text.tokens import Kind, tokenise
from tinkuy.text.vocabulary import Vocabulary
from tinkuy.translate.consensus import CANDIDATES, Consensus
from tinkuy.translate.conventions import Conventions
from tinkuy.translate.direction import Direction
from tinkuy.translate.memory import Memory
from tinkuy.translate.preparation import prepare

Trainer = Callable[[TrainingText, int], StatisticalEngine]

ENGINES: dict[str, list[Trainer]] = {
    "statistical": [partial(train_phrase_engine, segmentation=segmentation) for segmentation in SEGMENTATIONS],
    "word": [train_word_engine],
}


def fit(
    pairs: Sequence[Pair], tuning: Sequence[Pair], preferred: Sequence[Pair], engine: str, seed: int, progress: Progress
) -> Direction:
    """Train on `pairs`, tune on `tuning`, and write as `preferred` does."""
    text = _training_text(pairs)
    tokens = [(framed(tokenise(pair.source)).tokens, framed(tokenise(pair.target)).tokens) for pair in tuning]
    tokens = [(source, target) for source, target in tokens if 0 < len(source) <= 3 * MOST_WORDS]
    sentences = [prepare(source, text.vocabulary) for source, _ in tokens]
    references = [" ".join(token.plain for token in target) for _, target in tokens]

    def fit_engine(trainer: Trainer) -> tuple[StatisticalEngine, list[Candidates]]:
        tuned = trainer(text, seed).tuned(sentences, references, seed)
        return tuned, tuned.translate(sentences, CANDIDATES)

    engines, candidates = [], []
    for tuned, translations in in_parallel(fit_engine, ENGINES[engine]):
        engines.append(tuned)
        candidates.append(translations)
        progress(f"  system {len(engines)} of {len(ENGINES[engine])} trained and tuned")
    beta = Consensus(candidates).guarded_beta(references) if sentences else 1.0
    return Direction(_memory(pairs), text.vocabulary, Conventions.learn(pairs, preferred), engines, beta)


def refit(tuned: Direction, pairs: Sequence[Pair], engine: str, seed: int) -> Direction:
    """Train on other pairs, and keep the tuned settings."""
    text = _training_text(pairs)
    fresh = in_parallel(lambda trainer: trainer(text, seed), ENGINES[engine])
    engines = [replace(new, weights=old.weights) for new, old in zip(fresh, tuned.engines, strict=True)]
    return Direction(_memory(pairs), text.vocabulary, Conventions.learn(pairs, pairs), engines, tuned.beta)


def _memory(pairs: Sequence[Pair]) -> Memory:
    return Memory((pair.source, pair.target) for pair in pairs if not pair.machine_made)


def _training_text(pairs: Sequence[Pair]) -> TrainingText:
    distinct = list(dict.fromkeys((pair.source, pair.target) for pair in pairs))
    sources, targets = ([_engine_words(pair[side]) for pair in distinct] for side in (0, 1))
    weights = np.ones(len(distinct))
    vocabulary = Vocabulary.learn(zip(sources, targets, strict=True))
    return TrainingText(Numbered.of(sources), Numbered.of(targets), weights, weights, vocabulary)


def _engine_words(text: str) -> list[str]:
    return [token.plain if token.kind in (Kind.WORD, Kind.PAUSE) else "" for token in framed(tokenise(text)).tokens]
