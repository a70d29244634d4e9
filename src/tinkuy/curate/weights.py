"""How much each sentence and each source should count, judged against the tuning set."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array

from tinkuy.align.aligner import Numbered, align, alignable
from tinkuy.curate.selection import fit_to
from tinkuy.ragged import Ragged, starts_of
from tinkuy.text.subwords import Subwords

Words = Sequence[str]

_LEAST = 0.02
_LEVELS = (1.0, 0.5, 0.2, 0.07, _LEAST)
_PIECES = 2000
_SMOOTHING = 1.0  # links' worth of the target's own frequencies, for each source piece
_SHARPNESS = 10.0


def sentence_weights(sentences: Sequence[Words], preferred: Sequence[Words]) -> np.ndarray:
    """The sentences that are most like the preferred text count in full, and the rest less."""
    fit = fit_to([" ".join(words) for words in sentences], [" ".join(words) for words in preferred])
    return np.exp(_SHARPNESS * (fit - np.percentile(fit, 95)).clip(max=0)).clip(0.005)


def source_weights(
    pairs: Sequence[tuple[Words, Words]],
    files: Sequence[str],
    weights: np.ndarray,
    tuning: Sequence[tuple[Words, Words]],
) -> dict[str, float]:
    """The factor for each file's `weights` at which the word links of all files best predict the tuning pairs."""
    names = {name: number for number, name in enumerate(dict.fromkeys(files))}
    if len(names) == 1:
        return dict.fromkeys(names, 1.0)
    sides = [Numbered.of([pair[side] for pair in (*pairs, *tuning)]) for side in (0, 1)]
    source, target = (side.in_pieces(Subwords.learn(side.counts(), _PIECES)) for side in sides)
    usable = alignable(source.sentences, target.sentences)
    kept, held_out = usable[usable < len(pairs)], usable[usable >= len(pairs)]
    alignment = align(source.take(kept), target.take(kept))
    source_tokens, target_tokens = alignment.links()
    row = np.repeat(kept, alignment.source.lengths())[source_tokens]
    link_file = np.array([names[file] for file in files])[row]
    pieces = alignment.source.values[source_tokens], alignment.target.values[target_tokens]

    given, predicted, starts = _cells(source.sentences.take(held_out), target.sentences.take(held_out))
    shape = len(source.vocabulary), len(target.vocabulary)
    tables = [coo_array((weights[row] * (link_file == number), pieces), shape).toarray() for number in names.values()]
    joint = np.array([table[given, predicted] for table in tables], np.float32)
    totals = np.array([table.sum(axis=1) for table in tables], np.float32)
    frequency = (np.bincount(target.sentences.values) / len(target.sentences.values))[predicted]

    def likelihood(factors: np.ndarray) -> float:
        lexical = (factors @ joint + _SMOOTHING * frequency) / ((factors @ totals)[given] + _SMOOTHING)
        return float(np.log(np.add.reduceat(0.7 * lexical + 0.3 * frequency, starts)).sum())

    factors = np.ones(len(names), np.float32)
    for number in [*names.values()] * 2 if len(starts) else ():
        trials = [np.where(np.arange(len(names)) == number, np.float32(level), factors) for level in _LEVELS]
        factors = max(trials, key=likelihood)
    # The file that ends up counting for most keeps its full weight, since lighter counts are discounted harder.
    factors = (factors / factors[(factors * totals.sum(axis=1)).argmax()]).clip(max=1)
    return {name: round(float(factor), 2) for name, factor in zip(names, factors, strict=True)}


def _cells(source: Ragged, target: Ragged) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every source piece beside every target piece of its pair, and where each target token's cells start."""
    by_token = source.take(np.repeat(np.arange(len(target.starts) - 1), target.lengths()))
    lengths = by_token.lengths()
    return by_token.values, np.repeat(target.values, lengths), starts_of(lengths[lengths > 0])[:-1]
