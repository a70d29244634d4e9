"""Fitting one direction: the weights of its sources, its engines, their tuning, and their consensus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from tinkuy.corpus.pairs import Pair
from tinkuy.curate.weights import sentence_weights, source_weights
from tinkuy.engine import Sentence, TrainingText, TunableEngine
from tinkuy.kernels import in_parallel
from tinkuy.progress import Progress, quiet
from tinkuy.statistical.training import SEGMENTATIONS, train_phrase_engine, train_word_engine
from tinkuy.text.sentences import MOST_WORDS, framed
from tinkuy.text.tokens import tokenise
from tinkuy.translate.consensus import CANDIDATES, Consensus
from tinkuy.translate.conventions import Conventions
from tinkuy.translate.direction import Direction
from tinkuy.translate.material import Material
from tinkuy.translate.memory import Memory
from tinkuy.translate.preparation import prepare

Trainer = Callable[[TrainingText, int], TunableEngine]

_PHRASE_TRAINERS: list[Trainer] = [partial(train_phrase_engine, segmentation=each) for each in SEGMENTATIONS]
ENGINES: dict[str, list[Trainer]] = {
    "statistical": _PHRASE_TRAINERS[:4],
    "thorough": _PHRASE_TRAINERS,
    "word": [train_word_engine],
}


class Fitted(NamedTuple):
    direction: Direction
    engines: list[TunableEngine]
    source_weights: dict[str, float]


@dataclass(frozen=True)
class Fitter:
    trainers: Sequence[Trainer]
    seed: int
    progress: Progress = quiet

    def fit(self, material: Material, tuning: Sequence[Pair], preferred: bool) -> Fitted:
        """`preferred` says that the tuning pairs are the kind of text wanted, and not a sample of the corpus."""
        rows, wanted = material.target_rows(), Material(material.spellings).extended(tuning).rows
        weights = sentence_weights([row.target for row in rows], [row.target for row in wanted]) if preferred else None
        text = material.text(weights)
        parallel = rows[: len(text.pair_weights)]
        factors = source_weights(
            [(row.source, row.target) for row in parallel],
            [row.file for row in parallel],
            text.pair_weights,
            [(row.source, row.target) for row in wanted],
        )
        if len(factors) > 1:
            self.progress("  source weights: " + ", ".join(f"{file} {factor}" for file, factor in factors.items()))
        text = text._replace(pair_weights=text.pair_weights * [factors[row.file] for row in parallel])

        conventions = Conventions.learn(material.pairs, tuning if preferred else material.pairs)
        untuned = Direction(Memory.of(material.pairs), material.spellings, text.vocabulary, conventions, [])
        makers = [partial(trainer, text, self.seed) for trainer in self.trainers]
        return self._tuned(Fitted(untuned, [], factors), makers, tuning, again=False)

    def tune_further(self, fitted: Fitted, tuning: Sequence[Pair]) -> Fitted:
        return self._tuned(fitted, [lambda engine=engine: engine for engine in fitted.engines], tuning, again=True)

    def refit(self, fitted: Fitted, material: Material) -> Fitted:
        """Train on more material, and keep the tuned settings."""
        text = material.text(None)
        factors = [fitted.source_weights.get(row.file, 1.0) for row in material.target_rows()[: len(text.pair_weights)]]
        text = text._replace(pair_weights=text.pair_weights * factors)
        fresh = in_parallel(lambda trainer: trainer(text, self.seed), self.trainers)
        engines = [new.tuned_like(old) for new, old in zip(fresh, fitted.engines, strict=True)]
        direction = replace(
            fitted.direction,
            memory=Memory.of(material.pairs),
            vocabulary=text.vocabulary,
            conventions=Conventions.learn(material.pairs, material.pairs),
            engines=engines,
        )
        return Fitted(direction, engines, fitted.source_weights)

    def _tuned(
        self, fitted: Fitted, makers: Sequence[Callable[[], TunableEngine]], tuning: Sequence[Pair], again: bool
    ) -> Fitted:
        sentences, references = _tuning_text(tuning, fitted.direction)
        engines = []
        for engine in in_parallel(lambda make: make().tuned(sentences, references, self.seed, again), makers):
            engines.append(engine)
            if not again:
                self.progress(f"  system {len(engines)} of {len(makers)} trained and tuned")
        beta = 1.0
        if len(engines) > 1 and sentences:
            candidates = list(in_parallel(lambda engine: engine.translate(sentences, CANDIDATES), engines))
            beta = Consensus(candidates).guarded_beta(references)
        return Fitted(replace(fitted.direction, engines=engines, beta=beta), engines, fitted.source_weights)


def _tuning_text(pairs: Sequence[Pair], direction: Direction) -> tuple[list[Sentence], list[str]]:
    sentences, references = [], []
    for pair in pairs:
        source, target = (
            spelling.read(framed(tokenise(text)).tokens)
            for spelling, text in zip(direction.spellings, pair[:2], strict=True)
        )
        if 0 < len(source) <= 3 * MOST_WORDS:
            sentences.append(prepare(source, direction.vocabulary))
            references.append(" ".join(token.plain for token in target))
    return sentences, references
