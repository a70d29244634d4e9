"""A trie of pieces as a hash table from (parent, piece) to child, for the language model and the phrase table."""

import numpy as np

from tinkuy.kernels import kernel, step

ROOT, ABSENT = 0, -1
_PARENT, _PIECE, _CHILD = range(3)  # the hash table's columns


def number_pairs(firsts: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct pairs in order of appearance. Return each pair's number, and each number's first index."""
    numbers, appeared = np.empty((2, len(firsts)), np.int32)
    count = _insert(_empty_index(len(firsts)), firsts.astype(np.int32), seconds.astype(np.int32), numbers, appeared)
    return numbers, appeared[:count].copy()


def index_children(parents: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """A hash table in which `child(index, parents[n], pieces[n])` is n."""
    index = _empty_index(len(parents))
    numbers, appeared = np.empty((2, len(parents)), np.int32)
    _insert(index, parents.astype(np.int32), pieces.astype(np.int32), numbers, appeared)
    return index


def indexed_keys(index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The parents and pieces that `index_children` was given."""
    rows = index[index[:, _CHILD] != ABSENT]
    keys = np.empty_like(rows)
    keys[rows[:, _CHILD]] = rows
    return keys[:, _PARENT], keys[:, _PIECE]


def _empty_index(entries: int) -> np.ndarray:
    return np.full((entries * 2 + 1, 3), ABSENT, np.int32)


@step
def _row_for(index: np.ndarray, parent: int, piece: int) -> np.uint64:
    """The row that holds this key, or the empty row where it belongs, by linear probing."""
    hashed = (np.uint64(parent) << np.uint64(24) ^ np.uint64(piece)) * np.uint64(0x9E3779B97F4A7C15)
    row = (hashed >> np.uint64(32)) * np.uint64(len(index)) >> np.uint64(32)
    while index[row, _CHILD] != ABSENT and (index[row, _PARENT] != parent or index[row, _PIECE] != piece):
        row = row + np.uint64(1) if row + np.uint64(1) < np.uint64(len(index)) else np.uint64(0)
    return row


@step
def child(index: np.ndarray, parent: int, piece: int) -> int:
    return index[_row_for(index, parent, piece), _CHILD]


@kernel
def _insert(index: np.ndarray, parents: np.ndarray, pieces: np.ndarray, numbers: np.ndarray, first: np.ndarray) -> int:
    count = 0
    for at in range(len(parents)):
        row = _row_for(index, parents[at], pieces[at])
        if index[row, _CHILD] == ABSENT:
            index[row, _PARENT], index[row, _PIECE], index[row, _CHILD] = parents[at], pieces[at], count
            first[count] = at
            count += 1
        numbers[at] = index[row, _CHILD]
    return count
