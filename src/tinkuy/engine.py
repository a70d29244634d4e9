"""The interface between the translator and its engines."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from tinkuy.text.indexed import IndexedText
from tinkuy.text.orthography import DEFAULT_ORTHOGRAPHY, Orthography
from tinkuy.text.tokens import Token
from tinkuy.text.word_counts import SourceWordCounts


class Fixed(NamedTuple):
    """Tokens `start` to `end` must come out as `text`."""

    start: int
    end: int
    text: str


class LearnedPhrase(NamedTuple):
    """A translation of tokens `start` to `end` that speakers have confirmed, and which an engine may use."""

    start: int
    end: int
    words: tuple[str, ...]  # plain, but for the capital of a new name
    # Negative log probabilities, from the confirmed sentences and the corpus together.
    target_given_source: float
    source_given_target: float
    lexical_target_given_source: float
    lexical_source_given_target: float
    confirmations: int
    is_new_word: bool  # Its source is one word, which the corpus lacks.
    bonus: float = 0.0  # added to its score


class Sentence(NamedTuple):
    """What an engine translates: a sentence without its opening and closing punctuation."""

    tokens: list[Token]
    fixed: list[Fixed]  # in order, and not overlapping
    names: frozenset[int] = frozenset()  # the tokens that are written as names
    stop: str = ""  # the mark that ended it, which tells a question from a statement
    target_orthography: Orthography = DEFAULT_ORTHOGRAPHY  # for an engine that must tokenise its own output
    other_forms: frozenset[int] = frozenset()  # the tokens that are read as another form of their word
    learned: Sequence[LearnedPhrase] = ()  # in order of their spans, which hold nothing fixed

    def with_new_words_fixed(self) -> "Sentence":
        """For an engine that cannot weigh learned phrases: each new word must get its commonest one."""
        phrases = [each for each in reversed(self.learned) if each.is_new_word]
        spans = {each.start: Fixed(each.start, each.end, " ".join(each.words)) for each in phrases}
        return self._replace(fixed=sorted([*self.fixed, *spans.values()])) if spans else self

    @property
    def taught(self) -> set[int]:
        """The tokens that a learned phrase translates."""
        return {place for phrase in self.learned for place in range(phrase.start, phrase.end)}


Link = tuple[int, int]  # a source token, and a target token that it gave


class Candidates(NamedTuple):
    """One engine's translations of one sentence, best first."""

    texts: list[str]  # tokens joined by spaces, in lower case except where they were copied
    scores: np.ndarray  # log weights, comparable only within this list
    links: Callable[[int], list[Link]]  # of the candidate at this rank; empty if the engine does not know
    looped: bool = False  # The engine repeated itself, and was stopped.


class TrainingText(NamedTuple):
    """Sentences as plain words, in which "" stands for a number or a sign."""

    source: IndexedText
    target: IndexedText  # rows past the last source row are monolingual text
    pair_weights: np.ndarray  # from 0 to 1, for each source row
    target_weights: np.ndarray  # the same for each target row
    vocabulary: SourceWordCounts
    background: IndexedText  # general text in the target language
    major_target: str  # the code of the target language if it is a major one, and else ""
    has_few_forms: bool = False  # the target language
    tuned_on_a_sample: bool = False  # of this same corpus, rather than on a dev set


class Engine(Protocol):
    kind: ClassVar[str]

    def translate(self, sentences: Sequence[Sentence], count: int = 1) -> list[Candidates]:
        """From one to `count` candidates for each sentence. Threads may call this at once."""
        ...

    def primed(self, recent: tuple[tuple[str, ...], ...]) -> Self:
        """Expecting text like these translations, which are plain words. The latest comes last."""
        return self

    def unreadable(self, text: str) -> str | None:
        """The letters of `text` that an engine which reads letter shapes cannot draw. None from any other engine."""
        return None

    def save(self, folder: Path) -> None: ...


class TunableEngine(Engine, Protocol):
    def tuned(
        self, sentences: Sequence[Sentence], references: Sequence[str], seed: int, again: bool, workers: int = 1
    ) -> Self:
        """With settings chosen on these pairs. `again` says that it was already tuned on most of them."""

    @property
    def settings(self) -> dict[str, Any]:
        """What tuning chose."""

    def tuned_like(self, settings: dict[str, Any]) -> Self:
        """With the settings of an engine that the same trainer made from less text."""
