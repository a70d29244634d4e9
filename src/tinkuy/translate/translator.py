"""A trained model, as `tinkuy.load` returns it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import Any

from tinkuy.alignment.lexicon import Lexicon
from tinkuy.corpus.pairs import Pair
from tinkuy.corpus.spelling_tables import read_spelling
from tinkuy.corpus.splits import keys_in_both, overlaps, sentence_key
from tinkuy.errors import TinkuyError, argument
from tinkuy.files.paths import AnyPath
from tinkuy.progress import warn
from tinkuy.storage.contributions import CORRECTIONS, GLOSSARY_FILE, store_learned_from
from tinkuy.storage.corrections import Correction, add_sentences, sentence_identity
from tinkuy.storage.folder import MANIFEST, ModelFolder, is_model, open_model, write_json
from tinkuy.storage.refusals import NeedsRebuilding, Refusal
from tinkuy.storage.store import Store
from tinkuy.text.languages import closest_languages
from tinkuy.text.orthography import Orthography
from tinkuy.translate.corrections import Corrections, LearnedCorrections, remember
from tinkuy.translate.drafts import Draft
from tinkuy.translate.glossary import Glossary
from tinkuy.translate.glossary_tables import Entry, read_glossary
from tinkuy.translate.interactive.assistant import Assistant
from tinkuy.translate.interactive.confirmed import ConfirmedPairs
from tinkuy.translate.interactive.edits import correct_text
from tinkuy.translate.interactive.lexicon import Tokenised, learn_lexicon, load_lexicon, save_lexicon
from tinkuy.translate.interactive.phrases import PhraseExtractor
from tinkuy.translate.memory import Memory
from tinkuy.translate.pipeline import Direction
from tinkuy.translate.serialisation import load_direction, load_orthographies, save_orthographies

KIND = "translator"
FOLDERS = ("forward", "backward")  # Language codes are the user's own, and may not suit a file name.


class Translator:
    """Each direction is read from the folder when it is first used. Threads may share a translator.

    Speakers' corrections are read from the store beside the folder, and read again whenever they change.
    """

    def __init__(self, folder: ModelFolder, spelling: AnyPath | None = None, glossary: AnyPath | None = None) -> None:
        self._lock, self._spelling, self._glossary = Lock(), spelling, glossary
        self._open(folder)
        if self.store.is_missing() and not is_model(self.path.resolve().parent):
            warn(f"{self.store.describe_missing()} Until then, only the corrections that it was trained on apply.")

    def _open(self, folder: ModelFolder) -> None:
        store = Store.beside(folder.path)
        if not (learned := LearnedCorrections(folder, store)).are_in_force():
            raise folder.needs_rebuilding()
        spelling, glossary = self._spelling, self._glossary
        self._folder, self._learned, self.store = folder, learned, store
        self._stamp: tuple[int, int] | None = None
        for cached in ("pairs", "_lexicons"):
            vars(self).pop(cached, None)
        self._loaded: dict[int, Direction] = {}
        self._corrected: dict[int, Direction] = {}  # the same, with the glossary and the speakers' work
        self._assistants: dict[int, Assistant] = {}  # of those
        self.path = folder.path
        self.manifest: dict[str, Any] = folder.manifest
        with folder.reading():
            source, target = self.manifest["languages"]
            self.languages: tuple[str, str] = source, target
            self.directions = [(source, target), (target, source)][: len(self.manifest["directions"])]
            self.orthographies = load_orthographies(folder, lambda: self.pairs)
        if spelling:
            first, second = read_spelling(spelling, self.languages)
            self.orthographies = (
                replace(self.orthographies[0], spelling=first),
                replace(self.orthographies[1], spelling=second),
            )
        self.inputs = (self.path, self.store.path, spelling, glossary)  # which no output may replace
        self._work = Corrections.read(self.store, self.languages)
        # A model's own store knows which of the corrections in it have since been replaced. A copy keeps them all.
        self._has_own_store = self.store.exists() and store_learned_from(folder) == self._work.identity
        self._entries = [] if glossary == "none" else read_glossary(glossary, self.languages) + self._saved_entries()

    def __repr__(self) -> str:
        return f"<Translator {self.path}: {', '.join(' to '.join(pair) for pair in self.directions)}>"

    def translate(
        self, lines: Iterable[str], to: str | None = None, fast: bool = False, repair: bool = True
    ) -> list[str]:
        """One translation for each line. `to` defaults to the language that was the target in training.

        Without `repair`, a misspelt word is taken as it is typed.
        """
        return [draft.text for draft in self._reading(to, repair).drafts(_listed(lines), fast)]

    def explain(
        self,
        lines: Iterable[str],
        to: str | None = None,
        fast: bool = False,
        alternatives: int = 0,
        repair: bool = True,
    ) -> list[Draft]:
        """The same translations, with their word links, their flags, and up to so many alternatives."""
        return self._reading(to, repair).drafts(_listed(lines), fast, explain=True, others=alternatives)

    def correct(self, source: str, translation: str, by: str, to: str | None = None) -> list[Correction]:
        """Store a speaker's translation of a line, which the very next draft learns from.

        Of several sentences, those that differ from the draft are stored. If that cannot be told, the whole line is.
        """
        try:
            return correct_text(self, source, translation, by, to=to)
        except Refusal as refusal:
            if refusal.key not in ("unchanged", "unmatched sentences"):
                raise
        return add_sentences(self.store, self.resolve(to), [(source, translation)], by)

    def complete(self, source: str, typed: str, to: str | None = None) -> list[str]:
        """Up to three texts to put in place of what follows the last space of `typed`, and any opening marks."""
        return self._assistant(to).complete(source, typed)

    def word_help(self, source: str, to: str | None = None) -> list[tuple[str, list[str]]]:
        """Each word or glossary term of a sentence, with up to three translations."""
        return self._assistant(to).word_help(source)

    def with_glossary(self, glossary: AnyPath) -> "Translator":
        """The same model and spelling, with this glossary in place of any that it was loaded with."""
        return Translator(self._folder, self._spelling, glossary)

    def _reading(self, to: str | None, repair: bool) -> Direction:
        return self.direction(to) if repair else replace(self.direction(to), spelling_corrector=None)

    def resolve(self, to: str | None = None) -> tuple[str, str]:
        """The source and target languages for `to`, which may be a code or a name."""
        if to is None:
            return self.directions[0]
        for pair in self.directions:
            if pair[1] in closest_languages(to, self.languages):
                return pair
        offered = " and ".join(f"{source} to {target}" for source, target in self.directions)
        remedy = (
            f"Train it again without {argument('one_way')}." if to == self.languages[0] else "Check the language code."
        )
        raise TinkuyError(f"{self.path} translates {offered}, not to {to}. {remedy}")

    def side_of(self, language: str) -> int:
        """The language's place in `languages`, and so in each pair."""
        if closest := closest_languages(language, self.languages):
            return self.languages.index(closest[0])
        raise TinkuyError(f"{self.path} knows {' and '.join(self.languages)}, not {language}. Check the language code.")

    def direction(self, to: str | None = None) -> Direction:
        with self._lock, self._folder.reading():
            self._follow_rebuilding()
            number = self.directions.index(self.resolve(to))
            if number not in self._loaded:
                orthographies = self.orthographies[number], self.orthographies[1 - number]
                memory = Memory.of(self.corpus, orthographies[0], flipped=bool(number))
                languages = self.directions[number]
                self._loaded[number] = load_direction(self._folder, FOLDERS[number], languages, memory, orthographies)
            self._catch_up()
            if number not in self._corrected:
                self._corrected[number] = self._with_speakers_work(number)
            return self._corrected[number]

    def _assistant(self, to: str | None) -> Assistant:
        direction, number = self.direction(to), self.directions.index(self.resolve(to))
        assistant = self._assistants.get(number)
        if not assistant or assistant.direction is not direction:

            def corpus() -> list[Pair]:
                return [pair.flipped() for pair in self.corpus] if number else self.corpus

            assistant = self._assistants[number] = Assistant(direction, lambda: self._lexicons[number], corpus)
        return assistant

    @cached_property
    def _lexicons(self) -> tuple[Lexicon, Lexicon]:
        """For each direction."""
        forward = load_lexicon(self._folder) or learn_lexicon(self.pairs, self.orthographies)
        return forward, forward.flipped()

    def _follow_rebuilding(self) -> None:
        """What is in memory must not outlast work that was taken back: change to the rebuilt model, or else raise."""
        if not self._learned.are_in_force():
            self._open(open_model(self.path, KIND))
        try:  # The work may also have come through an export, and then only the manifest tells.
            found = (self.path / MANIFEST).stat()
            if (stamp := (found.st_ino, found.st_mtime_ns)) == self._stamp:
                return
            folder = open_model(self.path, KIND)
        except NeedsRebuilding:
            raise
        except (TinkuyError, OSError):  # A model that is in memory works without its folder.
            return
        if folder.manifest.get("removed_since_scoring") not in (None, self.manifest.get("removed_since_scoring")):
            self._open(folder)
        self._stamp = stamp

    def _catch_up(self) -> None:
        self._work, added = self._work.caught_up(self.languages)
        if added is None:
            self._corrected = {}
        for number, direction in self._corrected.items():
            _teach(direction, added or [], self.directions[number])

    def _with_speakers_work(self, number: int) -> Direction:
        direction, source = self._loaded[number], self.languages[number]
        entries = (entry for entry in self._work.entries() + self._entries if entry.source_language == source)
        glossary = Glossary(entries, direction.vocabulary.seen, direction.orthographies[0])
        learned = [] if self._has_own_store else [pair for pair in self.pairs if pair.file == CORRECTIONS]
        memory = Memory.of(learned, direction.orthographies[0], flipped=source != self.languages[0])
        confirmed = ConfirmedPairs(direction.orthographies, lambda: self._lexicons[number])
        direction = replace(
            direction,
            corrections=memory,
            glossary=glossary,
            confirmed=confirmed,
            phrase_extractor=PhraseExtractor(confirmed, direction.vocabulary, self.directions[number][1]),
        )
        _teach(direction, self._work.corrections, self.directions[number])
        return direction

    def _saved_entries(self) -> list[Entry]:
        with self._folder.reading():
            saved = self._folder.json(GLOSSARY_FILE) if GLOSSARY_FILE in self.manifest["files"] else {}
            rows = ([] if self._has_own_store else saved.get("speakers", [])) + saved.get("given", [])
            return [Entry(*row) for row in rows]

    @property
    def corpus(self) -> list[Pair]:
        """The training pairs that may be given as people's translations."""
        return [pair for pair in self.pairs if pair.file != CORRECTIONS] if self._has_own_store else self.pairs

    @cached_property
    def pairs(self) -> list[Pair]:
        """The training pairs, in the order of `languages`."""
        with self._folder.reading():
            return [Pair(*row) for row in self._folder.json("pairs.json")]

    def has_seen(self, pairs: Sequence[Pair]) -> list[bool]:
        """Whether either side of each pair was trained on, tuned on or corrected, ignoring case and punctuation."""
        corrected = Corrections.read(self.store, self.languages).pairs(self.languages)
        asked, known = ([text for pair in some for text in pair.texts] for some in (pairs, self.pairs + corrected))
        trained = keys_in_both(asked, known)
        tuned = tuned_on(self._folder, pairs)
        return [is_tuned or overlaps(pair, trained) for pair, is_tuned in zip(pairs, tuned, strict=True)]


