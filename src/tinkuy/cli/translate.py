"""Translate a document, lines of text, or one column of a table."""

import argparse
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

from tinkuy.cli.bars import above_bars
from tinkuy.cli.common import say
from tinkuy.errors import TinkuyError
from tinkuy.progress import Done, job, unshown, warn

if TYPE_CHECKING:
    from tinkuy.translate.drafts import Draft
    from tinkuy.translate.translator import Translator

_FAULTS = {
    "number": "a lost or added number",
    "dropped": "a dropped word",
    "repaired": "a repaired word",
    "unknown": "an unknown word",
    "copied": "a word left untranslated",
    "glossary": "a missing glossary term",
    "mood": "a question and a statement confused",
    "repetition": "a loop cut short",
}
_WORD_WITH_LOST_LETTER = re.compile(r"(?<!\S)[A-Za-z]*\?[A-Za-z][A-Za-z?]*(?![\w=])")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="the folder that training wrote")
    parser.add_argument("file", nargs="?", default="-", help="a document, text or table (default: standard input)")
    parser.add_argument("--to", metavar="CODE", help="the language to write (default: the one trained with --to)")
    parser.add_argument("-o", "--output", metavar="FILE", help="the file to write")
    parser.add_argument("--column", help="the table's column to translate, by heading or number")
    parser.add_argument("--unwrap", action="store_true", help="join a .txt file's lines where a sentence runs on")
    parser.add_argument("--spelling", metavar="TABLE", help="read and write another spelling: a file, a name, or none")
    parser.add_argument("--glossary", metavar="TABLE", help="terms to follow: a file, a shipped name, or none")
    parser.add_argument("--fast", action="store_true", help="use one system instead of a consensus")
    parser.add_argument("--no-repair", dest="repair", action="store_false", help="take misspelt words as they are")
    parser.add_argument("--explain", action="store_true", help="add word links and flags, after tabs")
    parser.add_argument("--json", action="store_true", help="print each line's draft, links and flags as JSON")


def run(arguments: argparse.Namespace) -> None:
    from tinkuy.documents.formats import format_of, is_document
    from tinkuy.files.paths import refuse_overwrite
    from tinkuy.files.tables import is_table
    from tinkuy.files.text import arriving_lines, stream_lines
    from tinkuy.training.loading import load
    from tinkuy.translate.tables import translate_table

    if " " in arguments.file and not os.access(arguments.file, os.F_OK):
        raise TinkuyError(
            f"{arguments.file} does not exist. Check the name. To translate a sentence, name no file and then type it."
        )
    is_whole = arguments.unwrap or (is_document(arguments.file) and not arguments.file.lower().endswith(".txt"))
    if is_whole:
        format_of(arguments.file)  # Refuse a PDF before the model is loaded.
    translator = load(arguments.model, arguments.spelling, arguments.glossary)
    options = {"to": arguments.to, "fast": arguments.fast, "repair": arguments.repair}
    source, _ = translator.resolve(arguments.to)
    refuse_overwrite(arguments.output, [arguments.file, *translator.inputs])
    if is_table(arguments.file) or arguments.column:
        say(
            f"Wrote {translate_table(translator, arguments.file, arguments.output, column=arguments.column, **options)}"
        )
        return
    if is_whole:
        _translate_document(translator, arguments, options)
        return
    if arguments.file == "-":
        blocks = arriving_lines(cast(BufferedIOBase, sys.stdin.buffer), "standard input")
        orthography = translator.orthographies[translator.side_of(source)]
        if "?" not in orthography.initial_letters + orthography.inner_letters:
            blocks = _noting_lost_letters(blocks)
    else:
        blocks = _as_job(stream_lines(arguments.file), Path(arguments.file))
    flagged: Counter[str] = Counter()
    with _opened(arguments.output) as output:
        for lines in blocks:
            drafts = translator.explain(lines, **options)
            if arguments.json:
                lines = [json.dumps(asdict(draft), ensure_ascii=False) for draft in drafts]
            else:
                lines = [_explained(draft) if arguments.explain else draft.text for draft in drafts]
            with above_bars():
                print(*lines, sep="\n", file=output, flush=True)
            flagged += _count_flags(drafts)
    if not (arguments.json or arguments.explain):
        _report_flags(flagged, "Lines")


