"""How a model's score falls as its input gets noisier."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tinkuy.corpus.pairs import Pair
from tinkuy.metrics.bootstrap import Estimate
from tinkuy.metrics.translation import Scorer
from tinkuy.progress import Progress, as_job
from tinkuy.reports.plots import Point
from tinkuy.text.noise import add_noise
from tinkuy.translate.translator import Translator

LEVELS = (0.0, 0.2, 0.5, 1.0)  # the share of words that are changed
_MOST_PAIRS = 400  # Each pair is translated about forty times.


@dataclass
class Curve:
    noise: str
    system: str
    scores: list[Estimate]  # chrF++ at each level


@dataclass
class Robustness:
    sentences: int
    curves: list[Curve]
    levels: Sequence[float] = LEVELS

    @property
    def title(self) -> str:
        return f"chrF++ by the share of words with noise, on {self.sentences:,} pairs"

    def rows(self) -> list[list[str]]:
        header = ["noise and system", *(f"{level:.0%}" for level in self.levels)]
        return [header, *([f"{curve.noise}: {curve.system}", *map(str, curve.scores)] for curve in self.curves)]

    def bounds(self) -> list[float]:
        """The bounds of every interval, so that the charts can share one scale."""
        return [bound for curve in self.curves for score in curve.scores for bound in (score.low, score.high)]

    def charts(self) -> dict[str, dict[str, list[Point]]]:
        """The points to plot, by kind of noise and then by system."""
        charts: dict[str, dict[str, list[Point]]] = {}
        for curve in self.curves:
            charts.setdefault(curve.noise, {})[curve.system] = [
                Point(100 * level, score.value, score.low, score.high)
                for level, score in zip(self.levels, curve.scores, strict=True)
            ]
        return charts


class _System(NamedTuple):
    name: str
    model: Translator
    repair: bool


def under_noise(
    models: dict[str, Translator], pairs: Sequence[Pair], to: str, noises: Sequence[str], fast: bool, progress: Progress
) -> Robustness:
    """Score each model at every level of each noise. One with a spelling corrector is scored with and without it."""
    pairs = pairs[:: math.ceil(len(pairs) / _MOST_PAIRS)]
    sources, scorer = [pair.source for pair in pairs], Scorer([pair.target for pair in pairs], ["chrF++"])
    systems = []
    for name, model in models.items():
        systems.append(_System(name, model, repair=True))
        if model.direction(to).spelling_corrector:
            systems.append(_System(f"{name}, without repair", model, repair=False))

    def score(lines: list[str], system: _System) -> Estimate:
        return scorer.score(system.name, system.model.translate(lines, to, fast, system.repair))["chrF++"]

    clean = [score(sources, system) for system in systems]
    curves = []
    for noise in as_job("Noise", noises):
        progress(f"Translating with noise: {noise}")
        noisy = [add_noise(sources, noise, level) for level in LEVELS if level > 0]
        for system, clean_score in zip(systems, clean, strict=True):
            curves.append(Curve(noise, system.name, [clean_score, *(score(lines, system) for lines in noisy)]))
    return Robustness(len(pairs), curves)
