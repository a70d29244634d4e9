"""Which language a code or a column heading names. Any code is allowed; ISO 639 only adds other names for it."""

import gettext
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import regex

from tinkuy.text.letters import plain, without_marks

# Names in daily use that ISO 639 lacks.
_OTHER_NAMES = {
    "spa": ["castellano", "esp", "espanhol", "espagnol"],
    "eng": ["anglais"],
    "aym": ["aimara"],
    "cni": ["ashaninca"],
    "ctp": ["czn"],
    "grn": ["avañe'ẽ"],
    "hch": ["wixarika"],
    "jam": ["patois", "patwa"],
    "nah": ["nahuatl", "nawatl", "náhuat", "mexicano"],
    "oto": ["otomí", "hñähñu"],
    "que": ["runasimi", "runa simi", "qhichwa"],
    "quy": ["runasimi", "runa simi", "chanka"],
    "shp": ["shipibo konibo"],
    "tar": ["rarámuri", "ralámuli"],
}
# Enough to tell which column holds the widely written language. These lists are model-written.
_FUNCTION_WORDS = {
    "spa": {"de", "el", "los", "las", "que", "en", "por", "con", "una", "del", "es", "para", "la", "y", "se"},
    "eng": {"the", "of", "and", "is", "that", "you", "with", "was", "for", "are", "this", "have", "to", "it"},
    "por": {"de", "que", "não", "uma", "com", "para", "os", "do", "da", "em", "um", "é"},
    "fra": {"le", "les", "des", "est", "que", "une", "dans", "pour", "pas", "je", "de", "et"},
}
_NOT_A_NAME = regex.compile(r"central|(?:north|south|east|west|high|low|upp)\w*|language|creole|sign|\w{1,3}")


def folded(label: str) -> str:
    """A heading without its case, accents and punctuation."""
    return " ".join(regex.findall(r"[\p{L}\p{N}]+", without_marks(plain(label))))


@cache
def _iso_names() -> tuple[dict[str, str], dict[str, set[str]]]:
    """The three-letter code for each ISO code, and the English and Spanish names for each three-letter code."""
    import pycountry

    spanish = gettext.translation("iso639-3", pycountry.LOCALES_DIR, languages=["es"])
    codes = {code: code for code in _OTHER_NAMES}
    names = defaultdict(set, {code: set(others) for code, others in _OTHER_NAMES.items()})
    for language in pycountry.languages:
        codes[language.alpha_3] = codes[getattr(language, "alpha_2", language.alpha_3)] = language.alpha_3
        names[language.alpha_3] |= {language.name, spanish.gettext(language.name)}
    return codes, names


def iso_code(language: str) -> str | None:
    """The ISO 639 three-letter code behind a code such as `es`, `spa_Latn` or `es-MX`, or behind a name."""
    label = folded(language)
    codes = _iso_names()[0]
    if label in codes:
        return codes[label]
    if regex.fullmatch(r"\w{2,3}(?:[-_]\w{2,4})+", language.strip()):
        return codes.get(label.split()[0])
    return _codes_by_name().get(label)


@cache
def _codes_by_name() -> dict[str, str]:
    return {folded(name.partition("(")[0]): code for code, names in _iso_names()[1].items() for name in names}


@cache
def _names_of(language: str) -> tuple[set[str], set[str]]:
    """The language's codes and whole names, and the telling words in those names."""
    code = iso_code(language)
    codes, names = _iso_names()
    whole = {folded(name.partition("(")[0]) for name in names.get(code or "", ())}
    words = {word for name in whole for word in name.split() if not _NOT_A_NAME.fullmatch(word)}
    return whole | {other for other in codes if codes[other] == code} | {folded(language)}, words


def heading_match(heading: str, language: str) -> int:
    """How surely a heading names the language: 3 for its own code, 2 for another name, 1 for a mention, or 0."""
    label = folded(heading)
    words = label.split()
    if not 0 < len(words) <= 4:
        return 0
    if label == folded(language):
        return 3
    whole, telling = _names_of(language)
    if label in whole or label in telling:
        return 2
    # `es` is also a Spanish word, so a short code counts only in `text_es`, `es-MX` or `Text (es)`.
    marked = {folded(part) for part in regex.split(r"[-_.()\[\]/:]", heading)}
    return int(bool(whole & marked or telling.intersection(words)))


def same_language(name: str, language: str) -> bool:
    return name == language or heading_match(name, language) > 1


def columns_reversed(first: Sequence[str], second: Sequence[str], languages: Sequence[str]) -> bool | None:
    """Whether two columns hold `languages` in the other order, or None if their function words do not tell."""
    columns = [" ".join(texts).lower().split() for texts in (first, second)]
    for side, language in enumerate(languages):
        if known := _FUNCTION_WORDS.get(iso_code(language) or ""):
            # A few of these are common words in some other language too, but never most of them.
            here, there = (Counter(word for word in columns[at] if word in known) for at in (side, 1 - side))
            votes = [here[word] > 3 * there[word] for word in known if max(here[word], there[word]) > 2]
            against = [there[word] > 3 * here[word] for word in known if max(here[word], there[word]) > 2]
            if len(votes) >= 5 and max(sum(votes), sum(against)) > 0.7 * len(votes):
                return sum(against) > sum(votes)
    return None
