"""The n-gram matches of chrF++ and BLEU for many candidates at once, for tuning and MBR. Reports use sacrebleu."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tinkuy.kernels import kernel, step
from tinkuy.ragged import Ragged

LETTER_ORDERS, ORDERS = 6, 10  # the last four are of words
_KINDS = (0, LETTER_ORDERS), (LETTER_ORDERS, ORDERS - LETTER_ORDERS)  # each one's first column and its orders
_CHRF_ORDERS = 8
_BLEU_WEIGHT = 0.5
# chrF counts recall four times as much as precision, so without this limit it would reward padding.
MAX_LENGTH_RATIO = 1.02
_SPACE = ord(" ")
_MULTIPLIER = 0x5851F42D4C957F2D
# Each repeat of an n-gram within a text has an entry of its own, so that clipped matches can be found by summing.
_GRAM = np.dtype(
    [
        ("key", np.int64),
        ("mass", np.float32),
        ("repeat", np.uint32),  # the entry for its next occurrence in a text, or 0
        ("shorter", np.uint32),  # the n-gram without its first symbol, or 0
        ("text", np.int32),  # the last that had it
        ("latest", np.uint32),  # the entry for its latest occurrence there
        ("slot", np.uint32),
    ]
)


class Matches(NamedTuple):
    matched: np.ndarray  # [texts, ORDERS]
    total: np.ndarray  # [texts, ORDERS] the text's own n-grams


class _Scratch(NamedTuple):
    table: np.ndarray  # from hash to a number in `grams`, which counts from 1
    grams: np.ndarray
    found: np.ndarray  # the number of each n-gram of the group, in the order of their ends, longest first
    symbols: np.ndarray  # [2, longest] one text's letters and words
    keys: np.ndarray  # [longest] the hash of the symbols before each place
    powers: np.ndarray  # of _MULTIPLIER


def expected_matches(lines: Sequence[str], group_starts: np.ndarray, weights: np.ndarray) -> Matches:
    """Each text's expected clipped n-gram matches, against a reference drawn from its group according to `weights`.

    Texts are tokens joined by spaces, and case is ignored. For a single reference, give it weight 1 and the rest 0.
    """
    texts, group_starts = Ragged.of_texts([text.lower() for text in lines]), group_starts.copy()
    most = ORDERS * int(np.diff(texts.starts[group_starts]).max(initial=0)) + 1
    longest = int(texts.lengths().max(initial=0)) + 1
    table = np.zeros(1 << most.bit_length(), np.uint32)
    symbols, keys = np.empty((2, longest), np.int64), np.empty(longest, np.int64)
    powers = np.int64(_MULTIPLIER) ** np.arange(LETTER_ORDERS + 1)
    scratch = _Scratch(table, np.empty(most, _GRAM), np.empty(most, np.uint32), symbols, keys, powers)
    matches = Matches(*np.zeros((2, len(weights), ORDERS), np.float32))
    _match(texts, group_starts, weights.astype(np.float32), scratch, matches)
    return matches


def reference_matches(
    candidates: Sequence[str], starts: np.ndarray, references: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each candidate's matches with its sentence's reference, its own n-grams, and all the references' n-grams."""
    groups = zip(references, starts.tolist(), starts[1:].tolist(), strict=False)
    texts = [text for reference, start, end in groups for text in (reference, *candidates[start:end])]
    starts = starts + np.arange(len(starts))
    is_reference = np.zeros(len(texts), np.bool_)
    is_reference[starts[:-1]] = True
    matched, total = expected_matches(texts, starts, is_reference)
    return matched[~is_reference], total[~is_reference], total[is_reference].sum(axis=0) + 1


class Objective(NamedTuple):
    """What tuning maximises: chrF++ plus half of BLEU. Alone, chrF++ pays for any letters that are likely to match."""

    score: float  # from 0 to 1.5
    per_match: np.ndarray  # [ORDERS] its gradient
    per_ngram: np.ndarray


def objective(matched: np.ndarray, total: np.ndarray, wanted: np.ndarray) -> Objective:
    """From the counts that `reference_matches` gives for one output of each sentence."""
    matched, total = matched.sum(axis=0, dtype=np.float64), total.sum(axis=0, dtype=np.float64)
    in_chrf, in_bleu = np.arange(ORDERS) < _CHRF_ORDERS, np.arange(ORDERS) >= LETTER_ORDERS
    recall, size = (matched / wanted)[in_chrf].mean(), (total / wanted)[in_chrf].mean()
    chrf = 5 * recall / (4 + size)
    per_match = in_chrf / (_CHRF_ORDERS * wanted)
    per_ngram = -chrf / 5 * per_match

    matched, total = matched + 3, total + 3  # Long matches are rare, and one of them must not count for too much.
    brevity = min(1 - wanted[LETTER_ORDERS] / total[LETTER_ORDERS], 0)
    bleu = _BLEU_WEIGHT * np.exp(np.log(matched / total)[in_bleu].mean() + brevity)
    per_match += in_bleu * bleu / (4 * matched)
    per_ngram -= in_bleu * bleu / (4 * total)
    if brevity < 0:
        per_ngram[LETTER_ORDERS] += bleu * wanted[LETTER_ORDERS] / total[LETTER_ORDERS] ** 2
    return Objective(float(chrf + bleu), per_match, per_ngram)


