"""Writing a statistical system's files, and reading them from a model folder that may not be trustworthy.

Kernels check nothing, so loading makes sure that indices are in range, scores are finite and no piece is empty.
"""

from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from tinkuy.statistical.decoder.features import FEATURES
from tinkuy.statistical.decoder.sparse_features import SPARSE_FEATURE_COUNT
from tinkuy.statistical.language_model import LanguageModel
from tinkuy.statistical.phrases.table import PhraseTable
from tinkuy.statistical.target_pieces import TargetPieces
from tinkuy.storage.arrays import indices, load_arrays, require, save_arrays
from tinkuy.storage.folder import ModelFolder, write_json
from tinkuy.storage.shapes import Weight
from tinkuy.text.subwords import END, Segmenter, Subwords, WholeWords

_SEGMENTERS: dict[str, type[Subwords | WholeWords]] = {"subwords": Subwords, "words": WholeWords}


class SavedSystem(NamedTuple):
    """The fields of a `StatisticalEngine` that are stored in its folder."""

    stem_letters: int | None
    source_segmenter: Segmenter
    target: TargetPieces
    table: PhraseTable
    weights: np.ndarray
    sparse_weights: np.ndarray


class _Settings(Struct):
    segmenter: str
    stem_letters: Annotated[int, Meta(gt=0, lt=1000)] | None
    weights: dict[str, Weight]
    target_segmenter: str = ""  # the same as the source's, if it is not named


def save_system(system: SavedSystem, folder: Path) -> None:
    settings = {
        "segmenter": _name_of(system.source_segmenter),
        "target_segmenter": _name_of(system.target.segmenter),
        "stem_letters": system.stem_letters,
        "weights": {feature.name: weight for feature, weight in zip(FEATURES, system.weights.tolist(), strict=True)},
    }
    write_json(folder / "engine.json", settings, indent=1)
    (folder / "source.pieces").write_bytes(system.source_segmenter.to_bytes())
    home = folder.parent if isinstance(system.target.segmenter, WholeWords) else folder
    if not (home / "target.pieces").exists():  # The systems that write whole words share these two files.
        (home / "target.pieces").write_bytes(system.target.segmenter.to_bytes())
        save_arrays(home / "ngrams.npz", system.target.language_model.stored())
    save_arrays(folder / "phrases.npz", system.table.stored())
    nonzero = np.flatnonzero(system.sparse_weights)
    save_arrays(folder / "biases.npz", {"slots": nonzero, "values": system.sparse_weights[nonzero]})


def _name_of(segmenter: Segmenter) -> str:
    return next(name for name, kind in _SEGMENTERS.items() if isinstance(segmenter, kind))


def load_system(model: ModelFolder, folder: str) -> SavedSystem:
    settings = model.json(f"{folder}/engine.json", _Settings)
    with model.reading(folder):
        segmenter = _SEGMENTERS[settings["segmenter"]]
        source = _checked_pieces(segmenter(model.file(f"{folder}/source.pieces").read_bytes()))
        load_target = partial(_load_target, model, settings.get("target_segmenter", settings["segmenter"]))
        if f"{folder}/target.pieces" in model.manifest["files"]:
            target = load_target(folder)
        else:
            direction = folder.rpartition("/")[0]
            target = model.shared(f"{direction}/target.pieces", lambda: load_target(direction))
        phrases = load_arrays(model.file(f"{folder}/phrases.npz"))
        sparse_weights = load_arrays(model.file(f"{folder}/biases.npz"))
        return SavedSystem(
            stem_letters=settings["stem_letters"],
            source_segmenter=source,
            target=target,
            table=PhraseTable.checked(phrases, len(source.pieces), len(target.segmenter.pieces)),
            weights=np.array(
                [settings["weights"].get(feature.name, feature.weight_if_missing) for feature in FEATURES], np.float64
            ),
            sparse_weights=_checked_sparse_weights(**sparse_weights),
        )


def _load_target(model: ModelFolder, kind: str, folder: str) -> TargetPieces:
    segmenter = _checked_pieces(_SEGMENTERS[kind](model.file(f"{folder}/target.pieces").read_bytes()))
    ngrams = load_arrays(model.file(f"{folder}/ngrams.npz"))
    return TargetPieces(segmenter, LanguageModel.checked(ngrams, len(segmenter.pieces)))


def _checked_pieces(segmenter: Segmenter) -> Segmenter:
    """The decoder reads each piece's first letter, and its output is split into words and lines at white space."""
    require(all(segmenter.pieces[END + 1 :]), "a piece")
    letters = "".join(piece.removeprefix(" ") for piece in segmenter.pieces)
    require(len(f"<{letters}>".split()) == 1, "a piece")
    return segmenter


def _checked_sparse_weights(slots: np.ndarray, values: np.ndarray) -> np.ndarray:
    require(values.dtype.kind == "f" and values.shape == slots.shape and (abs(values) < 1e4).all(), "a bias")
    weights = np.zeros(SPARSE_FEATURE_COUNT, np.float32)
    weights[indices(slots, 0, SPARSE_FEATURE_COUNT, "a bias's slot")] = values
    return weights
