"""The words that signal each cue in a well-known language, such as `nunca` and `jamás` for "never"."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import regex
from scipy.sparse import csr_array

from tinkuy.corpus.columns import describe_top, find_layout, named
from tinkuy.corpus.files import AnyPath
from tinkuy.corpus.tables import read_tables
from tinkuy.errors import TinkuyError
from tinkuy.nli.bags import Bags
from tinkuy.text.languages import iso_code
from tinkuy.text.letters import normalise, plain, without_marks

NEGATION = "negation"
OPPOSITES = "opposites"

_NEGATIVE = ("not", "never", "nothing")
_COLUMNS = {"cue": named("cue"), "words": named("words", "word")}


@dataclass(frozen=True)
class CueWords:
    """Word patterns by cue. A cue is a weighted concept, a number, or one side of a pair of opposites (`7a`, `7b`)."""

    patterns: dict[str, list[str]]

    @property
    def cues(self) -> list[str]:
        return list(self.patterns)

    def by_word(self, vocabulary: list[str]) -> csr_array:
        """[words, cues]: whether each word signals each cue."""
        lines, numbers = "\n".join(vocabulary), {word: number for number, word in enumerate(vocabulary)}
        signals = np.zeros((len(vocabulary), len(self.patterns)), bool)
        for cue, patterns in enumerate(self.patterns.values()):
            for pattern in patterns:
                found = _wildcard(pattern).findall(f"\n{lines}\n") if "*" in pattern else [pattern]
                signals[[numbers[word] for word in found if word in numbers], cue] = True
        return csr_array(signals, dtype=float)

    def detect(self, bags: Bags) -> np.ndarray:
        """[sentences, cues]: 1 where a sentence has the cue."""
        return np.minimum((bags.words @ self.by_word(bags.vocabulary)).toarray(), 1)


@cache
def _wildcard(pattern: str) -> regex.Pattern[str]:
    return regex.compile(r"\n(" + ".*".join(map(regex.escape, pattern.split("*"))) + r")(?=\n)")


@cache
def concepts() -> list[str]:
    """The cues that have weights of their own."""
    return [cue for cue in _read(_shipped_file("eng"), None).cues if not cue[0].isdecimal()]


def _shipped_file(code: str | None) -> Path:
    return Path(str(files("tinkuy.nli") / "wordlists" / f"cues.{code}.tsv"))


def shipped_cue_words(language: str) -> CueWords | None:
    path = _shipped_file(iso_code(language))
    return read_cue_words(path) if path.is_file() else None


def read_cue_words(path: AnyPath) -> CueWords:
    return _read(path, concepts())


def _read(path: AnyPath, known: list[str] | None) -> CueWords:
    table = read_tables(path)[0]
    if (layout := find_layout(table, _COLUMNS)) is None:
        raise TinkuyError(f"{path} needs columns headed cue and words. It has {describe_top(table)}.")
    patterns: dict[str, list[str]] = {NEGATION: []}
    opposites = 0
    for row in layout.rows:
        cue, words = (without_marks(plain(normalise(row.cell(layout.columns[role])))) for role in _COLUMNS)
        sides = [regex.split(r"[\s,;]+", side.strip(" ,;")) for side in words.split("/")]
        place = f"{table.name}, row {row.number}"
        if not words or row.cells == layout.headings:
            continue
        if fault := layout.overflow(row):
            raise TinkuyError(f"{place}: {fault}.")
        if cue == OPPOSITES:
            if len(sides) != 2 or [""] in sides:
                raise TinkuyError(f"{place}: part the two meanings with one slash, as in: big large / small")
            opposites += 1
            patterns |= {f"{opposites}a": sides[0], f"{opposites}b": sides[1]}
        elif cue.isdecimal() or known is None or cue in known:
            patterns.setdefault(cue, []).extend(word for side in sides for word in side if word)
        else:
            raise TinkuyError(
                f"{place}: {cue!r} is not a cue. Use a number, {OPPOSITES}, or one of {', '.join(known)}."
            )
    patterns[NEGATION] += [word for cue in _NEGATIVE for word in patterns.get(cue, ())]
    if not patterns[NEGATION]:
        raise TinkuyError(f"{path} has no words for the cue `not`, which matters most. Add a row for it.")
    return CueWords(patterns)
