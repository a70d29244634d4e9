"""An interpolated, modified Kneser-Ney n-gram model, stored as a back-off automaton."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tinkuy.kernels import kernel, step
from tinkuy.ragged import Ragged, starts_of
from tinkuy.statistical.kneser_ney import discounted_counts
from tinkuy.statistical.trie import ABSENT, ROOT, child, index_children, indexed_keys, number_pairs
from tinkuy.storage.arrays import indices, require
from tinkuy.text.subwords import END, START

_HIGHEST_ORDER = 8  # that a saved model may have
_LOG_PROBABILITY, _LOG_BACKOFF = range(2)
_NEXT_STATE, _BACKOFF_STATE = range(2)


class NGrams(NamedTuple):
    """The saved trie. Node 0 is the empty context, node 1 + p is the unigram p, and longer n-grams follow."""

    context: np.ndarray  # the node without the last piece
    piece: np.ndarray
    log_probability: np.ndarray
    log_backoff: np.ndarray

    def in_order(self) -> "NGrams":
        """With each order's n-grams sorted, which halves their compressed size."""
        nodes, start = np.arange(len(self.context)), 1
        numbers = np.append(nodes, ABSENT)  # the new number of each node, and of the root's ABSENT context
        while start < len(nodes):
            end = int(np.count_nonzero(self.context < start))
            nodes[start:end] = start + np.argsort(numbers[self.context[start:end]] << 32 | self.piece[start:end])
            numbers[nodes[start:end]] = np.arange(start, end)
            start = end
        return NGrams(numbers[self.context[nodes]], *(array[nodes] for array in self[1:]))


class LanguageModel(NamedTuple):
    """The automaton that kernels query. A state is the node of the history that matters for the next piece."""

    children: np.ndarray  # the trie's hash table
    weights: np.ndarray  # [nodes, 2] log probability, log back-off
    transitions: np.ndarray  # [nodes, 2] the state after this n-gram, and the state to back off to

    @classmethod
    def of(cls, ngrams: NGrams) -> "LanguageModel":
        children, shorter = index_children(ngrams.context, ngrams.piece), np.zeros(len(ngrams.context), np.int32)
        _find_shorter(children, ngrams.context, ngrams.piece, shorter)
        backed_off = indices(shorter, ROOT, np.arange(len(shorter)).clip(1), "an n-gram's back-off")
        for _ in range(_HIGHEST_ORDER):  # Every look-up may walk a whole chain of back-offs, so chains must be short.
            backed_off = shorter[backed_off[backed_off != ROOT]]
        require(not backed_off.any(), "the n-gram order")
        # A state keeps only as much context as some n-gram continues, so that more hypotheses recombine.
        continued = np.zeros(len(ngrams.context), np.bool_)
        continued[ngrams.context[1:]] = True
        state = np.arange(len(continued), dtype=np.int32)
        while len(dead_ends := np.flatnonzero(~continued[state])):
            state[dead_ends] = shorter[state[dead_ends]]
        weights = np.column_stack([ngrams.log_probability, ngrams.log_backoff]).astype(np.float32)
        return cls(children, weights, np.column_stack([state, shorter]))

    def stored(self) -> dict[str, np.ndarray]:
        """Half precision is within half a percent of any probability that matters."""
        return NGrams(*indexed_keys(self.children), *self.weights.astype(np.float16).T).in_order()._asdict()

    @classmethod
    def checked(cls, stored: Mapping[str, np.ndarray], vocabulary: int) -> "LanguageModel":
        """From the stored arrays, once it is certain that no look-up can leave them or loop."""
        ngrams, nodes = NGrams(*(stored[name] for name in NGrams._fields)), len(stored["piece"])
        require(nodes > vocabulary > END and all(array.shape == (nodes,) for array in ngrams), "the n-gram count")
        for logs in (ngrams.log_probability, ngrams.log_backoff):
            require(logs.dtype.kind == "f" and (abs(logs.astype(np.float32)) < 1e3).all(), "a probability")
        require((ngrams.context[1:] >= ROOT).all() and ngrams.context[1] == ROOT, "an n-gram's context")
        context = indices(ngrams.context, ABSENT, np.arange(nodes).clip(1), "an n-gram's context")
        piece = indices(ngrams.piece, ABSENT, vocabulary, "an n-gram's piece")
        return cls.of(ngrams._replace(context=context, piece=piece))


@kernel
def _find_shorter(children: np.ndarray, context: np.ndarray, piece: np.ndarray, shorter: np.ndarray) -> None:
    """Write each n-gram's node without its first piece."""
    for node in range(1, len(context)):
        if context[node] != ROOT:
            shorter[node] = child(children, shorter[context[node]], piece[node])


@step
def first_state(model: LanguageModel) -> int:
    return model.transitions[1 + START, _NEXT_STATE]


