"""The pieces that a system writes, and their language model. Systems that write whole words share theirs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tinkuy.engine import TrainingText
from tinkuy.ragged import Ragged
from tinkuy.statistical.decoder.sparse_features import hash_pieces
from tinkuy.statistical.language_model import LanguageModel, estimate
from tinkuy.text.subwords import Segmenter, WholeWords


@dataclass(frozen=True)
class TargetPieces:
    segmenter: Segmenter
    language_model: LanguageModel

    @classmethod
    def learn(cls, text: TrainingText, segmenter: Segmenter, order: int = 4) -> "TargetPieces":
        target = text.target.in_pieces(segmenter)
        ngrams = estimate(target.sentences, text.target_weights, len(target.vocabulary), order)
        return cls(segmenter, LanguageModel.of(ngrams))

    @classmethod
    def whole_words(cls, text: TrainingText, order: int = 4) -> "TargetPieces":
        return cls.learn(text, WholeWords("\n".join(text.target.vocabulary).encode()), order)

    @cached_property
    def texts(self) -> Ragged:
        return Ragged.of_texts(self.segmenter.pieces)

    @cached_property
    def hashes(self) -> np.ndarray:
        return hash_pieces(self.segmenter.pieces)
