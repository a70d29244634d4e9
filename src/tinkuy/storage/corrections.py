"""Corrections, glossary terms and suggestions. Undoing one keeps its row, so that it can be restored."""

import secrets
import sqlite3
from dataclasses import dataclass
from typing import Literal

import regex

from tinkuy.errors import TinkuyError
from tinkuy.storage.store import Store, enrol, put_setting
from tinkuy.text.letters import normalise, plain

State = Literal["active", "suggested", "undone"]
Kind = Literal["sentence", "term"]  # A term also applies inside longer sentences.

SLOT = regex.compile(r"(<\w+>)")  # as in the pattern `ẹ kú <x>`
_COLUMNS = "id, source_language, target_language, source, target, kind, state, person, terms, time"


@dataclass(frozen=True)
class Correction:
    id: int
    source_language: str
    target_language: str
    source: str
    target: str
    kind: Kind
    state: State
    person: str
    terms: str  # of use, as they stood when it was given
    time: str

    @property
    def is_pair(self) -> bool:
        """Whether it is a translation as it stands, and not a pattern."""
        return self.kind == "sentence" or not SLOT.search(self.source)

    def in_order(self, languages: tuple[str, str]) -> tuple[str, str]:
        return (self.source, self.target) if self.source_language == languages[0] else (self.target, self.source)


def add_correction(
    store: Store, direction: tuple[str, str], source: str, target: str, person: str, kind: Kind, state: State
) -> Correction:
    source, target = normalise(source), normalise(target)
    if not source or not target:
        raise TinkuyError("A correction needs both the text and its translation.")
    with store.writing() as database:
        (number,) = database.execute(
            "INSERT INTO corrections (source_language, target_language, source, target, kind, state, person, terms) "
            "VALUES (?, ?, ?, ?, ?, 'suggested', ?, ifnull((SELECT value FROM settings WHERE name = 'terms'), '')) "
            "RETURNING id",
            [*direction, source, target, kind, enrol(database, person)],
        ).fetchone()
        return _put_state(database, number, state)


def set_state(store: Store, number: int, state: State) -> Correction:
    """Approve a suggestion or restore a correction with "active"; reject or undo one with "undone"."""
    with store.writing() as database:
        if not (
            0 < number < 1 << 62 and database.execute("SELECT 1 FROM corrections WHERE id = ?", [number]).fetchone()
        ):
            raise TinkuyError(f"There is no correction {number}. `tinkuy review corrections` lists them.")
        return _put_state(database, number, state)


def _put_state(database: sqlite3.Connection, number: int, state: State) -> Correction:
    if state != "suggested":
        database.execute(
            "UPDATE corrections SET state = ?, turn = (SELECT max(turn) + 1 FROM corrections) WHERE id = ?",
            [state, number],
        )
        mark_changed(database)
    return Correction(*database.execute(f"SELECT {_COLUMNS} FROM corrections WHERE id = ?", [number]).fetchone())


def mark_changed(database: sqlite3.Connection) -> None:
    """Tell every open translator to read the corrections again."""
    put_setting(database, "revision", secrets.token_hex(8))


def all_corrections(store: Store) -> list[Correction]:
    """Suggestions first, and then the latest first."""
    with store.reading() as database:
        rows = database.execute(f"SELECT {_COLUMNS} FROM corrections ORDER BY state != 'suggested', id DESC")
        return [Correction(*row) for row in rows]


def corrections_in_force(store: Store) -> list[Correction]:
    """For each text, the correction that was last given or approved. The latest comes first."""
    latest: dict[tuple[str, ...], Correction] = {}
    with store.reading() as database:
        for row in database.execute(f"SELECT {_COLUMNS} FROM corrections WHERE state = 'active' ORDER BY turn DESC"):
            each = Correction(*row)
            latest.setdefault((each.source_language, each.target_language, each.kind, plain(each.source)), each)
    return list(latest.values())
