"""The lexicon that a model keeps of its corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tinkuy.alignment.lexicon import Lexicon, Side
from tinkuy.corpus.pairs import Pair
from tinkuy.sampling import evenly_spaced
from tinkuy.storage.arrays import indices, load_arrays, require, save_arrays
from tinkuy.storage.folder import ModelFolder, write_json
from tinkuy.text.orthography import Orthography
from tinkuy.translate.preprocess import engine_words

_WORDS_FILE, _LINKS_FILE = "lexicon.json", "lexicon.npz"
_MOST_PAIRS = 100_000

Tokenised = Mapping[tuple[str, str], Sequence[Sequence[str]]]  # the words of each side, by a pair's texts


def learn_lexicon(
    pairs: Sequence[Pair], orthographies: Sequence[Orthography], known: Tokenised | None = None
) -> Lexicon:
    """`known` spares tokenising some of the pairs again."""
    known = known or {}
    texts = evenly_spaced(list(dict.fromkeys(pair.texts for pair in pairs)), _MOST_PAIRS)
    rows = [row for pair in texts if all(row := known.get(pair) or list(map(engine_words, pair, orthographies)))]
    return Lexicon.learn([source for source, _ in rows], [target for _, target in rows], by_stems=True)


def save_lexicon(
    pairs: Sequence[Pair], orthographies: Sequence[Orthography], folder: Path, known: Tokenised | None = None
) -> None:
    lexicon = learn_lexicon(pairs, orthographies, known)
    write_json(folder / _WORDS_FILE, [lexicon.source.words, lexicon.target.words])
    sources, targets = lexicon.linked_words()
    arrays = {"sources": sources, "targets": targets, "links": lexicon.counts.astype(np.int64)}
    save_arrays(folder / _LINKS_FILE, arrays | {"source": lexicon.source.counts, "target": lexicon.target.counts})


def load_lexicon(model: ModelFolder) -> Lexicon | None:
    """A model of format 1 has none."""
    if _WORDS_FILE not in model.manifest["files"]:
        return None
    with model.reading():
        arrays = load_arrays(model.file(_LINKS_FILE))
        source, target = (
            Side(words, indices(arrays[name], 0, 1 << 30, "a word's count"))
            for name, words in zip(("source", "target"), model.json(_WORDS_FILE), strict=True)
        )
        require(all(len(side.counts) == len(side.words) + 1 for side in (source, target)), "the lexicon's size")
        sources = indices(arrays["sources"], 0, len(source.words), "a link")
        targets = indices(arrays["targets"], 0, len(target.words), "a link")
        return Lexicon.of(source, target, sources, targets, indices(arrays["links"], 1, 1 << 30, "a link's count"))
