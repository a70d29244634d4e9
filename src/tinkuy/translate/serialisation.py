"""Writing a direction and the orthographies into a model folder, and reading them back."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from tinkuy.corpus.pairs import Pair
from tinkuy.kernels import in_parallel
from tinkuy.storage.folder import ModelFolder, write_json
from tinkuy.text.orthography import Orthography
from tinkuy.text.orthography.learning import learn_case_and_apostrophes
from tinkuy.text.spelling import Rule, Spelling
from tinkuy.text.word_counts import SourceWordCounts
from tinkuy.translate.confidence import Confidence
from tinkuy.translate.mbr import MbrReranker
from tinkuy.translate.memory import Memory
from tinkuy.translate.pipeline import Direction
from tinkuy.translate.postprocess import Postprocessor
from tinkuy.translate.spelling_correction import SpellingCorrector
from tinkuy.translate.word_forms import WordForms

ORTHOGRAPHY_FILE = "orthography.json"

# The module and class of each kind of engine. They are imported only for a model that has one.
_ENGINE_KINDS = {
    "statistical": ("tinkuy.statistical.engine", "StatisticalEngine"),
    "neural": ("tinkuy.neural.engine", "NeuralEngine"),
}


def save_direction(direction: Direction, folder: Path) -> None:
    settings = {"engines": [engine.kind for engine in direction.engines], "beta": direction.reranker.beta}
    settings["votes"] = direction.reranker.votes
    settings["confidence"] = direction.confidence.stored()
    write_json(folder / "direction.json", settings | direction.postprocessor.stored())
    write_json(
        folder / "vocabulary.json",
        {each.name: getattr(direction.vocabulary, each.name) for each in fields(SourceWordCounts)},
    )
    for number, engine in enumerate(direction.engines, 1):
        engine.save(folder / str(number))
    if direction.spelling_corrector:
        direction.spelling_corrector.save(folder)


def load_direction(
    model: ModelFolder,
    folder: str,
    languages: tuple[str, str],
    memory: Memory,
    orthographies: tuple[Orthography, Orthography],
) -> Direction:
    settings = model.json(f"{folder}/direction.json")
    vocabulary = SourceWordCounts(**model.json(f"{folder}/vocabulary.json"))
    homes = [_ENGINE_KINDS[kind] for kind in settings["engines"]]
    kinds = [getattr(import_module(module), name) for module, name in homes]
    engines = in_parallel(lambda at: kinds[at].load(model, f"{folder}/{at + 1}", vocabulary), range(len(kinds)))
    corrector = SpellingCorrector.load(model, folder, vocabulary, languages)
    return Direction(
        memory,
        orthographies,
        vocabulary,
        Postprocessor.from_stored(settings),
        list(engines),
        MbrReranker(float(settings["beta"]), tuple(settings.get("votes", ()))),
        spelling_corrector=corrector,
        word_forms=WordForms.for_language(vocabulary, languages[0]) if corrector else None,
        confidence=_confidence(settings, model, languages),
    )


def _confidence(settings: dict[str, Any], model: ModelFolder, languages: tuple[str, str]) -> Confidence:
    """A model of format 1 has fitted none, so the usual weights vary its verdict's score."""
    if stored := settings.get("confidence"):
        return Confidence.from_stored(stored)
    verdict = model.manifest["directions"][model.manifest["languages"].index(languages[0])]
    return Confidence(verdict["scores"]["metrics"]["chrF++"]["value"] / 100)


def save_orthographies(orthographies: Sequence[Orthography], folder: Path) -> None:
    write_json(folder / ORTHOGRAPHY_FILE, [each.stored() for each in orthographies])
    write_json(folder / "spelling.json", [each.spelling.rules for each in orthographies])


def load_orthographies(model: ModelFolder, pairs: Callable[[], Sequence[Pair]]) -> tuple[Orthography, Orthography]:
    """A model of format 1 has none stored, so what suits its tables is learned from its `pairs`."""
    if ORTHOGRAPHY_FILE in model.manifest["files"]:
        found = [Orthography(**stored) for stored in model.json(ORTHOGRAPHY_FILE)]
    else:
        found = [learn_case_and_apostrophes([pair.texts[side] for pair in pairs()]) for side in (0, 1)]
    spellings = (Spelling(tuple(Rule(*rule) for rule in rules)) for rules in model.json("spelling.json"))
    source, target = (replace(each, spelling=spelling) for each, spelling in zip(found, spellings, strict=True))
    return source, target
