"""Rebuilding a model, from its own corpus and with its own tuned weights, without work that was taken back."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tinkuy.corpus.credits import COLUMNS, Credits
from tinkuy.corpus.pairs import Pair
from tinkuy.corpus.splits import hold_out
from tinkuy.engine import TunableEngine
from tinkuy.errors import TinkuyError
from tinkuy.files.headers import named
from tinkuy.files.tables import read_tables
from tinkuy.kernels import in_parallel
from tinkuy.progress import Progress, as_job, quiet, warn
from tinkuy.sampling import evenly_spaced
from tinkuy.storage.contributions import (
    CORRECTIONS,
    GLOSSARY_FILE,
    contributions_in,
    credits_for,
    fingerprint,
    fingerprints,
    translator_inside,
)
from tinkuy.storage.corrections import sentence_identity
from tinkuy.storage.folder import MARK, ModelFolder, open_model, write_json, writing_model
from tinkuy.storage.marks import locked
from tinkuy.storage.row_editing import edit_rows
from tinkuy.storage.store import Store
from tinkuy.text.orthography import Orthography
from tinkuy.text.orthography.learning import learn_orthography
from tinkuy.training.bitext import TokenisedCorpus, in_preferred_spelling
from tinkuy.training.corrections import DISPLACED, REBUILD_FILE, RebuildInputs, save_contributions, save_glossary
from tinkuy.training.data import read_background
from tinkuy.training.splits import Splits
from tinkuy.training.statistical import ENGINES, Fitted, StatisticalTrainer
from tinkuy.translate.glossary_tables import Entry
from tinkuy.translate.interactive.lexicon import save_lexicon
from tinkuy.translate.memory import Memory
from tinkuy.translate.pipeline import Direction
from tinkuy.translate.serialisation import load_direction, load_orthographies, save_direction, save_orthographies
from tinkuy.translate.translator import FOLDERS

_REPORT, _HELD_OUT = "set-aside.csv", "held-out.json"
_SAMPLE = 500  # pairs that stand in for a dev set


def rebuild(path: Path, store: Store, progress: Progress = quiet) -> None:
    """Rebuild a marked model. Raises if a network has learned the work, and the model then stays marked."""
    with locked(path):
        model = open_model(path)
        parts = model.manifest.get(MARK, {})
        if parts.keys() - {"in_network"} and (inside := translator_inside(model)):
            work = _Rebuild(open_model(inside), store, parts, progress)
            if not work.is_in_network or parts.keys() & {"withdrawn", "people"}:  # A mere undo can be restored.
                progress(f"Rebuilding {path} without the work that was taken back")
                _replace(model, work)
    open_model(path, model.manifest["kind"])


def _replace(model: ModelFolder, work: "_Rebuild") -> None:
    is_translator = work.model.path == model.path
    manifest = work.manifest() if is_translator else _carried_over(model.manifest)
    if work.is_in_network:
        manifest[MARK] = {"in_network": True}
    with writing_model(model.path, manifest) as folder:
        if is_translator:
            work.write(folder)
        else:
            inner = work.model.path.name
            _copy(model, folder, lambda name: not name.startswith(f"{inner}/"))
            with writing_model(folder / inner, work.manifest()) as inner_folder:
                work.write(inner_folder)
        if open_model(model.path).manifest != model.manifest:
            raise TinkuyError(f"{model.path} was replaced while it was being rebuilt. Run `tinkuy review rebuild`.")


class _Rebuild:
    """One translator, less the contributions that a mark names."""

    def __init__(self, model: ModelFolder, store: Store, parts: dict[str, Any], progress: Progress) -> None:
        self.model, self._progress, self._people = model, progress, frozenset(parts.get("people", ()))
        self._gone = {*parts.get("undone", ()), *parts.get("withdrawn", ())}
        held = contributions_in(model, store)
        self._removed = [each for each in held if each.fingerprint in self._gone]
        self._contributions = [
            each._replace(people=[name for name in each.people if name not in self._people])
            for each in held
            if each.fingerprint not in self._gone
        ]
        self.is_in_network = bool(parts.get("in_network")) or any(each.in_network for each in self._removed)

        self._old_pairs, old = [Pair(*row) for row in model.json("pairs.json")], read_rebuild_inputs(model)
        pairs, displaced = self._kept(self._old_pairs), self._kept(old.displaced)
        corrected = {key for pair in pairs if pair.file == CORRECTIONS for key in _sides(pair)}
        self._restored = [pair for pair in displaced if corrected.isdisjoint(_sides(pair))]
        self._pairs = pairs + self._restored
        displaced = [pair for pair in displaced if not corrected.isdisjoint(_sides(pair))]
        self._inputs = RebuildInputs(displaced, self._kept(old.dev), self._kept(old.mono), old.terms)
        # Networks are never trained on corrections, so they stay as they are.
        has_lost_any = bool(self._removed) or len(pairs) < len(self._old_pairs)
        self._refits = has_lost_any and "neural" not in model.manifest

    def manifest(self) -> dict[str, Any]:
        old, removed = Credits.from_manifest(self.model.manifest), credits_for(self._removed)
        others = Credits(old.contributors - removed.contributors - self._people, old.terms - removed.terms)
        credits = others | credits_for(self._contributions) | Credits.of([], self._inputs.terms)
        manifest = {name: value for name, value in _carried_over(self.model.manifest).items() if name not in COLUMNS}
        manifest |= {"pairs": len(self._pairs), **credits.for_manifest()}
        # Scores are kept, and said to be older: a new split would score on pairs that the weights were tuned on.
        manifest["removed_since_scoring"] = manifest.get("removed_since_scoring", 0) + len(fingerprints(self._removed))
        if "corrections" in manifest:
            count = len(fingerprints(each for each in self._contributions if each.file == CORRECTIONS))
            manifest["corrections"] = manifest["corrections"] | {"count": count}
        return manifest

    def write(self, folder: Path) -> None:
        model, files = self.model, self.model.manifest["files"]
        unchanged = ("tuning.json",) if self._refits else ("tuning.json", "spelling.json", "orthography.json", *FOLDERS)
        _copy(model, folder, lambda name: name.startswith(unchanged))
        write_json(folder / "pairs.json", self._pairs)
        save_contributions(folder, self._contributions, self._inputs)
        glossary = model.json(GLOSSARY_FILE) if GLOSSARY_FILE in files else {}
        given, speakers = (
            [Entry(*row) for row in glossary.get(part, []) if fingerprint(file, *row[2:]) not in self._gone]
            for part, file in (("given", GLOSSARY_FILE), ("speakers", CORRECTIONS))
        )
        save_glossary(folder, given, speakers)
        if _HELD_OUT in files:
            removed = [{each.source, each.target} for each in self._removed]
            write_json(folder / _HELD_OUT, [texts for texts in model.json(_HELD_OUT) if set(texts) not in removed])
        self._write_report(folder)
        if self._refits:
            self._write_directions(folder)
        elif "orthography.json" in files:
            save_lexicon(self._pairs, load_orthographies(model, lambda: self._pairs), folder)

    def _write_directions(self, folder: Path) -> None:
        model, inputs = self.model, self._inputs
        languages = model.manifest["languages"][0], model.manifest["languages"][1]
        before = load_orthographies(model, lambda: self._old_pairs)
        orthographies = _without_lost_words(before[0], self._pairs, 0), _without_lost_words(before[1], self._pairs, 1)
        save_orthographies(orthographies, folder)
        save_lexicon(self._pairs, orthographies, folder)
        # The weights of format 1 suit other features and pieces than today's, so such a model is tuned anew.
        is_tuned_anew = model.manifest["format"] < 2
        splits = Splits(self._pairs, inputs.dev or evenly_spaced(self._pairs, _SAMPLE), [], [])
        if is_tuned_anew:
            training, (tuning,) = hold_out(self._pairs, [min(len(self._pairs) // 10 + 1, _SAMPLE)], 0)
            kept = set(training)
            splits = Splits(training, tuning, [], [pair for pair in self._pairs if pair not in kept])
        bitext = TokenisedCorpus(languages, orthographies).extended(splits.training + inputs.mono)
        if model.manifest.get("background"):
            try:
                bitext = bitext.with_background(*read_background(languages, False, quiet))
            except TinkuyError:  # What was taken back must go now, whatever is on this computer.
                warn(f"The background text is not on this computer, so {model.path} is rebuilt without it.")
        if inputs.dev:
            bitext = in_preferred_spelling(bitext, inputs.dev, languages, quiet)
        engine = model.manifest["engine"]
        trainer = StatisticalTrainer(engine, ENGINES[engine], model.manifest["seed"], self._progress)
        for name in as_job("Rebuilding", FOLDERS[: len(model.manifest["directions"])]):
            if name != FOLDERS[0]:
                bitext, splits = bitext.flipped(), splits.flipped()
            enriched = trainer.with_back_translations(bitext, splits)
            if is_tuned_anew:
                fitted = trainer.learn_held_out(trainer.fit(enriched, splits.tuning, from_dev=False), enriched, splits)
            else:
                old = load_direction(model, name, bitext.languages, Memory(), bitext.orthographies)
                fitted = _WithOldWeights(**vars(trainer), old=old).fit(enriched, splits.tuning, bool(inputs.dev))
            save_direction(fitted.direction, folder / name)

    def _write_report(self, folder: Path) -> None:
        """Reports that the user has edited are changed where they are, and are then kept as the user's own files."""
        restored = {fingerprint(pair.file, *pair.texts) for pair in self._restored}

        def kept(cells: dict[str, str]) -> dict[str, str] | None:
            file, texts = cells["file"], (cells["source"], cells["target"])
            is_stale = cells["reason"] == DISPLACED and fingerprint(file, *texts) in restored
            return None if is_stale or file == CORRECTIONS or fingerprint(file, *texts) in self._gone else cells

        for report in self.model.path.glob("set-aside*.csv"):
            if report.name == _REPORT and self.model.is_unchanged(_REPORT):
                report = Path(shutil.copyfile(report, folder / _REPORT))
            with suppress(TinkuyError):  # It may have been emptied.
                edit_rows(report, {name: named(name) for name in ("file", "reason", "source", "target")}, kept)

    def _kept(self, pairs: Iterable[Pair]) -> list[Pair]:
        return [pair for pair in pairs if fingerprint(pair.file, *pair.texts) not in self._gone]


