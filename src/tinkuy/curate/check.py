"""`tinkuy.check`: audits a corpus, and writes a cleaned copy and a report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tinkuy.alignment.pair_scores import score_pairs
from tinkuy.corpus.formats.records import RESTRICTED, LeftOut
from tinkuy.corpus.other_columns import OtherColumns
from tinkuy.corpus.pairs import RANGE, Corpus, Pair
from tinkuy.corpus.reader import ABOVE_HEADER, DOUBTFUL, NOT_SCORED, read_corpus, read_held_out
from tinkuy.corpus.sources import Sources, as_sources
from tinkuy.curate.cleaning import repair, set_aside_overlap, set_aside_untranslated
from tinkuy.curate.findings import REMEDIES, REPAIRED, SET_ASIDE, Finding, finding
from tinkuy.curate.language_faults import foreign_sources
from tinkuy.curate.letter_faults import lost_letters, missing_letters, mixed_apostrophes
from tinkuy.curate.pairing_faults import PairScorer, pairing_faults
from tinkuy.curate.slips import with_slips
from tinkuy.errors import TinkuyError
from tinkuy.files.paths import AnyPath, refuse_overwrite
from tinkuy.files.writer import check_table_path, write_table
from tinkuy.progress import Done, Progress, job, quiet, unshown

_REPAIRED, _PAIRED = 0.15, 0.75  # roughly the shares of the time
_FINDINGS_SHOWN = 3  # of each kind
_BLOCKS_SHOWN = 10  # Findings that cover a block of rows matter most, so more of them are shown.


@dataclass
class Audit:
    rows: int
    clean_pairs: int
    findings: list[Finding] = field(repr=False)

    def by_kind(self) -> dict[str, list[Finding]]:
        groups: dict[str, list[Finding]] = {kind: [] for kind in REMEDIES}
        for each in self.findings:
            groups[each.kind].append(each)
        return {kind: group for kind, group in groups.items() if group}

    def __str__(self) -> str:
        lines = [f"{self.rows:,} rows; {self.clean_pairs:,} different pairs remain after cleaning."]
        if not self.findings:
            lines.append("No faults were found.")
        for kind, findings in self.by_kind().items():
            actions = ", ".join(dict.fromkeys(each.action for each in findings))
            blocks = [each for each in findings if each.last_row]
            single_rows = [each for each in findings if not each.last_row]
            shown = max(_FINDINGS_SHOWN, min(len(blocks), _BLOCKS_SHOWN))
            lines += ["", f"{kind}: {len(findings):,} ({actions})"]
            lines += [f"  {each}" for each in (blocks + single_rows)[:shown]]
            lines.append(f"  Remedy: {findings[0].remedy}")
        return "\n".join(lines)


def check(
    corpus: Sources,
    source: str,
    target: str,
    *,
    dev: Sources | None = None,
    test: Sources | None = None,
    output: AnyPath | None = None,
    rejected: AnyPath | None = None,
    report: AnyPath | None = None,
    progress: Progress = quiet,
) -> Audit:
    """Audit a corpus. `output` gets the cleaned pairs and `rejected` every other row. The input is never changed."""
    others = OtherColumns()
    data = read_corpus(corpus, source, target, allow_unequal=True, others=others if output or rejected else None)
    given = {"dev": as_sources(dev), "test": as_sources(test)}
    held_out = {name: read_held_out(sources, source, target) for name, sources in given.items() if sources}
    written = [path for path in (output, rejected, report) if path]
    if len({Path(path).resolve() for path in written}) < len(written):
        raise TinkuyError("The cleaned corpus, the rejected rows and the report each need a file of their own.")
    for path in written:
        refuse_overwrite(path, [file for each in (data, *held_out.values()) for file in each.hashes])
    for path in filter(None, (output, rejected)):
        check_table_path(path)
    progress(f"Checking {len(data.pairs):,} pairs")
    with job("Checking") as done:
        result = audit(data, held_out, score_pairs, done)
    if output:
        write_table(output, _cleaned_rows(data, others))
    if rejected:
        place = ["place"] if any(row.place for row in data.set_aside) else []
        rows = ((row, row[: 5 + len(place)]) for row in data.set_aside)
        write_table(rejected, others.table(("file", "row", "reason", source, target), place, rows))
    if report:
        from tinkuy.reports.html import write_report

        write_report(
            report, "check.html", title=f"Corpus check: {source} and {target}", audit=result, languages=data.languages
        )
    return result


def audit(corpus: Corpus, held_out: Mapping[str, Corpus], scorer: PairScorer, done: Done = unshown) -> Audit:
    """Find the faults, and leave in `corpus` the pairs that are fit to train on. `held_out` has "dev" and "test"."""
    rows = len(corpus.pairs) + len(corpus.set_aside)
    findings = [*_reading_faults(corpus), *(each for other in held_out.values() for each in _reading_faults(other))]
    findings += repair(corpus) + list(lost_letters(corpus.pairs))
    done(_REPAIRED)
    pairing = list(pairing_faults([pair for pair in corpus.pairs if not pair.is_entry], scorer))
    done(_PAIRED)
    untranslated = set_aside_untranslated(corpus)
    explained = {(each.file, each.row) for each in untranslated}
    findings += untranslated + [each for each in pairing if each.last_row or (each.file, each.row) not in explained]
    findings = with_slips(corpus, findings)

    preferred = held_out["dev"].pairs if "dev" in held_out else []
    if corpus.pairs:
        findings += foreign_sources(corpus.pairs, preferred, corpus.languages)
        findings += mixed_apostrophes(corpus.pairs, preferred or corpus.pairs, "dev" if preferred else "the corpus")
        findings += [each for other in held_out.values() for each in missing_letters(corpus.pairs, other.pairs)]
    findings += _duplicates(corpus)
    for name, other in held_out.items():
        findings += set_aside_overlap(corpus, other.pairs, name)
    _set_aside_shifted(corpus, findings)
    return Audit(rows, len(corpus.pairs), findings)


def _reading_faults(corpus: Corpus) -> Iterator[Finding]:
    yield from (finding("unequal files", Pair("", "", row.file, row.row), row.reason) for row in corpus.unequal_files)
    for row in corpus.pairs_above_header + corpus.set_aside:
        if row.reason != ABOVE_HEADER:
            pair = Pair(row.source, row.target, row.file, row.row, place=row.place)
            yield finding(_kind_of(row.reason), pair, row.reason, SET_ASIDE)
    for pair in corpus.with_stray_marks:
        yield finding("byte-order mark", pair, "an invisible U+FEFF stands inside the text", REPAIRED)


def _kind_of(reason: str) -> str:
    if reason == DOUBTFUL:
        return "doubtful"
    if reason == RESTRICTED:
        return "restricted"
    if reason in (NOT_SCORED, *LeftOut) or reason.startswith(RANGE):
        return "left out"
    return "empty" if reason == "empty" or reason.startswith("no ") else "unreadable"


def _duplicates(corpus: Corpus) -> list[Finding]:
    first: dict[tuple[str, str], Pair] = {}
    findings = []
    for pair in corpus.pairs:
        if (original := first.setdefault(pair.texts, pair)) is not pair:
            where = "" if original.file == pair.file else f"{original.file}, "
            findings.append(finding("duplicate", pair, f"repeats {where}{original.where}", SET_ASIDE))
    corpus.set_aside_where(lambda pair: None if first[pair.texts] is pair else "duplicate")
    return findings


def _set_aside_shifted(corpus: Corpus, findings: list[Finding]) -> None:
    """Set aside the shifted blocks, which are detected reliably. Single mismatches stay, for a person to judge."""
    blocks = [each for each in findings if each.kind == "shifted"]
    rows = {(each.file, row) for each in blocks for row in range(each.row, (each.last_row or each.row) + 1)}
    corpus.set_aside_where(
        lambda pair: "shifted out of step" if (pair.file, pair.row) in rows and not pair.is_entry else None
    )


def _cleaned_rows(corpus: Corpus, others: OtherColumns) -> list[list[object]]:
    """The cleaned corpus as a table. `machine_made` and `is_entry` keep such pairs marked when it is read again."""
    extra = {
        "file": True,
        "row": True,
        "place": any(pair.place for pair in corpus.pairs),
        "machine_made": any(pair.machine_made for pair in corpus.pairs),
        "is_entry": any(pair.is_entry for pair in corpus.pairs),
        "group": any(pair.group for pair in corpus.pairs),
    }
    names = [name for name, wanted in extra.items() if wanted]
    rows = ((pair, [*pair.texts, *(getattr(pair, name) for name in names)]) for pair in corpus.pairs)
    return others.table(
        corpus.languages, names, rows, replaced=[name for name in ("machine_made", "is_entry") if extra[name]]
    )
