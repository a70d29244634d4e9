"""Scoring phrase pairs, and keeping the best translations of each source phrase."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tinkuy.align.symmetrise import Alignment
from tinkuy.ragged import Ragged, starts_of
from tinkuy.statistical.discounts import discounted_counts
from tinkuy.statistical.extraction import extract
from tinkuy.statistical.features import TABLE_FEATURES
from tinkuy.statistical.trie import ABSENT, ROOT, number_pairs
from tinkuy.storage.arrays import indices, require
from tinkuy.text.subwords import END

COST_STEP = 1 / 8  # costs are stored as bytes, in this unit
MOST_ROWS = 12  # for one source phrase
_LONGEST_SOURCE, LONGEST_TARGET = 5, 6  # in pieces
_LONGEST_SINGLETON = 3  # a longer source phrase that was seen once would rarely be used, and fills the table


class PhraseTable(NamedTuple):
    """Source phrases form a trie. Node n's translations are rows `first_row[n]` to `first_row[n + 1]`."""

    parent: np.ndarray
    piece: np.ndarray
    first_row: np.ndarray
    target_pieces: np.ndarray
    target_starts: np.ndarray  # [rows + 1]
    costs: np.ndarray  # [rows, TABLE_FEATURES]

    def stored(self) -> dict[str, np.ndarray]:
        arrays = {name: getattr(self, name) for name in ("parent", "piece", "target_pieces", "costs")}
        return arrays | {"rows": np.diff(self.first_row), "target_lengths": np.diff(self.target_starts)}

    @classmethod
    def checked(cls, stored: Mapping[str, np.ndarray], target_vocabulary: int) -> "PhraseTable":
        nodes, costs = len(stored["parent"]), np.ascontiguousarray(stored["costs"], np.uint8)
        parent, piece = (indices(stored[name], ABSENT, 1 << 31, "a phrase") for name in ("parent", "piece"))
        first_row = starts_of(indices(stored["rows"], 0, MOST_ROWS + 1, "a phrase's row count")).astype(np.int32)
        target_starts = starts_of(indices(stored["target_lengths"], 1, LONGEST_TARGET + 1, "a phrase's length"))
        target_pieces = indices(stored["target_pieces"], END + 1, target_vocabulary, "a phrase's piece")
        require(
            len(piece) == nodes == len(first_row) - 1 and target_starts[-1] == len(target_pieces), "the table's size"
        )
        require(costs.shape == (first_row[-1], TABLE_FEATURES) == (len(target_starts) - 1, TABLE_FEATURES), "a cost")
        return cls(parent, piece, first_row, target_pieces, target_starts, costs)


class _Phrases(NamedTuple):
    """Every short span of a text, as a trie."""

    parent: np.ndarray
    piece: np.ndarray
    node_at: np.ndarray  # [length - 1, start]

    @classmethod
    def of(cls, text: np.ndarray, longest: int) -> "_Phrases":
        parents, pieces, count = [np.array([ABSENT], np.int32)], [np.array([ABSENT], np.int32)], 1
        node_at = np.full((longest + 1, len(text)), ROOT, np.int32)
        for length in range(1, longest + 1):
            last_pieces = text[length - 1 :]
            numbers, first = number_pairs(node_at[length - 1, : len(last_pieces)], last_pieces)
            node_at[length, : len(numbers)] = numbers + count
            parents.append(node_at[length - 1, first])
            pieces.append(last_pieces[first])
            count += len(first)
        return cls(np.concatenate(parents), np.concatenate(pieces), node_at[1:])


