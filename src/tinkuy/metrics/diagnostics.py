"""Faults that readers see at once and chrF does not: doubled words, invented words, and drafts that fit any source.

Shares are percentages of sentences.
"""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from tinkuy.metrics.translation import Scorer, is_mostly_unspaced
from tinkuy.text.letters import normalise
from tinkuy.text.major_languages import listed_words
from tinkuy.text.words import words_of

HEADINGS = ("doubled %", "invented %", "wrong-source chrF++")

_JOINERS = re.compile("['-]")


@dataclass(frozen=True)
class Diagnostics:
    """A figure is None where it cannot be measured."""

    doubled: float | None
    invented: float | None
    wrong_source: float | None

    def cells(self) -> list[str]:
        return ["" if value is None else f"{value:.1f}" for value in (self.doubled, self.invented, self.wrong_source)]


def doubled_share(texts: Sequence[str]) -> float:
    """The share of texts in which a word follows itself, ignoring case and punctuation."""
    doubled = sum(any(first == second for first, second in pairwise(_words(text))) for text in texts)
    return 100 * doubled / len(texts)


def known_words(training: Iterable[str], language: str) -> frozenset[str]:
    """The words of the training text, and those that wordfreq lists for the language."""
    return frozenset(listed_words(language)) | _vocabulary(training)


def invented_words(text: str, source: str, known: Set[str]) -> list[str]:
    """The words that are neither known nor in the source. One such as `l'eau` or `anti-vol` may be known by parts."""
    copied = _vocabulary([source])

    def is_real(word: str) -> bool:
        return not word or word in known or word in copied or any(map(str.isdecimal, word))

    return [word for word in _words(text) if not is_real(word) and not all(map(is_real, _JOINERS.split(word)))]


def invented_share(texts: Sequence[str], sources: Sequence[str], known: Set[str]) -> float:
    """The share of texts with an invented word. `known` comes from `known_words`."""
    invented = sum(bool(invented_words(text, source, known)) for text, source in zip(texts, sources, strict=True))
    return 100 * invented / len(texts)


def wrong_source_chrf(drafts: Sequence[str], sources: Sequence[str], references: Sequence[str]) -> float | None:
    """chrF++ when each draft is replaced by that of the other source nearest in length. None if there is no other."""
    draft_of = dict(zip(sources, drafts, strict=True))
    ordered = sorted(draft_of, key=len)
    if len(ordered) < 2:
        return None
    swapped = {}
    for place, source in enumerate(ordered):
        neighbours = [ordered[at] for at in (place + 1, place - 1) if 0 <= at < len(ordered)]
        gaps = [abs(len(neighbour) - len(source)) for neighbour in neighbours]
        swapped[source] = draft_of[neighbours[gaps.index(min(gaps))]]
    return Scorer(references, ["chrF++"]).score("wrong source", [swapped[each] for each in sources])["chrF++"].value


def diagnose(
    drafts: Sequence[str], sources: Sequence[str], references: Sequence[str], known: Set[str] | None = None
) -> Diagnostics:
    """All three figures. Words are not counted in a script without spaces, where they cannot be told apart."""
    wrong_source = wrong_source_chrf(drafts, sources, references)
    if is_mostly_unspaced(references):
        return Diagnostics(None, None, wrong_source)
    invented = None if known is None else invented_share(drafts, sources, known)
    return Diagnostics(doubled_share(drafts), invented, wrong_source)


def _words(text: str) -> list[str]:
    return [word.casefold() for word in words_of(normalise(text))]  # wordfreq's lists are case-folded


def _vocabulary(texts: Iterable[str]) -> set[str]:
    words = {word for text in texts for word in _words(text)}
    return words | {part for word in words for part in _JOINERS.split(word)}
