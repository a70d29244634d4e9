"""From corpora to a model folder and a verdict on it."""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from tinkuy.corpus.files import AnyPath, as_paths
from tinkuy.corpus.pairs import Pair, SetAside
from tinkuy.corpus.reader import Sources
from tinkuy.corpus.spelling_tables import read_spelling
from tinkuy.corpus.writer import write_table
from tinkuy.curate.respelling import describe
from tinkuy.errors import TinkuyError
from tinkuy.progress import Progress, quiet
from tinkuy.storage.folder import check_destination, writing_model
from tinkuy.translate.back_translation import back_translate
from tinkuy.translate.direction import Direction
from tinkuy.translate.fitting import ENGINES, Fitter
from tinkuy.translate.intake import take_in
from tinkuy.translate.material import Material
from tinkuy.translate.partition import Partition
from tinkuy.translate.translator import FOLDERS, KIND, save_shared
from tinkuy.translate.verdict import Verdict, judge


@dataclass(frozen=True)
class Training:
    """What `train` did. `tinkuy.load(training.model)` opens the result."""

    model: Path
    pairs: int
    set_aside: list[SetAside]
    verdicts: list[Verdict]
    seconds: float


def train(
    corpus: Sources,
    source: str,
    target: str,
    output: AnyPath,
    *,
    dev: Sources | None = None,
    mono: AnyPath | Iterable[AnyPath] = (),
    source_mono: AnyPath | Iterable[AnyPath] = (),
    spelling: AnyPath | None = None,
    one_way: bool = False,
    engine: str = "statistical",
    clean: bool = True,
    seed: int = 0,
    terms: str | None = None,
    progress: Progress = quiet,
) -> Training:
    """Train a translator from `source` to `target` and back, and write it to the folder `output`."""
    started, languages = time.perf_counter(), (source, target)
    if engine not in ENGINES:
        raise TinkuyError(f"There is no engine {engine!r}. Choose from {', '.join(ENGINES)}.")
    if seed < 0:
        raise TinkuyError(f"The seed must be 0 or more, not {seed}.")
    check_destination(output)
    spellings = read_spelling(spelling, languages)
    intake = take_in(corpus, languages, dev, [as_paths(source_mono), as_paths(mono)], clean, seed, progress)
    parts, fitter = intake.parts, Fitter(ENGINES[engine], seed, progress)
    material = Material(spellings).extended(parts.training + intake.mono.pairs)
    if dev:
        material = _in_preferred_spelling(material, parts.tuning, languages, progress)

    manifest = {
        "kind": KIND,
        "languages": languages,
        "engine": engine,
        "seed": seed,
        "terms": terms,
        **intake.description(),
    }
    verdicts = []
    with writing_model(output, manifest) as folder:
        save_shared(folder, intake.corpus.pairs, intake.dev.pairs if intake.dev else parts.tuning, spellings)
        rows = (row._replace(file=Path(row.file).name) for row in intake.set_aside)
        write_table(folder / "set-aside.csv", [SetAside._fields, *rows])
        for name in FOLDERS[: 1 if one_way else 2]:
            direction, verdict = _train_direction(languages, material, parts, fitter)
            direction.save(folder / name)
            verdicts.append(verdict)
            if not one_way:
                languages, material, parts = languages[::-1], material.flipped(), parts.flipped()
        manifest["directions"] = [asdict(verdict) for verdict in verdicts]
    return Training(Path(output), len(intake.corpus.pairs), intake.set_aside, verdicts, time.perf_counter() - started)


def _in_preferred_spelling(
    material: Material, preferred: list[Pair], languages: tuple[str, str], progress: Progress
) -> Material:
    for language in reversed(languages):
        material, rules = material.respelled(preferred)
        for file in rules:
            progress(f"{file}: respelled its {language} text like the dev set: {describe(rules[file])}")
        material, preferred = material.flipped(), [pair.flipped() for pair in preferred]
    return material


def _train_direction(
    languages: tuple[str, str], material: Material, parts: Partition, fitter: Fitter
) -> tuple[Direction, Verdict]:
    progress = fitter.progress
    progress(f"Training {' to '.join(languages)} on {len(parts.training):,} pairs, tuning on {len(parts.tuning):,}")
    if mono := material.target_only():
        reverse = Fitter(fitter.trainers[:1], fitter.seed).fit(material.flipped(), parts.flipped().tuning, False)
        synthetic = back_translate(
            mono, lambda lines: [draft.text for draft in reverse.direction.drafts(lines)], parts.training
        )
        progress(f"  back-translated {len(mono):,} sentences, and kept {len(synthetic):,}")
        material = material.with_sources(synthetic)
    fitted = fitter.fit(material, parts.tuning, parts.from_dev)

    drafts = fitted.direction.drafts([pair.source for pair in parts.scoring])
    scoring = [pair._replace(target=material.spellings[1].rewrite(pair.target, pair.source)) for pair in parts.scoring]
    verdict = judge(languages, [draft.text for draft in drafts], scoring, parts.training)
    if parts.from_dev:
        progress("  scored; now tuning on the whole dev set")
        fitted = fitter.tune_further(fitted, parts.tuning + parts.scoring)
    else:
        progress("  scored; now learning from the held-out pairs too")
        fitted = fitter.refit(fitted, material.extended(parts.withheld))
    return fitted.direction, verdict
