"""What is wrong with a corpus, with a cleaned copy and a page to share."""

from pathlib import Path

from tinkuy.align.pair_scores import score_pairs
from tinkuy.corpus.files import AnyPath, refuse_overwrite
from tinkuy.corpus.pairs import Corpus, SetAside
from tinkuy.corpus.reader import Sources, read_corpus
from tinkuy.corpus.writer import check_table_path, write_table
from tinkuy.curate.audit import Audit, audit
from tinkuy.errors import TinkuyError
from tinkuy.progress import Progress, quiet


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
    data = read_corpus(corpus, source, target, allow_unequal=True)
    held_out = {name: read_corpus(files, source, target) for name, files in (("dev", dev), ("test", test)) if files}
    written = [path for path in (output, rejected, report) if path]
    if len({Path(path).resolve() for path in written}) < len(written):
        raise TinkuyError("The cleaned corpus, the rejected rows and the report each need a file of their own.")
    for path in written:
        refuse_overwrite(path, [file for each in (data, *held_out.values()) for file in each.hashes])
    for path in filter(None, (output, rejected)):
        check_table_path(path)
    for note in data.notes:
        progress(note)
    progress(f"Checking {len(data.pairs):,} pairs")
    result = audit(data, held_out, score_pairs)
    if output:
        write_table(output, _cleaned_rows(data))
    if rejected:
        write_table(rejected, [(*SetAside._fields[:3], source, target), *data.set_aside])
    if report:
        from tinkuy.experiments.report import write_report

        write_report(
            report, "check.html", title=f"Corpus check: {source} and {target}", audit=result, languages=data.languages
        )
    return result


def _cleaned_rows(corpus: Corpus) -> list[list[object]]:
    """The reader takes the `machine_made` column back, so that such pairs do not pass for human ones."""
    extra = {
        "file": True,
        "row": True,
        "machine_made": any(pair.machine_made for pair in corpus.pairs),
        "group": any(pair.group for pair in corpus.pairs),
    }
    names = [name for name, wanted in extra.items() if wanted]
    return [
        [*corpus.languages, *names],
        *([*pair[:2], *(getattr(pair, name) for name in names)] for pair in corpus.pairs),
    ]
