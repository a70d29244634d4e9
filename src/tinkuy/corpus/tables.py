"""Spreadsheets, delimited text, JSON Lines and TMX, all read as numbered rows of text cells."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tinkuy.corpus.delimited import parse_delimited
from tinkuy.corpus.files import AnyPath, existing_file, read_lines, read_text
from tinkuy.corpus.tmx import translation_units
from tinkuy.errors import TinkuyError


class Row(NamedTuple):
    number: int  # as the user's spreadsheet or editor shows it
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def is_blank(self) -> bool:
        return not any(cell.strip() for cell in self.cells)


@dataclass
class Table:
    path: Path
    rows: list[Row]
    sheet: str | None = None
    keys: list[str] | None = None  # the column names, in formats that keep them apart from the rows
    delimiter: str | None = None

    @property
    def name(self) -> str:
        return f"{self.path} (sheet {self.sheet})" if self.sheet else str(self.path)


def is_table(path: AnyPath) -> bool:
    return Path(path).suffix.lower() in _READERS


def read_tables(path: AnyPath) -> list[Table]:
    """One table, or one for each sheet that is not empty. An unknown extension is read as delimited text."""
    path = existing_file(path)
    tables = _READERS.get(path.suffix.lower(), _read_delimited)(path)
    if tables := [table for table in tables if not all(row.is_blank() for row in table.rows)]:
        return tables
    raise TinkuyError(f"{path} has no rows. Check that it is the right file and that it was saved.")


def _read_delimited(path: Path) -> list[Table]:
    delimiter, records = parse_delimited(read_text(path), path)
    return [Table(path, [Row(number, cells) for number, cells in enumerate(records, 1)], delimiter=delimiter)]


def _read_workbook(path: Path) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in book.sheet_names
            }
    except (CalamineError, OSError) as error:
        raise TinkuyError(
            f"{path} cannot be opened as a spreadsheet ({error}). Open it and save it again, without a password."
        ) from None
    return [
        Table(path, [Row(number, [_as_text(cell) for cell in cells]) for number, cells in enumerate(rows, 1)], name)
        for name, rows in sheets.items()
    ]


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _read_json_lines(path: Path) -> list[Table]:
    records, lines = [], read_lines(path)
    if lines and lines[0].lstrip().startswith("["):  # one array of objects, which are then counted as its lines
        with suppress(ValueError, RecursionError):
            lines = list(map(json.dumps, json.loads("\n".join(lines))))
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line.strip() else {}
            fields = dict(_leaves(record))
            "".join(fields.values()).encode()  # An escape may spell half of a surrogate pair.
        except (ValueError, AttributeError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "not an object of texts"
            raise TinkuyError(
                f'{path}, line {number}: {cause}. Write one JSON object on each line, as in {{"es": "…", "quy": "…"}}.'
            ) from None
        records.append(fields)
    return [_keyed_table(path, records)]


def _leaves(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Flatten nested objects, such as Hugging Face's `{"translation": {"es": ...}}`."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}" if inner in record else inner, text) for inner, text in _leaves(value))
        else:
            yield key, _as_text(value)


def _read_tmx(path: Path) -> list[Table]:
    return [_keyed_table(path, list(translation_units(path)))]


def _keyed_table(path: Path, records: list[dict[str, str]]) -> Table:
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = [Row(number, [record.get(key, "") for key in keys]) for number, record in enumerate(records, 1)]
    return Table(path, rows, keys=keys)


_READERS: dict[str, Callable[[Path], list[Table]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), _read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _read_workbook),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _read_json_lines),
    ".tmx": _read_tmx,
}