def _translate_document(translator: "Translator", arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    """Without -o, a format that is text goes to standard output. So do explanations, unless -o is a file for them."""
    from tinkuy.documents.document import open_document
    from tinkuy.documents.formats import format_of, is_document
    from tinkuy.translate.documents import draft_document, translate_document

    explains, output = arguments.json or arguments.explain, None if arguments.output == "-" else arguments.output
    if explains:
        writes_file = output is not None and is_document(output) and not output.lower().endswith(".txt")
    else:
        writes_file = bool(output) or not (arguments.output or format_of(arguments.file).is_text)
    if writes_file:
        translated = translate_document(translator, arguments.file, output, **options)
        say(f"Wrote {translated.path}")
    else:
        document = open_document(arguments.file, *translator.resolve(arguments.to))
        translated = draft_document(translator, document, **options)
    if kept := translated.drafts.count(None):
        say(f"Kept the file's own translations of {kept:,} of its {len(translated.drafts):,} segments.")
    if explains:
        with _opened(None if writes_file else output) as file:
            for location, draft in translated.located():
                fields = json.dumps({"location": location, **asdict(draft)}, ensure_ascii=False)
                print(fields if arguments.json else f"{_explained(draft)}\t{location}".replace("\n", " "), file=file)
        return
    if not writes_file:
        sys.stdout.buffer.write(translated.content)
        sys.stdout.flush()
    _report_flags(_count_flags(filter(None, translated.drafts)), "Segments")


def _as_job(blocks: Iterator[list[str]], file: Path) -> Iterator[list[str]]:
    """A file may be too large to count its lines first, so the share that is done is judged by its bytes."""
    with ExitStack() as stack:
        read = 0
        done: Done = unshown
        for number, lines in enumerate(blocks):
            if number == 1:  # Each block shows a job of its own, which is enough if there is only one.
                done = stack.enter_context(job(file.name))
            done(read / max(file.stat().st_size, 1))
            yield lines
            read += len("\n".join(lines).encode("utf-8", "replace"))


def _noting_lost_letters(blocks: Iterator[list[str]]) -> Iterator[list[str]]:
    """Windows PowerShell 5.1 pipes text as ASCII, with `?` for every other letter. Warn of it once."""
    for lines in blocks:
        text = "\n".join(lines)
        lost = _WORD_WITH_LOST_LETTER.search(text) if text.isascii() else None
        if lost:
            warn(
                f"Standard input has {lost[0]!r}, so its accented letters were probably lost on the way. Name a file "
                "instead, or in PowerShell first run $OutputEncoding = [Text.UTF8Encoding]::new()"
            )
        yield lines
        if lost:
            break
    yield from blocks


def _count_flags(drafts: Iterable["Draft"]) -> Counter[str]:
    return Counter(kind for draft in drafts for kind in {flag.kind for flag in draft.flags})


def _report_flags(flagged: Counter[str], units: str) -> None:
    counts = [f"{flagged[kind]:,} with {fault}" for kind, fault in _FAULTS.items() if flagged[kind]]
    if counts:
        say(f"{units} to check: {', '.join(counts)}. Add --explain to see them.")


def _explained(draft: "Draft") -> str:
    links = " | ".join(f"{source} → {target}" for source, target in draft.links)
    fields = draft.text, links, draft.describe_flags()
    return "\t".join(field.replace("\t", " ") for field in fields) if draft.sentences else ""


@contextmanager
def _opened(path: str | None) -> Iterator[TextIO]:
    from tinkuy.files.atomic import replacing
    from tinkuy.files.paths import check_text_path

    if path in (None, "-"):
        yield sys.stdout
    else:
        check_text_path(str(path))
        with replacing(str(path)) as temporary, temporary.open("w", encoding="utf-8") as file:
            yield file
