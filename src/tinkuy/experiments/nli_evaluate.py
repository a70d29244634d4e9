"""`tinkuy nli evaluate`: models side by side on labelled pairs, with the baselines that they must beat."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from os import PathLike

import numpy as np

from tinkuy.corpus.files import AnyPath, refuse_overwrite
from tinkuy.corpus.pairs import Pair
from tinkuy.errors import TinkuyError
from tinkuy.experiments.report import write_report
from tinkuy.metrics.classification import ClassificationScore, calibration_error, score_classes
from tinkuy.nli import softmax
from tinkuy.nli.bags import Bags, bare_words
from tinkuy.nli.examples import LABELS, Example, Examples, labelled_examples, labels_of, row_list
from tinkuy.nli.model import NliModel, Prediction, fingerprint, load_nli, report_flags
from tinkuy.progress import Progress, quiet

Rows = list[list[str]]

MAJORITY, HYPOTHESIS_ONLY = "majority class", "hypothesis only"

_BASELINE_NGRAMS = 600
_SAME_CHAIN = 0.5


@dataclass(frozen=True)
class System:
    name: str
    score: ClassificationScore
    calibration_error: float | None = None


@dataclass(frozen=True)
class Statistics:
    """Of a set of pairs. Lengths are means, in words."""

    name: str
    pairs: int
    labels: list[int]
    premise_length: float
    hypothesis_length: float
    shared_words: float  # the percentage of hypothesis words that are in the premise

    @classmethod
    def of(cls, name: str, examples: Sequence[Example]) -> "Statistics":
        sides = [(bare_words(example.premise), bare_words(example.hypothesis)) for example in examples]
        lengths = np.mean([(len(premise), len(hypothesis)) for premise, hypothesis in sides], axis=0).tolist()
        shared = [word in premise for premise, hypothesis in sides for word in hypothesis]
        labels = np.bincount(labels_of(examples), minlength=len(LABELS)).tolist()
        return cls(name, len(examples), labels, lengths[0], lengths[1], 100 * sum(shared) / max(len(shared), 1))


@dataclass(frozen=True)
class Chain:
    """One pair, rewritten step by step."""

    steps: list[Example]
    predictions: dict[str, list[Prediction]]  # by system


@dataclass
class Evaluation:
    systems: list[System]  # the models, then the baselines
    statistics: list[Statistics]  # as written, then as each model's encoder read it
    set_aside: int = 0
    chains: list[Chain] = field(default_factory=list)

    def tables(self) -> dict[str, Rows]:
        scores = [["System", "Accuracy [95%]", "Macro-F1", "Calibration error"]]
        for system in self.systems:
            error = "" if system.calibration_error is None else f"{system.calibration_error:.1f}"
            scores.append([system.name, str(system.score), f"{system.score.macro_f1:.1f}", error])
        shown = [system for system in self.systems if system.name != MAJORITY]
        confusions = [["True label", *(system.name for system in shown)]]
        for label, name in enumerate(LABELS):
            counts = (" ".join(f"{count:5}" for count in system.score.confusion[label]) for system in shown)
            confusions.append([name, *counts])
        return {
            f"Scores on {self.statistics[0].pairs:,} pairs": scores,
            "Predicted as entailment, neutral, contradiction": confusions,
        }


def evaluate_nli(
    models: AnyPath | Sequence[AnyPath],
    on: Examples,
    *,
    language: str | None = None,
    chains: Examples | None = None,
    report: AnyPath | None = None,
    progress: Progress = quiet,
) -> Evaluation:
    """Score models on the same pairs, leaving out those that any of them was trained or tuned on.

    `chains` holds runs of rows that rewrite one pair step by step; the result shows how each prediction changes.
    """
    refuse_overwrite(report, [source for source in (on, chains) if isinstance(source, str | PathLike)])
    loaded = {str(path): load_nli(path) for path in ([models] if isinstance(models, str | PathLike) else models)}
    language = language or next((code for model in loaded.values() for code in model.manifest["languages"]), None)
    everything = labelled_examples(on, language, progress)
    steps = [] if chains is None else labelled_examples(chains, language, progress)
    examples = unseen(everything, frozenset().union(*(model.seen for model in loaded.values())), progress)
    result = Evaluation([], [Statistics.of("as written", examples)], len(everything) - len(examples))
    for name, model in loaded.items():
        progress(f"Scoring {name}")
        predictions, measures = model.decide(examples)
        report_flags(examples, predictions, progress)
        _warn_of_translators_memory(name, model, examples, progress)
        result.systems.append(scored(name, examples, probabilities_of(predictions), predictions))
        if measures.read != examples:
            how = "translated" if model.translator else "respelled"
            result.statistics.append(Statistics.of(f"{how} by {name}", measures.read))
    result.systems += baselines(examples)
    result.chains = follow_chains(steps, loaded)
    if report:
        write_report(report, "nli_evaluation.html", title="Inference scores", result=result, labels=LABELS)
    return result


def unseen(examples: Sequence[Example], seen: frozenset[str], progress: Progress) -> list[Example]:
    known = [fingerprint(example) in seen for example in examples]
    if all(known):
        raise TinkuyError("Every one of these pairs was used in training or tuning. Score on pairs that were kept out.")
    if repeated := [example for example, is_known in zip(examples, known, strict=True) if is_known]:
        progress(f"{row_list(repeated)}: {len(repeated):,} set aside, since they were used in training or tuning.")
    return [example for example, is_known in zip(examples, known, strict=True) if not is_known]


def probabilities_of(predictions: Sequence[Prediction]) -> np.ndarray:
    return np.array([list(prediction.probabilities.values()) for prediction in predictions])


def scored(
    name: str, examples: Sequence[Example], probabilities: np.ndarray, predictions: Sequence[Prediction] = ()
) -> System:
    chosen = np.array([LABELS.index(made.label) for made in predictions]) if predictions else probabilities.argmax(1)
    return System(name, _score(examples, chosen), calibration_error(probabilities, labels_of(examples)))


def baselines(examples: Sequence[Example]) -> list[System]:
    return [System(name, _score(examples, guesses.argmax(1))) for name, guesses in baseline_guesses(examples).items()]


def baseline_guesses(examples: Sequence[Example]) -> dict[str, np.ndarray]:
    """Both learn from the scored pairs themselves, so they show what the labels give away without any inference."""
    shares = np.bincount(labels_of(examples), minlength=len(LABELS)) / len(examples)
    return {MAJORITY: np.tile(shares, (len(examples), 1)), HYPOTHESIS_ONLY: np.exp(_hypothesis_only(examples))}


def _hypothesis_only(examples: Sequence[Example]) -> np.ndarray:
    """Log-probabilities from a cross-validated classifier that never sees a premise (Poliak et al. 2018)."""
    bags = Bags([bare_words(example.hypothesis) for example in examples])
    commonest = np.argsort(-bags.sentence_counts, kind="stable")[:_BASELINE_NGRAMS]
    features = np.column_stack([bags.ngrams[:, commonest].toarray(), 3 * np.log1p(bags.letters)])
    start, fold = np.zeros((features.shape[1] + 1, len(LABELS))), softmax.folds([one.premise for one in examples])
    return softmax.held_out(features - features.mean(0), labels_of(examples), start, 30.0, fold)


def follow_chains(steps: Sequence[Example], models: dict[str, NliModel]) -> list[Chain]:
    """A row continues the chain above it if it has the same label and much the same text."""
    runs: list[list[Example]] = []
    for step in steps:
        last = runs[-1][-1] if runs and runs[-1][-1].label == step.label else None
        if not last or SequenceMatcher(None, "".join(last[:2]), "".join(step[:2]), False).ratio() < _SAME_CHAIN:
            runs.append([])
        runs[-1].append(step)
    return [Chain(run, {name: model.decide(run)[0] for name, model in models.items()}) for run in runs]


def _score(examples: Sequence[Example], predicted: np.ndarray) -> ClassificationScore:
    premises = np.array([example.premise for example in examples], object)
    return score_classes(labels_of(examples), predicted, len(LABELS), premises)


def _warn_of_translators_memory(name: str, model: NliModel, examples: Sequence[Example], progress: Progress) -> None:
    if model.translator:
        seen = sum(model.translator.has_seen([Pair(example.premise, example.premise) for example in examples]))
        if seen:
            progress(f"The translator in {name} was trained or tuned on {seen:,} of these premises, which flatters it.")
