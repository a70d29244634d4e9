"""Two one-way alignments merged by grow-diag-final-and (Koehn et al. 2003)."""

from typing import NamedTuple

import numpy as np

from tinkuy.align.ibm import UNLINKED
from tinkuy.kernels import kernel, step
from tinkuy.ragged import Ragged


class Alignment(NamedTuple):
    """Sentence pairs and their links. The union of two one-way alignments needs only one link for each token."""

    source: Ragged
    target: Ragged
    of_source: np.ndarray  # [source tokens] the target place that this token chose, or UNLINKED
    of_target: np.ndarray  # [target tokens] the source place

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        """Each link once, as indices into `source.values` and `target.values`."""
        their_targets, their_sources = self._partners()
        targets = np.flatnonzero(their_sources != UNLINKED)
        sources = np.flatnonzero(their_targets != UNLINKED)
        sources = sources[their_sources[their_targets[sources]] != sources]
        return np.concatenate([their_sources[targets], sources]), np.concatenate([targets, their_targets[sources]])

    def agreed_links(self) -> tuple[np.ndarray, np.ndarray]:
        """The links that both directions chose."""
        their_targets, their_sources = self._partners()
        sources = np.flatnonzero(their_targets != UNLINKED)
        sources = sources[their_sources[their_targets[sources]] == sources]
        return sources, their_targets[sources]

    def _partners(self) -> tuple[np.ndarray, np.ndarray]:
        def partners(places: np.ndarray, side: Ragged, other: Ragged) -> np.ndarray:
            return np.where(places == UNLINKED, UNLINKED, np.repeat(other.starts[:-1], side.lengths()) + places)

        return partners(self.of_source, self.source, self.target), partners(self.of_target, self.target, self.source)


def symmetrise(both_ways: Alignment) -> Alignment:
    source, target, of_source, of_target = both_ways
    kept = Alignment(source, target, np.full_like(of_source, UNLINKED), np.full_like(of_target, UNLINKED))
    _symmetrise(both_ways, kept, np.zeros(len(of_source), np.bool_), np.zeros(len(of_target), np.bool_))
    return kept


@kernel
def _symmetrise(both: Alignment, kept: Alignment, source_linked: np.ndarray, target_linked: np.ndarray) -> None:
    for sentence in range(len(both.source.starts) - 1):
        s, s_end = both.source.starts[sentence], both.source.starts[sentence + 1]
        t, t_end = both.target.starts[sentence], both.target.starts[sentence + 1]
        source = both.of_source[s:s_end], kept.of_source[s:s_end], source_linked[s:s_end]
        target = both.of_target[t:t_end], kept.of_target[t:t_end], target_linked[t:t_end]
        stage = _AGREED
        while stage <= _ALONE:
            added = _add_links(target, source, stage) + _add_links(source, target, stage)
            stage += not (stage == _NEIGHBOURS and added)


_AGREED, _NEIGHBOURS, _ALONE = range(3)
_Side = tuple[np.ndarray, np.ndarray, np.ndarray]  # proposed links, kept links, and whether each token has any


@step
def _add_links(side: _Side, other_side: _Side, stage: int) -> int:
    proposed, kept, linked = side
    other_proposed, other_kept, other_linked = other_side
    added = 0
    for here in range(len(proposed)):
        there = proposed[here]
        if there == UNLINKED or (linked[here] and other_linked[there]):
            continue
        if stage == _AGREED:
            wanted = other_proposed[there] == here
        elif stage == _ALONE:
            wanted = not linked[here] and not other_linked[there]
        else:
            wanted = False
            for near in range(max(here - 1, 0), min(here + 2, len(kept))):
                for other_near in range(max(there - 1, 0), min(there + 2, len(other_kept))):
                    wanted |= kept[near] == other_near or other_kept[other_near] == near
        if wanted:
            kept[here] = there
            if stage == _AGREED:
                other_kept[there] = here
            linked[here] = other_linked[there] = True
            added += 1
    return added
