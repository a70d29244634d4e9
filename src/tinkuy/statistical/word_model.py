"""The target language's whole words: which exist, and an n-gram model of them. All systems of a direction share it.

The decoder writes subword pieces, so it knows a word by a running hash of its letters.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tinkuy.kernels import brief_kernel, kernel, step
from tinkuy.ragged import Ragged
from tinkuy.statistical.language_model import LanguageModel, advance, estimate, first_state
from tinkuy.statistical.trie import ABSENT, ROOT, child, index_children
from tinkuy.storage.arrays import load_arrays, save_arrays
from tinkuy.storage.folder import ModelFolder, write_json
from tinkuy.text.indexed import IndexedText
from tinkuy.text.major_languages import common_words
from tinkuy.text.subwords import END, OTHER

# Word numbers after OTHER, START and END. A new word may exist, though the text lacks it. An invented one does not.
NEW, INVENTED, _FIRST_WORD = END + 1, END + 2, END + 3
NO_LETTERS = 0  # the hash before a word's first letter

_LOG_PROBABILITY_OF_ONE_NEW = -13.0
_CACHE_SHARE, _HALF_FULL = 0.3, 2000  # The share is half as much while the cache has only so many words.
_CACHE_AGE = 100  # in sentences; older ones count for less and less
_WORDS_FILE, _NGRAMS_FILE = "target-words.json", "target-words.npz"


class WordModel(NamedTuple):
    """The form that kernels read. Each prefix of a known word has an entry."""

    prefixes: np.ndarray  # from a prefix's hash to its entry
    entries: np.ndarray  # [entries, 2] the word that the prefix is, and the commonest word that it starts
    unlisted: int  # NEW or INVENTED, for letters that have no entry
    first_word: int  # Punctuation marks have lower numbers.
    language_model: LanguageModel
    cache: LanguageModel  # a bigram model of the latest confirmed translations (Kuhn and De Mori 1990)
    cache_share: float = 0.0  # in its mixture with the other


@dataclass(frozen=True)
class TargetWords:
    words: list[str]  # those of the n-gram model, punctuation first and then the commonest
    language: str  # If it is a major one, no word exists but these and its listed ones, which are not saved here.
    language_model: LanguageModel

    @classmethod
    def learn(cls, corpus: IndexedText, background: IndexedText, language: str = "") -> "TargetWords":
        """Every sentence counts alike, since each system's own model already favours the wanted kind of text."""
        counts: Counter[str] = corpus.counts()
        counts.update({word: count for word, count in background.counts().items() if count > 1 or word in counts})
        words = sorted((word for word, _ in counts.most_common() if word), key=_has_letters)
        numbers = _numbered(words)

        def renumbered(text: IndexedText) -> Ragged:
            number_of = np.array([numbers.get(word, NEW) for word in text.vocabulary], np.int32)
            return text.sentences._replace(values=number_of[text.sentences.values])

        sentences = Ragged.joined([renumbered(corpus), renumbered(background)])
        ngrams = estimate(sentences, np.ones(len(sentences.starts) - 1), _FIRST_WORD + len(words), order=3)
        return cls(words, language, LanguageModel.of(ngrams))

    @classmethod
    def none(cls) -> "TargetWords":
        """For a model from before there was a word model, which gives it no weight."""
        return cls.learn(IndexedText.of([[""]]), IndexedText.of([]))

    @cached_property
    def model(self) -> WordModel:
        listed = common_words(self.language)
        texts = Ragged.of_texts([*self.words, *sorted(listed.difference(self.words))])
        numbers = np.full(len(texts.starts) - 1, NEW, np.int32)
        numbers[: len(self.words)] = _FIRST_WORD + np.arange(len(self.words))
        hashes, first, entry_of = np.unique(_prefix_hashes(texts), return_index=True, return_inverse=True)
        unlisted = INVENTED if listed else NEW
        entries = np.full((len(hashes), 2), unlisted, np.int32)
        entries[entry_of[texts.starts[1:] - 1], 0] = numbers
        entries[:, 1] = np.repeat(numbers, texts.lengths())[first]
        first_word = _FIRST_WORD + sum(1 for _ in takewhile(lambda word: not _has_letters(word), self.words))
        prefixes = index_children(hashes, np.zeros(len(hashes)))
        return WordModel(prefixes, entries, unlisted, first_word, self.language_model, cache=self.language_model)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return _numbered(self.words)

    def numbers_of(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.numbers.get(word, NEW) for word in words], np.int32)

    def ranks(self, numbers: np.ndarray) -> np.ndarray:
        """By frequency, roughly. A new word comes last."""
        return np.where(numbers == NEW, _FIRST_WORD + len(self.words), numbers)

    def log_probabilities(self, history: Sequence[str] | None, numbers: np.ndarray) -> np.ndarray:
        """Of each word, after these first words of a sentence, or with None after any."""
        found, before = np.empty(len(numbers)), self.numbers_of((history or [])[-2:])
        _score_words(self.language_model, history is not None, before, numbers, found)
        return found

    @cached_property
    def primed(self) -> Callable[[tuple[tuple[str, ...], ...]], WordModel]:
        """Gives the model with a cache of some sentences, the latest last. Every system asks for the same one."""
        return lru_cache(maxsize=1)(self._primed)

    def _primed(self, recent: tuple[tuple[str, ...], ...]) -> WordModel:
        sentences = Ragged.of_rows([[self.numbers.get(word, NEW) for word in words] for words in recent])
        ages = np.arange(len(recent))[::-1]
        weights = 1 / (1 + ages / _CACHE_AGE) ** 0.5
        cache = LanguageModel.of(estimate(sentences, weights, _FIRST_WORD + len(self.words), order=2))
        size = len(sentences.values)
        return self.model._replace(cache=cache, cache_share=_CACHE_SHARE * size / (size + _HALF_FULL))

    def save(self, folder: Path) -> None:
        if not (folder / _WORDS_FILE).exists():  # Every system asks.
            write_json(folder / _WORDS_FILE, [self.words, self.language])
            save_arrays(folder / _NGRAMS_FILE, self.language_model.stored())

    @classmethod
    def load(cls, model: ModelFolder, folder: str) -> "TargetWords":
        if f"{folder}/{_WORDS_FILE}" not in model.manifest["files"]:
            return cls.none()
        words, language = model.json(f"{folder}/{_WORDS_FILE}")
        with model.reading(folder):
            ngrams = load_arrays(model.file(f"{folder}/{_NGRAMS_FILE}"))
            return cls(words, language, LanguageModel.checked(ngrams, _FIRST_WORD + len(words)))


