"""Combines neural and statistical engines by MBR decoding, where held-out pairs show that it helps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tinkuy.corpus.pairs import Pair
from tinkuy.engine import Candidates, Engine
from tinkuy.metrics.chrf import objective, reference_matches
from tinkuy.metrics.translation import Scorer
from tinkuy.training.trainer import tuning_text
from tinkuy.translate.mbr import CANDIDATES, MbrPool, MbrReranker
from tinkuy.translate.pipeline import Direction

# The network's vote, beside that of all the statistical systems together. They never add a fact to the source, and a
# network may, so it cannot outvote them.
_NETWORK_VOTES = (0.25, 0.5, 1.0)


def choose_system(statistical: Direction, neural: Engine, pairs: Sequence[Pair]) -> tuple[Direction, dict[str, float]]:
    """The best of the statistical system, the neural one and their combination, and the chrF++ of all three.

    `pairs` must not have been used to tune the statistical weights.
    """
    options = systems(statistical, neural, pairs)
    scorer, sources = Scorer([pair.target for pair in pairs], ["chrF++"]), [pair.source for pair in pairs]
    scores = {
        name: scorer.score(name, [draft.text for draft in direction.drafts(sources)])["chrF++"].value
        for name, direction in options.items()
    }
    return options[max(scores, key=scores.__getitem__)], scores


def systems(statistical: Direction, neural: Engine, pairs: Sequence[Pair]) -> dict[str, Direction]:
    """Each engine alone, and their combination as tuned on `pairs`. The simplest is first, so that it wins a tie."""
    sentences, references = tuning_text(pairs, statistical)
    engines = [*statistical.engines, neural]
    candidates = [engine.translate(sentences, CANDIDATES) for engine in engines]
    # Both rerankers are tuned here. Otherwise a useless network could win through the combination's fresher beta.
    alone = MbrReranker(MbrPool(candidates[:-1]).tune_beta(references, tuned_on=False))
    count = len(statistical.engines)
    trials = [_tuned(candidates, (*[1.0] * count, count * vote), references) for vote in _NETWORK_VOTES]
    together, _ = max(trials, key=lambda trial: trial[1])
    return {
        "statistical": replace(statistical, engines=engines[:-1], reranker=alone),
        "neural": replace(statistical, engines=[neural]),
        "combined": replace(statistical, engines=engines, reranker=together),
    }


def _tuned(
    by_engine: Sequence[Sequence[Candidates]], votes: tuple[float, ...], references: Sequence[str]
) -> tuple[MbrReranker, float]:
    """The reranker for these votes, and its score."""
    pool = MbrPool(by_engine, votes)
    beta = pool.tune_beta(references, tuned_on=False)
    texts = [choice.text for choice in pool.choose(beta)]
    score = objective(*reference_matches(texts, np.arange(len(texts) + 1), references)).score
    return MbrReranker(beta, votes), score
