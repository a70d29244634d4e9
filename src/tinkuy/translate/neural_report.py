"""What neural training did in one direction, for the user and for the manifest."""

from dataclasses import dataclass, field
from typing import Any

from tinkuy.translate.continuation import Change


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
    combination: dict[str, float] = field(default_factory=dict)  # chrF++ of each choice
    changes: list[Change] = field(default_factory=list)

    def __str__(self) -> str:
        runtime = next((trial["runtime"] for trial in self.export if trial["kept"]), "torch")
        size = f"{self.networks} × " * (self.networks > 1) + f"{self.weights / 1e6:.1f} million weights"
        lines = [f"{self.source} to {self.target}: {size}, {self.pieces:,} pieces, runs in {runtime}"]
        if self.added_letters:
            lines.append(f"letters added: {' '.join(self.added_letters)}")
        lines += [f"{each['kind']}: {each['examples']:,} examples in {each['seconds']:.0f} s" for each in self.stages]
        if scores := self.combination:
            listed = ", ".join(f"{name} {score:.1f}" for name, score in scores.items())
            lines.append(f"chrF++ on tuning pairs: {listed}; kept {max(scores, key=scores.__getitem__)}")
        return "\n  ".join([*lines, *map(str, self.changes)])