@dataclass(kw_only=True)
class _WithOldWeights(StatisticalTrainer):
    """Takes each system's weights from the old model, in place of tuning it."""

    old: Direction

    def _tuned(
        self, fitted: Fitted, makers: Sequence[Callable[[], TunableEngine]], tuning: Sequence[Pair], again: bool
    ) -> Fitted:
        old: Sequence[Any] = self.old.engines
        engines = [
            new.tuned_like(each.settings)
            for new, each in zip(in_parallel(lambda make: make(), makers), old, strict=True)
        ]
        direction = replace(
            fitted.direction, engines=engines, reranker=self.old.reranker, confidence=self.old.confidence
        )
        return Fitted(direction, engines, fitted.source_weights)


def read_rebuild_inputs(model: ModelFolder) -> RebuildInputs:
    if REBUILD_FILE in model.manifest["files"]:
        stored = model.json(REBUILD_FILE)
        displaced, dev, mono = ([Pair(*row) for row in stored[role]] for role in ("displaced", "dev", "mono"))
        return RebuildInputs(displaced, dev, mono, stored["terms"])
    inputs = RebuildInputs(terms=model.manifest.get("terms_of_use", []))
    with suppress(TinkuyError):  # In format 1 only the report has the displaced rows, and it may have been deleted.
        for row in read_tables(model.path / _REPORT)[0].rows:
            file, number, reason, source, target = (row.cell(column).strip() for column in range(5))
            if reason == DISPLACED and number.isdecimal():
                inputs.displaced.append(Pair(source, target, file, int(number)))
    return inputs


def _without_lost_words(old: Orthography, pairs: Sequence[Pair], side: int) -> Orthography:
    new = learn_orthography([pair.texts[side] for pair in pairs])
    abbreviations = tuple(word for word in old.abbreviations if word in new.abbreviations)
    return replace(old, abbreviations=abbreviations, lexicon=new.lexicon if old.lexicon else {})


def _sides(pair: Pair) -> list[tuple[int, str]]:
    return list(enumerate(map(sentence_identity, pair.texts)))


def _carried_over(manifest: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in manifest.items() if name not in ("format", "tinkuy", "files", MARK)}


def _copy(model: ModelFolder, folder: Path, is_wanted: Callable[[str], bool]) -> None:
    for name in filter(is_wanted, model.manifest["files"]):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(model.file(name), folder / name)
