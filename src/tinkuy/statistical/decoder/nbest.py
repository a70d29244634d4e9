"""Writing a path through the lattice as a candidate: its text, its phrases and its feature values.

A path is an array of arc numbers, from the end of the sentence backwards.
"""

from typing import NamedTuple

import numpy as np

from tinkuy.kernels import step
from tinkuy.statistical.decoder.features import CONTEXT_FEATURES, FEATURE_COUNT, SPACE, add_option_features
from tinkuy.statistical.decoder.input import FREE, LEARNED, Batch
from tinkuy.statistical.decoder.model import DecoderModel
from tinkuy.statistical.decoder.options import TranslationOptions
from tinkuy.statistical.decoder.search import Lattice
from tinkuy.statistical.decoder.sparse_features import MOST_SPARSE_FEATURES, list_sparse_features
from tinkuy.statistical.trie import ABSENT

_NEWLINE = ord("\n")
# The source units that a phrase touches, and where its text ends in the candidate's line.
_PHRASE = np.dtype([("first_unit", np.int32), ("last_unit", np.int32), ("text_end", np.int32)])


class NBestBuffers(NamedTuple):
    """All candidates of a batch, numbered in one sequence."""

    first_candidate: np.ndarray  # [sentences + 1]
    scores: np.ndarray  # model scores; for samples, how often each was drawn
    text: np.ndarray  # code points, a line for each candidate
    text_starts: np.ndarray
    text_hashes: np.ndarray
    phrases: np.ndarray  # _PHRASE
    phrase_starts: np.ndarray
    features: np.ndarray  # [candidates, FEATURE_COUNT], for samples only
    sparse_ids: np.ndarray  # the sparse features that fire on each candidate, for samples only
    sparse_starts: np.ndarray

    @classmethod
    def with_room(cls, model: DecoderModel, batch: Batch, pieces: int, count: int) -> "NBestBuffers":
        """Room for `count` candidates for each sentence of a batch that has `pieces` source pieces in all."""
        sentences = len(batch.sentences.starts) - 1
        candidates = sentences * count
        longest_phrase = model.longest_translation + 2
        copied_letters = int(batch.copy_texts.lengths()[batch.sentences.values].sum())
        copied_letters += int((batch.copy_texts.lengths()[batch.roles == LEARNED] + 1).sum())
        return cls(
            first_candidate=np.zeros(sentences + 1, np.int64),
            scores=np.zeros(candidates, np.float32),
            text=np.empty((pieces * longest_phrase + copied_letters + sentences) * count, np.uint32),
            text_starts=np.zeros(candidates + 1, np.int64),
            text_hashes=np.empty(candidates, np.int64),
            phrases=np.empty(pieces * count, _PHRASE),
            phrase_starts=np.zeros(candidates + 1, np.int64),
            features=np.zeros((candidates, FEATURE_COUNT), np.float32),
            sparse_ids=np.empty(pieces * count * MOST_SPARSE_FEATURES + 1, np.int32),
            sparse_starts=np.zeros(candidates + 1, np.int64),
        )

    def texts(self) -> list[str]:
        letters = self.text[: self.text_starts[self.first_candidate[-1]]]
        return letters.tobytes().decode("utf-32-le", "surrogatepass").split("\n")[:-1]

    def phrases_of(self, candidate: int) -> list[tuple[int, int, int]]:
        """Each phrase's first unit, last unit and end in the text, in target order."""
        return self.phrases[self.phrase_starts[candidate] : self.phrase_starts[candidate + 1]].tolist()


@step
def write_text(
    model: DecoderModel,
    batch: Batch,
    collected: TranslationOptions,
    lattice: Lattice,
    path: np.ndarray,
    output: NBestBuffers,
    first: int,
    candidate: int,
) -> int:
    """Write a path's text and phrases as `candidate`. Return the earliest candidate from `first` with that text."""
    line = output.text[output.text_starts[candidate] :]
    length, word_is_closed = 0, False
    for number in range(len(path)):
        option = collected.options[lattice.arcs[path[len(path) - 1 - number]].option]
        if option.copied != ABSENT:
            texts = batch.copy_texts
            letters = texts.values[texts.starts[option.copied] : texts.starts[option.copied + 1]]
            length = _append(line, length, letters, True)
            word_is_closed = batch.roles[option.copied] != FREE  # No suffix may alter a number or a name.
        elif option.row != ABSENT:
            texts = model.target_texts
            for at in range(model.table.target_starts[option.row], model.table.target_starts[option.row + 1]):
                piece = model.table.target_pieces[at]
                letters = texts.values[texts.starts[piece] : texts.starts[piece + 1]]
                length = _append(line, length, letters, word_is_closed)
                word_is_closed = False
        phrase = output.phrases[output.phrase_starts[candidate] + number]
        phrase.first_unit = collected.positions[option.start].unit
        phrase.last_unit = collected.positions[option.end - 1].unit
        phrase.text_end = length
    if length and line[length - 1] == SPACE:
        length -= 1
    line[length] = _NEWLINE
    output.text_starts[candidate + 1] = output.text_starts[candidate] + length + 1
    output.phrase_starts[candidate + 1] = output.phrase_starts[candidate] + len(path)

    text_hash = 0
    for at in range(length):
        text_hash = text_hash * 1000003 + line[at]
    output.text_hashes[candidate] = text_hash
    earliest = first
    while output.text_hashes[earliest] != text_hash:
        earliest += 1
    return earliest


@step
def _append(line: np.ndarray, length: int, letters: np.ndarray, space_before: bool) -> int:
    """Append letters, leaving out any leading or doubled space, and return the line's new length."""
    for at in range(-1 if space_before else 0, len(letters)):
        letter = letters[at] if at >= 0 else SPACE
        if letter != SPACE or (length and line[length - 1] != SPACE):
            line[length] = letter
            length += 1
    return length


@step
def add_path_features(
    model: DecoderModel,
    batch: Batch,
    collected: TranslationOptions,
    lattice: Lattice,
    path: np.ndarray,
    values: np.ndarray,
) -> None:
    for number in range(len(path)):
        arc = path[number]
        add_option_features(model, batch, collected.positions, collected.options[lattice.arcs[arc].option], values)
        for column, feature in enumerate(CONTEXT_FEATURES):
            values[feature] += lattice.arc_features[arc, column]


@step
def write_sparse_features(
    model: DecoderModel,
    collected: TranslationOptions,
    lattice: Lattice,
    path: np.ndarray,
    output: NBestBuffers,
    candidate: int,
) -> None:
    end = output.sparse_starts[candidate]
    for number in range(len(path)):
        option = collected.options[lattice.arcs[path[number]].option]
        ids = output.sparse_ids[end:]
        end += list_sparse_features(model.sparse_features, model.table, collected.positions, option, ids)
    output.sparse_starts[candidate + 1] = end
