"""Bytes to lines, and writes that leave no half file. Every text file that tinkuy reads comes through here."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from tinkuy.errors import TinkuyError

AnyPath = str | os.PathLike[str]

# Guessing an encoding takes the whole file, so a larger one is streamed as UTF-8.
_LARGEST_GUESSED = 16 << 20


def as_paths(paths: AnyPath | Iterable[AnyPath]) -> list[AnyPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def existing_file(path: AnyPath) -> Path:
    path = Path(path)
    if path.is_dir():
        raise TinkuyError(f"{path} is a folder. Name a file inside it.")
    if not path.exists():
        raise TinkuyError(f"{path} does not exist. Check the name and the folder.")
    return path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(path: AnyPath) -> str:
    """The file's text with `\\n` line ends, whether it was saved as UTF-8, UTF-16 or Windows-1252."""
    import ftfy  # slow to import, and not needed to translate standard input

    try:
        text = ftfy.guess_bytes(existing_file(path).read_bytes())[0].removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise TinkuyError(f"{path} is damaged at byte {error.start}. Save it again as UTF-8.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TinkuyError(
            f"{path}, line {line}: this is not plain text, or is UTF-16 without a byte-order mark. Save it as UTF-8."
        )
    # A stray carriage return inside a line must not split it, or parallel files fall out of step.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def read_lines(path: AnyPath) -> list[str]:
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []


def stream_lines(path: AnyPath) -> Iterator[list[str]]:
    """The file's lines, a block at a time, in bounded memory."""
    path = existing_file(path)
    if path.stat().st_size <= _LARGEST_GUESSED:
        lines = read_lines(path)
        yield from (lines[start : start + 4000] for start in range(0, len(lines), 4000))
    else:
        with path.open("rb") as file:
            yield from arriving_lines(file, str(path))


def arriving_lines(stream: BufferedIOBase, name: str) -> Iterator[list[str]]:
    """UTF-8 lines as soon as they arrive, so that a person or a program can wait for each answer."""
    done = 0
    while block := stream.read1(1 << 18):
        block += b"" if block.endswith(b"\n") else stream.readline()
        try:
            lines = block.decode().removesuffix("\n").split("\n")
        except UnicodeDecodeError as error:
            line = done + block.count(b"\n", 0, error.start) + 1
            raise TinkuyError(
                f"{name}, line {line}: this is not UTF-8. Save the text as UTF-8, or name it as a file of under "
                f"{_LARGEST_GUESSED >> 20} MB, which may also be UTF-16 or Windows-1252."
            ) from None
        done += len(lines)
        yield lines


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only once it is whole."""
    path = Path(path)
    if path.is_dir():
        raise TinkuyError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        temporary.touch()
        if path.exists():
            shutil.copymode(path, temporary)
        yield temporary
        flush_to_disk(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def refuse_overwrite(output: AnyPath | None, inputs: Iterable[AnyPath]) -> None:
    if (
        output
        and Path(output).is_file()
        and any(Path(path).is_file() and Path(output).samefile(path) for path in inputs)
    ):
        raise TinkuyError(f"{output} is also an input, and writing it would lose that text. Choose another name.")
