"""Target-text prediction (Foster et al. 1997): the words that a speaker may be typing, given the source."""

import sys
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import exp, log
from typing import NamedTuple

import numpy as np
import regex

from tinkuy.alignment.lexicon import stem_of
from tinkuy.statistical.word_model import TargetWords
from tinkuy.text.letters import bare_word, without_marks

_LIKELIEST = 150  # words of the language model, beside those that the source suggests
_LETTER = regex.compile(r"\P{M}\p{M}*")

_FLOOR = 0.003  # of each clue, so that its absence counts for little


class Clues(NamedTuple):
    """What speaks for a word, apart from the language model. A log-linear model weighs them."""

    drafted_here: float
    drafted_after_the_last: float
    stem_drafted: float
    translation_here: float  # of a source word that seems still to lack one
    stem_translation: float
    already_typed: float
    just_typed: float
    recently_confirmed: float
    recently_confirmed_after_the_last: float


# Fitted on dev sets. The first three weigh the logs of a word's probability in its context and alone, and of its rank.
WEIGHTS = np.array([0.63, -0.65, -0.57, *Clues(0.2, 0.2, 0.13, 0.3, 0.3, 0.09, -0.4, 0.06, 0.4)])


class Expectation(NamedTuple):
    """What the source leads one to expect."""

    source: list[str]  # plain words
    drafts: list[tuple[list[str], float]]  # candidates' words, with chances that sum to 1
    translations: list[dict[str, float]]  # P(target word | source word) for each source word
    stem_translations: list[dict[str, float]]  # the same between stems
    recent: Counter[str | tuple[str, str]]  # the words and word pairs of the latest confirmed translations


class WordRanker:
    """Ranks the words that may come next."""

    def __init__(self, words: TargetWords) -> None:
        self._words = words
        ordered = sorted((without_marks(word), word) for word in words.words if any(map(str.isalpha, word)))
        self._bare, self._ordered = [bare for bare, _ in ordered], [word for _, word in ordered]
        self._numbers = words.numbers_of(self._ordered)

    def best(self, expectation: Expectation, typed: Sequence[str], start: str, count: int) -> list[str]:
        """The words with this start, whatever their marks, that would save the most keystrokes after those `typed`."""
        words, clues = self.clues(expectation, typed, start)
        # Someone who types marks means those that they leave out, too.
        penalty = 0.5 if all(word == without_marks(word) for word in (*typed, start)) else 4.0
        scores = clues @ WEIGHTS + [
            log(max(len(word) - len(start), 0.5)) - (0 if word.startswith(start) else penalty) for word in words
        ]
        ranked = (words[place] for place in np.argsort(-scores, kind="stable").tolist())
        chosen: list[str] = []
        for word in ranked:
            if word != start and _has_marks_of(word, start):
                chosen.append(word)
                if len(chosen) == count:
                    break
        return chosen

    def clues(self, expectation: Expectation, typed: Sequence[str], start: str) -> tuple[list[str], np.ndarray]:
        """Likely words with this start, and a row of clues for each."""
        bare = without_marks(start)
        first, end = (bisect_left(self._bare, edge) for edge in (bare, bare + chr(sys.maxunicode)))
        likeliest = np.argsort(-self._words.log_probabilities(typed, self._numbers[first:end]))[:_LIKELIEST]
        length = sum(len(words) * chance for words, chance in expectation.drafts)
        drafted_stems, near, following = _from_drafts(expectation.drafts, typed)
        _, translated = _untranslated(expectation.translations, typed, length)
        stems, _ = _untranslated(expectation.stem_translations, list(map(stem_of, typed)), length)
        recent, last = expectation.recent, typed[-1] if typed else ""
        confirmed = (word for word in recent if isinstance(word, str)) if start else ()
        suggested = {*near, *translated, *expectation.source, *typed, *confirmed}
        words = sorted(
            {word for word in suggested if bare_word(word).startswith(bare) and any(map(str.isalpha, word))}
            | {self._ordered[first + place] for place in likeliest.tolist()}
        )
        clues = [
            Clues(
                drafted_here=near.get(word, 0),
                drafted_after_the_last=following.get(word, 0),
                stem_drafted=drafted_stems.get(stem_of(word), 0),
                translation_here=translated.get(word, 0),
                stem_translation=stems.get(stem_of(word), 0),
                already_typed=word in typed,
                just_typed=word == last,
                recently_confirmed=recent.get(word, 0) / 100,
                recently_confirmed_after_the_last=recent.get((last, word), 0) / 100,
            )
            for word in words
        ]
        numbers = self._words.numbers_of(words)
        in_context, alone = (self._words.log_probabilities(history, numbers) for history in (typed, None))
        logs = np.log1p(np.reshape(clues, (len(words), len(Clues._fields))) / _FLOOR)
        return words, np.column_stack([in_context, alone, np.log(self._words.ranks(numbers)), logs])


def _from_drafts(drafts: Sequence[tuple[list[str], float]], typed: Sequence[str]) -> list[dict[str, float]]:
    """The chance that a draft has a stem still to be typed, a word about here, and a word after the last typed."""
    stems: dict[str, float] = {}
    near: dict[str, float] = {}
    following: dict[str, float] = {}
    last, done = stem_of(typed[-1]) if typed else None, Counter(typed)
    for words, chance in drafts:
        before, left = None, dict(done)
        for place, word in enumerate(words):
            share = chance
            if left.get(word):
                left[word] -= 1
                share *= 0.1
            near[word] = near.get(word, 0) + share * _closeness(place - len(typed), len(words))
            if before == last:
                following[word] = following.get(word, 0) + share
            before = stem_of(word)
            stems[before] = stems.get(before, 0) + share
    return [stems, near, following]


def _untranslated(
    translations: Sequence[dict[str, float]], typed: Sequence[str], length: float
) -> list[dict[str, float]]:
    """The translations of the source words that seem still to lack one, and the same for those about here."""
    anywhere: dict[str, float] = {}
    near: dict[str, float] = {}
    for place, chances in enumerate(translations):
        done = sum(chances.get(word, 0) for word in typed) / max(chances.values(), default=1)
        left = 1 / (1 + 6 * done**0.5)
        closeness = _closeness(round(place * length / len(translations)) - len(typed), round(length))
        for word, chance in chances.items():
            anywhere[word] = anywhere.get(word, 0) + left * chance
            near[word] = near.get(word, 0) + left * chance * closeness
    return [anywhere, near]


@lru_cache(maxsize=1 << 12)
def _closeness(distance: int, length: int) -> float:
    return exp(-abs(distance) / (0.7 + 0.08 * length))


def _has_marks_of(word: str, start: str) -> bool:
    """Marks that were typed are meant."""
    ours, typed = (_LETTER.findall(unicodedata.normalize("NFD", text)) for text in (word, start))
    return all(set(theirs) <= set(letter) for letter, theirs in zip(ours, typed, strict=False))
