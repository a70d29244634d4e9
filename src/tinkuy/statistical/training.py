"""Training the phrase-based systems, and the word-based one."""

from typing import NamedTuple

import numpy as np

from tinkuy.alignment.aligner import align, alignable
from tinkuy.alignment.cooccurrence import CooccurrenceIndex
from tinkuy.alignment.ibm import train_ibm
from tinkuy.engine import TrainingText
from tinkuy.ragged import Ragged
from tinkuy.statistical.decoder.features import default_weights
from tinkuy.statistical.decoder.input import stem_pieces
from tinkuy.statistical.engine import StatisticalEngine
from tinkuy.statistical.phrases.score import build_table
from tinkuy.statistical.phrases.table import (
    SOURCE_GIVEN_TARGET,
    TABLE_FEATURES,
    TARGET_GIVEN_SOURCE,
    PhraseTable,
    best_rows,
    pack_table,
    quantised,
)
from tinkuy.statistical.target_pieces import TargetPieces
from tinkuy.statistical.trie import ABSENT, ROOT
from tinkuy.statistical.word_model import TargetWords
from tinkuy.text.subwords import OTHER, Subwords, WholeWords, piece_lengths, stems

_MANY_WORDS = 1_000_000
_NEARLY_WORDS = 2000  # pieces


class Segmentation(NamedTuple):
    source_pieces: int
    target_pieces: int
    stem_letters: int | None = None

    @property
    def target_stem_letters(self) -> int:
        """Where whole words are written, they are aligned by stems, which are short for a system of small pieces."""
        return 4 + self.target_pieces // 600


# Systems that cut words differently make different mistakes, and MBR decoding keeps what they agree on.
# The first is the best alone, and is the one that `--fast` uses. The default engine takes the first four.
SEGMENTATIONS = (
    Segmentation(4000, 2000),
    Segmentation(500, 300),
    Segmentation(8000, 600),
    Segmentation(8000, 2500, stem_letters=5),
    Segmentation(2000, 600),
    Segmentation(8000, 4000),
    Segmentation(1200, 1200, stem_letters=40),
    Segmentation(8000, 1000, stem_letters=4),
    Segmentation(200, 150),
    Segmentation(3000, 300, stem_letters=6),
)


class Shared(NamedTuple):
    """What all the systems of a direction use."""

    target_words: TargetWords
    whole_words: TargetPieces | None  # if any system may write them
    corpus_words: frozenset[str]

    @classmethod
    def learn(cls, text: TrainingText) -> "Shared":
        return cls(
            TargetWords.learn(text.target, text.background, text.major_target),
            TargetPieces.whole_words(text) if text.major_target or text.has_few_forms else None,
            frozenset(text.target.vocabulary),
        )


def train_phrase_engine(
    text: TrainingText, shared: Shared, seed: int, segmentation: Segmentation, workers: int = 1
) -> StatisticalEngine:
    # A large corpus gets larger vocabularies. It has the counts for longer pieces, and fewer tokens take less memory.
    scale = max(len(text.source.sentences.values) / _MANY_WORDS, 1) ** 0.75
    source_words = text.source._replace(vocabulary=stems(text.source.vocabulary, segmentation.stem_letters))
    source_segmenter = Subwords.learn(source_words.counts(text.pair_weights), round(scale * segmentation.source_pieces))
    source = source_words.in_pieces(source_segmenter)
    # Pieces of a major language mostly make words that do not exist. Another language with few forms gets systems of
    # both kinds, so that a new word is written only where the whole words have nothing to agree on.
    if shared.whole_words and (text.major_target or segmentation.target_pieces >= _NEARLY_WORDS):
        written = shared.whole_words
        target = text.target.in_pieces(written.segmenter)
        aligned = target.stemmed(segmentation.target_stem_letters)
    else:
        counts = text.target.counts(text.target_weights)
        written = TargetPieces.learn(text, Subwords.learn(counts, round(scale * segmentation.target_pieces)))
        target = aligned = text.target.in_pieces(written.segmenter)
    kept = alignable(source.sentences, target.sentences)
    alignment = align(source.take(kept), aligned.take(kept), seed, workers)._replace(target=target.sentences.take(kept))

    pieces = source_segmenter.split(source_words.vocabulary)
    is_stem = stem_pieces(text.source.vocabulary, pieces, piece_lengths(source_segmenter), text.vocabulary)
    is_stem = text.source.sentences.take(kept).expand(pieces._replace(values=is_stem)).values
    table = build_table(alignment, text.pair_weights[kept], is_stem, longest_singleton=3 if scale < 1.5 else 2)
    return StatisticalEngine(
        text.vocabulary,
        segmentation.stem_letters,
        source_segmenter,
        written,
        table,
        shared.target_words,
        text.tuned_on_a_sample,
        default_weights(whole_words=written is shared.whole_words),
        corpus_words=shared.corpus_words,
    )


def train_word_engine(text: TrainingText, shared: Shared, seed: int, workers: int = 1) -> StatisticalEngine:
    """IBM Model 2's word translations in both directions, with a word trigram model."""
    source_segmenter = WholeWords("\n".join(text.source.vocabulary).encode())
    written = TargetPieces.whole_words(text, order=3)
    source, target = text.source.in_pieces(source_segmenter), text.target.in_pieces(written.segmenter)
    kept = alignable(source.sentences, target.sentences)
    table = _word_table(source.sentences.take(kept), target.sentences.take(kept), len(source.vocabulary))
    return StatisticalEngine(
        text.vocabulary,
        None,
        source_segmenter,
        written,
        table,
        shared.target_words,
        text.tuned_on_a_sample,
        corpus_words=shared.corpus_words,
    )


def _word_table(source: Ragged, target: Ragged, source_vocabulary: int) -> PhraseTable:
    """A phrase table of single words, scored by the lexical translation probabilities of both directions."""
    forward, backward = CooccurrenceIndex.of(source, target), CooccurrenceIndex.of(target, source)
    forward_costs, backward_costs = -np.log(train_ibm(forward).translation), -np.log(train_ibm(backward).translation)

    is_word = (forward.pair_source != forward.null) & (forward.pair_source != OTHER) & (forward.pair_target != OTHER)
    pairs = np.flatnonzero(is_word)
    pairs = best_rows(pairs, forward.pair_source[pairs], forward_costs[pairs])
    sources, targets = forward.pair_source[pairs], forward.pair_target[pairs]
    backward_keys = (backward.pair_target.astype(np.int64) << 32) | backward.pair_source
    order = np.argsort(backward_keys)
    backward_pairs = order[np.searchsorted(backward_keys[order], (sources.astype(np.int64) << 32) | targets)]
    costs = np.zeros((len(pairs), TABLE_FEATURES))
    costs[:, TARGET_GIVEN_SOURCE] = forward_costs[pairs]
    costs[:, SOURCE_GIVEN_TARGET] = backward_costs[backward_pairs]

    # In this trie, node 1 + w is the word w.
    parent = np.array([ABSENT] + [ROOT] * source_vocabulary, np.int32)
    piece = np.arange(-1, source_vocabulary, dtype=np.int32)
    return pack_table(parent, piece, sources + 1, Ragged(targets, np.arange(len(targets) + 1)), quantised(costs.T))
