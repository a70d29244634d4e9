"""A model is a folder with a manifest. It is written beside its place and renamed into it."""

import json
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tinkuy import __version__
from tinkuy.corpus.files import AnyPath, flush_to_disk, sha256_of
from tinkuy.errors import TinkuyError

FORMAT = 1
MANIFEST = "tinkuy.json"


@dataclass(frozen=True)
class ModelFolder:
    """A model opened for reading. Files are handed out only after their checksums match."""

    path: Path
    manifest: dict[str, Any]

    def file(self, name: str) -> Path:
        path = self.path / name
        inside = path.resolve().is_relative_to(self.path.resolve())
        if not (inside and path.is_file() and sha256_of(path) == self.manifest["files"].get(name)):
            raise self.damaged(f"{name} is missing or has changed")
        return path

    def folder(self, name: str) -> Path:
        """For libraries that read a folder by themselves."""
        for file in self.manifest["files"]:
            if file.startswith(f"{name}/"):
                self.file(file)
        return self.path / name

    def json(self, name: str) -> Any:
        return json.loads(self.file(name).read_bytes())

    def damaged(self, cause: str) -> TinkuyError:
        return TinkuyError(f"The model {self.path} is damaged: {cause}. Copy it again, or train it again.")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report content of the wrong shape as damage."""
        try:
            yield
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            raise self.damaged(f"its content is not as expected ({error!r})") from None


def is_model(path: AnyPath) -> bool:
    return (Path(path) / MANIFEST).is_file()


def open_model(path: AnyPath, kind: str | None = None) -> ModelFolder:
    path = Path(path)
    _finish_interrupted_swap(path)
    if not is_model(path):
        cause = f"has no {MANIFEST}" if path.exists() else "does not exist"
        raise TinkuyError(f"{path} is not a model: it {cause}. Name the folder that training wrote with -o.")
    with ModelFolder(path, {}).reading():
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise TinkuyError(f"{path} has format {manifest['format']}, newer than this tinkuy reads. Upgrade tinkuy.")
        if kind and manifest["kind"] != kind:
            raise TinkuyError(f"{path} is a model of kind {manifest['kind']!r}, and this needs one of kind {kind!r}.")
        manifest["files"] = dict(manifest["files"])
    return ModelFolder(path, manifest)


def info(model: AnyPath) -> dict[str, Any]:
    """What a model says of itself: languages, data, terms and scores."""
    return open_model(model).manifest


def check_destination(path: AnyPath) -> None:
    """Refuse a place that a model may not take. Call this before the long work."""
    path = Path(path)
    _finish_interrupted_swap(path)
    if path.exists() and not (is_model(path) or (path.is_dir() and not any(path.iterdir()))):
        raise TinkuyError(f"{path} exists and is not a model, so it will not be replaced. Choose another name for -o.")
    if Path.cwd().is_relative_to(path.resolve()):
        raise TinkuyError(f"The model cannot replace the folder that you are in. Name a new one, as in -o {path}/model")
    _new_draft(path.resolve()).rmdir()


@contextmanager
def writing_model(path: AnyPath, manifest: dict[str, Any]) -> Iterator[Path]:
    """Yield an empty folder to fill. It becomes `path`, with `manifest` as it then stands, only on success."""
    check_destination(path)
    path = Path(path).resolve()
    draft = _new_draft(path)
    try:
        yield draft
        files = sorted(file for file in draft.rglob("*") if file.is_file())
        hashes = {file.relative_to(draft).as_posix(): sha256_of(file) for file in files}
        write_json(draft / MANIFEST, {"format": FORMAT, "tinkuy": __version__, **manifest, "files": hashes}, indent=1)
        for file in [*files, draft / MANIFEST]:
            flush_to_disk(file)
        _swap(draft, path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_json(path: Path, content: object, indent: int | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(json.dumps(content, ensure_ascii=False, indent=indent).encode("utf-8", "backslashreplace"))


def _new_draft(path: Path) -> Path:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    draft.mkdir(parents=True)
    return draft


def _previous(path: Path) -> Path:
    path = path.resolve()
    return path.parent / f".{path.name}.previous"


def _swap(draft: Path, path: Path) -> None:
    previous = _previous(path)
    shutil.rmtree(previous, ignore_errors=True)
    try:
        if path.exists():
            _keep_users_files(path, draft)
            path.rename(previous)
        draft.rename(path)
    finally:
        _finish_interrupted_swap(path)
    shutil.rmtree(previous, ignore_errors=True)


def _finish_interrupted_swap(path: Path) -> None:
    """A folder cannot be renamed over another, so a kill between the two renames leaves only the old one aside."""
    for attempt in range(10):  # A trainer that is still alive finishes the swap itself.
        if path.exists() or not _previous(path).is_dir():
            return
        time.sleep(0.01 * attempt)
    _previous(path).rename(path)


def _keep_users_files(old: Path, new: Path) -> None:
    """Whatever the user put in the old model's folder moves to the new one."""
    try:
        owned = set(json.loads((old / MANIFEST).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        owned = set()
    for file in old.rglob("*"):
        name = file.relative_to(old)
        if (file.is_file() or file.is_symlink()) and name.as_posix() not in owned and not (new / name).exists():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, new / name, follow_symlinks=False)
