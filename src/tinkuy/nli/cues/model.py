"""The cue model's features. They mean the same in every language, so weights learned on English serve for all."""

import json
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tinkuy.corpus.pairs import Pair
from tinkuy.errors import TinkuyError
from tinkuy.nli.cues import mentions, overlap
from tinkuy.nli.cues.bags import Bags, bare_words
from tinkuy.nli.cues.markers import Markers
from tinkuy.nli.cues.overlap import Overlap
from tinkuy.nli.cues.words import NEGATION, CueWords, concepts
from tinkuy.nli.examples import Example
from tinkuy.progress import as_job
from tinkuy.sampling import evenly_spaced
from tinkuy.text.words import words_of

WEIGHTS_FILE = Path(__file__).with_name("cue_weights.json")

_MOST_WORDS = 250_000  # of parallel text; this bounds the time that learning takes
_LONGEST_SENTENCE = 40  # words; in a longer one, nearly every cue is present
_MOST_PREFERRED, _PREFERENCE = 2000, 4  # pairs, and the times that each counts
_AT_ONCE = 10_000  # pairs; this bounds the memory that measuring takes
_PLACES = ("in the premise", "in the hypothesis", "in both")
_CONTRASTS = (
    "the same wording, negated on one side",
    "opposites",
    "opposites, negated on one side",
    "synonyms",
    "a new quality or action",
    "a new number",
    "different numbers",
    "the same number",
    "a new name",
    "the same name",
    "negation in the nearest clause of the premise",
    "negation there and in the hypothesis",
    "a premise of several clauses",
    "a hypothesis of several clauses",
    "a question as the premise",
    "a question as the hypothesis",
)


class CueWeights(NamedTuple):
    typical: np.ndarray  # [features]: the mean over the training pairs
    weights: np.ndarray  # [features + 1, labels]


def feature_names() -> list[str]:
    return [*overlap.FEATURES, *_CONTRASTS, *(f"“{cue}” {place}" for place in _PLACES for cue in concepts())]


@cache
def shipped_weights(kind: str) -> CueWeights:
    """`kind` is "learned" for cues learned from parallel text, and "listed" for English or Spanish itself."""
    rows = json.loads(WEIGHTS_FILE.read_bytes())[kind]
    table = np.array([rows[name] for name in (*feature_names(), "bias")])
    return CueWeights(table[:-1, 0], table[:, 1:])


