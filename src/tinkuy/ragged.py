"""Rows of different lengths in two flat arrays, the form in which kernels take text."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np


class Ragged(NamedTuple):
    """Row i is `values[starts[i]:starts[i + 1]]`."""

    values: np.ndarray  # int32
    starts: np.ndarray  # int64, one more than there are rows

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        return cls(np.fromiter(chain.from_iterable(rows), np.int32), starts_of([len(row) for row in rows]))

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Ragged":
        """One row of code points for each text."""
        values = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.int32)
        return cls(values.copy(), starts_of(list(map(len, texts))))

    @classmethod
    def of_spans(cls, values: np.ndarray, firsts: np.ndarray, lengths: np.ndarray) -> "Ragged":
        """Row i is a copy of `lengths[i]` values from `firsts[i]` on."""
        starts = starts_of(lengths)
        positions = np.repeat(firsts - starts[:-1], lengths)
        positions += np.arange(starts[-1])
        return cls(values[positions], starts)

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> "Ragged":
        lengths = np.concatenate([part.lengths() for part in parts])
        return cls(np.concatenate([part.values for part in parts]), starts_of(lengths))

    def row(self, number: int) -> np.ndarray:
        return self.values[self.starts[number] : self.starts[number + 1]]

    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def take(self, numbers: np.ndarray) -> "Ragged":
        """The given rows, in the given order."""
        return Ragged.of_spans(self.values, self.starts[numbers], self.lengths()[numbers])

    def expand(self, parts: "Ragged") -> "Ragged":
        """Replace each value v by row v of `parts`, as when words become their pieces."""
        expanded = parts.take(self.values)
        return Ragged(expanded.values, expanded.starts[self.starts])


def starts_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
