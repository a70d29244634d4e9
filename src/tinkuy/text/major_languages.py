"""What is known, with no download, about the words of some forty widely written languages."""

import gzip
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import islice
from math import log10
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec
import numpy as np

from tinkuy.text.languages import iso_code

_FUNCTION_WORDS = 150
_DICTIONARY_LOCK = Lock()
# Model-written lists of the commonest words that carry a sentence's meaning all the same.
_NEGATIONS = {
    "es": "no ni sin nunca jamás nada nadie ningún ninguna ninguno tampoco",
    "en": "no not nor never none nothing nobody neither without cannot don't doesn't didn't can't won't isn't wasn't",
    "fr": "non pas ni sans jamais rien aucun aucune",
    "pt": "não nem sem nunca jamais nada ninguém nenhum nenhuma",
}
_NUMBER_WORDS = {
    "es": "dos tres cuatro cinco seis siete ocho nueve diez cien mil",
    "en": "one two three four five six seven eight nine ten hundred thousand",
    "fr": "deux trois quatre cinq six sept huit neuf dix cent mille",
    "pt": "dois duas três quatro cinco seis sete oito nove dez cem mil",
}
# Model-written too: articles, pronouns, auxiliaries and the like. `más`, `si` and `años` are as common, and say more.
_GRAMMAR = {
    "es": "el la lo los las un una de del a al en con por para y e que se me te le les nos mi tu su sus yo él ella "
    "ellos es son soy era fue ser sea sido está están estoy ha han he había hay este esta esto estos estas ese esa eso",
    "en": "the a an of to in on at by for with as and that it its it's s i i'm me my you your he him his she her we us "
    "our they them their is are was were be been being do did has have had this these those there which who",
    "fr": "le la les l un une de des du d à au aux en dans avec par pour et que qu qui ne n se s me m te t je j tu il "
    "ils elle on nous vous lui y ce ces cette c mon ma mes ton son sa ses notre nos votre leur leurs est es suis sont "
    "était été être a ai as ont avait avoir",
    "pt": "o a os as um uma de do da dos das ao aos à às em no na nos nas com por pelo pela para pra e que se me te eu "
    "ele ela eles nós você meu minha seu seus sua suas nossa é são sou era foi foram ser está estão estou há este esta "
    "esse essa isso",
}


def _wordfreq_folder() -> Path:
    """Its files are read directly, since importing it takes longer than reading one."""
    spec = find_spec("wordfreq")
    return Path(str(spec and spec.origin)).with_name("data")


@cache
def major_language(language: str) -> str | None:
    """wordfreq's code for the language, if it has a list for it."""
    lists = _wordfreq_folder().glob("small_*.msgpack.gz")
    codes = (file.name.removeprefix("small_").partition(".")[0] for file in lists)
    wanted = language and iso_code(language)
    return next((code for code in codes if wanted and iso_code(code) == wanted), None)


def listed_words(language: str, common: bool = False) -> Iterator[str]:
    """Its words in lower case, commonest first, or none for any other language. `common` ones are one in a million."""
    if code := major_language(language):
        small, large = (_wordfreq_folder() / f"{size}_{code}.msgpack.gz" for size in ("small", "large"))
        content = gzip.decompress((small if common or not large.exists() else large).read_bytes())
        _header, *bands = msgspec.msgpack.decode(content, type=list[msgspec.Raw])
        for band in bands:
            yield from msgspec.msgpack.decode(band)


@cache
def common_words(language: str) -> frozenset[str]:
    return frozenset(listed_words(language, common=True))


def is_real_word(word: str, language: str) -> bool:
    hashes, wanted = _word_hashes(language), hash(word)
    place = hashes.searchsorted(wanted)
    return bool(place < len(hashes) and hashes[place] == wanted)


@cache
def _word_hashes(language: str) -> np.ndarray:
    """As a set, Spanish's 340,000 words would take ten times the memory."""
    return np.sort(np.fromiter(map(hash, listed_words(language)), np.int64))


def commonness(words: Sequence[str], language: str) -> float:
    """Their mean frequency on the Zipf scale, where 3 is one in a million. A rarer word counts as 2."""
    import wordfreq

    frequencies = wordfreq.get_frequency_dict(str(major_language(language)), "small")
    return sum(log10(frequencies.get(word, 1e-7)) + 9 for word in words) / max(len(words), 1)


def in_dictionary(word: str, language: str) -> bool:
    """Whether a real word is spelled right. That list comes from the web, and has `arbol` beside `árbol`."""
    return _dictionary(language) is None or lemma_of(word, language) is not None


@lru_cache(1 << 16)
def lemma_of(word: str, language: str) -> str | None:
    """None for a word that is not in the language's dictionary, or a language that has none."""
    with _DICTIONARY_LOCK:  # The first look-up opens the dictionary, and threads must not each do that.
        dictionary = _dictionary(language)
        return dictionary and dictionary.get_lemma(word, major_language(language))


@cache
def _dictionary(language: str) -> Any:
    """simplemma builds a trie the first time, and keeps it in the user's cache folder, from which it opens at once."""
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    from simplemma.strategies.dictionaries.trie_dictionary_factory import TrieDictionaryFactory

    return (
        DictionaryLookupStrategy(TrieDictionaryFactory()) if major_language(language) in SUPPORTED_LANGUAGES else None
    )


@cache
def function_words(language: str) -> frozenset[str]:
    """Its short words that are common enough to be grammar, which another language may do without."""
    commonest = islice(listed_words(language, common=True), _FUNCTION_WORDS)
    return frozenset(word for word in commonest if len(word) <= 5 and not must_keep(word, language))


def negations(language: str) -> frozenset[str]:
    return frozenset(_NEGATIONS.get(major_language(language) or "", "").split())


def number_words(language: str) -> frozenset[str]:
    return frozenset(_NUMBER_WORDS.get(major_language(language) or "", "").split())


def grammar_words(language: str) -> frozenset[str]:
    """Those of its function words whose loss is not worth a reader's look. None are known for most languages."""
    return frozenset(_GRAMMAR.get(major_language(language) or "", "").split())


def must_keep(word: str, language: str) -> bool:
    return word in negations(language) or word in number_words(language)
