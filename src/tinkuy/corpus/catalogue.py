"""Public data and its terms of use, pinned by commit and SHA-256, and kept as OWNER/REPOSITORY/PATH in one folder."""

import csv
import os
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import pooch

from tinkuy.errors import TinkuyError, argument
from tinkuy.files.paths import sha256_of
from tinkuy.progress import Done, Progress, job, quiet

HOST = "https://raw.githubusercontent.com"


def packaged_table(package: str, name: str) -> list[dict[str, str]]:
    """The rows of a TSV file that ships with tinkuy."""
    return list(csv.DictReader((files(package) / name).read_text("utf-8").splitlines(), delimiter="\t"))


@cache
def entries() -> dict[str, dict[str, str]]:
    return {f"{row['repository']}/{row['path']}": row for row in packaged_table("tinkuy.corpus", "catalogue.tsv")}


def data_folder() -> Path:
    return Path(os.environ.get("TINKUY_DATA") or pooch.os_cache("tinkuy"))


@dataclass
class _Meter:
    """What pooch takes for a progress bar."""

    done: Done
    total: int = 0
    received: int = 0

    def update(self, size: int) -> None:
        self.received += size
        self.done(self.received / self.total if self.total else 0)

    def reset(self) -> None: ...

    def close(self) -> None: ...


def fetch(name: str, download: bool = False, progress: Progress = quiet) -> Path:
    """The local path of a catalogued file. Nothing is downloaded or written unless `download` is set."""
    entry, path = entries()[name], data_folder() / name
    if path.is_file() and sha256_of(path) == entry["sha256"]:
        return path
    if not download:
        state = "differs from the published file" if path.exists() else "is not here"
        raise TinkuyError(
            f"{path} {state}. Add {argument('download', True)} to fetch it, or set TINKUY_DATA to a folder that has it."
        )
    url = f"{HOST}/{entry['repository']}/{entry['commit']}/{quote(entry['path'])}"
    progress(f"Downloading {url}")
    pooch.get_logger().setLevel("WARNING")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with job("Downloading") as done:
            downloader = pooch.HTTPDownloader(progressbar=_Meter(done))
            return Path(pooch.retrieve(url, f"sha256:{entry['sha256']}", path.name, path.parent, downloader=downloader))
    except ValueError:
        raise TinkuyError(f"{url} did not arrive as published, and was discarded. Try again.") from None
    except OSError as error:
        raise TinkuyError(f"Cannot download {url} ({error}). Check the connection and try again.") from None
