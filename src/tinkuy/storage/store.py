"""Speakers' work, in one SQLite file beside the model folder, so that retraining keeps it."""

import hashlib
import json
import sqlite3
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from threading import Event
from typing import TypeVar

from msgspec import ValidationError

from tinkuy.errors import TinkuyError
from tinkuy.files.atomic import replacing
from tinkuy.files.paths import AnyPath
from tinkuy.files.text import read_bytes
from tinkuy.progress import warn
from tinkuy.storage import schema
from tinkuy.storage.folder import MANIFEST, is_model, open_model
from tinkuy.storage.refusals import Refusal, StoreError
from tinkuy.text.letters import normalise

SUFFIX = ".speakers.sqlite"
POINTER = "store.id"  # in a model's folder: the identity of its store, by which it finds the store after a rename
_LONGEST_NAME = 80

Result = TypeVar("Result")


@dataclass(frozen=True)
class Store:
    """The SQLite file. Each use has its own connection, so threads and processes may share it. Writing creates it."""

    path: Path
    model: Path | None = field(default=None, compare=False)  # the folder that it was reached through
    # Set after the integrity check, which reads the whole file and so runs only once.
    _checked: Event = field(default_factory=Event, compare=False, repr=False)

    @classmethod
    def beside(cls, model: AnyPath) -> "Store":
        """The store that has the model's name or, after a rename, the one in that folder that the model knows."""
        folder = Path(model).resolve()
        named = cls(folder.with_name(folder.name + SUFFIX), folder)
        found = None if named.exists() else cls.with_identity(_identity_known_to(folder), folder)
        return found or named

    @classmethod
    def with_identity(cls, identity: str, model: Path) -> "Store | None":
        """That store, if it is beside the model."""
        folder = model.resolve()
        if not identity or is_model(folder.parent):  # No checksum would cover a store inside another model.
            return None
        return next((cls(each.path, folder) for each in stores_in([folder.parent]) if each.identity == identity), None)

    @classmethod
    def at(cls, place: "AnyPath | Store", may_be_new: bool = False) -> "Store":
        """Open a model's store, or a `.sqlite` file that belongs to no model."""
        if isinstance(place, Store):
            return place
        if Path(place).suffix == ".sqlite":
            if not (may_be_new or Path(place).is_file()):
                raise TinkuyError(f"{place} does not exist. Check the name, or start a job in it with `tinkuy review`.")
            return cls(Path(place).resolve())
        store = cls.beside(place)
        if not (is_model(place) or store.exists()):
            raise TinkuyError(
                f"{place} is not a model. Name a model's folder, or a file ending in .sqlite for the work."
            )
        if store.is_missing():
            if not may_be_new:
                raise StoreError("store", store.describe_missing())
            warn(f"{store.describe_missing()} New work will start a new store.")
        return store

    def exists(self) -> bool:
        return self.path.is_file()

    def is_missing(self) -> bool:
        """Whether its model once had a store, which is not here."""
        return bool(self.model and not self.exists() and _identity_known_to(self.model))

    def describe_missing(self) -> str:
        return (
            f"The store of speakers' work for {self.model} is missing. If the model was moved or copied, "
            f"put the file ending in {SUFFIX} beside it."
        )

    @property
    def identity(self) -> str:
        return self.setting("identity") if self.exists() else ""

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected(self.path if self.exists() else ":memory:") as database:
            database.executescript("PRAGMA temp_store = MEMORY; BEGIN")
            if version := self._format(database):
                if version < schema.FORMAT:
                    schema.migrate_in_memory(database)
                yield database
            else:
                with self._connected(":memory:") as empty:
                    schema.create(empty)
                    yield empty

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. It is committed to disk when the block ends, and rolled back if the block fails."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.model and not self.exists():
            with suppress(OSError):  # A private model gets a private store.
                self.path.touch(_mode_of(self.model))
        with self._connected(self.path) as database:
            # With secure_delete, withdrawn text is overwritten in the file.
            database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
            database.execute("PRAGMA fullfsync = ON")  # On macOS, fsync alone leaves the data in the disk's cache.
            database.execute("BEGIN IMMEDIATE")
            if not (version := self._format(database)):
                schema.create(database)
            elif version < schema.FORMAT:
                schema.migrate(database)
            yield database
            identity = get_setting(database, "identity")
            database.execute("COMMIT")
        if self.model and is_model(self.model) and _pointer_in(self.model) != identity:
            # The work is saved even if the model's folder is read-only.
            with suppress(OSError, TinkuyError), replacing(self.model / POINTER) as temporary:
                temporary.write_text(identity, "utf-8")
                temporary.chmod(_mode_of(self.model))

    def compact(self) -> None:
        """Write the file afresh, with no free pages that could hold what another program deleted."""
        with self._connected(self.path) as database:
            database.executescript("PRAGMA temp_store = MEMORY; VACUUM")

    def setting(self, name: str) -> str:
        """A setting, or "". `identity` is the store's random id, and `terms` apply to new corrections."""
        with self.reading() as database:
            return get_setting(database, name)

    def record_use(self, path: AnyPath, people: Iterable[str]) -> None:
        with self.writing() as database:
            record_use(database, path, people)

    def files_made(self, person: str | None = None) -> set[Path]:
        """The models, exports and sheets that hold anyone's work, or this person's.

        Each is given where it was recorded, and where it is now if it has been moved or copied along with the store.
        """
        with self.reading() as database:
            recorded = recorded_uses(database, person)
        return {*recorded, *(moved for path in recorded for moved in _moved_with(self.path, path))}

    @contextmanager
    def _connected(self, file: Path | str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(file, timeout=30, isolation_level=None)) as database:
                yield database
        except (sqlite3.DatabaseError, UnicodeDecodeError, json.JSONDecodeError, ValidationError) as error:
            raise StoreError(
                "store",
                f"Cannot use {self.path}: {error}. Check that the disk has room and can be written to, "
                "or put back a copy of the file.",
            ) from None

    def _format(self, database: sqlite3.Connection) -> int:
        """The format of a file that can be used, or 0 if it is new."""
        application, version, changes = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "schema_version")
        )
        if changes and application != schema.APPLICATION:
            raise StoreError("store", f"{self.path} is another program's database. Move it, or choose another name.")
        if version > schema.FORMAT:
            raise StoreError(
                "store", f"{self.path} has format {version}, newer than this tinkuy reads. Upgrade tinkuy."
            )
        if changes and not self._checked.is_set():
            schema.check_integrity(database, version, self.path.stat().st_size)
            self._checked.set()
        return version if changes else 0


