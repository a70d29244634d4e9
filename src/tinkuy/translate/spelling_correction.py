"""Spelling correction of source sentences by a noisy channel (Kernighan, Church and Gale 1990).

The source model is a word bigram model. There are several channel models, each for one style of typing, and a sentence
is decoded with whichever fits it best. So a word is readily corrected if those around it also lack their diacritics or
have typos, and seldom in a sentence that is otherwise clean.
"""

from collections.abc import Collection, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tinkuy.engine import TrainingText
from tinkuy.kernels import brief_kernel, step
from tinkuy.ragged import Ragged, starts_of
from tinkuy.statistical.language_model import LanguageModel, advance, estimate, first_state
from tinkuy.storage.arrays import load_arrays, save_arrays
from tinkuy.storage.folder import ModelFolder
from tinkuy.text.character_lm import LetterModel, letter_grams
from tinkuy.text.letters import without_marks
from tinkuy.text.major_languages import common_words, in_dictionary, is_real_word, major_language
from tinkuy.text.misspelling import ErrorType, Guess, Misspellings
from tinkuy.text.subwords import END, OTHER
from tinkuy.text.tokens import Kind, Token
from tinkuy.text.word_counts import SourceWordCounts

_RARE = END + 1  # stands for every word that the corpus has once, or never
_MOST_GUESSES = 8
_SHORTEST_MISSPELT = 3  # letters; negations and units are shorter, and one edit from many other words
_HIGHEST_LETTER_LOG_PROBABILITY = -1.0
# These are added to the log probability that an unknown word is correct as typed.
_DIACRITIC_VARIANT_PENALTY = -3.0  # if it differs from a known word only in diacritics or look-alike letters
_UNKNOWN_WORD_BONUS = 3.0  # otherwise, since a wrong correction misleads and a copied word does not

# A row for each channel model: the probability of each `ErrorType` in a word, and then the model's own prior.
_CHANNEL_MODELS = np.log(
    [
        [1, 1, 1e-3, 1e-3, 1e-4, 1e-3, 5e-5, 1e-6, 1],  # careful
        [1, 0.2, 0.8, 0.02, 1e-4, 1e-3, 5e-5, 1e-6, 1e-3],  # without diacritics
        [0.8, 0.8, 0.01, 0.02, 1e-4, 0.2, 0.2, 1e-4, 1e-3],  # hurried
        [0.5, 0.5, 0.01, 0.02, 0.3, 1e-3, 1e-3, 0.3, 1e-3],  # garbled
    ]
)
_PRIOR = len(ErrorType)  # the last column

_CANDIDATE = np.dtype(
    [
        ("word", np.int64),  # its number in the language model
        ("error_type", np.int32),
        ("log_probability", np.float32),  # the factors that neither the language model nor the channel model holds
    ]
)
_BACK_POINTER = np.dtype([("row", np.int32), ("lm_state", np.int32)])


class _Correctable(IntEnum):
    """What may be corrected in a word."""

    NOTHING, MARKS, LETTERS = range(3)


class _Candidates(NamedTuple):
    """The words that a typed word may stand for, starting with itself."""

    words: list[str]
    rows: list[tuple[int, int, float]]  # the fields of _CANDIDATE


