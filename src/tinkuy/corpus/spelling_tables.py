"""Reading spelling rules from a table, or from those that ship with tinkuy."""

from pathlib import Path

from tinkuy.corpus.columns import describe_top, find_layout, named
from tinkuy.corpus.files import AnyPath
from tinkuy.corpus.tables import read_tables
from tinkuy.errors import TinkuyError
from tinkuy.text.languages import folded, same_language
from tinkuy.text.letters import normalise, plain
from tinkuy.text.spelling import Rule, Spelling

SHIPPED = Path(__file__).with_name("spellings")

_WANTED = {"from": named("from", "de", "written"), "to": named("to", "a", "learned")}
_OPTIONAL = {
    "after": named("after", "después de"),
    "before": named("before", "antes de"),
    "reverse": named("reverse", "reversible"),
    "language": named("language", "lengua", "idioma"),
}
_ANSWERS = dict.fromkeys(["", "yes", "y", "si", "true", "1"], True) | dict.fromkeys(["no", "n", "false", "0"], False)


def read_spelling(table: AnyPath | None, languages: tuple[str, str]) -> tuple[Spelling, Spelling]:
    """The rules for each language. A rule is for the second unless its `language` cell names the first."""
    if table in (None, "none"):
        return Spelling(), Spelling()
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.csv"))}
    path = Path(str(table)) if Path(str(table)).is_file() else shipped.get(str(table))
    if path is None:
        raise TinkuyError(f"{table} is not a file, nor one of the shipped spelling tables: {', '.join(shipped)}.")
    sheet = read_tables(path)[0]
    if not (layout := find_layout(sheet, _WANTED, _OPTIONAL)):
        raise TinkuyError(f"{sheet.name} needs columns headed `from` and `to`, but has {describe_top(sheet)}.")
    rules: tuple[list[Rule], list[Rule]] = [], []
    for row in layout.rows:
        if row.is_blank() or row.cells == layout.headings:
            continue
        cells = {
            role: normalise(row.cell(layout.columns[role])) if role in layout.columns else ""
            for role in _WANTED | _OPTIONAL
        }
        where = f"{sheet.name}, row {row.number}"
        if fault := layout.overflow(row):
            raise TinkuyError(f"{where}: {fault}.")
        if not cells["from"] or " " in cells["from"] + cells["to"]:
            raise TinkuyError(f"{where}: a rule changes letters inside one word. Fill in `from`, and use no spaces.")
        if folded(cells["reverse"]) not in _ANSWERS:
            raise TinkuyError(f"{where}: `reverse` is {cells['reverse']!r}. Write yes or no.")
        after, before = (plain(cells[role]).replace(",", " ") for role in ("after", "before"))
        rule = Rule(plain(cells["from"]), plain(cells["to"]), after, before, _ANSWERS[folded(cells["reverse"])])
        side = rules[not (cells["language"] and same_language(cells["language"], languages[0]))]
        if any(other[0] == rule[0] and other[2:4] == rule[2:4] and other[1] != rule[1] for other in side):
            raise TinkuyError(
                f"{where}: an earlier rule changes {cells['from']!r} in the same place. Keep one of them."
            )
        side.append(rule)
    return Spelling(tuple(rules[0])), Spelling(tuple(rules[1]))
