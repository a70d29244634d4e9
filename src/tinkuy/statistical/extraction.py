"""The phrase pairs that are consistent with a word alignment (Koehn et al. 2003), and each agreed link alone."""

from typing import NamedTuple

import numpy as np

from tinkuy.align.symmetrise import Alignment
from tinkuy.kernels import kernel
from tinkuy.text.subwords import OTHER


class Occurrences(NamedTuple):
    """Where each phrase pair stands in the corpus."""

    source_start: np.ndarray
    source_length: np.ndarray
    target_start: np.ndarray
    target_length: np.ndarray


def extract(alignment: Alignment, longest_source: int, longest_target: int) -> Occurrences:
    """No phrase holds OTHER, since numbers and signs are carried over by the decoder and never learned."""
    sources, targets = alignment.links()
    reach = _reach(sources, targets, alignment.source.values), _reach(targets, sources, alignment.target.values)
    empty = Occurrences(*(np.empty(0, kind) for kind in (np.int32, np.uint8, np.int32, np.uint8)))
    count = _extract(alignment, *reach, longest_source, longest_target, empty)
    found = Occurrences(*(np.empty(count, array.dtype) for array in empty))
    _extract(alignment, *reach, longest_source, longest_target, found)

    # A stray link to an article would otherwise leave a common word with no entry of its own.
    sources, targets = alignment.agreed_links()
    crowded = (np.ptp(reach[0][:, sources], axis=0) > 0) | (np.ptp(reach[1][:, targets], axis=0) > 0)
    crowded &= (alignment.source.values[sources] != OTHER) & (alignment.target.values[targets] != OTHER)
    ones = np.ones(np.count_nonzero(crowded))
    lone = sources[crowded], ones, targets[crowded], ones
    return Occurrences(*(np.concatenate([old, new.astype(old.dtype)]) for old, new in zip(found, lone, strict=True)))


def _reach(tokens: np.ndarray, partners: np.ndarray, text: np.ndarray) -> np.ndarray:
    """[2, tokens] each token's first and last partner; the last is -1 if it has none."""
    reach = np.empty((2, len(text)), np.int64)
    reach[0], reach[1] = np.iinfo(np.int64).max, -1
    np.minimum.at(reach[0], tokens, partners)
    np.maximum.at(reach[1], tokens, partners)
    return reach


@kernel
def _extract(
    alignment: Alignment,
    forth: np.ndarray,
    back: np.ndarray,
    longest_source: int,
    longest_target: int,
    out: Occurrences,
) -> int:
    """Count the pairs, and fill `out` if it has room."""
    source, target, count = alignment.source, alignment.target, 0
    for sentence in range(len(source.starts) - 1):
        begin, end = target.starts[sentence], target.starts[sentence + 1]
        for first in range(source.starts[sentence], source.starts[sentence + 1]):
            low, high = end, -1
            for last in range(first, min(first + longest_source, source.starts[sentence + 1])):
                low, high = min(low, forth[0, last]), max(high, forth[1, last])
                if source.values[last] == OTHER or high - low >= longest_target:
                    break
                consistent = high >= 0
                for place in range(low, high + 1):
                    consistent &= back[0, place] >= first and back[1, place] <= last and target.values[place] != OTHER
                if not consistent:
                    continue
                # Unlinked target pieces may join at either edge.
                for start in range(low, max(begin - 1, high - longest_target), -1):
                    if start < low and (back[1, start] >= 0 or target.values[start] == OTHER):
                        break
                    for stop in range(high, min(end, start + longest_target)):
                        if stop > high and (back[1, stop] >= 0 or target.values[stop] == OTHER):
                            break
                        if count < len(out.source_start):
                            out.source_start[count], out.source_length[count] = first, last - first + 1
                            out.target_start[count], out.target_length[count] = start, stop - start + 1
                        count += 1
    return count
