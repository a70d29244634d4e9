"""Unicode forms. Text is NFC and never NFKC, which would turn `kʷ` into `kw` and `ka³` into `ka3`."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from operator import eq

import regex

# What people type for the glottal stop. The ʻokina is left out, since languages that use it use no other form.
APOSTROPHES = "'’‘ʼꞌꞋ´`"
ZERO_WIDTH_SPACE = "\u200b"
_INVISIBLE = f"\u00ad{ZERO_WIDTH_SPACE}\u2060\u200e\u200f"  # They steer layout, and leave the word the same.
_HYPHENS = "\u2010\u2011"
JOINERS = f"{_INVISIBLE}{_HYPHENS}\u180e"  # These may stand inside any word.

# For a regex character class. Marks, tone digits, `+` (a Wixarika vowel) and apostrophes are all letters somewhere.
LETTERS = rf"\p{{L}}\p{{M}}\p{{No}}+{APOSTROPHES}\u200c\u200d"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}\p{Tibetan}\p{Line_Break=Complex_Context}"

# Latin, Cyrillic and Greek letters that print alike, the Latin one first.
LOOK_ALIKES = "aа cс eе iі jј oоο pр sѕ xх yу AАΑ BВΒ CС EЕΕ HНΗ IІΙ KКΚ MМΜ OОΟ PРΡ TТΤ XХΧ".split()

_PLAIN_FORMS = dict.fromkeys(APOSTROPHES[1:], "'") | dict.fromkeys(_HYPHENS, "-") | dict.fromkeys(_INVISIBLE, "")
_HAS_PLAIN_FORM = re.compile(f"[{''.join(_PLAIN_FORMS)}]")
# `concurrent=False` stops the regex module from giving up the GIL, which costs more than a short match does.
_MARKS = regex.compile(r"\p{Mn}")
_PILE_OF_MARKS = regex.compile(r"\P{Canonical_Combining_Class=0}{30,}")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


def composed(text: str) -> str:
    """NFC, without the byte-order marks that joined files leave inside lines."""
    text = text.replace("\ufeff", "")
    if len(text) > 1000:  # Python takes quadratic time to put one letter's marks in order.
        text = _PILE_OF_MARKS.sub(lambda pile: "".join(sorted(pile[0], key=unicodedata.combining)), text)
    return unicodedata.normalize("NFC", text)


def normalise(text: str) -> str:
    """The same, with single spaces."""
    return " ".join(composed(text).split())


def plain(text: str) -> str:
    """The form in which engines see words: lower case, with one kind of apostrophe and of hyphen."""
    return _HAS_PLAIN_FORM.sub(lambda match: _PLAIN_FORMS[match[0]], text.lower())


def without_marks(text: str) -> str:
    return text if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFD", text), concurrent=False)


bare_word = lru_cache(maxsize=1 << 16)(without_marks)  # for words, which recur


def is_unspaced(text: str) -> bool:
    """Whether it has letters of a script that puts no spaces between words, such as Chinese or Thai."""
    return not text.isascii() and bool(_UNSPACED.search(text, concurrent=False))


def capitalised(text: str) -> str:
    """Raise the first letter that has a case, passing over leading apostrophes and quotes."""
    for place, letter in enumerate(text):
        if (letter.isalnum() and letter not in APOSTROPHES) or letter == "+":
            raised = letter.title()
            return text[:place] + raised + text[place + 1 :] if len(raised) == 1 else text
    return text


def has_only_first_capital(word: str) -> bool:
    """Unlike `str.istitle`, this does not expect another capital after an apostrophe, a hyphen or a combining mark."""
    return word != word.lower() and word == capitalised(word.lower())


def starts_upper(text: str) -> bool | None:
    """Whether the first letter is a capital, or None if it has no case."""
    letter = next((letter for letter in text if (letter.isalnum() and letter not in APOSTROPHES) or letter == "+"), "")
    return None if letter.lower() == letter.upper() else not letter.islower()


def longest_shared_start(word: str, ordered: Sequence[str]) -> int:
    """How many letters from the start this word shares with some word of a sorted list."""
    place = bisect_left(ordered, word)
    neighbours = ordered[max(place - 1, 0) : place + 1]
    return max((sum(takewhile(bool, map(eq, word, other))) for other in neighbours), default=0)
