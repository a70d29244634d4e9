"""Training one direction with the statistical engines: source weights, systems, their tuning, and MBR's beta."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np

from tinkuy.corpus.pairs import Pair
from tinkuy.curate.weights import sentence_weights, source_weights
from tinkuy.engine import TrainingText, TunableEngine
from tinkuy.kernels import CORES, in_parallel
from tinkuy.progress import Advance, Progress, quiet, unwatched, within
from tinkuy.statistical.training import SEGMENTATIONS, Shared, train_phrase_engine, train_word_engine
from tinkuy.training.back_translation import Translate, back_translate
from tinkuy.training.bitext import TokenisedCorpus
from tinkuy.training.splits import Splits
from tinkuy.training.trainer import DirectionTrainer, assess, direction_without_engines, tuning_text
from tinkuy.training.verdict import Verdict
from tinkuy.translate.mbr import CANDIDATES, MbrPool, MbrReranker
from tinkuy.translate.pipeline import Direction
from tinkuy.translate.spelling_correction import SpellingCorrector
from tinkuy.translate.word_forms import WordForms

_NOT_WORTH_RETRAINING = 0.02  # for held-out pairs that are a smaller share of the corpus
_FITTED, _SCORED = 0.7, 0.8  # roughly the shares of a direction's time


class TrainSystem(Protocol):
    def __call__(self, text: TrainingText, shared: Shared, seed: int, *, workers: int) -> TunableEngine: ...


_PHRASE_SYSTEMS: list[TrainSystem] = [partial(train_phrase_engine, segmentation=each) for each in SEGMENTATIONS]
ENGINES: dict[str, list[TrainSystem]] = {
    "statistical": _PHRASE_SYSTEMS[:4],
    "thorough": _PHRASE_SYSTEMS,
    "word": [train_word_engine],
}


class Fitted(NamedTuple):
    direction: Direction
    engines: list[TunableEngine]
    source_weights: dict[str, float]  # by file


@dataclass
class StatisticalTrainer(DirectionTrainer):
    engine_name: str
    systems: Sequence[TrainSystem]
    seed: int
    progress: Progress = quiet
    advance: Advance = unwatched  # through the training and tuning of the systems

    def train_direction(
        self, languages: tuple[str, str], bitext: TokenisedCorpus, splits: Splits, advance: Advance = unwatched
    ) -> tuple[Direction, Verdict]:
        advance("learning", 0)
        bitext = self.with_back_translations(bitext, splits)
        fitted = replace(self, advance=within(advance, 0, _FITTED)).fit(bitext, splits.tuning, splits.from_dev)
        advance("scoring", _FITTED)
        verdict, confidence = assess(fitted.direction, languages, splits)
        advance("finishing", _SCORED)
        return replace(self.learn_held_out(fitted, bitext, splits).direction, confidence=confidence), verdict

    def fit(self, bitext: TokenisedCorpus, tuning: Sequence[Pair], from_dev: bool) -> Fitted:
        """`from_dev` says that the tuning pairs are the kind of text wanted, and not a sample of the corpus."""
        text = _weighted_text(bitext, tuning, from_dev)
        factors = self.weigh_sources(bitext, tuning, from_dev, text)
        if useless := _useless_files(factors):  # Left in, they would still shape the subwords and the language model.
            fitted = self.fit(bitext.without(useless), tuning, from_dev)
            return fitted._replace(source_weights=factors | fitted.source_weights)
        text = _with_source_weights(text, bitext, factors)
        untuned = self._untuned(bitext, text, tuning, from_dev)
        makers = self._makers(text)
        return self._tuned(Fitted(untuned, [], factors), makers, tuning, again=False)

    def weigh_sources(
        self, bitext: TokenisedCorpus, tuning: Sequence[Pair], from_dev: bool, text: TrainingText | None = None
    ) -> dict[str, float]:
        """Each file's weight, from 0 to 1. `text` saves preparing `bitext` again."""
        factors = _source_weights(bitext, text or _weighted_text(bitext, tuning, from_dev), tuning)
        if len(factors) > 1:
            self.progress("  source weights: " + ", ".join(f"{file} {factor}" for file, factor in factors.items()))
        if from_dev:  # The dev set is the wanted text, however few of its pairs are there yet.
            factors |= {pair.file: 1.0 for pair in tuning if pair.file in factors}
        return factors

    def quick_translator(self, bitext: TokenisedCorpus, splits: Splits) -> Translate:
        """One system, to translate monolingual text with."""
        trainer = replace(self, systems=self.systems[:1], progress=quiet)
        direction = trainer.fit(bitext, splits.tuning, from_dev=False).direction
        return lambda lines: [draft.text for draft in direction.drafts(lines)]

    def with_back_translations(self, bitext: TokenisedCorpus, splits: Splits) -> TokenisedCorpus:
        if not (mono := bitext.target_only()):
            return bitext
        synthetic = back_translate(mono, self.quick_translator(bitext.flipped(), splits.flipped()), splits.training)
        self.progress(f"  back-translated {len(mono):,} sentences, and kept {len(synthetic):,}")
        return bitext.with_sources(synthetic)

    def learn_held_out(self, fitted: Fitted, bitext: TokenisedCorpus, splits: Splits) -> Fitted:
        """Once a direction has been scored, it can learn from the pairs that were held out.

        `fitted` may lose its systems, to make room for the new ones.
        """
        if splits.from_dev:
            self.progress("  scored; now tuning on the scoring pairs too")
            fitted = self._tune_further(fitted, splits.tuning + splits.scoring)
        if not splits.withheld or (
            not splits.from_dev and len(splits.withheld) < _NOT_WORTH_RETRAINING * len(splits.training)
        ):
            return fitted  # The saved model's memory has any withheld pairs all the same.
        self.progress("  scored; now learning from the held-out pairs too")
        return self._refit(fitted, bitext.extended(splits.withheld), splits)

    def _tune_further(self, fitted: Fitted, tuning: Sequence[Pair]) -> Fitted:
        further = self._tuned(fitted, [lambda engine=engine: engine for engine in fitted.engines], tuning, again=True)
        fitted.engines.clear()
        return further

    def _refit(self, fitted: Fitted, bitext: TokenisedCorpus, splits: Splits) -> Fitted:
        """Train on more text, and keep the tuned weights."""
        settings = [engine.settings for engine in fitted.engines]
        fitted.engines.clear()
        bitext, preferred = bitext.without(_useless_files(fitted.source_weights)), splits.tuning + splits.scoring
        text = _with_source_weights(_weighted_text(bitext, preferred, splits.from_dev), bitext, fitted.source_weights)
        fresh = in_parallel(lambda make: make(), self._makers(text))
        engines = [new.tuned_like(old) for new, old in zip(fresh, settings, strict=True)]
        direction = self._untuned(bitext, text, preferred, splits.from_dev)
        return Fitted(
            replace(direction, engines=engines, reranker=fitted.direction.reranker), engines, fitted.source_weights
        )

    def _untuned(
        self, bitext: TokenisedCorpus, text: TrainingText, tuning: Sequence[Pair], from_dev: bool
    ) -> Direction:
        return replace(
            direction_without_engines(bitext, text, tuning, from_dev),
            spelling_corrector=SpellingCorrector.learn(text, bitext.languages),
            word_forms=WordForms.for_language(text.vocabulary, bitext.languages[0]),
        )

    def _makers(self, text: TrainingText) -> list[Callable[[], TunableEngine]]:
        shared = Shared.learn(text)
        return [partial(train, text, shared, self.seed, workers=self._workers) for train in self.systems]

    @property
    def _workers(self) -> int:
        """The threads for each system. Several systems are trained at once, and share any further cores."""
        return ceil(CORES / len(self.systems))

    def _tuned(
        self, fitted: Fitted, makers: Sequence[Callable[[], TunableEngine]], tuning: Sequence[Pair], again: bool
    ) -> Fitted:
        sentences, references = tuning_text(tuning, fitted.direction)
        engines, steps = [], count(1)

        def trained_and_tuned(make: Callable[[], TunableEngine]) -> TunableEngine:
            untuned = make()
            self.advance("learning", next(steps) / (2 * len(makers) + 1))
            tuned = untuned.tuned(sentences, references, self.seed, again, self._workers)
            self.advance("learning", next(steps) / (2 * len(makers) + 1))
            return tuned

        for engine in in_parallel(trained_and_tuned, makers):
            engines.append(engine)
            if not again:
                self.progress(f"  system {len(engines)} of {len(makers)} trained and tuned")
        reranker = MbrReranker()
        if len(engines) > 1 and sentences:
            candidates = list(in_parallel(lambda engine: engine.translate(sentences, CANDIDATES), engines))
            reranker = MbrReranker(MbrPool(candidates).tune_beta(references))
        return Fitted(replace(fitted.direction, engines=engines, reranker=reranker), engines, fitted.source_weights)


