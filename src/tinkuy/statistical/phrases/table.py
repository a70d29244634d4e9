"""The phrase table: the best translations of each source phrase, and their costs."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from tinkuy.ragged import Ragged, starts_of
from tinkuy.statistical.trie import ABSENT, ROOT
from tinkuy.storage.arrays import indices, require
from tinkuy.text.subwords import END

COST_STEP = 1 / 8  # costs are stored as bytes, in this unit
MOST_ROWS = 12  # for one source phrase
LONGEST_TARGET = 6  # pieces

# The columns of `PhraseTable.costs`, in the order in which they are saved.
TABLE_FEATURES = 6
(
    TARGET_GIVEN_SOURCE,
    SOURCE_GIVEN_TARGET,
    LEXICAL_TARGET_GIVEN_SOURCE,
    LEXICAL_SOURCE_GIVEN_TARGET,
    RARITY,
    SOURCE_FREQUENCY,
) = range(TABLE_FEATURES)


class PhraseTable(NamedTuple):
    """Source phrases form a trie. Node n's translations are rows `first_row[n]` to `first_row[n + 1]`."""

    parent: np.ndarray
    piece: np.ndarray
    first_row: np.ndarray
    target_pieces: np.ndarray
    target_starts: np.ndarray  # [rows + 1]
    costs: np.ndarray  # [rows, TABLE_FEATURES]

    def stored(self) -> dict[str, np.ndarray]:
        arrays = {name: getattr(self, name) for name in ("parent", "piece", "target_pieces")}
        arrays["costs"] = np.asfortranarray(self.costs)  # Column by column, they compress better.
        return arrays | {"rows": np.diff(self.first_row), "target_lengths": np.diff(self.target_starts)}

    def longest_translation(self, piece_lengths: np.ndarray) -> int:
        lengths = piece_lengths.astype(np.int32)[self.target_pieces]
        return int(np.add.reduceat(lengths, self.target_starts[:-1], dtype=np.int32).max(initial=0))

    def best_translation_probability(self, pieces: int) -> np.ndarray:
        """For each source piece, its best translation's probability, as the geometric mean of both directions.

        This sets the penalty for dropping the piece. An article has no likely translation, and may be dropped. A
        negation is just as short, but has one.
        """
        nodes = np.flatnonzero(self.parent == ROOT)
        row_counts = np.diff(self.first_row)[nodes]
        rows = Ragged.of_spans(self.costs, self.first_row[nodes], row_counts).values
        costs = rows[:, [TARGET_GIVEN_SOURCE, SOURCE_GIVEN_TARGET]].mean(axis=1)
        best = np.zeros(pieces, np.float32)
        np.maximum.at(best, np.repeat(self.piece[nodes], row_counts), np.exp(-COST_STEP * costs))
        return best

    @classmethod
    def checked(cls, stored: Mapping[str, np.ndarray], source_vocabulary: int, target_vocabulary: int) -> "PhraseTable":
        """The stored arrays, once it is certain that no look-up can leave them."""
        require(stored["costs"].dtype == np.uint8, "a cost")
        nodes, costs = len(stored["parent"]), np.ascontiguousarray(stored["costs"])
        parent = indices(stored["parent"], ABSENT, np.arange(nodes), "a phrase")
        piece = indices(stored["piece"], ABSENT, source_vocabulary, "a phrase")
        first_row = starts_of(indices(stored["rows"], 0, MOST_ROWS + 1, "a phrase's row count")).astype(np.int32)
        target_starts = starts_of(indices(stored["target_lengths"], 1, LONGEST_TARGET + 1, "a phrase's length"))
        target_pieces = indices(stored["target_pieces"], END + 1, target_vocabulary, "a phrase's piece")
        require(len(piece) == nodes == len(first_row) - 1, "the table's size")
        require(target_starts[-1] == len(target_pieces), "the table's size")
        require(costs.shape == (first_row[-1], TABLE_FEATURES) == (len(target_starts) - 1, TABLE_FEATURES), "a cost")
        return cls(parent, piece, first_row, target_pieces, target_starts.astype(np.int32), costs)


def best_rows(rows: np.ndarray, nodes: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The MOST_ROWS rows of lowest cost for each source phrase's node, sorted by node."""
    order = np.argsort(nodes + costs.clip(0, 999) / 1000, kind="stable")
    nodes = nodes[order]
    rank = np.arange(len(nodes)) - np.searchsorted(nodes, nodes)
    return rows[order[rank < MOST_ROWS]]


def quantised(columns: Iterable[np.ndarray]) -> np.ndarray:
    return np.column_stack([np.rint(column / COST_STEP).clip(0, 255).astype(np.uint8) for column in columns])


def pack_table(
    parent: np.ndarray, piece: np.ndarray, nodes: np.ndarray, targets: Ragged, costs: np.ndarray
) -> PhraseTable:
    """Make the table, without the trie's nodes that lead to no row. Rows must be sorted by node."""
    needed = np.zeros(len(parent), np.bool_)
    needed[ROOT] = True
    ancestors = nodes
    while len(ancestors := ancestors[~needed[ancestors]]):
        needed[ancestors] = True
        ancestors = parent[ancestors]
    renumbered = np.cumsum(needed, dtype=np.int32) - 1
    first_row = starts_of(np.bincount(renumbered[nodes], minlength=renumbered[-1] + 1)).astype(np.int32)
    parent = np.where(parent[needed] == ABSENT, ABSENT, renumbered[parent[needed]]).astype(np.int32)
    return PhraseTable(parent, piece[needed], first_row, targets.values, targets.starts.astype(np.int32), costs)