@kernel
def _match(texts: Ragged, group_starts: np.ndarray, weights: np.ndarray, scratch: _Scratch, out: Matches) -> None:
    for group in range(len(group_starts) - 1):
        grams, found = 1, 0
        for text in range(group_starts[group], group_starts[group + 1]):
            sizes = _read(texts.values[texts.starts[text] : texts.starts[text + 1]], scratch.symbols)
            for kind, (first, orders) in enumerate(_KINDS):
                symbols = scratch.symbols[kind, : sizes[kind]]
                grams, found = _count(scratch, symbols, kind, orders, text, weights[text], grams, found)
                for order in range(orders):
                    out.total[text, first + order] = max(sizes[kind] - order, 0)
        found = 0
        for text in range(group_starts[group], group_starts[group + 1]):
            for first, orders in _KINDS:
                for end in range(1, int(out.total[text, first]) + 1):
                    for order in range(min(end, orders) - 1, -1, -1):
                        gram = scratch.grams[scratch.found[np.uint64(found)]]
                        out.matched[text, np.uint64(first + order)] += gram.mass
                        found += 1
        for used in range(1, grams):
            scratch.table[scratch.grams[used].slot] = 0


@step
def _read(text: np.ndarray, symbols: np.ndarray) -> tuple[int, int]:
    """Store the letters and a hash of each word, and return how many there are."""
    letters = words = 0
    for at in range(len(text)):
        if text[at] != _SPACE:
            if at == 0 or text[at - 1] == _SPACE:
                symbols[1, words] = 0
                words += 1
            symbols[0, letters] = text[at]
            symbols[1, words - 1] = symbols[1, words - 1] * 1000003 + text[at]
            letters += 1
    return letters, words


@step
def _count(
    scratch: _Scratch, symbols: np.ndarray, kind: int, orders: int, text: int, weight: float, grams: int, found: int
) -> tuple[int, int]:
    """Add a text's weight to its n-grams of letters or of words. Return the new numbers of entries and occurrences.

    Candidates are much alike, so most places take one look-up: their longest n-gram leads to all the shorter ones.
    """
    scratch.keys[0] = 0
    for at in range(len(symbols)):
        scratch.keys[at + 1] = (scratch.keys[at] + 2 * symbols[at] + kind + 2) * _MULTIPLIER
    for end in range(1, len(symbols) + 1):
        number, grams = _longest(scratch, end, min(end, orders), grams)
        while number:
            gram = scratch.grams[number]
            repeat = scratch.grams[gram.latest].repeat
            entry = repeat if gram.text == text else number
            if not entry:
                entry = scratch.grams[gram.latest].repeat = np.uint32(grams)
                scratch.grams[entry].mass = scratch.grams[entry].repeat = scratch.grams[entry].slot = 0
                grams += 1
            gram.text, gram.latest = text, entry
            scratch.grams[entry].mass += weight
            scratch.found[np.uint64(found)] = entry
            number, found = gram.shorter, found + 1
    return grams, found


@step
def _longest(scratch: _Scratch, end: int, length: int, grams: int) -> tuple[np.uint32, int]:
    """The entry of the n-gram of this length that ends here, and the next free one. Any that are new are added."""
    mask, free, number = np.uint64(len(scratch.table) - 1), grams, np.uint32(0)
    for size in range(length, 0, -1):
        key = scratch.keys[end] - scratch.keys[end - size] * scratch.powers[size]
        slot = np.uint64(key >> 36) & mask
        while scratch.table[slot] and scratch.grams[scratch.table[slot]].key != key:
            slot = slot + np.uint64(1) & mask
        entry = scratch.table[slot]
        is_known = entry != 0
        if not is_known:
            entry = scratch.table[slot] = np.uint32(free)
            gram = scratch.grams[entry]
            gram.key, gram.slot, gram.text, gram.latest = key, slot, -1, entry
            gram.mass = gram.repeat = gram.shorter = 0
            free += 1
        if size == length:
            number = entry
        else:  # The n-gram one symbol longer was new, and new entries follow each other from `grams`.
            scratch.grams[grams + length - size - 1].shorter = entry
        if is_known:
            break
    return number, free
