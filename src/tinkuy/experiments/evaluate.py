"""Scoring models and other tools' output files on one test set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from tinkuy.corpus.files import AnyPath, read_lines, refuse_overwrite
from tinkuy.corpus.pairs import Corpus, Pair
from tinkuy.corpus.reader import ABOVE_HEADER, Sources, read_corpus
from tinkuy.errors import TinkuyError
from tinkuy.metrics.translation import METRICS, Scorer, Scores
from tinkuy.progress import Progress, quiet
from tinkuy.text.languages import same_language
from tinkuy.translate.translator import Translator, load
from tinkuy.translate.verdict import nearest_translations

System = AnyPath | Translator


@dataclass
class SystemScores:
    name: str
    scores: Scores
    p_value: float | None = None  # of the paired chrF++ test against the first system
    seen: int = 0  # test pairs whose source or reference is in this model's training or tuning data


@dataclass
class Evaluation:
    source: str
    target: str
    sentences: int  # that were scored
    systems: list[SystemScores]
    baselines: list[SystemScores]
    notes: list[str] = field(default_factory=list)

    def rows(self) -> list[list[str]]:
        rows = [["system", *METRICS, "length", "p"]]
        for system in self.systems + self.baselines:
            p_value = "" if system.p_value is None else f"{system.p_value:.3f}"
            scores = system.scores
            rows.append([system.name, *(str(scores[name]) for name in METRICS), f"{scores.length_ratio:.2f}", p_value])
        return rows

    def footnotes(self) -> list[str]:
        key = "Brackets hold 95% bootstrap intervals. p is the paired chrF++ test against the first system."
        return [*self.notes, key, *(f"{name}|{self.systems[0].scores[name].signature}" for name in METRICS)]


def evaluate(
    systems: System | Iterable[System],
    on: Sources,
    *,
    source: str | None = None,
    target: str | None = None,
    fast: bool = False,
    keep_seen: bool = False,
    report: AnyPath | None = None,
    progress: Progress = quiet,
) -> Evaluation:
    """Score each system, which is a model or a file with one translation for each test row.

    Pairs that any of the models trained or tuned on are left out for all systems, unless `keep_seen` is set.
    """
    listed = [systems] if isinstance(systems, str | PathLike | Translator) else list(systems)
    opened = [load(each) if not isinstance(each, Translator) and Path(each).is_dir() else each for each in listed]
    models = [each for each in opened if isinstance(each, Translator)]
    source, target, test = _read_test(on, models, source, target)
    refuse_overwrite(report, [*test.hashes, *(each for each in opened if not isinstance(each, Translator))])
    for line in test.summary():
        progress(line)
    pairs = test.pairs if test.languages[0] == source else [pair.flipped() for pair in test.pairs]
    if not pairs:
        raise TinkuyError(f"{', '.join(test.hashes)} has no pairs to score on. Check its columns and languages.")
    written = {each: _outputs_in(each, test) for each in opened if not isinstance(each, Translator)}

    seen = {model: model.has_seen(pairs) for model in models}
    fresh = [index for index in range(len(pairs)) if not any(marks[index] for marks in seen.values())]
    scored = fresh if fresh and not keep_seen else range(len(pairs))
    notes = [
        f"{sum(marks)} of {len(pairs)} test pairs occur in the training or tuning data of {model.path}."
        for model, marks in seen.items()
        if any(marks)
    ]
    if notes:
        notes.append(
            "They are left out."
            if len(scored) < len(pairs)
            else "WARNING: they are scored too, so these scores are inflated."
        )

    sources = [pairs[index].source for index in scored]
    outputs: dict[str, Sequence[str]] = {}
    for each in opened:
        name = str(each.path if isinstance(each, Translator) else each)
        name += f" ({len(outputs) + 1})" if name in outputs else ""
        outputs[name] = (
            each.translate(sources, target, fast)
            if isinstance(each, Translator)
            else [written[each][at] for at in scored]
        )
    outputs["copying the source"] = sources
    if models:
        corpus = (
            models[0].pairs
            if models[0].resolve(target) == models[0].languages
            else list(map(Pair.flipped, models[0].pairs))
        )
        outputs["nearest training sentence"] = nearest_translations(sources, corpus)

    scorer = Scorer([pairs[index].target for index in scored])
    results = [SystemScores(name, scorer.score(name, texts)) for name, texts in outputs.items()]
    for result in results[1:]:
        result.p_value = scorer.p_value(result.name, results[0].name)
    for result, each in zip(results, opened, strict=False):
        result.seen = sum(seen[each]) if isinstance(each, Translator) else 0
    evaluation = Evaluation(source, target, len(scored), results[: len(opened)], results[len(opened) :], notes)
    if report:
        _write_report(report, evaluation, [pairs[index] for index in scored], outputs)
    return evaluation


def _read_test(
    on: Sources, models: list[Translator], source: str | None, target: str | None
) -> tuple[str, str, Corpus]:
    """The direction, and the test set."""
    if not models:
        if not (source and target):
            raise TinkuyError("To score output files alone, name the test set's languages with --from and --to.")
        return source, target, read_corpus(on, source, target)
    if target is None and source == models[0].languages[1]:
        target = models[0].languages[0]
    direction = models[0].resolve(target)
    for model in models:
        pair = model.resolve(direction[1])
        if not same_language(pair[0], source or direction[0]):
            raise TinkuyError(f"{model.path} translates {pair[0]} to {pair[1]}, not from {source or direction[0]}.")
    # Without --from, unlabelled columns and --pair files are in the order that the model was trained with.
    return *direction, read_corpus(on, *(direction if source else models[0].languages))


def _outputs_in(path: AnyPath, test: Corpus) -> list[str]:
    """A file's line for each test pair. It may also have lines for the rows that were set aside as incomplete."""
    lines = read_lines(path)
    files = {file: number for number, file in enumerate(dict.fromkeys(pair.file for pair in test.pairs))}
    places = [(files[pair.file], pair.row) for pair in test.pairs]
    unused = [row for row in test.set_aside if row.file in files and row.reason != ABOVE_HEADER]
    with_source = [row for row in unused if row.source or row.target]
    for extra in (unused, with_source, []):
        rows = sorted(places + [(files[row.file], row.row) for row in extra])
        if len(rows) == len(lines):
            line_at = dict(zip(rows, lines, strict=True))
            return [line_at[place] for place in places]
    raise TinkuyError(
        f"{path} has {len(lines)} lines but the test set has {len(places) + len(unused)} rows. "
        "An output file needs one line for each row, in the same order."
    )


def _write_report(path: AnyPath, evaluation: Evaluation, pairs: list[Pair], outputs: dict[str, Sequence[str]]) -> None:
    from tinkuy.experiments.report import write_report

    names = [system.name for system in evaluation.systems]
    shown = range(0, len(pairs), len(pairs) // 200 + 1)
    examples = [
        ["source", "reference", *names],
        *([*pairs[at][:2], *(outputs[name][at] for name in names)] for at in shown),
    ]
    scores = {system.name: system.scores["chrF++"] for system in evaluation.systems + evaluation.baselines}
    bars = [(name, score.value, score.low, score.high) for name, score in scores.items()]
    title = f"{evaluation.source} to {evaluation.target}, on {evaluation.sentences:,} pairs"
    write_report(path, "evaluation.html", title=title, evaluation=evaluation, examples=examples, bars=bars)
