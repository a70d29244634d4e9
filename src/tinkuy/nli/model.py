"""An inference model: features from the cues, an encoder or both, and one linear layer that classifies them."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tinkuy.corpus.splits import sentence_key
from tinkuy.errors import TinkuyError, argument, require_torch
from tinkuy.files.paths import AnyPath
from tinkuy.nli import logistic
from tinkuy.nli.cues.mentions import new_ngrams
from tinkuy.nli.cues.model import Cues
from tinkuy.nli.examples import LABELS, Columns, Example, Examples, rewritten, row_list, unlabelled_examples
from tinkuy.nli.respelling import Respeller
from tinkuy.nli.validation import ENCODER, encoder_folder, translator_folder
from tinkuy.progress import Progress, as_job, quiet, warn
from tinkuy.storage.arrays import require
from tinkuy.storage.folder import MANIFEST, ModelFolder, open_model, write_json

if TYPE_CHECKING:
    from tinkuy.nli.encoder import Encoder

KIND = "nli"

_CHUNK = 2000
_MOST_REASONS = 4
_SLIGHT = 0.1  # in log-odds
_TRIAL = Example("one two", "one three")


@dataclass(frozen=True)
class Reason:
    cue: str
    weight: float  # how far it moved the log-odds of the label against the other two

    def __str__(self) -> str:
        return f"{self.cue} ({self.weight:+.1f})"


@dataclass(frozen=True)
class Prediction:
    label: str
    probabilities: dict[str, float]
    flags: tuple[str, ...] = ()
    reasons: tuple[Reason, ...] = ()

    def line(self, explain: bool) -> str:
        """The label and the probabilities, separated by tabs. `explain` adds a column of flags and reasons."""
        cells = [self.label, *(f"{probability:.3f}" for probability in self.probabilities.values())]
        if explain:
            cells.append("; ".join([*self.flags, *map(str, self.reasons)]))
        return "\t".join(cells)

    def __str__(self) -> str:
        return self.line(explain=bool(self.reasons))


class Predictions(list[Prediction]):
    """One prediction for each pair. It prints as a line for each."""

    def __init__(self, predictions: Iterable[Prediction] = (), explained: bool = False) -> None:
        super().__init__(predictions)
        self.explained = explained

    def __str__(self) -> str:
        return "\n".join(prediction.line(self.explained) for prediction in self)

    def __repr__(self) -> str:
        return f"<Predictions for {len(self):,} pairs>"


class Measures(NamedTuple):
    """The features of some pairs, by the part of the model that gives them. A missing part has no columns."""

    cues: np.ndarray
    verdict: np.ndarray  # the encoder's log-probabilities, less their mean
    states: np.ndarray  # the encoder's pooled states, or n-grams: these get weights only from labelled examples
    cut: np.ndarray  # whether each pair was truncated
    read: list[Example]  # the pairs as the encoder read them

    def features(self, with_states: bool) -> np.ndarray:
        parts = [self.cues, self.verdict]
        if with_states:
            parts.append(self.states)
        return np.hstack(parts)


class Decisions(NamedTuple):
    predictions: list[Prediction]
    measures: Measures


@dataclass
class NliModel:
    cues: Cues | None = None
    encoder: "Encoder | None" = None
    respeller: Respeller | None = None
    translator: Any = None  # for translate-test, with the language that it translates into
    translate_into: str | None = None
    weights: np.ndarray = field(default_factory=lambda: np.eye(len(LABELS) + 1, len(LABELS)))
    uses_states: bool = False
    seen: frozenset[str] = frozenset()  # the fingerprints of the pairs that it was trained or tuned on
    manifest: dict[str, Any] = field(default_factory=dict)
    path: AnyPath | None = None  # the folder that it was written to or read from

    def __str__(self) -> str:
        if self.path is None:
            return "not saved"
        return f"{self.path}: method {self.manifest['method']}, {self.manifest['examples']:,} labelled examples."

    def __repr__(self) -> str:
        return f"<NliModel {self}>"

    def predict(
        self, pairs: Examples, *, columns: Columns = None, explain: bool = False, progress: Progress = quiet
    ) -> Predictions:
        """Predict a label for each (premise, hypothesis) in a list or a file. Pairs do not affect one another."""
        examples = unlabelled_examples(pairs, columns=columns)
        if any(first.file == second.file and second.row > first.row + 1 for first, second in pairwise(examples)):
            warn("Rows that hold no pair were passed over, so the output has fewer lines than the file.")
        predictions = Predictions(explained=explain)
        for start in as_job("Predicting", range(0, len(examples), _CHUNK)):
            predictions += self.decide(examples[start : start + _CHUNK], explain).predictions
            if self.encoder and len(predictions) < len(examples):
                progress(f"{len(predictions):,} of {len(examples):,} pairs")
        report_flags(examples, predictions)
        return predictions

    def decide(self, examples: Sequence[Example], explain: bool = False) -> Decisions:
        measures = self.measure(examples)
        features = measures.features(self.uses_states)
        predictions = []
        for row, scores in enumerate(np.exp(logistic.log_probabilities(features, self.weights)).tolist()):
            example, label = examples[row], scores.index(max(scores))
            if not example.is_complete:  # Nothing follows from a missing sentence, and nothing contradicts it.
                predictions.append(Prediction("neutral", dict.fromkeys(LABELS, 1 / len(LABELS)), ("empty side",)))
                continue
            flags = ("too long, shortened",) if measures.cut[row] else ()
            reasons = self._reasons(example, measures.read[row], features[row], label) if explain else ()
            predictions.append(Prediction(LABELS[label], dict(zip(LABELS, scores, strict=True)), flags, reasons))
        return Decisions(predictions, measures)

    def measure(self, examples: Sequence[Example]) -> Measures:
        nothing = np.zeros((len(examples), 0))
        cues = self.cues.measure(self._for_cues(examples)) if self.cues else nothing
        if self.encoder is None:
            read = self._for_cues(examples)
            states = nothing if self.cues and self.cues.is_learned else new_ngrams(read)
            return Measures(cues, nothing, states, np.zeros(len(examples), bool), read)
        read = self.for_encoder(examples)
        scores, states, cut = self.encoder.read(read)
        return Measures(cues, scores - scores.mean(1, keepdims=True), states, cut, read)

    def for_encoder(self, examples: Sequence[Example]) -> list[Example]:
        if self.translator:
            return translated(examples, self.translator, self.translate_into)
        return self._respelled(examples)

    def _for_cues(self, examples: Sequence[Example]) -> list[Example]:
        """The pairs as the cues read them. Cues learned from parallel text need the original spelling."""
        return list(examples) if self.cues and self.cues.is_learned else self._respelled(examples)

    def _respelled(self, examples: Sequence[Example]) -> list[Example]:
        respeller = self.respeller
        return rewritten(examples, lambda texts: list(map(respeller, texts))) if respeller else list(examples)

    def _reasons(self, example: Example, read: Example, features: np.ndarray, label: int) -> tuple[Reason, ...]:
        """The cues that weigh most for the label, or against it, compared with a typical pair."""
        others = np.delete(self.weights[:-1], label, axis=1).mean(1)
        pulls = features * (self.weights[:-1, label] - others)
        names = self.cues.describe(self._for_cues([example])[0]) if self.cues else []
        encoder = f"the encoder, reading “{read.premise}” and “{read.hypothesis}”"
        names += [encoder if self.encoder else "wording seen in the examples"] * (len(pulls) - len(names))
        totals = dict.fromkeys(names, 0.0)
        for name, pull in zip(names, pulls.tolist(), strict=True):
            totals[name] += pull
        reasons = [Reason(name, total) for name, total in totals.items() if name]
        strongest = sorted(reasons, key=lambda one: -abs(one.weight))
        return tuple(reason for reason in strongest[:_MOST_REASONS] if abs(reason.weight) >= _SLIGHT)

    def save_light_parts(self, folder: Path) -> None:
        """Save everything but the encoder and the translator, which training writes earlier."""
        parts = {
            "cues": self.cues.as_data() if self.cues else None,
            "respellings": self.respeller.respellings if self.respeller else None,
            "translate_into": self.translate_into,
            "weights": self.weights.tolist(),
            "uses_states": self.uses_states,
            "seen": sorted(self.seen),
        }
        write_json(folder / "nli.json", parts)


def load_nli(path: AnyPath) -> NliModel:
    """Open a folder that `train_nli` wrote."""
    folder = open_model(path, KIND)
    with folder.reading():
        parts = folder.json("nli.json")
        model = NliModel(
            cues=Cues.from_data(parts["cues"]) if parts["cues"] else None,
            respeller=Respeller(parts["respellings"]) if parts["respellings"] else None,
            translate_into=parts["translate_into"],
            weights=np.array(parts["weights"], float),
            uses_states=parts["uses_states"],
            seen=frozenset(parts["seen"]),
            manifest=folder.manifest,
            path=path,
        )
        if any(name.startswith(f"{ENCODER}/") for name in folder.manifest["files"]):
            with folder.loading(ENCODER):
                model.encoder = nli_encoder(encoder_folder(folder))
                require(all(each.sum().isfinite() for each in model.encoder.parameters()), "a weight")
                require(model.encoder.longest >= 8, "its longest input")
                model.encoder.read([_TRIAL])
        model.decide([_TRIAL], explain=True)  # Parts that do not fit together fail here, and not at their first use.
    if model.translate_into:
        model.translator = load_translator(translator_folder(folder))
    return model


def nli_encoder(base: AnyPath) -> "Encoder":
    """A checkpoint that already does NLI, ready to predict."""
    require_torch()
    from tinkuy.nli.encoder import Encoder, does_nli

    if not does_nli(base):
        train = argument("tinkuy.train_nli(base=...)", flag="`tinkuy nli train --base`")
        raise TinkuyError(f"{base} has not been trained for NLI. Name one that has, or use {train}.")
    return Encoder(base).for_prediction()


def load_translator(path: AnyPath) -> Any:
    from tinkuy.translate.translator import load

    return load(path)


def copy_model(source: ModelFolder, destination: Path) -> None:
    """Copy a model's own files, and none that the user has put beside them."""
    for name in source.manifest["files"]:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source.file(name), destination / name)
    shutil.copyfile(source.path / MANIFEST, destination / MANIFEST)


def translated(examples: Sequence[Example], translator: Any, into: str | None) -> list[Example]:
    return rewritten(examples, lambda texts: translator.translate(texts, to=into))


def fingerprint(example: Example) -> str:
    """A short hash that identifies a pair without storing its text."""
    key = f"{sentence_key(example.premise)}\t{sentence_key(example.hypothesis)}"
    return hashlib.blake2b(key.encode("utf-8", "backslashreplace"), digest_size=6).hexdigest()


def report_flags(examples: Sequence[Example], predictions: Sequence[Prediction]) -> None:
    for flag in sorted({flag for prediction in predictions for flag in prediction.flags}):
        flagged = [example for example, made in zip(examples, predictions, strict=True) if flag in made.flags]
        warn(f"{row_list(flagged)}: {len(flagged):,} flagged: {flag}.")