def stores_in(folders: Iterable[Path]) -> Iterator[Store]:
    """The usable stores in these folders."""
    for path in sorted({path.resolve() for folder in folders for path in folder.glob("*.sqlite")}):
        with suppress(StoreError):
            if (store := Store(path)).identity:
                yield store


def _moved_with(store: Path, recorded: Path) -> Iterator[Path]:
    """What has the end of a recorded path for its own, in the store's folder or in a folder beside that."""
    parts = PureWindowsPath(recorded).parts  # It splits the paths of any system.
    for length in range(1, len(parts)):
        for folder in store.parents[: min(length, 2)]:
            with suppress(OSError):
                if (path := folder.joinpath(*parts[-length:])).exists():
                    yield path


def _identity_known_to(model: Path) -> str:
    with suppress(TinkuyError):
        return _pointer_in(model) or open_model(model).manifest.get("corrections", {}).get("store", "")
    return ""


def _mode_of(model: Path) -> int:
    return stat.S_IMODE((model / MANIFEST).stat().st_mode) | stat.S_IWUSR


def _pointer_in(model: Path) -> str:
    return read_bytes(model / POINTER).decode("ascii", "replace").strip() if (model / POINTER).is_file() else ""


def get_setting(database: sqlite3.Connection, name: str) -> str:
    row = database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return str(row[0]) if row else ""


def put_setting(database: sqlite3.Connection, name: str, value: str) -> None:
    database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, value])


def record_use(database: sqlite3.Connection, path: AnyPath, people: Iterable[str]) -> None:
    """Remember a model, export or sheet that holds these people's work, in case it is taken back."""
    place = str(Path(path).resolve()).encode("utf-8", "replace").decode()
    rows = [(place, person) for person in people]
    database.executemany("INSERT OR IGNORE INTO uses SELECT ?, name FROM people WHERE name = ?", rows)


def recorded_uses(database: sqlite3.Connection, person: str | None = None) -> list[Path]:
    rows = database.execute("SELECT DISTINCT path FROM uses WHERE person = ifnull(?, person) ORDER BY path", [person])
    return [Path(path) for (path,) in rows]


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def name_digest(database: sqlite3.Connection, person: str) -> str:
    """All that the store keeps of the name of someone who has withdrawn."""
    return digest_of(get_setting(database, "identity"), person.casefold())


def once(
    database: sqlite3.Connection, key: str | None, person: str, request: object, write: Callable[[], Result]
) -> Result:
    """Run `write`, or give its earlier result if the same `request` has come under this idempotency key before.

    The record is deleted with the work of `person`. The request and the result must suit JSON.
    """
    if not key:
        return write()
    digest = digest_of(key, person, request)
    if row := database.execute("SELECT result FROM requests WHERE digest = ?", [digest]).fetchone():
        return json.loads(row[0])
    result = write()
    database.execute("INSERT INTO requests VALUES (?, ?, ?)", [digest, person, json.dumps(result)])
    return result


def known_as(database: sqlite3.Connection, name: str) -> str:
    """The stored spelling of a person's name, matched whatever its case and spacing. A new name is returned as is."""
    name = normalise(name).replace(";", ",")  # Exports put semicolons between names.
    if not 0 < len(name) <= _LONGEST_NAME:
        raise Refusal("name", most=_LONGEST_NAME)
    row = database.execute("SELECT name FROM people WHERE folded = ?", [name.casefold()]).fetchone()
    return row[0] if row else name


def enrol(database: sqlite3.Connection, name: str) -> str:
    """Add the person if they are new, and return the stored spelling of their name."""
    name = known_as(database, name)
    database.execute("INSERT OR IGNORE INTO people VALUES (?, ?)", [name, name.casefold()])
    return name
