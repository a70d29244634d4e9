"""Help for a speaker who is typing a translation: completions, and the translations of single words."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from tinkuy.alignment.lexicon import Lexicon, stem_of
from tinkuy.corpus.pairs import Pair
from tinkuy.engine import Sentence
from tinkuy.sampling import evenly_spaced
from tinkuy.statistical.word_model import TargetWords
from tinkuy.text.indexed import IndexedText
from tinkuy.text.letters import capitalised, composed, is_unspaced, plain, starts_upper
from tinkuy.text.sentences import MOST_WORDS, framed, is_stop
from tinkuy.text.tokeniser import tokenise, with_space_words
from tinkuy.text.tokens import SPACE, Kind, Token
from tinkuy.translate.interactive.completion import Expectation, WordRanker
from tinkuy.translate.pipeline import Direction
from tinkuy.translate.preprocess import engine_words, places_in, plain_words

_OFFERED = 3
_CANDIDATES, _TRANSLATIONS = 15, 25  # from each engine, and of each word
_LEAST_SHARE = 0.2  # of the best translation's probability, for another to be worth showing
_MOST_SENTENCES = 30_000
_OPENING_MARKS = '¿¡("“«[—'  # as in the page's aids.js


class Assistant:
    def __init__(
        self, direction: Direction, lexicon: Callable[[], Lexicon], corpus: Callable[[], Sequence[Pair]]
    ) -> None:
        """The `corpus` is in the order of the direction."""
        self.direction, self._lexicon, self._corpus = direction, lexicon, corpus
        # Every keystroke asks about the same source, until a confirmation changes what to expect.
        self._expectations = lru_cache(maxsize=64)(lambda source, _: self.expectation(source))

    def complete(self, source: str, typed: str) -> list[str]:
        """Each is to replace all that follows the last space, but for opening marks. In Thai that is several words."""
        typed = composed(typed)
        tokens, begun = tokenise(typed, self.direction.orthographies[1]), _begun(typed)
        if not begun:
            return self._next_words(source, tokens)
        words = []
        if tokens and tokens[-1].kind == Kind.WORD:
            start = begun.removesuffix(tokens[-1].text)
            words = [start + word for word in self._next_words(source, tokens[:-1], tokens[-1])]
        if is_unspaced(begun[-1]) and len(words) < _OFFERED:  # No space tells that the last word is finished.
            words += [begun + word for word in self._next_words(source, tokens)]
        return list(dict.fromkeys(words))[:_OFFERED]

    def _next_words(self, source: str, tokens: list[Token], unfinished: Token | None = None) -> list[str]:
        direction = self.direction
        first = next((place for place, token in enumerate(tokens) if token.is_content), len(tokens))
        before = plain_words(with_space_words(tokens[first:], direction.orthographies[1]))[-MOST_WORDS:]
        expectation = self._expectations(source, len(direction.confirmed or ()))
        words = self.ranker.best(expectation, before, unfinished.plain if unfinished else "", _OFFERED)
        if unfinished:
            has_capital = bool(starts_upper(unfinished.text))
        else:
            opens_sentence = not before or is_stop(tokens[-1].text)
            has_capital = opens_sentence and direction.postprocessor.recaser.capital_start.get("upper", False)
        names = {token.plain: token.text for token in self._tokens(source)[1:] if starts_upper(token.text)}
        written = [self._written(word, names) for word in words]
        return [capitalised(word) if has_capital else word for word in written]

    def word_help(self, source: str) -> list[tuple[str, list[str]]]:
        tokens = self._tokens(source)
        matches = self.direction.glossary.find(tokens) if self.direction.glossary else []
        cased = self.direction.postprocessor.recaser.cased
        terms = {match.start: (match.end, match.target(tokens, cased)) for match in matches if not match.slots}
        sentence, helped, end = self._sentence(tokens), [], 0
        fixed = places_in(sentence.fixed)
        for place, (token, chances) in enumerate(zip(tokens, self._translations(sentence), strict=True)):
            if place in terms:
                end, term = terms[place]
                helped.append((" ".join(each.text for each in tokens[place:end]), [term]))
            elif place >= end and token.kind == Kind.WORD:
                is_kept = place in fixed and place in sentence.names
                options = [token.text] if is_kept else [self._written(word, {}) for word in _worth_showing(chances)]
                helped.append((token.text, options))
        return helped

    @cached_property
    def ranker(self) -> WordRanker:
        """A statistical engine has a model of words already, unless it is of format 1."""
        words = getattr(self.direction.engines[0], "target_words", None)
        if not words or not words.words:
            texts = [pair.target for pair in evenly_spaced(self._corpus(), _MOST_SENTENCES)]
            text = IndexedText.of([engine_words(each, self.direction.orthographies[1]) for each in texts])
            words = TargetWords.learn(text, IndexedText.of([]))
        return WordRanker(words)

    def expectation(self, source: str) -> Expectation:
        direction, tokens = self.direction, self._tokens(source)
        sentence, drafts = self._sentence(tokens), Counter[tuple[str, ...]]()
        engines = direction.primed().engines if tokens else []
        for (candidates,) in (engine.translate([sentence], _CANDIDATES) for engine in engines):
            chances = np.exp(0.5 * (candidates.scores - candidates.scores[0]))
            for text, chance in zip(candidates.texts, (chances / chances.sum() / len(engines)).tolist(), strict=True):
                drafts[tuple(plain(text).split())] += chance
        words, of_stems = plain_words(sentence.tokens), self._lexicon().of_stems
        return Expectation(
            [token.plain for token in tokens],
            [(list(draft), chance) for draft, chance in drafts.items()],
            [_single_words(chances) for chances in self._translations(sentence)],
            [_first_translations(of_stems, stem) for stem in map(stem_of, words)],
            direction.confirmed.recent_counts() if direction.confirmed else Counter(),
        )

    def _tokens(self, source: str) -> list[Token]:
        return framed(tokenise(composed(source), self.direction.orthographies[0])).tokens[:MOST_WORDS]

    def _sentence(self, tokens: list[Token]) -> Sentence:
        return self.direction.sentence_with_terms(framed(tokens))

    def _translations(self, sentence: Sentence) -> list[dict[str, float]]:
        """Each word's, by the corpus and by what speakers have confirmed."""
        lexicon = self._lexicon()
        found = [_first_translations(lexicon, token.plain) for token in sentence.tokens]
        for phrase in sentence.learned:
            if phrase.end == phrase.start + 1:
                text, chances = " ".join(phrase.words), found[phrase.start]
                chances[text] = max(chances.get(text, 0), float(np.exp(-phrase.target_given_source)))
        return [{word: chance for word, chance in each.items() if any(map(str.isalpha, word))} for each in found]

    def _written(self, words: str, names: dict[str, str]) -> str:
        postprocessor, target = self.direction.postprocessor, self.direction.orthographies[1]
        apostrophe = postprocessor.punctuation.apostrophe
        forms = (names.get(word) or postprocessor.recaser.usual(word, apostrophe, target) for word in words.split())
        return target.separator.join(forms).replace(SPACE, " ")


def _begun(typed: str) -> str:
    return typed.rsplit(maxsplit=1)[-1].lstrip(_OPENING_MARKS) if typed[-1:].strip() else ""


def _first_translations(lexicon: Lexicon, word: str) -> dict[str, float]:
    return dict(islice(lexicon.translations(word, may_be_dropped=True).items(), _TRANSLATIONS))


def _likeliest(chances: dict[str, float]) -> list[str]:
    return sorted(chances, key=lambda word: -chances[word])


def _worth_showing(chances: dict[str, float]) -> list[str]:
    least = _LEAST_SHARE * max(chances.values(), default=0)
    return [word for word in _likeliest(chances)[:_OFFERED] if chances[word] >= least]


def _single_words(chances: dict[str, float]) -> dict[str, float]:
    """Each word has the chance of the likeliest translation that it is in."""
    return {word: chances[text] for text in reversed(_likeliest(chances)) for word in plain(text).split()}
