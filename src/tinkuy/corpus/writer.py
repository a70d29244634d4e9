"""Writing tables in which text stays text."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tinkuy.corpus.files import AnyPath, replacing
from tinkuy.errors import TinkuyError

_FORMULA = re.compile(r"(?![-+]?[\d.,]+$)[-=+@]")
_WRITABLE = (".csv", ".tsv", ".xlsx", ".jsonl")


def check_table_path(path: AnyPath) -> None:
    if Path(path).suffix.lower() not in _WRITABLE:
        raise TinkuyError(f"Cannot write a table as {path}. End its name in one of {', '.join(_WRITABLE)}.")


def write_table(path: AnyPath, rows: Iterable[Sequence[object]], delimiter: str | None = None) -> None:
    """Write CSV, TSV, XLSX or JSON Lines, by the extension. JSON Lines takes its keys from the first row."""
    check_table_path(path)
    suffix = Path(path).suffix.lower()
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            _write_workbook(temporary, rows)
        elif suffix == ".jsonl":
            keys, *records = rows
            lines = (json.dumps(dict(zip(keys, cells, strict=False)), ensure_ascii=False) + "\n" for cells in records)
            temporary.write_text("".join(lines), "utf-8")
        else:
            # Excel reads CSV as UTF-8 only after a byte-order mark.
            with temporary.open("w", encoding="utf-8-sig" if suffix == ".csv" else "utf-8", newline="") as file:
                separator = "\t" if suffix == ".tsv" else delimiter or ","
                writer = csv.writer(file, delimiter=separator, lineterminator="\n")
                writer.writerows([_inert(str(cell)) for cell in cells] for cells in rows)


def _inert(cell: str) -> str:
    """Stop a spreadsheet from running a cell. The usual guard, an apostrophe, is a letter in these languages."""
    return " " + cell if _FORMULA.match(cell) else cell


def _write_workbook(path: Path, rows: Iterable[Sequence[object]]) -> None:
    from openpyxl import Workbook

    book = Workbook()
    for row, cells in enumerate(rows, 1):
        for column, value in enumerate(cells, 1):
            set_cell(book.worksheets[0], row, column, value)
    book.save(path)


def set_cell(sheet: Any, row: int, column: int, value: object) -> None:
    """Set a cell of an openpyxl sheet, which would take text that starts with `=` for a formula."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if not isinstance(value, str):
        sheet.cell(row, column, value)
    elif value:
        sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
