"""The demo's inference example: a cue model built from the demo's translator."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tinkuy.corpus.files import AnyPath
from tinkuy.nli.model import Prediction
from tinkuy.nli.training import train_nli
from tinkuy.translate.translator import load

# The demo's corpus has no labelled pairs, so these are written in Spanish and put through the translator.
_PREMISE = "Esta planta crece en el monte y tiene flores blancas."
_HYPOTHESES = (
    "Esta planta tiene flores.",
    "Esta planta no tiene flores.",
    "La gente la quiere mucho porque es buena para comer.",
)


@dataclass(frozen=True)
class Inference:
    premise: str
    hypothesis: str
    spanish: tuple[str, str]
    prediction: Prediction

    def __str__(self) -> str:
        made = self.prediction
        cues = "; ".join(reason.cue for reason in made.reasons if reason.weight > 0)
        return (
            f"  hypothesis  {self.hypothesis}  ({self.spanish[1]})\n"
            f"              {made.label}, {made.probabilities[made.label]:.0%}: {cues}"
        )


def inferences(translator: AnyPath) -> list[Inference]:
    premise, *hypotheses = load(translator).translate([_PREMISE, *_HYPOTHESES])
    with TemporaryDirectory() as scratch:
        model = train_nli(Path(scratch, "cues"), translator=translator)
    predictions = model.predict([(premise, hypothesis) for hypothesis in hypotheses], explain=True)
    return [
        Inference(premise, hypothesis, (_PREMISE, spanish), prediction)
        for hypothesis, spanish, prediction in zip(hypotheses, _HYPOTHESES, predictions, strict=True)
    ]
