"""Which of a file's tiers hold the two languages. Writing systems, markers and columns all count as tiers here."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from tinkuy.corpus.formats.records import Request
from tinkuy.corpus.language_columns import ColumnsNotFound, columns_argument
from tinkuy.progress import warn
from tinkuy.sampling import evenly_spaced
from tinkuy.text.languages import MENTION, heading_match, is_major, iso_code, language_match
from tinkuy.text.major_languages import common_words, commonness, major_language
from tinkuy.text.words import words_of

_USUAL_TRANSLATIONS = ("en", "es", "pt", "fr")
_MOST_WORDS_KNOWN, _FEW_WORDS_KNOWN = 0.6, 0.3
_STRAY = 0.1  # A tier with less than this share of a rival's texts is a slip, or a start that was given up.
_SHOWN = 30
# Subtags that FLEx and WeSay give to writing systems.
_AUDIO = re.compile(r"-(?:zxxx|audio)\b", re.IGNORECASE)
_PHONETIC = re.compile(r"[-_](?:fonipa|fonxsamp|ipa|etic|emic)\b", re.IGNORECASE)
_UNLISTED = re.compile(r"(?:q[a-t][a-z]|und|mis|mul|zxx|x)(?:-|$)", re.IGNORECASE)


class Role(Enum):
    ORIGINAL = auto()
    TRANSLATION = auto()
    RESERVE = auto()  # the original in another form, such as IPA, which is read if there is no better
    OTHER = auto()  # notes, morphemes and the like, which are read only by name


class Tier(NamedTuple):
    name: str
    role: Role
    tag: str = ""  # its language, if the file states it
    hint: str = ""  # a label that may name its language
    aliases: tuple[str, ...] = ()


Texts = dict[Tier, list[str]]


def writing_system(tag: str, role: Role) -> Tier:
    if _AUDIO.search(tag):
        role = Role.OTHER
    elif _PHONETIC.search(tag):
        role = Role.RESERVE if role == Role.ORIGINAL else Role.OTHER
    if _UNLISTED.match(tag):  # as in `qaa-x-kal`
        return Tier(tag, role, hint=tag.rpartition("x-")[2].partition("-")[0])
    return Tier(tag, role, tag)


class _Candidate:
    def __init__(self, tier: Tier, texts: Sequence[str]) -> None:
        self.tier, self.texts = tier, texts

    @cached_property
    def _words(self) -> list[str]:
        return [word for text in evenly_spaced(list(self.texts), 300) for word in words_of(text[:200])]

    def _share_in(self, language: str) -> float:
        known = common_words(language)
        return sum(word in known for word in self._words) / max(len(self._words), 1)

    def _reads_as(self, language: str, least: float = _MOST_WORDS_KNOWN, margin: float = 0.0) -> bool:
        share = self._share_in(language)
        if share < least or any(share + margin < self._share_in(other) for other in _USUAL_TRANSLATIONS):
            return False
        # Every language's list has `the` and `dog`, but they are over ten times as common in one.
        own = commonness(self._words, language)
        return all(commonness(self._words, other) < own + 1 for other in _USUAL_TRANSLATIONS)

    def label_match(self, language: str) -> int:
        if self.tier.tag:
            return language_match(self.tier.tag, language)
        # A hint can mislead: many a dictionary has Spanish in MDF's fields for English.
        is_hinted = heading_match(self.tier.hint, language)
        return (
            MENTION if is_hinted and (not is_major(language) or self._reads_as(language, _FEW_WORDS_KNOWN, 0.2)) else 0
        )

    def word_match(self, language: str) -> bool:
        return not self.tier.tag and bool(major_language(language)) and self._reads_as(language)

    def could_be(self, language: str) -> bool:
        """Whether nothing shows it to be in another language."""
        if self.tier.tag:
            return not (iso_code(self.tier.tag) and iso_code(language))
        if is_major(language) and self.tier.role == Role.TRANSLATION:
            return False  # Its words would have shown it.
        return not any(self._reads_as(other, 0.8) for other in _USUAL_TRANSLATIONS)

    def is_named(self, name: str) -> bool:
        return bare_name(name) in map(bare_name, (self.tier.name, *self.tier.aliases))

    def __str__(self) -> str:
        return f"{self.tier.name} ({len(self.texts):,}, as in {' '.join(self.texts[0].split())[:30]!r})"


def bare_name(name: str) -> str:
    """A shell drops the backslash of a Toolbox marker."""
    return str(name).strip().lstrip("\\").casefold()


def choose_tiers(texts: Texts, request: Request, unread: Texts | None = None) -> tuple[Tier, Tier]:
    """The source's tier and the target's: by name, by stated language, by their words, or as the only one left.

    `unread` tiers are only listed, for the user to name.
    """
    candidates = [_Candidate(tier, its_texts) for tier, its_texts in texts.items() if its_texts]
    listed = candidates + [_Candidate(*each) for each in (unread or {}).items()]
    request.offered |= {each.tier: each.texts[0] for each in listed}
    found = [_commonest([each for each in candidates if each.is_named(name)]) for name in request.tiers or ()]
    is_guess = False
    # One option serves all the files of a command, so the names may be meant for another.
    if not any(found):
        usable = [each for each in candidates if each.tier.role != Role.OTHER]
        labelled = [_by_label(usable, language) for language in request.languages]
        found, is_guess = _completed(labelled, usable, request.languages), bool(request.tiers) or not all(labelled)
    if list(map(len, found)) != [1, 1] or found[0] == found[1]:
        raise _not_found(listed, request)
    source, target = (side[0].tier for side in found)
    request.taken = request.taken or [source, target]
    if is_guess and (source.name, target.name) not in request.guesses:
        request.guesses.add((source.name, target.name))
        taken = f"{source.name} as {request.languages[0]} and {target.name} as {request.languages[1]}"
        warn(f"{request.path}: reading {taken}. If that is wrong, use {columns_argument()}.")
    return source, target


def _by_label(candidates: list[_Candidate], language: str) -> list[_Candidate]:
    matches = {each: match for each in candidates if (match := each.label_match(language))}
    ranks = {each: (each.tier.role != Role.RESERVE, matches[each]) for each in _without_strays(list(matches))}
    return _commonest([each for each, rank in ranks.items() if rank == max(ranks.values())])


def _completed(
    labelled: list[list[_Candidate]], candidates: list[_Candidate], languages: Sequence[str]
) -> list[list[_Candidate]]:
    free = [each for each in candidates if not any(each in side for side in labelled)]
    found = [
        side or _without_strays([each for each in free if each.tier.role != Role.RESERVE and each.word_match(language)])
        for side, language in zip(labelled, languages, strict=True)
    ]
    for side, language in enumerate(languages):
        if not found[side] and len(found[1 - side]) == 1:
            found[side] = _counterparts(found[1 - side][0], candidates, language)
    return found


def _counterparts(known: _Candidate, candidates: list[_Candidate], language: str) -> list[_Candidate]:
    """The original of a translation, or the translation of an original."""
    is_translation = known.tier.role == Role.TRANSLATION
    for role in (Role.ORIGINAL, Role.RESERVE) if is_translation else (Role.TRANSLATION, Role.ORIGINAL):
        if others := [each for each in candidates if each.tier.role == role and each is not known]:
            return [each for each in _without_strays(others) if each.could_be(language)]
    return []


def _without_strays(candidates: list[_Candidate]) -> list[_Candidate]:
    most = max((len(each.texts) for each in candidates), default=0)
    return [each for each in candidates if len(each.texts) >= _STRAY * most]


def _commonest(candidates: list[_Candidate]) -> list[_Candidate]:
    """One writing system may serve both headwords and definitions, and is then the same choice to the user."""
    if len({each.tier.name for each in candidates}) != 1:
        return candidates
    return [max(candidates, key=lambda each: (each.tier.role == Role.ORIGINAL, len(each.texts)))]


def _not_found(candidates: list[_Candidate], request: Request) -> ColumnsNotFound:
    if not candidates:
        return ColumnsNotFound(f"{request.path} has no text to read. Check that it is the right file.")
    likeliest = sorted(candidates, key=lambda each: each.tier.role == Role.OTHER)[:_SHOWN]
    return ColumnsNotFound(
        f"{request.path}: cannot tell which of its tiers to take for {' and '.join(request.tiers or request.languages)}"
        f". It has {', '.join(map(str, likeliest))}. Check the language codes, or name two with {columns_argument()}."
    )
