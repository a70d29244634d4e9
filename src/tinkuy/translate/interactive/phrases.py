"""The phrases that confirmed pairs have for a sentence, extracted when it is translated."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log, log1p
from typing import NamedTuple

import numpy as np

from tinkuy.engine import Fixed, LearnedPhrase, Sentence
from tinkuy.text.major_languages import grammar_words
from tinkuy.text.word_counts import SourceWordCounts
from tinkuy.translate.interactive.confirmed import ConfirmedPair, ConfirmedPairs
from tinkuy.translate.preprocess import places_in, plain_words

_LONGEST = 7  # source words
_SAMPLE, _SAMPLE_OF_LONGER = 8, 4  # the latest occurrences of a word, and of a phrase
_MOST_TRANSLATIONS = 6
_WEIGHT = 5.0  # of a confirmed pair, against one of the corpus
_LONGER_PHRASE = 0.03  # A guess at how often the corpus has a phrase, as a share of its rarest word's count.
_UNLINKED_COST = 3.0
_RECENCY_BONUS, _HALF_LIFE = 0.8, 15  # for each source word; in confirmed pairs
_NEW_WORD_BONUS = 12.0  # The engine can only guess at such a word, and a speaker knows better.
_ARTICLE = 0.5  # Such a word is seen more than this share as often as the commonest.
_MOST_CACHED = 50_000


class _Occurrence(NamedTuple):
    pair: ConfirmedPair
    sources: range


class _Translation(NamedTuple):
    phrase: LearnedPhrase  # as it stands in the latest pair that has it
    number: int  # of that pair


class PhraseExtractor:
    def __init__(self, confirmed: ConfirmedPairs, vocabulary: SourceWordCounts, target_language: str) -> None:
        self._confirmed, self._vocabulary = confirmed, vocabulary
        self._grammar = grammar_words(target_language)
        self._cache: dict[tuple[tuple[str, ...], int], list[_Translation] | None] = {}

    def added_to(self, sentence: Sentence, terms: Sequence[Fixed]) -> Sentence:
        """A name or an unreadable word is no longer fixed once speakers have mostly translated it."""
        in_terms = places_in(terms)
        words = ["" if place in in_terms else word for place, word in enumerate(plain_words(sentence.tokens))]
        phrases = list(self._phrases(words))
        best = {phrase.start: phrase.words for phrase in reversed(phrases) if phrase.end == phrase.start + 1}
        translated = {place for place, translation in best.items() if words[place] not in map(str.lower, translation)}
        fixed = [span for span in sentence.fixed if span.start not in translated]
        if kept := places_in(fixed):
            phrases = [phrase for phrase in phrases if kept.isdisjoint(range(phrase.start, phrase.end))]
        return sentence._replace(fixed=fixed, learned=phrases)

    def _phrases(self, words: Sequence[str]) -> Iterator[LearnedPhrase]:
        """`words` are plain, with "" for each that is not to be translated."""
        latest = len(self._confirmed) - 1
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                if not words[end - 1] or (translations := self._translations(tuple(words[start:end]))) is None:
                    break
                for phrase, number in translations:
                    recency = _RECENCY_BONUS * (end - start) / (1 + (latest - number) / _HALF_LIFE)
                    yield phrase._replace(start=start, end=end, bonus=phrase.bonus + recency)

    def _translations(self, words: tuple[str, ...]) -> list[_Translation] | None:
        """The commonest comes first. None means that no confirmed pair has these words."""
        key = words, self._confirmed.count(words[:2])
        if not key[1]:
            return None
        cache = self._cache  # Another thread may put an empty one in its place.
        if key in cache:
            return cache[key]
        if len(cache) > _MOST_CACHED:
            self._cache = {}
        found = list(islice(self._occurrences(words), _SAMPLE if len(words) == 1 else _SAMPLE_OF_LONGER))
        translations = self._cache[key] = list(self._extracted(found)) if found else None
        return translations

    def _occurrences(self, words: tuple[str, ...]) -> Iterator[_Occurrence]:
        for pair in islice(self._confirmed.with_words(words[:2]), 10 * _SAMPLE):
            for start, word in enumerate(pair.source):
                if word == words[0] and pair.source[start : start + len(words)] == words:
                    yield _Occurrence(pair, range(start, start + len(words)))

    def _extracted(self, found: Sequence[_Occurrence]) -> Iterator[_Translation]:
        counts: Counter[tuple[str, ...]] = Counter()
        latest: dict[tuple[str, ...], tuple[_Occurrence, range]] = {}
        for each in found:
            for targets in self._target_spans(each):
                words = each.pair.target[targets.start : targets.stop]
                counts[words] += 1
                latest.setdefault(words, (each, targets))
        for words, count in counts.most_common(_MOST_TRANSLATIONS):
            each, targets = latest[words]
            yield _Translation(self._scored(each, targets, count, len(found)), each.pair.number)

    def _target_spans(self, occurrence: _Occurrence) -> Iterator[range]:
        """The target words that the source words gave, if no others gave them too (Koehn et al. 2003)."""
        pair, sources = occurrence
        aligned = self._confirmed.aligned(pair)
        linked = [target for place in sources for target in aligned.targets_of[place]]
        unlinked = (pair.source[place] for place in sources if not aligned.targets_of[place])
        if not linked or any(map(self._vocabulary.is_content, unlinked)):
            return
        targets = range(min(linked), max(linked) + 1)
        if len(targets) > len(sources) + 3 or not all(pair.target[targets.start : targets.stop]):
            return
        # A new word that seems to give only `the` is misaligned, and learning that would lose it from every draft.
        is_new = any(pair.source[place] not in self._vocabulary.seen for place in sources)
        if is_new and self._grammar.issuperset(pair.target[targets.start : targets.stop]):
            return
        is_consistent = all(place in sources for target in targets for place in aligned.sources_of[target])
        # One word may share a target word with another, but an article must not take its noun's.
        is_article = aligned.source_counts[sources.start] > _ARTICLE * self._vocabulary.highest_count
        if not is_consistent and (len(sources) + len(targets) > 2 or is_article):
            return
        yield targets
        # A word of the corpus that nothing gave, such as an article, may join at either edge.
        before, after = targets.start - 1, targets.stop
        for edge, wider in ((before, range(before, after)), (after, range(targets.start, after + 1))):
            is_a_word = 0 <= edge < len(pair.target) and pair.target[edge] and aligned.target_counts[edge]
            if is_a_word and not aligned.sources_of[edge]:
                yield wider

    def _scored(self, occurrence: _Occurrence, targets: range, count: int, occurrences: int) -> LearnedPhrase:
        """From the counts of the confirmed pairs and the corpus together."""
        pair, sources = occurrence
        aligned = self._confirmed.aligned(pair)
        links = aligned.corpus_links
        source_total, target_total = (
            min(counts[span.start : span.stop]) * (1 if len(span) == 1 else _LONGER_PHRASE)
            for counts, span in ((aligned.source_counts, sources), (aligned.target_counts, targets))
        )
        in_corpus = links[sources.start, targets.start] if len(sources) == len(targets) == 1 else 0
        together = in_corpus + _WEIGHT * (count - 0.5)

        def lexical_cost(span: range, partners: list[list[int]], links: np.ndarray, totals: list[float]) -> float:
            chances = (
                [
                    (links[at, other] + _WEIGHT * count) / (totals[other] + _WEIGHT * occurrences)
                    for other in partners[at]
                ]
                for at in span
            )
            return sum(-log(max(each)) if each else _UNLINKED_COST for each in chances)

        new_words = sum(pair.source[at] not in self._vocabulary.seen for at in sources)
        phrase = LearnedPhrase(
            sources.start,
            sources.stop,
            pair.written(targets, aligned.target_counts),
            target_given_source=log((source_total + _WEIGHT * occurrences) / together),
            source_given_target=max(log((target_total + _WEIGHT * count) / together), 0),
            lexical_target_given_source=lexical_cost(targets, aligned.sources_of, links.T, aligned.source_counts),
            lexical_source_given_target=lexical_cost(sources, aligned.targets_of, links, aligned.target_counts),
            confirmations=count,
            is_new_word=len(sources) == new_words == 1,
        )
        return phrase._replace(bonus=_bonus(phrase, source_total) + _NEW_WORD_BONUS * new_words)


def _bonus(phrase: LearnedPhrase, in_corpus: float) -> float:
    """A few pairs make their phrases look surer than the table's are. These weights were tuned on dev sets."""
    words = phrase.end - phrase.start
    return (
        -0.7
        - 1.0 * words
        + 0.2 * (len(phrase.words) - words)
        + 0.2 * log(phrase.confirmations)
        - 0.25 * phrase.target_given_source
        - 0.2 * log1p(in_corpus)
    )
