"""Learning curves: accuracy by the number of labelled examples, over several draws of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import mean, stdev

import numpy as np

from tinkuy.errors import TinkuyError, argument
from tinkuy.evaluation.nli_scores import accuracy_of
from tinkuy.nli import logistic
from tinkuy.nli.examples import LABELS, Example, labels_of
from tinkuy.nli.methods import draw_shots
from tinkuy.nli.model import Measures, NliModel
from tinkuy.nli.refit import refitted
from tinkuy.progress import Progress, as_job, quiet
from tinkuy.reports.text import Rows

SHOTS = (0, 1, 2, 4, 8, 16, 32, 64, 83)

Curve = dict[int, list[float]]  # the accuracy with each seed, by number of shots
Learner = Callable[[Sequence[Example], int], np.ndarray]  # from examples and a seed to the test log-probabilities


@dataclass(frozen=True)
class Splits:
    train: list[Example]
    dev: list[Example]
    test: list[Example]


def curve_of(
    learn: Learner, splits: Splits, shots: Sequence[int] | None, seeds: int, progress: Progress = quiet
) -> Curve:
    """Score `learn` at each number of shots. The default is every number in SHOTS that the examples allow."""
    if seeds < 1:
        raise TinkuyError(f"{argument('seeds')} must be 1 or more, not {seeds}.")
    most = np.bincount(labels_of(splits.train), minlength=len(LABELS)).min()
    counts = sorted(set(shots or (count for count in SHOTS if count <= most)))
    draws = {
        count: [draw_shots(splits.train, count, seed) for seed in range(seeds if count else 1)] for count in counts
    }
    curve: Curve = {}
    for count, drawn in as_job("Shots", draws.items()):
        curve[count] = [accuracy_of(learn(some, seed), splits.test) for seed, some in enumerate(drawn)]
        progress(f"{count} shots: {mean(curve[count]):.1f}")
    return curve


class FrozenLearner:
    """Refits only the last layer. Features are computed once and reused for every draw of examples."""

    def __init__(self, model: NliModel, splits: Splits) -> None:
        self.model, self.splits = model, splits
        self.train, self.test = model.measure(splits.train), model.measure(splits.test)
        self.dev = model.measure(splits.dev) if splits.dev else None
        self._places = {example: place for place, example in enumerate(splits.train)}

    def __call__(self, examples: Sequence[Example], seed: int) -> np.ndarray:
        model = self.model_for(examples)
        return logistic.log_probabilities(self.test.features(model.uses_states), model.weights)

    def model_for(self, examples: Sequence[Example]) -> NliModel:
        if not examples:
            return self.model
        rows, train = [self._places[example] for example in examples], self.train
        some = Measures(train.cues[rows], train.verdict[rows], train.states[rows], train.cut[rows], [])
        weights, _ = refitted(self.model.weights, some, examples, (self.dev, self.splits.dev) if self.dev else None)
        return replace(self.model, weights=weights, uses_states=True)


def curve_table(curves: dict[str, Curve]) -> Rows:
    counts = sorted({count for curve in curves.values() for count in curve})

    def cell(scores: Sequence[float]) -> str:
        if not scores:
            return ""
        if len(scores) == 1:
            return f"{scores[0]:.1f}"
        return f"{mean(scores):.1f} ± {stdev(scores):.1f}"

    rows = [[str(count), *(cell(curve.get(count, ())) for curve in curves.values())] for count in counts]
    return [["Shots", *curves], *rows]
