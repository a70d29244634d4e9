"""Reading parallel corpora. Every row becomes a pair, or is set aside with its reason."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from tinkuy.corpus.columns import Layout, best_columns, named
from tinkuy.corpus.files import read_lines, sha256_of
from tinkuy.corpus.language_columns import sheet_layouts
from tinkuy.corpus.pairs import Corpus, Pair, SetAside, Source, SourceLike
from tinkuy.corpus.tables import is_table
from tinkuy.errors import TinkuyError
from tinkuy.text.languages import same_language
from tinkuy.text.letters import normalise

Sources = SourceLike | Iterable[SourceLike]

ABOVE_HEADER = "above the header"
_SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#N/A", "#ERROR!", "#¿NOMBRE?", "#¡REF!", "#¡VALOR!", "#N/D"}


def as_sources(sources: Sources) -> list[Source]:
    listed = [sources] if isinstance(sources, str | PathLike | Source) else sources
    return [source if isinstance(source, Source) else Source(source) for source in listed]


def read_corpus(sources: Sources, source_language: str, target_language: str) -> Corpus:
    if not source_language.strip() or not target_language.strip() or source_language == target_language:
        raise TinkuyError(f"Give two different language codes, not {source_language!r} and {target_language!r}.")
    corpus = Corpus((source_language, target_language))
    for source in as_sources(sources):
        if files := _aligned_files(source, corpus.languages):
            _add_aligned(corpus, source, *files)
        else:
            _add_tables(corpus, source)
        corpus.hashes |= {str(path): sha256_of(path) for path in files or [Path(source.path)]}
    return corpus


def _aligned_files(source: Source, languages: Sequence[str]) -> tuple[Path, Path] | None:
    path = Path(source.path)
    if source.target_path is not None:
        return path, Path(source.target_path)
    if path.is_file() and path.suffix[1:] in languages:
        raise TinkuyError(f"{path} holds one language. Name the prefix of both files: {path.with_suffix('')}")
    if path.is_file() or (is_table(path) and not path.exists()):
        return None
    first, second = (_file_with_prefix(path, language) for language in languages)
    return first, second


def _file_with_prefix(prefix: Path, language: str) -> Path:
    exact = Path(f"{prefix}.{language}")
    if exact.is_file():
        return exact
    siblings = sorted(path for path in prefix.parent.glob("*.*") if path.name.startswith(f"{prefix.name}."))
    for path in siblings:
        if same_language(path.name[len(prefix.name) + 1 :].removesuffix(".txt"), language):
            return path
    hint = f" Beside it are {', '.join(path.name for path in siblings[:6])}." if siblings else ""
    raise TinkuyError(
        f"{prefix} is not a file, and {exact} does not exist.{hint} Check the name and the language codes, "
        "or name both files with --pair."
    )


def _add_aligned(corpus: Corpus, source: Source, source_file: Path, target_file: Path) -> None:
    sources, targets = read_lines(source_file), read_lines(target_file)
    longer = max(sources, targets, key=len)
    # Blank lines after the end of the other file cannot have moved anything.
    if any(line.strip() for line in longer[min(len(sources), len(targets)) :]):
        raise TinkuyError(
            f"{source_file} has {len(sources)} lines but {target_file} has {len(targets)}. Line N of one must "
            "translate line N of the other: look for a missing, split or stray blank line."
        )
    name = str(source_file if source.target_path is not None else source.path)
    for row, (first, second) in enumerate(zip(sources, targets, strict=False), 1):
        _add(corpus, Pair(normalise(first), normalise(second), name, row, source.machine_made))


def _add_tables(corpus: Corpus, source: Source) -> None:
    layouts, other_sheets = sheet_layouts(source.path, corpus.languages, source.columns)
    for layout in layouts:
        _add_rows(corpus, source, layout)
    for table in other_sheets:
        reason = f"this sheet has no columns headed {' and '.join(corpus.languages)}"
        corpus.set_aside += [SetAside(table.name, row.number, reason) for row in table.rows if not row.is_blank()]


def _add_rows(corpus: Corpus, source: Source, layout: Layout) -> None:
    name = layout.table.name
    first, second = (layout.columns[language] for language in corpus.languages)
    if not layout.headings and not source.columns:
        taken = f"column {first + 1} as {corpus.languages[0]} and column {second + 1} as {corpus.languages[1]}"
        corpus.notes.append(f"{name} has no header: reading {taken}. If that is wrong, use --columns.")
    group = _group_column(layout, source.group) if source.group else None
    titles = layout.table.rows[: max(layout.first - 1, 0)]
    corpus.set_aside += [SetAside(name, row.number, ABOVE_HEADER) for row in titles if not row.is_blank()]
    for row in layout.rows:
        texts = normalise(row.cell(first)), normalise(row.cell(second))
        label = "" if group is None else normalise(row.cell(group)).casefold()
        fault = "the header again" if row.cells == layout.headings else layout.overflow(row)
        _add(corpus, Pair(*texts, name, row.number, source.machine_made, label), fault)


def _group_column(layout: Layout, choice: str) -> int:
    if choice.isdecimal() and 0 < int(choice) <= layout.width:
        return int(choice) - 1
    if columns := best_columns(layout.headings, named(choice)):
        return columns[0]
    raise TinkuyError(f"{layout.table.name} has no column {choice!r} to group by. Give its heading or its number.")


def _add(corpus: Corpus, pair: Pair, fault: str | None = None) -> None:
    if not pair.source and not pair.target:
        fault = "empty"
    elif not fault and not (pair.source and pair.target):
        fault = f"no {corpus.languages[bool(pair.source)]} text"
    elif pair.source in _SPREADSHEET_ERRORS or pair.target in _SPREADSHEET_ERRORS:
        fault = "a spreadsheet error stands in place of the text; format the cell as text and type it again"
    if fault:
        corpus.set_aside.append(SetAside(pair.file, pair.row, fault, pair.source, pair.target))
    else:
        corpus.pairs.append(pair)
