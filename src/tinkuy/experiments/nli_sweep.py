"""`tinkuy nli sweep`: how accuracy grows with the number of labelled examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy as np

from tinkuy.corpus.files import AnyPath, refuse_overwrite
from tinkuy.errors import TinkuyError
from tinkuy.experiments.nli_evaluate import Rows, System, baselines, unseen
from tinkuy.experiments.report import write_report
from tinkuy.nli import softmax
from tinkuy.nli.examples import LABELS, Example, Examples, complete, labelled_examples, labels_of
from tinkuy.nli.model import Measures, NliModel, fingerprint, load_nli
from tinkuy.nli.refit import refitted
from tinkuy.nli.routes import TUNINGS, draw_shots
from tinkuy.progress import Progress, quiet

SHOTS = (0, 1, 2, 4, 8, 16, 32, 64, 83)

Curve = dict[int, list[float]]  # the accuracy with each seed, by number of shots
Learner = Callable[[Sequence[Example], int], np.ndarray]  # from examples and a seed to the test log-probabilities


@dataclass(frozen=True)
class Splits:
    train: list[Example]
    dev: list[Example]
    test: list[Example]


@dataclass(frozen=True)
class Sweep:
    curves: dict[str, Curve]
    baselines: list[System]

    def tables(self) -> dict[str, Rows]:
        plain = [["Baseline", "Accuracy [95%]"], *([system.name, str(system.score)] for system in self.baselines)]
        return {"Accuracy by shots: mean ± standard deviation over seeds": curve_table(self.curves), "Baselines": plain}


def sweep_nli(
    model: AnyPath,
    examples: Examples,
    on: Examples,
    *,
    dev: Examples | None = None,
    shots: Sequence[int] | None = None,
    seeds: int = 3,
    tunings: Sequence[str] = ("frozen",),
    report: AnyPath | None = None,
    progress: Progress = quiet,
    **training: Any,
) -> Sweep:
    """Tune a model on more and more of `examples`, and score it each time. The model's folder is not changed."""
    refuse_overwrite(report, [source for source in (examples, on, dev) if isinstance(source, str | PathLike)])
    start = load_nli(model)
    if start.manifest["examples"]:
        raise TinkuyError(f"{model} has already learned from examples. Sweep one that was trained without --examples.")
    if not set(tunings) <= set(TUNINGS if start.encoder else TUNINGS[:1]):
        raise TinkuyError("--tuning is frozen or, for a model with an encoder, bitfit or full.")
    language = next(iter(start.manifest["languages"]), None)
    train, held, test = (
        [] if source is None else complete(labelled_examples(source, language, progress), progress)
        for source in (examples, dev, on)
    )
    splits = Splits(train, held, unseen(test, start.seen | set(map(fingerprint, train + held)), progress))
    curves = {}
    for kind in tunings:
        progress(f"Tuning: {kind}")
        base = Path(model) / "encoder"
        learn = FrozenLearner(start, splits) if kind == "frozen" else _tuner(start, splits, kind, base, training)
        curves[kind] = curve_of(learn, splits, shots, seeds, progress)
    result = Sweep(curves, baselines(splits.test))
    if report:
        context = {"title": "Learning curve", "tables": result.tables(), "curves": curves}
        write_report(report, "nli_benchmark.html", result=None, **context)
    return result


def curve_of(
    learn: Learner, splits: Splits, shots: Sequence[int] | None, seeds: int, progress: Progress = quiet
) -> Curve:
    """Without `shots`, those of SHOTS that the examples allow."""
    if seeds < 1:
        raise TinkuyError(f"--seeds must be 1 or more, not {seeds}.")
    most = np.bincount(labels_of(splits.train), minlength=len(LABELS)).min()
    counts = sorted(set(shots or (count for count in SHOTS if count <= most)))
    draws = {
        count: [draw_shots(splits.train, count, seed) for seed in range(seeds if count else 1)] for count in counts
    }
    curve: Curve = {}
    for count, drawn in draws.items():
        predicted = (learn(some, seed).argmax(1) for seed, some in enumerate(drawn))
        curve[count] = [100 * float(np.mean(labels == labels_of(splits.test))) for labels in predicted]
        progress(f"{count} shots: {mean(curve[count]):.1f}")
    return curve


class FrozenLearner:
    """Each pair is measured once, however many times the last layer is fitted."""

    def __init__(self, model: NliModel, splits: Splits) -> None:
        self.model, self.splits = model, splits
        self.train, self.test = model.measure(splits.train), model.measure(splits.test)
        self.dev = model.measure(splits.dev) if splits.dev else None
        self._places = {example: place for place, example in enumerate(splits.train)}

    def __call__(self, examples: Sequence[Example], seed: int) -> np.ndarray:
        model = self.model_for(examples)
        return softmax.log_probabilities(self.test.features(model.uses_states), model.weights)

    def model_for(self, examples: Sequence[Example]) -> NliModel:
        if not examples:
            return self.model
        rows, train = [self._places[example] for example in examples], self.train
        some = Measures(train.cues[rows], train.verdict[rows], train.states[rows], train.cut[rows], [])
        weights, _ = refitted(self.model.weights, some, examples, (self.dev, self.splits.dev) if self.dev else None)
        return replace(self.model, weights=weights, uses_states=True)


def _tuner(model: NliModel, splits: Splits, kind: str, base: AnyPath, training: dict[str, Any]) -> Learner:
    from tinkuy.nli.encoder import Encoder
    from tinkuy.nli.tuning import schedule_for, tune

    dev = model.for_encoder(splits.dev)

    def learn(examples: Sequence[Example], seed: int) -> np.ndarray:
        encoder = Encoder(base, seed)
        if examples:
            tune(
                encoder,
                model.for_encoder(examples),
                dev,
                kind,
                schedule_for(len(examples), kind, seed=seed, **training),
            )
        measures = replace(model, encoder=encoder.for_prediction()).measure(splits.test)
        return softmax.log_probabilities(measures.features(with_states=False), model.weights)

    return learn


def curve_table(curves: dict[str, Curve]) -> Rows:
    counts = sorted({count for curve in curves.values() for count in curve})

    def cell(scores: Sequence[float]) -> str:
        return f"{mean(scores):.1f}" + (f" ± {stdev(scores):.1f}" if len(scores) > 1 else "") if scores else ""

    rows = [[str(count), *(cell(curve.get(count, ())) for curve in curves.values())] for count in counts]
    return [["Shots", *curves], *rows]
