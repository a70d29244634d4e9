"""Everything about a network but its weights: its pieces, its wording, and how it is told the languages."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from tinkuy.neural.pieces import END, PAD, Pieces, Splitter
from tinkuy.neural.wording import PlainWording, WrittenWording
from tinkuy.storage.folder import write_json

Family = Literal["scratch", "marian", "m2m100", "mbart", "nllb", "t5"]
Languages = tuple[str, str]


class Openings(NamedTuple):
    """The ids before a sentence."""

    source: list[int]
    target: list[int]  # the decoder's start, and then what it is made to write


@dataclass(frozen=True)
class Codec:
    family: Family
    pieces: Pieces
    # For each language its control piece; for T5 its English name; "" where a bilingual model needs none.
    codes: dict[str, str] = field(default_factory=dict)

    @property
    def wording(self) -> PlainWording | WrittenWording:
        return PlainWording() if self.family == "scratch" else WrittenWording()

    def openings(self, languages: Languages) -> Openings:
        ids = self.pieces.ids
        source, target = self.codes.get(languages[0], ""), self.codes[languages[1]]
        if self.family == "t5":
            return Openings(self.pieces.encode(f"translate {source} to {target}:".split(), "source"), [ids[PAD]])
        if self.family == "marian":
            return Openings([ids[target]] if target else [], [ids[PAD]])
        # From scratch the encoder too is told the target (Johnson et al. 2017).
        return Openings([ids[target if self.family == "scratch" else source]], [ids[END], ids[target]])

    def save(self, folder: Path) -> None:
        pieces = self.pieces
        splitters = [{"format": splitter.format, "sides": splitter.sides} for splitter in pieces.splitters]
        content = {"family": self.family, "codes": self.codes, "splitters": splitters}
        write_json(folder / "codec.json", content | {"controls": sorted(pieces.controls), "pieces": pieces.names})
        for number, splitter in enumerate(pieces.splitters, 1):
            (folder / f"{number}.splitter").write_bytes(splitter.model)

    @classmethod
    def load(cls, folder: Path) -> "Codec":
        content = json.loads((folder / "codec.json").read_bytes())
        splitters = [
            Splitter(each["format"], (folder / f"{number}.splitter").read_bytes(), each["sides"])
            for number, each in enumerate(content["splitters"], 1)
        ]
        return cls(content["family"], Pieces(content["pieces"], splitters, content["controls"]), content["codes"])
