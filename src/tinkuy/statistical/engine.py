"""One statistical system behind the engine interface: its segmenters, phrase table, language model and weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, pairwise
from math import ceil
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tinkuy.engine import Candidates, Engine, Link, Sentence
from tinkuy.kernels import Result, in_parallel
from tinkuy.ragged import Ragged
from tinkuy.statistical.decoder.decode import decode_nbest, decode_samples
from tinkuy.statistical.decoder.features import default_weights
from tinkuy.statistical.decoder.input import Batch, Units, gather_units, stem_pieces, unit_spans
from tinkuy.statistical.decoder.model import DecoderModel
from tinkuy.statistical.decoder.nbest import NBestBuffers
from tinkuy.statistical.decoder.search import SearchSettings
from tinkuy.statistical.decoder.sparse_features import SPARSE_FEATURE_COUNT, SparseFeatures, hash_pieces
from tinkuy.statistical.phrases.table import PhraseTable
from tinkuy.statistical.serialisation import SavedSystem, load_system, save_system
from tinkuy.statistical.target_pieces import TargetPieces
from tinkuy.statistical.trie import index_children
from tinkuy.statistical.tuning import Samples, favour_copying_unknown_words, tune
from tinkuy.statistical.word_model import TargetWords, word_hashes
from tinkuy.storage.folder import ModelFolder
from tinkuy.text.indexed import IndexedText
from tinkuy.text.subwords import Segmenter, piece_lengths, stems
from tinkuy.text.word_counts import SourceWordCounts

_SEARCH = SearchSettings(beam_size=20, beam_threshold=8.0, distortion_limit=5)
_TUNING_SAMPLES = 20
_AT_ONCE = 64  # tuning sentences for one thread; the room for their samples is allocated together
_DISTANT = 0.15  # the share of the references' words that the corpus lacks


@dataclass(frozen=True)
class StatisticalEngine(Engine):
    vocabulary: SourceWordCounts
    stem_letters: int | None  # source words are cut to this many letters, without accents
    source_segmenter: Segmenter
    target: TargetPieces
    table: PhraseTable
    target_words: TargetWords
    tuned_on_a_sample: bool = False  # of its own corpus, rather than on a dev set
    weights: np.ndarray = field(default_factory=default_weights)
    sparse_weights: np.ndarray = field(default_factory=lambda: np.zeros(SPARSE_FEATURE_COUNT, np.float32))
    corpus_words: frozenset[str] = frozenset()  # of the target side, for tuning only
    kind: ClassVar[str] = "statistical"

    def translate(self, sentences: Sequence[Sentence], count: int = 1) -> list[Candidates]:
        output = decode_nbest(self.model, self.batch(gather_units(sentences, self.vocabulary)), _SEARCH, count)
        texts = output.texts()
        return [
            Candidates(texts[first:end], output.scores[first:end], partial(_links, sentence, output, texts, first))
            for sentence, (first, end) in zip(sentences, pairwise(output.first_candidate.tolist()), strict=True)
        ]

    def primed(self, recent: tuple[tuple[str, ...], ...]) -> "StatisticalEngine":
        engine = replace(self)
        # Filling the cached property shares the tables, which are slow to index again.
        vars(engine)["model"] = self.model._replace(words=self.target_words.primed(recent))
        return engine

    def tuned(
        self, sentences: Sequence[Sentence], references: Sequence[str], seed: int, again: bool, workers: int = 1
    ) -> "StatisticalEngine":
        batch = self.batch(gather_units(sentences, self.vocabulary))

        def in_parts(decode: Callable[[Batch], Result], chosen: np.ndarray) -> Iterator[Result]:
            parts = np.array_split(chosen, ceil(len(chosen) / _AT_ONCE))
            return in_parallel(
                decode, (batch._replace(sentences=batch.sentences.take(part)) for part in parts), workers
            )

        def sample(weights: np.ndarray, sparse_weights: np.ndarray, chosen: np.ndarray) -> Samples:
            return Samples.joined(list(in_parts(partial(_samples, self._model_with(weights, sparse_weights)), chosen)))

        # Sparse features mostly learn how the tuning set differs from the corpus. If it differs little, they overfit.
        is_distant = not self.tuned_on_a_sample and _unseen_share(references, self.corpus_words) > _DISTANT
        weights, sparse_weights = tune(sample, references, self.weights, self.sparse_weights, is_distant, seed, again)

        def translate(trial_weights: np.ndarray) -> list[str]:
            model, every = self._model_with(trial_weights, sparse_weights), np.arange(len(sentences))
            return list(chain(*in_parts(lambda part: decode_nbest(model, part, _SEARCH, 1).texts(), every)))

        if self.tuned_on_a_sample and references:
            weights = favour_copying_unknown_words(translate, references, weights)
        return replace(self, weights=weights, sparse_weights=sparse_weights)

    @property
    def settings(self) -> dict[str, Any]:
        return {"weights": self.weights, "sparse_weights": self.sparse_weights}

    def tuned_like(self, settings: dict[str, Any]) -> "StatisticalEngine":
        return replace(self, **settings)

    def _model_with(self, weights: np.ndarray, sparse_weights: np.ndarray) -> DecoderModel:
        sparse_features = self.model.sparse_features._replace(weights=sparse_weights)
        return self.model._replace(weights=weights.astype(np.float32), sparse_features=sparse_features)

    def batch(self, units: Units) -> Batch:
        source_pieces = self.source_segmenter.split(stems(units.source_words, self.stem_letters))
        copied = IndexedText.of(units.copied_words)
        return Batch(
            sentences=units.sentences,
            source_pieces=source_pieces,
            is_stem=stem_pieces(units.source_words, source_pieces, self.model.source_letters, self.vocabulary),
            is_number=np.array([text.lstrip("$+-.")[:1].isdecimal() for text in units.copy_texts], np.bool_),
            copy_hashes=copied.sentences._replace(values=word_hashes(copied.vocabulary)[copied.sentences.values]),
            copy_pieces=copied.in_pieces(self.target.segmenter).sentences,
            copy_texts=Ragged.of_texts(units.copy_texts),
            copy_features=units.copy_features,
            roles=units.roles,
            learned=units.learned,
        )

    @cached_property
    def model(self) -> DecoderModel:
        source_pieces = self.source_segmenter.pieces
        return DecoderModel(
            table=self.table,
            table_index=index_children(self.table.parent, self.table.piece),
            language_model=self.target.language_model,
            words=self.target_words.model,
            source_letters=piece_lengths(self.source_segmenter),
            best_translation_probability=self.table.best_translation_probability(len(source_pieces)),
            target_texts=self.target.texts,
            longest_translation=self.table.longest_translation(self.target.texts.lengths()),
            weights=self.weights.astype(np.float32),
            sparse_features=SparseFeatures(self.sparse_weights, hash_pieces(source_pieces), self.target.hashes),
        )

    def save(self, folder: Path) -> None:
        save_system(SavedSystem(**{name: getattr(self, name) for name in SavedSystem._fields}), folder)
        self.target_words.save(folder.parent)

    @classmethod
    def load(cls, model: ModelFolder, folder: str, vocabulary: SourceWordCounts) -> "StatisticalEngine":
        direction = folder.rpartition("/")[0]
        target_words = model.shared(direction, lambda: TargetWords.load(model, direction))
        return cls(vocabulary, target_words=target_words, **load_system(model, folder)._asdict())


def _samples(model: DecoderModel, batch: Batch) -> Samples:
    output = decode_samples(model, batch, _SEARCH, _TUNING_SAMPLES)
    texts = output.texts()
    count = len(texts)
    sparse = Ragged(output.sparse_ids[: output.sparse_starts[count]].copy(), output.sparse_starts[: count + 1])
    return Samples(texts, output.features[:count], sparse, output.scores[:count], output.first_candidate)


def _unseen_share(texts: Sequence[str], known: frozenset[str]) -> float:
    words = [word for text in texts for word in text.split() if any(map(str.isalpha, word))]
    return sum(word not in known for word in words) / max(len(words), 1)


def _links(sentence: Sentence, output: NBestBuffers, texts: list[str], first: int, rank: int) -> list[Link]:
    """A word alignment in which each phrase links all its source words to every target word that it helped write."""
    candidate = first + rank
    text, units = texts[candidate], list(unit_spans(sentence))
    links: set[Link] = set()
    text_start = 0
    for first_unit, last_unit, text_end in output.phrases_of(candidate):
        if text_end > text_start:
            sources = range(units[first_unit].start, units[last_unit].end)
            targets = range(text.count(" ", 0, text_start + 1), text.count(" ", 0, text_end) + 1)
            links.update((source, target) for source in sources for target in targets)
        text_start = text_end
    return sorted(links)