def _weighted_text(bitext: TokenisedCorpus, tuning: Sequence[Pair], from_dev: bool) -> TrainingText:
    """With a dev set, its own pairs count in full, and the others by how like it they are."""
    if not from_dev:
        return bitext.text(None)._replace(tuned_on_a_sample=True)
    rows, dev_files = bitext.target_rows(), {pair.file for pair in tuning}
    others = [number for number, row in enumerate(rows) if row.file not in dev_files]
    weights = np.ones(len(rows))
    if others:
        wanted = [row.target for row in bitext.like(tuning).rows]
        weights[others] = sentence_weights([rows[number].target for number in others], wanted)
    return bitext.text(weights)


def _source_weights(bitext: TokenisedCorpus, text: TrainingText, tuning: Sequence[Pair]) -> dict[str, float]:
    """A file must earn its weight by other pairs than the tuning pairs themselves."""
    rows, held_out = bitext.target_rows(), {pair.texts for pair in tuning}
    used = [number for number in range(len(text.pair_weights)) if rows[number].texts not in held_out]
    if not used:
        return {}
    return source_weights(
        [(rows[number].source, rows[number].target) for number in used],
        [rows[number].file for number in used],
        text.pair_weights[used],
        [(row.source, row.target) for row in bitext.like(tuning).rows],
    )


def _with_source_weights(text: TrainingText, bitext: TokenisedCorpus, factors: dict[str, float]) -> TrainingText:
    parallel = bitext.target_rows()[: len(text.pair_weights)]
    return text._replace(pair_weights=text.pair_weights * [factors.get(row.file, 1.0) for row in parallel])


def _useless_files(factors: dict[str, float]) -> set[str]:
    return {file for file, factor in factors.items() if not factor}
