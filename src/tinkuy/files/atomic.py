"""Atomic writes. An output is written as `.NAME.*.partial` in its destination's folder, and renamed when complete.

The writer holds a file lock, which the system frees if the process dies. The next writer deletes unlocked leftovers.
"""

import glob
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tinkuy.errors import TinkuyError
from tinkuy.files.paths import AnyPath

ON_WINDOWS = os.name == "nt"
# Windows takes these for devices, with any extension. `con` is also the code of Cofán.
DEVICE_NAME = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\..*)?", re.IGNORECASE)


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """Yield a temporary path to write to. It replaces `path` only if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise TinkuyError(f"{path} is a folder. Name a file to write.")
    place = place_of(path)
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        yield path
        return
    with partial_beside(place) as partial:
        partial.touch()
        if place.exists():
            shutil.copymode(place, partial)
        yield partial
        flush_to_disk(partial)
        put_in_place(partial, place)


def place_of(path: Path) -> Path:
    """Resolve symbolic links, so that writing replaces a link's target and keeps the link."""
    if ON_WINDOWS and DEVICE_NAME.fullmatch(path.name):
        raise TinkuyError(f"Windows keeps the name {path.name} for a device. Choose another, such as my-{path.name}.")
    return Path(os.path.realpath(path))


@contextmanager
def partial_beside(place: Path) -> Iterator[Path]:
    """Yield a locked temporary name for a file or folder beside `place`, and delete what is left under it."""
    from filelock import FileLock

    lock = place.with_name(f".{place.name}.{secrets.token_hex(4)}.lock")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        for other in place.parent.glob(f".{glob.escape(place.name)}.{'[0-9a-f]' * 8}.lock"):
            with suppress(OSError):  # Its writer is alive, or is another user.
                with FileLock(other, blocking=False):
                    _delete(other.with_suffix(".partial"))
                other.unlink()
        with FileLock(lock):
            try:
                yield lock.with_suffix(".partial")
            finally:
                _delete(lock.with_suffix(".partial"))
    except OSError as error:
        if isinstance(error, BrokenPipeError) or lock.stem not in str(error.filename or lock):
            raise
        raise TinkuyError(
            f"Cannot write {place}: {error.strerror or error}. Nothing was replaced. "
            "Check that the disk has room, and that you may write there."
        ) from None
    finally:
        with suppress(OSError):
            lock.unlink()


def put_in_place(partial: Path, place: Path, replace: Callable[[Path, Path], object] = os.replace) -> None:
    """Rename `partial` to `place`. Windows cannot replace an open file, so then save under a new name and raise."""
    try:
        replace(partial, place)
    except PermissionError:
        spare = partial.rename(place.with_stem(f"{place.stem}-{secrets.token_hex(2)}"))
        raise TinkuyError(
            f"{place} cannot be replaced, as when another program has it open. The new one is {spare}."
        ) from None


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _delete(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
