"""Aligning the sentences of documents with those of their translations, and learning from them meanwhile.

The first round knows only lengths, punctuation and cognates. Each round outlines a path, scores every bead near it,
and finds their posteriors. The surer beads then teach the next round its lexicons (as in Moore 2002).
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tinkuy.alignment.sentences.beads import SHAPES, Band, Beads
from tinkuy.alignment.sentences.boundaries import BoundaryModel, Endings
from tinkuy.alignment.sentences.lattice import Lattice, best_beads, likely_beads, posteriors
from tinkuy.alignment.sentences.lengths import LengthModel
from tinkuy.alignment.sentences.lexicons import BeadLexicon, KnownPairs, indexed_words, piece_lexicon, stem_lexicon
from tinkuy.alignment.sentences.outline import Outline
from tinkuy.alignment.sentences.word_evidence import word_evidence
from tinkuy.kernels import in_parallel
from tinkuy.progress import as_job
from tinkuy.ragged import starts_of

SURE = 0.9  # A bead with a lower probability is doubtful.

_MOST_ROUNDS = 6
_SETTLED = 0.97  # the share of beads that a round leaves as they were
_GAP_OPENING = -7.0
_HOPELESS = -14.0  # A bead that scores less before its words are read is dropped.
_RULED_OUT = 1e-8  # and so is one with a lower probability once some of them are read
_RELATED_ODDS = 2.0  # log odds, before the texts are read
_FITTED_GAIN, _MOST_FITTED = 0.3, 6.0  # what fitting the models to unrelated texts can gain: for a sentence, and in all


class Text(NamedTuple):
    """One side of a document: at least one sentence, and none blank."""

    sentences: Sequence[str]
    paragraph_ends: Sequence[bool]


class SentenceAlignment(NamedTuple):
    beads: Beads  # numbered from the document's start
    relatedness: float  # the probability that the texts translate each other at all, which the beads' include


class _Stage(NamedTuple):
    weights: tuple[float, ...]  # of each way of each lexicon; below 1, as they all count the same words
    gap_extension: float


# With little to go on, the first round must not find it too easy to leave sentences out.
_FIRST, _LATER = _Stage((0.4,), -0.7), _Stage((0.3, 0.15), -0.3)


def align_sentences(documents: Sequence[tuple[Text, Text]], known: KnownPairs = ()) -> list[SentenceAlignment]:
    """Align each document with its translation. They all share what is learned, from them and from `known` pairs."""
    sides = list(zip(*documents, strict=True))
    corners = np.column_stack([starts_of([len(text.sentences) for text in side]) for side in sides])
    sources, targets = sentences = [[each for text in side for each in text.sentences] for side in sides]
    paragraph_ends = ([each for text in side for each in text.paragraph_ends] for side in sides)
    endings = list(map(Endings.of, sentences, paragraph_ends))
    words = indexed_words(sources, targets, known)
    lexicons = [stem_lexicon(words, len(known)), piece_lexicon(words, len(known))]
    lengths, outline = _first_outline(sources, targets, lexicons[0], corners)

    stage, earlier, likely, beads = _FIRST, outline, Beads.none(), Beads.none()
    for rounds_left in as_job("Aligning", range(_MOST_ROUNDS)[::-1]):
        band, boundaries = Band.around(outline, earlier, corners), BoundaryModel(endings, likely)
        scores = _scores_without_words(band, corners, lengths, boundaries)
        lone_sources, lone_targets = boundaries.lone_scores(0), boundaries.lone_scores(1)
        lattice = Lattice(band, scores, lone_sources, lone_targets, _GAP_OPENING, stage.gap_extension)
        _add_words(lattice, lexicons, stage.weights)
        found = posteriors(lattice)
        likely = likely_beads(band, found.beads)
        before, beads = beads, best_beads(band, likely)
        if not rounds_left or _have_settled(before, beads):
            break
        taught = beads.take(beads.probabilities >= min(0.5, np.median(beads.probabilities)))
        lengths, lexicons = lengths.fitted(taught), [lexicon.learn(taught) for lexicon in lexicons]
        stage, earlier = _LATER, beads.nodes()
        outline, _ = Outline(lengths, lexicons[0], _GAP_OPENING, stage.gap_extension).path(_pinned(corners, beads))
    log_likelihoods = np.diff(found.forward[band.numbers(corners)])
    return _by_document(beads, corners, _relatedness(log_likelihoods, np.diff(corners, axis=0), stage))


def _first_outline(
    sources: Sequence[str], targets: Sequence[str], lexicon: BeadLexicon, corners: np.ndarray
) -> tuple[LengthModel, np.ndarray]:
    """Try each likely ratio of lengths, and keep the one with the best path."""
    source, target = (starts_of([len("".join(text.split())) for text in side]) for side in (sources, targets))
    guesses = LengthModel(source, target).guesses()
    outlines = [Outline(lengths, lexicon, _GAP_OPENING, _FIRST.gap_extension) for lengths in guesses]
    paths, scores = zip(*in_parallel(lambda outline: outline.path(corners), outlines), strict=True)
    best = int(np.argmax(scores))
    return guesses[best], paths[best]


def _pinned(corners: np.ndarray, beads: Beads, run: int = 30) -> np.ndarray:
    """The corners, and a node in the middle of each long run of sure beads. Searching between these is far faster."""
    is_steady = (beads.probabilities[1:] > SURE) & (beads.starts[1:] - beads.ends[:-1] <= 1).all(axis=1)
    runs = is_steady[: len(is_steady) // run * run].reshape(-1, run).mean(axis=1) > 0.9
    return np.unique(np.vstack([corners, beads.ends[np.flatnonzero(runs) * run + run // 2]]), axis=0)


def _scores_without_words(
    band: Band, corners: np.ndarray, lengths: LengthModel, boundaries: BoundaryModel
) -> np.ndarray:
    """[nodes, shapes], and -inf for a bead that starts outside the band or in an earlier document."""
    nodes = band.nodes()
    documents = np.maximum(*(np.searchsorted(corners[:, side], nodes[:, side]) for side in (0, 1))).clip(1) - 1
    room = nodes - corners[documents]
    scores = np.full((len(nodes), len(SHAPES)), -np.inf, np.float32)
    for number, shape in enumerate(SHAPES):
        possible = np.flatnonzero(
            (room[:, 0] >= shape[0]) & (room[:, 1] >= shape[1]) & (band.numbers(nodes - shape) >= 0)
        )
        ends = nodes[possible]
        scores[possible, number] = lengths.evidence(ends, shape) + boundaries.bead_scores(ends, number)
    scores[scores < _HOPELESS] = -np.inf
    return scores


def _add_words(lattice: Lattice, lexicons: Sequence[BeadLexicon], weights: Sequence[float]) -> None:
    """Reading words takes most of the time, so one way of one lexicon goes first, and rules out most beads."""
    nodes, scores = lattice.band.nodes(), lattice.beads

    def evidence(way: tuple[int, int]) -> np.ndarray:
        lexicon, given = way
        ends, shapes = (np.roll(each, given, axis=1) for each in (nodes, SHAPES))
        return weights[lexicon] * word_evidence(lexicons[lexicon].one_way(given), ends, shapes, np.isfinite(scores))

    first, *others = product(range(len(weights)), (0, 1))
    scores += evidence(first)
    scores[posteriors(lattice).beads < _RULED_OUT] = -np.inf
    scores += sum(in_parallel(evidence, others))


def _have_settled(before: Beads, after: Beads) -> bool:
    old, new = (set(map(tuple, np.hstack([beads.starts, beads.ends]).tolist())) for beads in (before, after))
    return not new or len(old & new) >= _SETTLED * max(len(old), len(new))


def _relatedness(log_likelihoods: np.ndarray, sizes: np.ndarray, stage: _Stage) -> np.ndarray:
    """All evidence is relative to unrelated texts, so a document's likelihood is a Bayes factor.

    The gap that one side's greater length forces is not held against it.
    """
    surplus = np.ptp(sizes, axis=1)
    forced_gap = np.where(surplus > 0, np.maximum(_GAP_OPENING / 2 + stage.gap_extension * surplus, -2 * surplus), 0)
    fitted = np.minimum(_FITTED_GAIN * sizes.min(axis=1), _MOST_FITTED)
    return expit(_RELATED_ODDS + log_likelihoods - forced_gap - fitted)


def _by_document(beads: Beads, corners: np.ndarray, relatedness: np.ndarray) -> list[SentenceAlignment]:
    edges = np.searchsorted(beads.starts[:, 0], corners[:, 0])
    alignments = []
    for number, related in enumerate(relatedness.tolist()):
        starts, ends, probabilities = beads.take(np.arange(edges[number], edges[number + 1]))
        own = Beads(starts - corners[number], ends - corners[number], probabilities * related)
        alignments.append(SentenceAlignment(own, related))
    return alignments
