"""A Bayesian HMM aligner with fertility, by collapsed Gibbs sampling (Östling and Tiedemann 2016).

Sparse priors stop a rare word from collecting every link in its sentence, which is how EM fails on small data.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tinkuy.alignment.cooccurrence import CooccurrenceIndex, number_dense_cells
from tinkuy.alignment.ibm import UNLINKED
from tinkuy.kernels import kernel, step, uniform

LEXICAL_PRIOR = 0.001
NULL_ODDS = 0.2
_MAX_FERTILITY = 8
_LONGEST_JUMP = 24  # longer jumps share one parameter


class Sampler(NamedTuple):
    links: np.ndarray  # [target tokens] the source position, or UNLINKED
    counts: np.ndarray  # [word pairs] current link counts
    totals: np.ndarray  # [source words + 1] the same by source word, plus the prior
    jump: np.ndarray  # [2 * longest + 3] P(jump), with a jump of zero in the middle
    fertility_ratio: np.ndarray  # [source words, _MAX_FERTILITY] P(fertility + 1) / P(fertility)
    jump_counts: np.ndarray  # counted in one sweep, to estimate `jump` for the next
    fertility_counts: np.ndarray  # the same for `fertility_ratio`
    random: np.ndarray


def sample_alignments(
    index: CooccurrenceIndex, sweeps: int, kept: int, seed: Sequence[int], identical_words: np.ndarray | None = None
) -> np.ndarray:
    """The links after each of the last `kept` sweeps, [kept, target tokens].

    `identical_words` gives, for each target word, the source word that is spelled the same, or -1. Such a pair gets
    one extra count, which helps to align names and loanwords.
    """
    sampler = new_sampler(index, seed, identical_words)
    samples = np.empty((kept, len(sampler.links)), np.int16)
    warm_up = max(2, sweeps // 5)
    for number in range(-2 * warm_up, sweeps):  # Model 1, then with jumps, then with fertility
        if number >= -warm_up:
            _estimate_jumps(sampler)
        if number >= 0:
            _estimate_fertility(sampler)
        sweep(index, sampler)
        samples[number % kept] = sampler.links
    return samples


def new_sampler(index: CooccurrenceIndex, seed: Sequence[int], identical_words: np.ndarray | None = None) -> Sampler:
    """Start from random links."""
    random = np.random.default_rng(seed)
    links = (random.random(len(index.target.values)) * (np.diff(index.first_cell) - 1)).astype(np.int16)
    pairs, words = index.linked(links)
    links[np.diff(index.first_cell) == 1] = UNLINKED
    if identical_words is not None:
        identical_pairs, their_words = index.pairs_of(identical_words)
        pairs, words = np.append(pairs, identical_pairs), np.append(words, their_words)
    counts = np.zeros(index.pair_count, np.float32)
    np.add.at(counts, pairs, np.float32(1))
    vocabulary = np.count_nonzero(np.bincount(index.target.values))
    totals = np.bincount(words, minlength=index.null + 1) + LEXICAL_PRIOR * vocabulary
    jump = np.ones(2 * int(index.source.lengths().max(initial=0)) + 3, np.float32)
    fertility_ratio = np.ones((index.null, _MAX_FERTILITY), np.float32)
    state = random.integers(1 << 63, size=1, dtype=np.uint64)
    return Sampler(
        links, counts, totals, jump, fertility_ratio, np.zeros(len(jump)), np.zeros(fertility_ratio.shape), state
    )


def _estimate_jumps(sampler: Sampler) -> None:
    lengths = np.arange(len(sampler.jump)) - len(sampler.jump) // 2
    bucket = lengths.clip(-_LONGEST_JUMP, _LONGEST_JUMP) + _LONGEST_JUMP
    counts = np.bincount(bucket, sampler.jump_counts)[bucket] + 0.5
    counts[abs(lengths) >= _LONGEST_JUMP] /= _LONGEST_JUMP
    sampler.jump[:] = counts / (sampler.jump_counts.sum() + 1)


def _estimate_fertility(sampler: Sampler) -> None:
    overall = sampler.fertility_counts.sum(axis=0) + 0.5
    likelihood = sampler.fertility_counts + 4 * overall / overall.sum()  # rare words behave like the average one
    sampler.fertility_ratio[:, :-1] = likelihood[:, 1:] / likelihood[:, :-1]
    sampler.fertility_ratio[:, -1] = 0.01


def sweep(index: CooccurrenceIndex, sampler: Sampler) -> None:
    """Draw every link once, given all the others."""
    sampler.jump_counts[:] = sampler.fertility_counts[:] = 0
    source_factors, cumulative = np.empty((2, len(sampler.jump)), np.float32)
    fertility, cells = np.empty(len(cumulative), np.int64), np.empty(len(cumulative), np.uint32)
    _sweep(index, sampler, source_factors, cumulative, fertility, cells)


@kernel
def _sweep(
    index: CooccurrenceIndex,
    sampler: Sampler,
    source_factors: np.ndarray,
    cumulative: np.ndarray,
    fertility: np.ndarray,
    cells: np.ndarray,
) -> None:
    for sentence in range(len(index.source.starts) - 1):
        _resample_sentence(index, sampler, sentence, source_factors, cumulative, fertility, cells)


@step
def _resample_sentence(
    index: CooccurrenceIndex,
    sampler: Sampler,
    sentence: int,
    source_factors: np.ndarray,
    cumulative: np.ndarray,
    fertility: np.ndarray,
    cells: np.ndarray,
) -> None:
    """Draw one sentence's links. `source_factors[i]` is the part of a link's odds that depends only on position i."""
    words = index.source.values[index.source.starts[sentence] : index.source.starts[sentence + 1]]
    begin, end = index.target.starts[sentence], index.target.starts[sentence + 1]
    links, size, no_jump = sampler.links, len(words), len(sampler.jump) // 2
    for position in range(size):
        fertility[position] = 0
    for token in range(begin, end):
        if links[token] != UNLINKED:
            fertility[links[token]] += 1
    for position in range(size):
        source_factors[position] = _source_factor(sampler, words[position], fertility[position])

    previous_link, next_linked = -1, begin
    for token in range(begin, end):
        while next_linked <= token or (next_linked < end and links[next_linked] == UNLINKED):
            next_linked += 1
        next_link = links[next_linked] if next_linked < end else size
        if len(index.word_pairs):
            word_pairs = index.word_pairs[index.first_cell[token] :]
        else:
            word_pairs = cells
            number_dense_cells(index, token, words, cells)
        _count_link(sampler, words, word_pairs, links[token], -1, source_factors, fertility)

        jump_in, jump_out = sampler.jump[no_jump - previous_link :], sampler.jump[no_jump + next_link - size + 1 :]
        total, last = np.float32(0), np.uint64(size - 1)
        for at in range(np.uint64(size)):
            lexical = sampler.counts[word_pairs[at]] + np.float32(LEXICAL_PRIOR)
            total += lexical * source_factors[at] * jump_in[at] * jump_out[last - at]
            cumulative[at] = total
        null = (sampler.counts[word_pairs[size]] + LEXICAL_PRIOR) / sampler.totals[-1]
        null_weight = NULL_ODDS * null * sampler.jump[no_jump + next_link - previous_link]
        drawn = np.float32(uniform(sampler.random) * (total + null_weight))
        link = 0  # Counting finds the drawn position without branches. It reaches `size` for the NULL word.
        for at in range(np.uint64(size)):
            link += cumulative[at] <= drawn

        links[token] = link if link < size else UNLINKED
        _count_link(sampler, words, word_pairs, links[token], 1, source_factors, fertility)
        if link < size:
            sampler.jump_counts[no_jump + link - previous_link] += 1
            previous_link = link
    sampler.jump_counts[no_jump + size - previous_link] += 1
    for position in range(size):
        sampler.fertility_counts[words[position], min(fertility[position], _MAX_FERTILITY - 1)] += 1


@step
def _source_factor(sampler: Sampler, word: int, fertility: int) -> float:
    return sampler.fertility_ratio[word, min(fertility, _MAX_FERTILITY - 1)] / sampler.totals[word]


@step
def _count_link(
    sampler: Sampler,
    words: np.ndarray,
    word_pairs: np.ndarray,
    link: int,
    change: int,
    source_factors: np.ndarray,
    fertility: np.ndarray,
) -> None:
    if link == UNLINKED:
        sampler.counts[word_pairs[len(words)]] += change
        sampler.totals[-1] += change
    else:
        sampler.counts[word_pairs[link]] += change
        sampler.totals[words[link]] += change
        fertility[link] += change
        source_factors[link] = _source_factor(sampler, words[link], fertility[link])


@kernel
def most_frequent_links(samples: np.ndarray, links: np.ndarray) -> None:
    """Write to `links` each token's majority link among the samples."""
    for token in range(samples.shape[1]):
        most = 0
        for one in range(len(samples)):
            votes = 0
            for other in range(len(samples)):
                votes += samples[other, token] == samples[one, token]
            if votes > most:
                most, links[token] = votes, samples[one, token]