def build_table(alignment: Alignment, weights: np.ndarray) -> PhraseTable:
    """`weights` has one value for each sentence pair."""
    weight_at = np.repeat(weights.astype(np.float32), alignment.source.lengths())
    source_costs, target_costs = _lexical_costs(alignment, weight_at)
    found = extract(alignment, _LONGEST_SOURCE, LONGEST_TARGET)
    target_of = _Phrases.of(alignment.target.values, LONGEST_TARGET).node_at[
        found.target_length - 1, found.target_start
    ]
    parent, piece, node_at = _Phrases.of(alignment.source.values, _LONGEST_SOURCE)
    source_of = node_at[found.source_length - 1, found.source_start]
    del node_at  # These arrays are the peak of training's memory, so each goes as soon as it can.
    pair_of, first = number_pairs(source_of, target_of)
    expected, discounted = discounted_counts(pair_of, weight_at[found.source_start], len(first))[:2]
    source_of, target_of = source_of[first], target_of[first]
    source_start, source_length, target_start, target_length = (array[first] for array in found)
    rows = np.flatnonzero((np.bincount(pair_of)[: len(first)] > 1) | (source_length <= _LONGEST_SINGLETON))
    del found, pair_of, first
    source_totals, target_totals = np.bincount(source_of, expected), np.bincount(target_of, expected)

    def costs_of(rows: np.ndarray) -> Iterator[np.ndarray]:
        yield np.log(source_totals[source_of[rows]] / discounted[rows].clip(1e-9))
        yield np.log(target_totals[target_of[rows]] / discounted[rows].clip(1e-9))
        yield target_costs[target_start[rows] + target_length[rows]] - target_costs[target_start[rows]]
        yield source_costs[source_start[rows] + source_length[rows]] - source_costs[source_start[rows]]
        yield 4 / (1 + expected[rows])
        yield np.log1p(source_totals[source_of[rows]])

    ranking = sum(weight * cost for weight, cost in zip((1, 0.5, 0.2, 0.2), costs_of(rows), strict=False))
    rows = best_rows(rows, source_of[rows], np.asarray(ranking))
    lengths = target_length[rows].astype(np.int64)
    starts = starts_of(lengths)
    places = np.repeat(target_start[rows] - starts[:-1], lengths) + np.arange(starts[-1])
    targets = Ragged(alignment.target.values[places], starts)
    return pack_table(parent, piece, source_of[rows], targets, costs_of(rows))


def best_rows(rows: np.ndarray, nodes: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The cheapest few rows of each node, sorted by node."""
    order = np.argsort(nodes + costs.clip(0, 999) / 1000, kind="stable")
    nodes = nodes[order]
    rank = np.arange(len(nodes)) - starts_of(np.bincount(nodes))[nodes]
    return rows[order[rank < MOST_ROWS]]


def pack_table(
    parent: np.ndarray, piece: np.ndarray, nodes: np.ndarray, targets: Ragged, costs: Iterable[np.ndarray]
) -> PhraseTable:
    """Drop the trie's nodes that lead to no row. Rows must be sorted by node. `costs` comes column by column."""
    needed = np.zeros(len(parent), np.bool_)
    needed[ROOT], ancestors = True, nodes
    while len(ancestors := ancestors[~needed[ancestors]]):
        needed[ancestors] = True
        ancestors = parent[ancestors]
    renumbered = np.cumsum(needed, dtype=np.int32) - 1
    first_row = starts_of(np.bincount(nodes, minlength=len(parent))[needed]).astype(np.int32)
    parent = np.where(parent[needed] == ABSENT, ABSENT, renumbered[parent[needed]]).astype(np.int32)
    quantised = np.column_stack([np.rint(column / COST_STEP).clip(0, 255).astype(np.uint8) for column in costs])
    return PhraseTable(parent, piece[needed], first_row, targets.values, targets.starts, quantised)


def _lexical_costs(alignment: Alignment, weight_at: np.ndarray) -> list[np.ndarray]:
    """For each side, the running sum of -log P(token | the tokens linked to it).

    A consistent phrase holds all its tokens' links, so its lexical weight is a difference of two of these sums.
    """
    texts, linked = (alignment.source.values, alignment.target.values), alignment.links()
    words = [text[tokens] for text, tokens in zip(texts, linked, strict=True)]
    pair_of, weights = number_pairs(*words)[0], weight_at[linked[0]]
    joint = np.bincount(pair_of, weights)[pair_of]
    sums = []
    for text, tokens, given in zip(texts, linked, reversed(words), strict=True):
        links = np.bincount(tokens, minlength=len(text))
        likelihood = np.bincount(tokens, joint / np.bincount(given, weights)[given], len(text)) / links.clip(1)
        unlinked = text[links == 0]
        likelihood[links == 0] = np.bincount(unlinked)[unlinked] / max(len(unlinked), 1)
        sums.append(np.concatenate([[0], np.cumsum(-np.log(likelihood))]))
    return sums
