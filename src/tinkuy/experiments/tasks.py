"""The files of each translation benchmark. AmericasNLP has a module of its own."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tinkuy.corpus.catalogue import fetch
from tinkuy.corpus.pairs import Source
from tinkuy.errors import TinkuyError
from tinkuy.files.text import read_lines
from tinkuy.files.writer import write_table
from tinkuy.progress import Progress, quiet

MAFAND_PIVOTS = {"bam": "fr", "pcm": "en", "fon": "fr", "twi": "en"}
TALPCO_FOLDERS = {"th": "tha", "my": "myn", "ja": "jpn"}

_SPLITS = ("train", "dev", "test")
_MAFAND = "masakhane-io/lafand-mt"
_M2M = "M2M-100 418M, fine-tuned"
_TALPCO_PARTS = 7  # One is the test set, one is dev, and the rest train.


@dataclass
class Task:
    """One language's files. Each parallel source is read in the order of `languages`, the major language first."""

    languages: tuple[str, str]
    train: list[Source]
    mono: list[str]
    dev: Source
    test: Source | None
    # Published translations of the test set, by target language and system. These systems only tuned on dev.
    outputs: dict[str, dict[str, Path]] = field(default_factory=dict)

    def flipped(self) -> "Task":
        """For a model into the major language alone, which has no use for the other's monolingual text."""
        test = self.test and _flipped(self.test)
        return Task(self.languages[::-1], list(map(_flipped, self.train)), [], _flipped(self.dev), test, self.outputs)


def _flipped(source: Source) -> Source:
    if source.target_path:
        return replace(source, path=source.target_path, target_path=source.path)
    return replace(source, columns=source.columns and source.columns[::-1])


@dataclass(frozen=True)
class Workspace:
    """Fetches catalogued files, and keeps the tables that are made from them in a scratch folder."""

    folder: Path
    download: bool = False
    progress: Progress = quiet

    def fetch(self, name: str) -> Path:
        return fetch(name, self.download, self.progress)

    def table(self, name: str, languages: tuple[str, str], pairs: Iterable[tuple[str, str]]) -> Source:
        path = self.folder / f"{'-'.join(languages)}.{name}.jsonl"
        write_table(path, [languages, *pairs])
        return Source(path)


def chosen_languages(languages: Sequence[str] | None, offered: Sequence[str]) -> list[str]:
    if unknown := [language for language in languages or () if language not in offered]:
        raise TinkuyError(f"This benchmark has no language {unknown[0]!r}. Choose from {', '.join(offered)}.")
    return list(dict.fromkeys(languages or offered))


def menyo_task(language: str, workspace: Workspace) -> Task:
    train, dev, test = (Source(workspace.fetch(f"uds-lsv/menyo-20k_MT/data/{split}.tsv")) for split in _SPLITS)
    return Task(("en", language), [train], [], dev, test)


def mafand_task(language: str, workspace: Workspace) -> Task:
    """The test set is the copy that the published outputs were made from."""
    pivot = MAFAND_PIVOTS[language]
    tables, predictions = f"{_MAFAND}/data/tsv_files/{pivot}-{language}", f"{_MAFAND}/model_predictions/{language}"
    train, dev = (Source(workspace.fetch(f"{tables}/{split}.tsv")) for split in ("train", "dev"))
    test = Source(workspace.fetch(f"{predictions}/test.{pivot}"), workspace.fetch(f"{predictions}/test.{language}"))
    outputs = {
        target: {_M2M: workspace.fetch(f"{predictions}/m2m100_{source}_{target}_news.txt")}
        for source, target in ((pivot, language), (language, pivot))
    }
    return Task((pivot, language), [train], [], dev, test, outputs)


def chren_task(language: str, workspace: Workspace) -> Task:
    """The dev and test sets are those in the domain of the training set."""
    prefixes = (f"ZhangShiyue/ChrEn/data/parallel/{split}" for split in _SPLITS)
    train, dev, test = (Source(workspace.fetch(f"{each}.en"), workspace.fetch(f"{each}.chr")) for each in prefixes)
    return Task(("en", language), [train], [], dev, test)


def qeqchi_task(language: str, workspace: Workspace) -> Task:
    """Each Spanish line opens with a tag for multilingual models, which is removed."""

    def table(split: str) -> Source:
        prefix = f"transducens/mayanv/MayanV/kek/{split}/data"
        spanish = (line.removeprefix("#kek# ") for line in read_lines(workspace.fetch(f"{prefix}.es")))
        pairs = zip(spanish, read_lines(workspace.fetch(f"{prefix}.kek")), strict=True)
        return workspace.table(split, ("es", language), pairs)

    train, dev, test = map(table, _SPLITS)
    return Task(("es", language), [train], [], dev, test)


def talpco_task(language: str, workspace: Workspace) -> Task:
    """TALPCo has no published split. Ours follows a checksum of the English, so every language has the same one."""

    def sentences(folder: str) -> list[str]:
        lines = read_lines(workspace.fetch(f"matbahasa/TALPCo/{folder}/data_{folder}.txt"))
        return [line.partition("\t")[2].strip() for line in lines]

    splits: dict[str, list[tuple[str, str]]] = {split: [] for split in _SPLITS}
    for english, translation in zip(sentences("eng"), sentences(TALPCO_FOLDERS[language]), strict=True):
        part = zlib.crc32(english.encode()) % _TALPCO_PARTS
        splits[{0: "test", 1: "dev"}.get(part, "train")].append((english, translation))
    train, dev, test = (workspace.table(split, ("en", language), pairs) for split, pairs in splits.items())
    return Task(("en", language), [train], [], dev, test)
