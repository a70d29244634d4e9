"""A system's tables and weights, in the form that the decoder's kernels read."""

from typing import NamedTuple

import numpy as np

from tinkuy.ragged import Ragged
from tinkuy.statistical.decoder.sparse_features import SparseFeatures
from tinkuy.statistical.language_model import LanguageModel
from tinkuy.statistical.phrases.table import PhraseTable
from tinkuy.statistical.word_model import WordModel


class DecoderModel(NamedTuple):
    table: PhraseTable
    table_index: np.ndarray  # the hash table of the source phrases' trie
    language_model: LanguageModel
    words: WordModel
    source_letters: np.ndarray  # [source pieces] each one's length in letters
    best_translation_probability: np.ndarray  # [source pieces]
    target_texts: Ragged  # each target piece's code points, with a leading space if it starts a word
    longest_translation: int  # the code points in the table's longest row
    weights: np.ndarray  # [FEATURE_COUNT]
    sparse_features: SparseFeatures
