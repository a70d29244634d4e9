"""What neural training did in one direction, for the user and for the manifest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tinkuy.errors import argument
from tinkuy.training.continued_training import Change

_MOST_NAMED = 20


@dataclass
class NeuralReport:
    source: str
    target: str
    family: str
    networks: int
    weights: int  # of each network
    pieces: int
    added_letters: list[str]
    stages: list[dict[str, Any]]  # each one's kind and outcome
    export: list[dict[str, Any]]  # each runtime that was tried
    font: str | None = None  # its name, with pixel input
    undrawn_letters: list[str] = field(default_factory=list)  # of the source, which that font lacks
    combination: dict[str, float] = field(default_factory=dict)  # chrF++ of each choice
    compared_on: int = 0  # pairs
    changes: list[Change] = field(default_factory=list)
    codes: dict[str, str] = field(default_factory=dict)  # of the languages
    source_weights: dict[str, float] = field(default_factory=dict)  # by file, if there are several

    def __str__(self) -> str:
        runtime = next((trial["runtime"] for trial in self.export if trial["kept"]), "torch")
        size = f"{self.weights / 1e6:.1f} million weights"
        if self.networks > 1:
            size = f"{self.networks} × {size}"
        kept = max(self.combination, key=self.combination.__getitem__, default="neural")
        fate = "did not help, and is left out of the model" if kept == "statistical" else f"runs in {runtime}"
        lines = [f"{self.source} to {self.target}: a network of {size} and {self.pieces:,} pieces, which {fate}"]
        if self.font:
            lines.append(f"reads the source as pixels, in {self.font}")
        if self.undrawn_letters:
            lines.append(f"letters that the font cannot draw: {describe_letters(self.undrawn_letters)}")
        if self.added_letters:
            lines.append(f"letters added: {describe_letters(self.added_letters, 'added_letters')}")
        lines += [f"{each['kind']}: {each['examples']:,} examples in {each['seconds']:.0f} s" for each in self.stages]
        if scores := self.combination:
            listed = ", ".join(f"{name} {score:.1f}" for name, score in scores.items())
            lines.append(f"chrF++ on {self.compared_on:,} tuning pairs: {listed}; kept {kept}")
        return "\n  ".join([*lines, *map(str, self.changes)])


def describe_letters(letters: Sequence[str], key: str = "undrawn_letters") -> str:
    """The letters with their code points, since a console may not be able to draw them either."""
    listed = ", ".join(f"{letter} (U+{ord(letter):04X})" for letter in letters[:_MOST_NAMED])
    if len(letters) > _MOST_NAMED:
        listed += f", and {len(letters) - _MOST_NAMED:,} more that {argument(key, flag='--json')} lists"
    return listed