class SpellingCorrector:
    def __init__(self, vocabulary: SourceWordCounts, model: LanguageModel, languages: tuple[str, str]) -> None:
        self._seen, self._model, self._languages = vocabulary.seen, model, languages
        self._word_numbers = _word_numbers(vocabulary)
        self._candidates = lru_cache(maxsize=1 << 16)(self._find_candidates)

    @classmethod
    def learn(cls, text: TrainingText, languages: tuple[str, str]) -> "SpellingCorrector":
        numbers = _word_numbers(text.vocabulary)
        renumbered = np.array([numbers.get(word, _RARE) for word in text.source.vocabulary], np.int32)
        sentences = Ragged(renumbered[text.source.sentences.values], text.source.sentences.starts)
        weights = np.ones(len(text.pair_weights))
        bigrams = estimate(sentences, weights, _RARE + len(numbers), order=2)
        return cls(text.vocabulary, LanguageModel.of(bigrams), languages)

    def save(self, folder: Path) -> None:
        save_arrays(folder / "words.npz", self._model.stored())

    @classmethod
    def load(
        cls, model: ModelFolder, folder: str, vocabulary: SourceWordCounts, languages: tuple[str, str]
    ) -> "SpellingCorrector | None":
        if (name := f"{folder}/words.npz") not in model.manifest["files"]:
            return None
        bigrams = LanguageModel.checked(load_arrays(model.file(name)), _RARE + len(_word_numbers(vocabulary)))
        return cls(vocabulary, bigrams, languages)

    def read(self, tokens: Sequence[Token], settled: Collection[int] = ()) -> list[Token]:
        """The tokens with their plain words corrected. Those at `settled` positions are left alone."""
        candidates = [
            self._candidates(
                token.plain if token.kind in (Kind.WORD, Kind.PAUSE) else "", _correctable(token, at, settled)
            )
            for at, token in enumerate(tokens)
        ]
        sizes = [len(each.words) for each in candidates]
        if sum(sizes) == len(tokens):
            return list(tokens)
        rows = np.array([row for each in candidates for row in each.rows], _CANDIDATE)
        lattice = _Lattice(rows, starts_of(sizes), np.empty(len(rows)), np.empty(len(rows), _BACK_POINTER))
        chosen = np.empty(len(tokens), np.int32)
        _viterbi(self._model, _CHANNEL_MODELS, lattice, chosen)
        return [
            token._replace(plain=each.words[rank]) if rank else token
            for token, each, rank in zip(tokens, candidates, chosen.tolist(), strict=True)
        ]

    def _find_candidates(self, typed: str, correctable: _Correctable) -> _Candidates:
        correctable = min(correctable, self._most_correctable(typed)) if correctable else correctable
        guesses = self._misspellings.with_same_letters(typed) if correctable != _Correctable.NOTHING else []
        if typed in self._seen:
            guesses = [guess for guess in guesses if guess.error_type == ErrorType.MARKS_DROPPED]
        elif correctable == _Correctable.LETTERS:
            guesses += self._misspellings.with_other_letters(typed)
        guesses.sort(key=lambda guess: -guess.log_share - log(self._seen[guess.word]))
        error_type = ErrorType.NONE if typed == without_marks(typed) else ErrorType.MARKS_KEPT
        spelling = self._log_probability_if_new(typed) if guesses and typed not in self._seen else 0.0
        guesses = [Guess(typed, error_type, spelling), *guesses[:_MOST_GUESSES]]
        rows = []
        for word, error_type, log_probability in guesses:
            if self._seen.get(word) == 1:  # The language model has one class for all such words.
                log_probability += self._log_share_of_rare
            rows.append((self._word_numbers.get(word, _RARE), int(error_type), log_probability))
        return _Candidates([guess.word for guess in guesses], rows)

    def _most_correctable(self, typed: str) -> _Correctable:
        """A small corpus lacks most real words, and one letter often parts them: `dijo` and `hijo`, `mg` and `me`."""
        source, target = self._languages
        if typed in self._seen:
            return _Correctable.NOTHING if major_language(source) else _Correctable.MARKS
        if is_real_word(typed, source):
            guesses = self._misspellings.with_same_letters(typed)
            lacks_marks = any(guess.error_type == ErrorType.MARKS_DROPPED for guess in guesses)
            return _Correctable.MARKS if lacks_marks and not in_dictionary(typed, source) else _Correctable.NOTHING
        is_loanword = typed in common_words(target)
        return (
            _Correctable.MARKS
            if is_loanword or len(without_marks(typed)) < _SHORTEST_MISSPELT
            else _Correctable.LETTERS
        )

    def _log_probability_if_new(self, typed: str) -> float:
        """Score an unknown word by a character model. A real word looks like the known ones, and a typo may not."""
        letters = self._letters.log_probabilities(letter_grams(f" {without_marks(typed)} "))[1:]
        # The character model overfits the known words, and would be too confident about anything close to one.
        log_probability = float(letters.clip(max=_HIGHEST_LETTER_LOG_PROBABILITY).sum())
        if self._misspellings.with_same_letters(typed):
            return log_probability + _DIACRITIC_VARIANT_PENALTY
        return log_probability + _UNKNOWN_WORD_BONUS

    @cached_property
    def _log_share_of_rare(self) -> float:
        return -log(2 * sum(count == 1 for count in self._seen.values()) + 2)

    @cached_property
    def _misspellings(self) -> Misspellings:
        return Misspellings([word for word in self._seen if any(map(str.isalpha, word))])

    @cached_property
    def _letters(self) -> LetterModel:
        return LetterModel(letter_grams(f" {without_marks(' '.join(self._seen))} "))


def _correctable(token: Token, position: int, settled: Collection[int]) -> _Correctable:
    """A capitalised word may be a name, so it is left alone, except that the first word may get its diacritics."""
    if token.kind != Kind.WORD or position in settled:
        return _Correctable.NOTHING
    if token.text == token.text.lower():
        return _Correctable.LETTERS
    return _Correctable.MARKS if position == 0 else _Correctable.NOTHING


def _word_numbers(vocabulary: SourceWordCounts) -> dict[str, int]:
    repeated = (word for word, count in vocabulary.seen.items() if word and count > 1)
    return {"": OTHER} | {word: number for number, word in enumerate(repeated, _RARE + 1)}


class _Lattice(NamedTuple):
    rows: np.ndarray  # _CANDIDATE, token by token
    starts: np.ndarray  # [tokens + 1]
    scores: np.ndarray  # of the best path to each row
    back_pointers: np.ndarray  # _BACK_POINTER: the row before on that path, and the language model's state after it


@brief_kernel
def _viterbi(model: LanguageModel, channel_models: np.ndarray, lattice: _Lattice, chosen: np.ndarray) -> None:
    """Search under each channel model. `chosen` gets each token's candidate on the best path of all."""
    best, tokens = -np.inf, len(chosen)
    for channel in range(len(channel_models)):
        for token in range(tokens):
            for row in range(lattice.starts[token], lattice.starts[token + 1]):
                candidate, back_pointer = lattice.rows[row], lattice.back_pointers[row]
                score, back_pointer.row, back_pointer.lm_state = _best_predecessor(
                    model, lattice, token, candidate.word
                )
                lattice.scores[row] = score + channel_models[channel, candidate.error_type] + candidate.log_probability
        score, row, _ = _best_predecessor(model, lattice, tokens, int(END))
        score += channel_models[channel, _PRIOR]
        if score > best:
            best = score
            for token in range(tokens - 1, -1, -1):
                chosen[token] = row - lattice.starts[token]
                row = lattice.back_pointers[row].row


@step
def _best_predecessor(model: LanguageModel, lattice: _Lattice, token: int, word: int) -> tuple[float, int, int]:
    """The best path's score up to `word` at this token, its row for the token before, and its new state."""
    if token == 0:
        score, state = advance(model, first_state(model), word)
        return score, -1, state
    best, best_row, best_state = -np.inf, lattice.starts[token - 1], 0
    for row in range(lattice.starts[token - 1], lattice.starts[token]):
        score, state = advance(model, lattice.back_pointers[row].lm_state, word)
        score += lattice.scores[row]
        if score > best:
            best, best_row, best_state = score, row, state
    return best, best_row, best_state