@dataclass(frozen=True)
class Cues:
    markers: Markers | CueWords
    overlap: Overlap
    typical: list[float]  # the values that the features are centred on

    @classmethod
    def learn(cls, pairs: Sequence[Pair], cue_words: CueWords, preferred: Sequence[Pair] = ()) -> "Cues":
        """Learn cues from parallel text whose source side is in the language of `cue_words`.

        The `preferred` pairs are of the kind and spelling that will be judged, and count several times.
        """
        known, new = _sample(pairs, preferred)
        markers = Markers.learn(known, new, cue_words)
        return cls(markers, Overlap.learn(known, new), shipped_weights("learned").typical.tolist())

    @classmethod
    def listed(cls, texts: Sequence[str], cue_words: CueWords, typical: Sequence[float]) -> "Cues":
        """Cues for text in the language of `cue_words`, or respelled towards it. `texts` give the word frequencies."""
        bags = Bags([bare_words(text) for text in dict.fromkeys(texts)])
        if not bags.vocabulary:
            raise TinkuyError("The examples have no words in them. Check that the right columns were read.")
        return cls(cue_words, Overlap.learn(bags, bags), list(typical))

    @property
    def is_learned(self) -> bool:
        return isinstance(self.markers, Markers)

    @property
    def knows_negation(self) -> bool:
        return not isinstance(self.markers, Markers) or bool(self.markers.weights[NEGATION])

    def as_data(self) -> dict[str, Any]:
        return {"features": feature_names(), "learned": self.is_learned, **asdict(self)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Cues":
        if data["features"] != feature_names():
            raise TinkuyError("This model's cues are those of another version of tinkuy. Train it again.")
        markers = (Markers if data["learned"] else CueWords)(**data["markers"])
        return cls(markers, Overlap(**data["overlap"]), data["typical"])

    def measure(self, examples: Sequence[Example]) -> np.ndarray:
        """[examples, features]. Each row depends on its own pair alone."""
        starts = range(0, max(len(examples), 1), _AT_ONCE)
        return np.vstack(
            [self._measure(examples[start : start + _AT_ONCE]) for start in as_job("Finding cues", starts)]
        )

    def _measure(self, examples: Sequence[Example]) -> np.ndarray:
        words = {
            text: bare_words(text) for text in dict.fromkeys(text for example in examples for text in example.texts)
        }
        clauses = {text: mentions.clauses_of(text) for text in {example.premise for example in examples}}
        sides = (
            (words[premise], words[hypothesis], mentions.nearest_clause(clauses[premise], words[hypothesis]))
            for premise, hypothesis, *_ in examples
        )
        numbers: dict[tuple[str, ...], int] = {}  # In one bag, each distinct word is cut into n-grams once.
        rows = [numbers.setdefault(tuple(sentence), len(numbers)) for side in sides for sentence in side]
        bags, (premises, hypotheses, nearest) = Bags(list(numbers)), np.array(rows, int).reshape(-1, 3).T
        covered = self.overlap.measure(bags, premises, hypotheses)
        # The last column stands for the cues that a user's list leaves out.
        found = np.pad(self.markers.detect(bags), ((0, 0), (0, 1)))
        places = {cue: place for place, cue in enumerate(self.markers.cues)}
        weighted = found[:, [places.get(cue, -1) for cue in concepts()]]
        negated = found[:, self.markers.cues.index(NEGATION)]
        marks = [
            (np.log(len(clauses[premise])), "," in hypothesis, "?" in premise, "?" in hypothesis)
            for premise, hypothesis, *_ in examples
        ]
        columns = (
            covered,
            self._contrasts(found[premises], found[hypotheses], covered[:, 0]),
            mentions.numbers(bags, self.markers.cues, found, premises, hypotheses),
            np.reshape([mentions.names(example) for example in examples], (-1, 2)),
            np.column_stack([negated[nearest], negated[nearest] * negated[hypotheses], np.reshape(marks, (-1, 4))]),
            *(weighted[premises], weighted[hypotheses], weighted[premises] * weighted[hypotheses]),
        )
        return (np.hstack(columns) - self.typical).round(9)

    def describe(self, example: Example) -> list[str]:
        """A name for each feature, to explain this pair. Features that share a name are merged, and "" hides one."""
        values = dict(zip(feature_names(), self.measure([example])[0] + self.typical, strict=True))
        wording = f"the premise covers {values['hypothesis covered in meaning']:.0%} of the hypothesis"
        names = [wording] * len(overlap.FEATURES) + [name if values[name] > 0.2 else "" for name in _CONTRASTS]
        # Cues are found in bare words, and shown in the same words with their marks.
        sides = [words_of(text) for text in example.texts]
        strengths = [self.markers.by_word(bare_words(text)).toarray() for text in example.texts]
        places = {cue: place for place, cue in enumerate(self.markers.cues)}

        def sighting(cue: str) -> str:
            seen = [
                f"{words[strength[:, places[cue]].argmax()]} {place}"
                for words, strength, place in zip(sides, strengths, _PLACES, strict=False)
                if values[f"“{cue}” {place}"] > 0.2 and strength[:, places[cue]].any()
            ]
            if seen:
                return f"{cue if cue == NEGATION else f'“{cue}”'}: {', '.join(seen)}"
            return "no negation" if cue == NEGATION else ""

        return names + [sighting(NEGATION if cue == "not" else cue) for cue in concepts()] * len(_PLACES)

    def _contrasts(self, premise: np.ndarray, hypothesis: np.ndarray, covered: np.ndarray) -> np.ndarray:
        cues = self.markers.cues
        one, other = ([at for at, cue in enumerate(cues) if cue[0].isdecimal() and cue[-1] == side] for side in "ab")
        dropped, added = premise * (1 - hypothesis), hypothesis * (1 - premise)
        negated = (dropped + added)[:, cues.index(NEGATION)]
        opposed = np.minimum((dropped[:, one] * added[:, other] + dropped[:, other] * added[:, one]).sum(1), 1)
        alike = np.minimum((premise * hypothesis)[:, one + other].sum(1), 1)
        new = added[:, one + other].max(1, initial=0)
        return np.column_stack([negated * covered, opposed, opposed * negated, alike, new])


def _sample(pairs: Sequence[Pair], preferred: Sequence[Pair]) -> tuple[Bags, Bags]:
    """Distinct pairs up to a fixed size, with the human-made and the short ones first."""
    preferred = evenly_spaced(preferred, _MOST_PREFERRED)
    taken = {pair.texts for pair in preferred}
    distinct = list({pair.texts: pair for pair in pairs if pair.texts not in taken}.values())
    random.Random(0).shuffle(distinct)
    distinct.sort(key=lambda pair: (pair.source.count(" ") >= _LONGEST_SENTENCE, pair.machine_made))
    known, new, words = [], [], 0
    for pair in distinct:
        source, target = bare_words(pair.source), bare_words(pair.target)
        if words > _MOST_WORDS or (len(source) > 2 * _LONGEST_SENTENCE and words > _MOST_WORDS / 10):
            break
        if source and target:
            known.append(source)
            new.append(target)
            words += len(source)
    for pair in preferred:
        if all(sides := [bare_words(text) for text in pair.texts]):
            known += sides[:1] * _PREFERENCE
            new += sides[1:] * _PREFERENCE
    if not known:
        raise TinkuyError("The translator has no parallel text to learn cues from. Train it again on sentence pairs.")
    return Bags(known), Bags(new)