@step
def advance(model: LanguageModel, state: int, piece: int) -> tuple[float, int]:
    """The piece's log probability in this state, and the next state."""
    backoff = 0.0
    while state != ROOT:
        node = child(model.children, state, piece)
        if node != ABSENT:
            return backoff + model.weights[node, _LOG_PROBABILITY], model.transitions[node, _NEXT_STATE]
        backoff += model.weights[state, _LOG_BACKOFF]
        state = model.transitions[state, _BACKOFF_STATE]
    return backoff + model.weights[1 + piece, _LOG_PROBABILITY], model.transitions[1 + piece, _NEXT_STATE]


class _Order(NamedTuple):
    """The n-grams of one length. `context` and `shorter` are numbers within the order below."""

    context: np.ndarray
    piece: np.ndarray
    shorter: np.ndarray
    occurrences: np.ndarray  # the n-gram that ends at each of `positions`
    positions: np.ndarray  # in the text, where at least n pieces of a sentence have been read


def estimate(sentences: Ragged, weights: np.ndarray, vocabulary: int, order: int = 4, pruned_from: int = 3) -> NGrams:
    """Estimate from weighted sentences. N-grams of `pruned_from` pieces or more are dropped if seen only once."""
    text, depth = _with_boundaries(sentences)
    weight_at = np.repeat(weights.astype(np.float32), sentences.lengths() + 2)
    orders = _count_orders(text, depth, vocabulary, order)

    # The top order counts occurrences. Lower orders use continuation counts, the number of distinct pieces before
    # the n-gram, except that one which begins with START has none and so counts occurrences too.
    counts, events, event_weights = [], np.empty(0, np.int32), np.empty(0, np.float32)
    for length, grams in reversed(list(enumerate(orders, 1))):
        direct = depth[grams.positions] > 0
        if length < order:
            direct &= depth[grams.positions] == length - 1
        events = np.concatenate([events, grams.occurrences[direct]])
        event_weights = np.concatenate([event_weights, weight_at[grams.positions[direct]]])
        counts.append(discounted_counts(events, event_weights, len(grams.piece)))
        events, event_weights = grams.shorter, counts[-1].present

    # Interpolate each order with the one below it, starting from the root, which holds the uniform distribution.
    contexts, pieces = [np.array([ABSENT])], [np.array([ABSENT])]
    log_probabilities, log_backoffs = [np.zeros(1)], []
    lower_probability, lower_node, lower_kept = np.array([1 / (vocabulary - 1)]), np.array([ROOT]), np.array([True])
    node_count = 1
    for length, (grams, count) in enumerate(zip(orders, reversed(counts), strict=True), 1):
        kept = np.bincount(grams.occurrences, minlength=len(grams.piece)) >= (2 if length >= pruned_from else 0)
        totals = np.bincount(grams.context, count.expected, len(lower_probability)) + 1e-9
        discounted = np.where(kept, count.discounted.clip(0), 0) / totals[grams.context]
        backoff = np.maximum(1 - np.bincount(grams.context, discounted, len(lower_probability)), 1e-9)
        probability = discounted + backoff[grams.context] * lower_probability[grams.shorter]
        contexts.append(lower_node[grams.context[kept]])
        pieces.append(grams.piece[kept])
        log_probabilities.append(np.log(probability[kept]))
        log_backoffs.append(np.log(backoff[lower_kept]))
        lower_probability, lower_node, lower_kept = probability, node_count - 1 + np.cumsum(kept), kept
        node_count += len(pieces[-1])
    log_backoffs.append(np.zeros(np.count_nonzero(lower_kept)))
    return NGrams(
        context=np.concatenate(contexts).astype(np.int32),
        piece=np.concatenate(pieces).astype(np.int32),
        log_probability=np.concatenate(log_probabilities).astype(np.float32),
        log_backoff=np.concatenate(log_backoffs).astype(np.float32),
    )


def _with_boundaries(sentences: Ragged) -> tuple[np.ndarray, np.ndarray]:
    """All sentences in one array, each between START and END; and each position's distance from its START."""
    starts = starts_of(sentences.lengths() + 2)
    depth = (np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))).astype(np.int32)
    text = np.full(len(depth), END, np.int32)
    text[starts[:-1]] = START
    text[(depth > 0) & (np.roll(depth, -1) > 0)] = sentences.values
    return text, depth


def _count_orders(text: np.ndarray, depth: np.ndarray, vocabulary: int, order: int) -> list[_Order]:
    root = np.zeros(vocabulary, np.int32)
    orders = [_Order(root, np.arange(vocabulary, dtype=np.int32), root, text, np.arange(len(text), dtype=np.int32))]
    ending_at = text.copy()
    for length in range(2, order + 1):
        positions = np.flatnonzero(depth >= length - 1).astype(np.int32)
        occurrences, appeared = number_pairs(ending_at[positions - 1], text[positions])
        first = positions[appeared]
        orders.append(_Order(ending_at[first - 1], text[first], ending_at[first], occurrences, positions))
        ending_at[positions] = occurrences
    return orders
