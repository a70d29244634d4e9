"""The part of a pool that suits a target text, or that is most worth translating."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tinkuy.corpus.files import AnyPath, as_paths, refuse_overwrite, replacing
from tinkuy.corpus.pairs import Pair
from tinkuy.corpus.reader import read_corpus, read_texts
from tinkuy.corpus.splits import sentence_key
from tinkuy.corpus.tables import is_table
from tinkuy.corpus.writer import check_table_path, write_table
from tinkuy.curate.selection import fit_to, most_instructive
from tinkuy.errors import TinkuyError
from tinkuy.progress import Progress, quiet

_USUAL_TO_TEACH = 200


@dataclass(frozen=True)
class Selected:
    text: str
    translation: str  # empty unless the pool is parallel
    score: float
    file: str
    row: int


def select(
    pool: AnyPath | Iterable[AnyPath],
    like: AnyPath | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    teach: AnyPath | None = None,
    top: int | None = None,
    output: AnyPath | None = None,
    progress: Progress = quiet,
) -> list[Selected]:
    """Rank the pool's rows, best first. With `target` the pool is parallel, and `like` is in the `source` language.

    With `teach`, a model, choose the sentences that it would learn most from if someone translated them.
    """
    paths = as_paths(pool)
    if not (like or teach):
        raise TinkuyError("Give a sample of the text that you want with --like FILE, or a model with --teach MODEL.")
    if top is not None and top < 1:
        raise TinkuyError(f"--top must be 1 or more, not {top}.")
    if target and not source:
        raise TinkuyError("A parallel pool needs --from as well as --to.")
    if output and (target or is_table(output)):
        check_table_path(output)
    known: list[str] = []
    if teach:
        source, known = _known_to(teach, source)
    if source and target:
        corpus = read_corpus(paths, source, target)
        for line in corpus.summary():
            progress(line)
        rows, paths = corpus.pairs, [*corpus.hashes]
    else:
        rows = [row for path in paths for row in read_texts(path, source)]
    if not rows:
        raise TinkuyError("The pool has no complete pairs. Check its columns and languages.")
    refuse_overwrite(output, [*paths, *([like] if like else [])])
    sample = [row.source for row in (read_texts(like, source) if like else rows)]

    if teach:
        rows = _new_sentences(rows, known)
        ranked = most_instructive([row.source for row in rows], known, sample, top or _USUAL_TO_TEACH)
    else:
        scores = fit_to([row.source for row in rows], sample)
        first = {row.source: index for index, row in reversed(list(enumerate(rows)))}
        is_repeat = [first[row.source] != index for index, row in enumerate(rows)]  # These go last.
        ranked = [(index, float(scores[index])) for index in np.lexsort((-scores, np.array(is_repeat)))[:top].tolist()]
    selected = [
        Selected(*rows[index][:2], round(score, 4), rows[index].file, rows[index].row) for index, score in ranked
    ]
    if output:
        _write(output, selected, source or "text", target)
    return selected


def _known_to(model: AnyPath, language: str | None) -> tuple[str, list[str]]:
    from tinkuy.translate.translator import load

    translator = load(model)
    side = translator.side_of(language or translator.languages[0])
    return translator.languages[side], [pair[:2][side] for pair in translator.pairs if not pair.machine_made]


def _new_sentences(rows: list[Pair], known: list[str]) -> list[Pair]:
    seen = set(map(sentence_key, known))
    first: dict[str, Pair] = {}
    for row in rows:
        first.setdefault(sentence_key(row.source), row)
    return [row for key, row in first.items() if key not in seen]


def _write(output: AnyPath, selected: list[Selected], source: str, target: str | None) -> None:
    if is_table(output):
        rows = [[each.text, *[each.translation] * bool(target), each.score, each.file, each.row] for each in selected]
        write_table(output, [[source, *[target] * bool(target), "score", "file", "row"], *rows])
    else:
        with replacing(output) as temporary:
            temporary.write_text("".join(f"{each.text}\n" for each in selected), "utf-8")
