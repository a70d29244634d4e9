"""Glossary entries: terms, fixed expressions, names to leave alone, and patterns with a slot."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from tinkuy.corpus.columns import Layout, best_columns, named
from tinkuy.corpus.files import AnyPath
from tinkuy.corpus.language_columns import sheet_layouts
from tinkuy.corpus.tables import Row
from tinkuy.errors import TinkuyError
from tinkuy.storage.corrections import SLOT as SLOT
from tinkuy.text.languages import folded, same_language
from tinkuy.text.letters import normalise
from tinkuy.text.sentences import MOST_WORDS
from tinkuy.text.tokens import tokenise, words_of

_SHIPPED = Path(str(files("tinkuy.translate") / "glossaries"))
_KIND, _ONLY_INTO = named("kind", "type", "tipo"), named("only into", "solo hacia")
_NAME = ("name", "nombre", "proper name", "nombre propio")


class Entry(NamedTuple):
    """A name has the same text on both sides."""

    source_language: str
    target_language: str
    source: str
    target: str


def glossary_file(glossary: AnyPath) -> Path:
    """The user's file, or else a shipped glossary of that name."""
    shipped = {path.stem: path for path in _SHIPPED.glob("*.tsv")}
    return Path(glossary) if Path(glossary).exists() else shipped.get(str(glossary), Path(glossary))


def read_glossary(glossary: AnyPath | None, languages: Sequence[str]) -> list[Entry]:
    """The entries for both directions, in the order of their rows."""
    if not glossary:
        return []
    entries = []
    for layout in sheet_layouts(glossary_file(glossary), languages, None)[0]:
        for row in layout.rows:
            try:
                entries += [] if row.is_blank() or row.cells == layout.headings else _entries(layout, row, languages)
            except TinkuyError as error:
                raise TinkuyError(f"{layout.table.name}, row {row.number}: {error}") from None
    if not entries:
        raise TinkuyError(f"{glossary} has no entries. Put one on each row, under {' and '.join(languages)}.")
    return entries


def _entries(layout: Layout, row: Row, languages: Sequence[str]) -> list[Entry]:
    if fault := layout.overflow(row):
        raise TinkuyError(f"{fault}.")
    first, second = (normalise(row.cell(layout.columns[language])) for language in languages)
    kind, into = (
        normalise("".join(map(row.cell, best_columns(layout.headings, heading)[:1]))) for heading in (_KIND, _ONLY_INTO)
    )
    if folded(kind) in _NAME:
        first, second = first or second, second or first
    check_entry(first, second)
    both = [Entry(languages[0], languages[1], first, second), Entry(languages[1], languages[0], second, first)]
    if chosen := [entry for entry in both if not into or same_language(into, entry.target_language)]:
        return chosen
    raise TinkuyError(f"'only into' is {into!r}. Write {' or '.join(languages)}, or leave it empty for both ways.")


def check_entry(source: str, target: str) -> None:
    if not source or not target:
        raise TinkuyError("a side is empty. Give its translation or, for a name to leave alone, the same text twice.")
    slots = SLOT.findall(source)
    if sorted(slots) != sorted(SLOT.findall(target)) or len(set(slots)) < len(slots) or len(slots) > 3:
        raise TinkuyError("each slot, such as <x>, must stand once on each side, and there may be three at most.")
    if not all(words_of(SLOT.sub(" ", side)) for side in (source, target)):
        raise TinkuyError("each side needs a word, besides any slot.")
    if max(len(tokenise(side)) for side in (source, target)) > MOST_WORDS:
        raise TinkuyError(f"it has more than {MOST_WORDS} words. A text this long belongs in the corpus.")
