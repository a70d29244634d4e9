"""The AmericasNLP shared task's data: what each language may be trained on, and its dev and test sets."""

from dataclasses import dataclass

from tinkuy.corpus.catalogue import entries, fetch, packaged_table
from tinkuy.corpus.pairs import Source
from tinkuy.errors import TinkuyError
from tinkuy.progress import Progress, quiet

TESTED = ("aym", "bzd", "cni", "gn", "hch", "nah", "oto", "quy", "shp", "tar")
LANGUAGES = (*TESTED, "ctp")  # Chatino's test references are not public.

_DATA_2025 = "AmericasNLP/americasnlp2025/ST1_MachineTranslation/"
_TEST = "AmericasNLP/americasnlp2021/test_data/test"


@dataclass
class Task:
    """Sources are read as Spanish, then the other language."""

    train: list[Source]
    mono: list[str]
    dev: Source
    test: Source | None


def task(language: str, more: bool = True, download: bool = False, progress: Progress = quiet) -> Task:
    """A language's files: the `base` set, and with `more` also the further sources and monolingual text."""
    if language not in LANGUAGES:
        raise TinkuyError(f"AmericasNLP has no language {language!r}. Choose from {', '.join(LANGUAGES)}.")

    def local(name: str) -> str:
        return str(fetch(name, download, progress))

    train, mono = [], []
    for row in packaged_table("tinkuy.experiments", "americasnlp.tsv"):
        if row["language"] != language or (row["set"] == "more" and not more):
            continue
        if row["kind"] == "monolingual":
            mono.append(local(row["other_file"]))
        elif row["other_file"]:
            train.append(Source(local(row["spanish_file"]), local(row["other_file"]), row["kind"] == "synthetic"))
        else:
            train.append(Source(local(row["spanish_file"]), columns=("2", "3")))
    dev = next(name for name in entries() if name.startswith(_DATA_2025) and name.endswith(f"/dev.{language}"))
    test = Source(local(f"{_TEST}.es"), local(f"{_TEST}.{language}")) if language in TESTED else None
    return Task(train, mono, Source(local(dev.removesuffix(language) + "es"), local(dev)), test)
