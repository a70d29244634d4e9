"""A corpus as engines learn from it: distinct rows of plain words, respelled and weighted."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tinkuy.corpus.background import Background
from tinkuy.corpus.pairs import Pair
from tinkuy.curate.respelling import Rule, describe, learn_rules, respell
from tinkuy.engine import TrainingText
from tinkuy.errors import TinkuyError
from tinkuy.progress import Progress
from tinkuy.text.indexed import IndexedText
from tinkuy.text.major_languages import major_language
from tinkuy.text.orthography import Orthography
from tinkuy.text.tokens import SPACE
from tinkuy.text.word_counts import SourceWordCounts
from tinkuy.training.function_words import with_droppable_words
from tinkuy.translate.preprocess import engine_words


class TokenisedPair(NamedTuple):
    """Monolingual text has words on one side only."""

    source: Sequence[str]
    target: Sequence[str]
    file: str
    texts: tuple[str, str] = ("", "")  # as they were written, for engines that read case and numbers


@dataclass(frozen=True)
class TokenisedCorpus:
    languages: tuple[str, str]
    orthographies: tuple[Orthography, Orthography]
    pairs: list[Pair] = field(default_factory=list)
    rows: list[TokenisedPair] = field(default_factory=list)
    background: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # general sentences in each language

    def extended(self, pairs: Sequence[Pair]) -> "TokenisedCorpus":
        """With more pairs, or with monolingual text as pairs that have an empty side."""
        known = {pair.texts for pair in self.pairs}
        files: dict[tuple[str, str], str] = {}
        for pair in pairs:
            if pair.texts not in known:
                files.setdefault(pair.texts, pair.file)
        source, target = self.orthographies
        rows = []
        for (first, second), file in files.items():
            row = TokenisedPair(engine_words(first, source), engine_words(second, target), file, (first, second))
            # Punctuation alone teaches nothing.
            if bool(row.source) == bool(first) and bool(row.target) == bool(second):
                rows.append(row)
        return replace(
            self, pairs=self.pairs + [pair for pair in pairs if pair.source and pair.target], rows=self.rows + rows
        )

    def with_background(self, source: Background, target: Background) -> "TokenisedCorpus":
        first, second = (tuple(pair.source for pair in each.sentences) for each in (source, target))
        return replace(self, background=(first, second))

    def like(self, pairs: Sequence[Pair]) -> "TokenisedCorpus":
        """Other pairs in the same languages."""
        return TokenisedCorpus(self.languages, self.orthographies).extended(pairs)

    def target_only(self) -> list[Pair]:
        """The monolingual sentences of the target language."""
        return [Pair("", self._target_text(row), row.file) for row in self.rows if any(row.target) and not row.source]

    def with_sources(self, synthetic: Sequence[Pair]) -> "TokenisedCorpus":
        """With some of `target_only` made parallel. Their words are already respelled, so they stay as they are."""
        sources = {pair.target: pair for pair in synthetic}

        def paired(row: TokenisedPair) -> TokenisedPair:
            pair = None if row.source else sources.get(self._target_text(row))
            return (
                TokenisedPair(engine_words(pair.source, self.orthographies[0]), row.target, pair.file) if pair else row
            )

        return replace(self, rows=list(map(paired, self.rows)))

    def _target_text(self, row: TokenisedPair) -> str:
        return self.orthographies[1].separator.join(filter(None, row.target)).replace(SPACE, " ")

    def without(self, files: Collection[str]) -> "TokenisedCorpus":
        """The memory keeps their pairs, which are still somebody's translations."""
        return replace(self, rows=[row for row in self.rows if row.file not in files])

    def flipped(self) -> "TokenisedCorpus":
        rows = [TokenisedPair(row.target, row.source, row.file, row.texts[::-1]) for row in self.rows]
        return TokenisedCorpus(
            self.languages[::-1],
            self.orthographies[::-1],
            [pair.flipped() for pair in self.pairs],
            rows,
            self.background[::-1],
        )

    def respelled(self, preferred: Sequence[Pair]) -> tuple["TokenisedCorpus", dict[str, list[Rule]]]:
        """With each file's target side in the preferred text's spelling, and the rules that were found."""
        wanted = _word_counts([engine_words(pair.target, self.orthographies[1]) for pair in preferred])
        sentences: dict[str, list[Sequence[str]]] = {}
        for row in self.rows:
            sentences.setdefault(row.file, []).append(row.target)
        found, new_words = {}, {}
        for file, words in zip(sentences, map(_word_counts, sentences.values()), strict=True):
            if rules := learn_rules(words, wanted):
                found[file], new_words[file] = rules, dict(zip(words, respell(list(words), rules), strict=True))
        rows = [_respelled(row, new_words[row.file]) if row.file in found else row for row in self.rows]
        return replace(self, rows=rows), found

    def target_rows(self) -> list[TokenisedPair]:
        """The parallel rows, and then the monolingual ones of the target language."""
        return sorted((row for row in self.rows if row.target), key=lambda row: not row.source)

    def text(self, weights: np.ndarray | None) -> TrainingText:
        """`weights` has one value for each of `target_rows`."""
        rows = self.target_rows()
        parallel = [(without_spaces(row.source), row.target) for row in rows if row.source]
        if not parallel:
            raise TinkuyError("No pair has words on both sides. Check that the right columns were read.")
        weights = np.ones(len(rows)) if weights is None else weights
        source, target = IndexedText.of([words for words, _ in parallel]), IndexedText.of([row.target for row in rows])
        vocabulary = with_droppable_words(SourceWordCounts.learn(parallel), parallel, self.languages)
        return TrainingText(
            source,
            target,
            weights[: len(parallel)],
            weights,
            vocabulary,
            _indexed(self.background[1], self.orthographies[1]),
            major_language(self.languages[1]) or "",
            self.orthographies[1].has_few_forms,
        )


@lru_cache(maxsize=1)  # A direction is trained twice on it.
def _indexed(texts: tuple[str, ...], orthography: Orthography) -> IndexedText:
    return IndexedText.of([engine_words(text, orthography) for text in texts])


def without_spaces(words: Sequence[str]) -> Sequence[str]:
    """Engines learn where to write a space, and do not read them."""
    return [word for word in words if word != SPACE] if SPACE in words else words


def _word_counts(sentences: Sequence[Sequence[str]]) -> Counter[str]:
    counts = Counter(word for sentence in sentences for word in sentence)
    return Counter({word: count for word, count in counts.items() if any(map(str.isalpha, word))})


def _respelled(row: TokenisedPair, new_words: Mapping[str, str]) -> TokenisedPair:
    """Names and loanwords, which the other side has too, keep their letters."""
    shared = set(row.source)
    return row._replace(target=[word if word in shared else new_words.get(word, word) for word in row.target])


def in_preferred_spelling(
    bitext: TokenisedCorpus, preferred: list[Pair], languages: tuple[str, str], progress: Progress
) -> TokenisedCorpus:
    for language in reversed(languages):
        bitext, rules = bitext.respelled(preferred)
        for file in rules:
            progress(f"{file}: respelled its {language} text like the dev set: {describe(rules[file])}")
        bitext, preferred = bitext.flipped(), [pair.flipped() for pair in preferred]
    return bitext