def _teach(direction: Direction, latest_first: list[Correction], languages: tuple[str, str]) -> None:
    """A correction teaches its words both ways, but is given back whole only the way that it was made."""
    remember(direction.corrections, latest_first, languages[0])
    for each in reversed(latest_first):
        if each.is_pair and direction.confirmed is not None:
            direction.confirmed.add((each.source_language, sentence_identity(each.source)), *each.in_order(languages))


def load(path: AnyPath, spelling: AnyPath | None = None, glossary: AnyPath | None = None) -> Translator:
    """Open a model that `train` wrote. A `spelling` table, or "none", replaces the one that it was trained with.

    A `glossary` comes before the one that it was trained with, and "none" leaves that one out.
    """
    return Translator(open_model(path, KIND), spelling, glossary)


def save_shared(
    folder: Path,
    trained: Sequence[Pair],
    tuned: Iterable[Pair],
    orthographies: Sequence[Orthography],
    tokenised: Tokenised,
) -> None:
    """What both directions use. Tuning pairs are kept only as fingerprints, and files only by their names."""
    save_orthographies(orthographies, folder)
    save_lexicon(trained, orthographies, folder, tokenised)
    file_name = cache(lambda file: Path(file).name)
    rows = [pair._replace(file=file_name(pair.file)) for pair in trained]
    write_json(folder / "pairs.json", rows)
    write_json(
        folder / "tuning.json", sorted({_fingerprint(sentence_key(text)) for pair in tuned for text in pair.texts})
    )


def tuned_on(model: ModelFolder, pairs: Iterable[Pair]) -> list[bool]:
    """Whether either side of each pair is in the model's dev set or, if it had none, among its tuning pairs."""
    tuned = set(model.json("tuning.json"))
    return [any(_fingerprint(sentence_key(text)) in tuned for text in pair.texts) for pair in pairs]


def _fingerprint(key: str) -> str:
    return hashlib.sha256(key.encode("utf-8", "replace")).hexdigest()[:16]


def _listed(lines: Iterable[str]) -> list[str]:
    if isinstance(lines, str):
        raise TypeError("Give a list of lines, as in translate([text]), not one string.")
    return [line.removesuffix("\n").removesuffix("\r") for line in lines]  # as an open file gives them