def _numbered(words: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(words, _FIRST_WORD)} | {"": OTHER}


def _has_letters(word: str) -> bool:
    return any(map(str.isalnum, word))


def word_hashes(words: Sequence[str]) -> np.ndarray:
    """An empty word has the hash NO_LETTERS."""
    texts = Ragged.of_texts(words)
    hashes = np.concatenate([[NO_LETTERS], _prefix_hashes(texts)]).astype(np.int32)[texts.starts[1:]]
    return np.where(texts.lengths() > 0, hashes, np.int32(NO_LETTERS))


@step
def with_letter(word_hash: int, letter: int) -> int:
    """A hash is positive and fits in an int32."""
    mixed = (np.uint64(word_hash) << np.uint64(21) | np.uint64(letter)) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(34)) + 2  # type: ignore[return-value]


@step
def look_up(model: WordModel, word_hash: int) -> tuple[int, int]:
    """The word that these letters spell, and the commonest word that they start."""
    entry = child(model.prefixes, word_hash, 0)
    if entry == ABSENT:
        return model.unlisted, model.unlisted
    return np.int64(model.entries[entry, 0]), np.int64(model.entries[entry, 1])  # type: ignore[return-value]


@step
def cache_gain(model: WordModel, before: int, word: int, log_probability: float) -> float:
    """What mixing in the cache adds to a word's log probability."""
    cached, _ = advance(model.cache, 1 + before, word)
    return np.log(1 - model.cache_share + model.cache_share * np.exp(cached - log_probability))


@brief_kernel
def _score_words(
    model: LanguageModel, has_history: bool, history: np.ndarray, words: np.ndarray, log_probabilities: np.ndarray
) -> None:
    state = first_state(model) if has_history else ROOT
    for at in range(len(history)):
        _, state = advance(model, state, history[at])
    for at in range(len(words)):
        is_new = words[at] == NEW  # It stands for all the words that the model lacks, and not for one.
        log_probabilities[at] = _LOG_PROBABILITY_OF_ONE_NEW if is_new else advance(model, state, words[at])[0]


def _prefix_hashes(texts: Ragged) -> np.ndarray:
    hashes = np.empty(len(texts.values), np.int32)
    _hash_prefixes(texts, hashes)
    return hashes


@kernel
def _hash_prefixes(texts: Ragged, hashes: np.ndarray) -> None:
    for row in range(len(texts.starts) - 1):
        word_hash = np.int64(NO_LETTERS)
        for at in range(texts.starts[row], texts.starts[row + 1]):
            hashes[at] = word_hash = with_letter(word_hash, texts.values[at])  # type: ignore[arg-type,assignment]
