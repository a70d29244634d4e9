"""Schemas for the JSON files of a model folder. Anyone can recompute a checksum, so the content is validated too.

A schema only validates: keys that it does not name are kept.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from tinkuy.files.atomic import DEVICE_NAME
from tinkuy.text.terms import check_stored_entry

Count = Annotated[int, Meta(ge=0, lt=1 << 40)]
Weight = Annotated[float, Meta(gt=-1e4, lt=1e4)]
Positive = Annotated[float, Meta(gt=1e-9, lt=1e9)]
Share = Annotated[float, Meta(ge=0, le=1)]
Name = Annotated[str, Meta(min_length=1)]
Word = Annotated[str, Meta(pattern=r"\A\S+\Z")]
Marks = Annotated[str, Meta(pattern=r"\A\S*\Z")]
_Signs = Annotated[str, Meta(pattern=r"\A['?:!^~|*&$@#%]{0,20}\Z")]
Line = Annotated[str, Meta(pattern=r"\A[^\n]+\Z")]
# No part is `..`, and none has a drive or a backslash, so on any system it stays inside the folder.
FileName = Annotated[str, Meta(pattern=r"\A\w[\w .-]{0,99}(?:/\w[\w .-]{0,99}){0,9}\Z")]


class _Score(Struct):
    value: float
    low: float
    high: float


class _ChrF(Struct, rename={"chrf": "chrF++"}):
    chrf: _Score


class _Scores(Struct):
    metrics: _ChrF


class _Verdict(Struct):
    source: str
    target: str
    sentences: int
    scores: _Scores
    good_for: str


class _Mark(Struct):
    undone: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    in_network: bool = False


class _Learned(Struct):
    store: str = ""


class Manifest(Struct, kw_only=True):
    format: Annotated[int, Meta(ge=1)]
    kind: str
    files: dict[FileName, str]
    terms: str | None = None
    contributors: tuple[str, ...] = ()
    terms_of_use: tuple[str, ...] = ()
    directions: tuple[_Verdict, ...] = ()
    corrections: _Learned = field(default_factory=_Learned)
    taken_back: _Mark = field(default_factory=_Mark)
    removed_since_scoring: Count = 0

    def __post_init__(self) -> None:
        if any(DEVICE_NAME.fullmatch(part) for name in self.files for part in name.split("/")):
            raise ValueError("a file has the name of a device")


class _File(Struct):
    file: str
    sha256: str


class _TranslatorManifest(Manifest, kw_only=True):
    data: list[_File]
    languages: tuple[Name, Name]
    pairs: Count
    directions: Annotated[tuple[_Verdict, ...], Meta(min_length=1, max_length=2)]


class _NliManifest(Manifest, kw_only=True):
    languages: list[Name]
    method: str
    examples: Count


class _Contribution(Struct, array_like=True, forbid_unknown_fields=True):
    file: str
    source: str
    target: str
    people: list[str]
    terms: list[str]
    in_network: bool
    number: int = 0
    source_language: str = ""
    time: str = ""


class _Entry(Struct, array_like=True):
    source_language: str
    target_language: str
    source: Line
    target: Line

    def __post_init__(self) -> None:
        check_stored_entry(self.source, self.target)


class _Confidence(Struct):
    typical_score: Share
    evidence: dict[str, tuple[Weight, Weight]]


class _Direction(Struct):
    engines: Annotated[list[str], Meta(min_length=1, max_length=64)]
    beta: Positive
    cased: dict[str, Word]
    apostrophe: Word
    capital_start: dict[str, bool]
    stops: dict[str, tuple[Marks, Marks]]
    either_case: tuple[str, ...] = ()
    confidence: _Confidence | None = None
    votes: tuple[Positive, ...] = ()

    def __post_init__(self) -> None:
        if len(self.votes) not in (0, len(self.engines)):
            raise ValueError("each engine needs one vote")


class _Overlap(Struct):
    rarity: dict[str, Share]
    senses: dict[str, dict[str, Share]] | None
    letters_per_word: Positive
    rarity_per_word: Annotated[float, Meta(ge=0, lt=1e9)]


class _Markers(Struct):
    """Either the patterns of a list, or the weights that were learned."""

    patterns: dict[Name, list[str]] | None = None
    weights: dict[Name, dict[str, Weight]] | None = None
    per_length: tuple[Weight, ...] = ()
    biases: tuple[Weight, ...] = ()


class _Cues(Struct):
    markers: _Markers
    overlap: _Overlap
    typical: list[Weight]


class _Nli(Struct):
    cues: _Cues | None
    respellings: dict[Name, str] | None
    translate_into: Name | None
    weights: list[tuple[Weight, Weight, Weight]]
    uses_states: bool
    seen: list[str]


class _Orthography(Struct, forbid_unknown_fields=True):
    initial_letters: _Signs
    inner_letters: _Signs
    final_letters: _Signs
    all_capitals: bool
    has_few_forms: bool
    capital_words: list[Word]
    proclitics: list[Word]
    abbreviations: list[Word]
    spacing: dict[Word, tuple[bool, bool]]
    separator: Literal[" ", "", "\u200b"]
    lexicon: dict[Word, Weight]


class _Pair(Struct, array_like=True, forbid_unknown_fields=True):
    source: str
    target: str
    file: str
    row: int
    machine_made: bool
    group: str
    place: str = ""
    is_entry: bool = False


_Pairs = list[_Pair]


class _RebuildInputs(Struct):
    displaced: _Pairs
    dev: _Pairs
    mono: _Pairs
    terms: list[str]


_Rules = list[tuple[Word, Marks, str, str, bool]]

MANIFESTS: dict[str, type[Manifest]] = {"translator": _TranslatorManifest, "nli": _NliManifest}
SHAPES: dict[str, Any] = {
    "pairs.json": _Pairs,
    "contributions.json": list[_Contribution],
    "rebuild.json": _RebuildInputs,
    "held-out.json": list[tuple[str, str]],
    "tuning.json": list[str],
    "orthography.json": tuple[_Orthography, _Orthography],
    "target-words.json": tuple[list[Word], Marks],
    "lexicon.json": tuple[list[Marks], list[Marks]],
    "spelling.json": tuple[_Rules, _Rules],
    "glossary.json": dict[str, list[_Entry]],
    "direction.json": _Direction,
    "vocabulary.json": dict[str, dict[str, Count]],
    "nli.json": _Nli,
}
