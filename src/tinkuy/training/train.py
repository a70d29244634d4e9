"""From corpora to a model folder and a verdict on it."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tinkuy.corpus.background import has_background
from tinkuy.corpus.credits import Credits
from tinkuy.corpus.pairs import Pair, SetAside
from tinkuy.corpus.sources import Sources, as_sources
from tinkuy.errors import TinkuyError, argument, require_torch
from tinkuy.files.encodings import text_encoding
from tinkuy.files.paths import AnyPath
from tinkuy.files.tables import Row
from tinkuy.files.writer import write_table
from tinkuy.progress import Advance, Progress, job, quiet, unwatched, within
from tinkuy.storage.contributions import without_corrections
from tinkuy.storage.folder import check_destination, is_model, writing_model
from tinkuy.storage.marks import mark
from tinkuy.training.bitext import TokenisedCorpus, in_preferred_spelling
from tinkuy.training.corrections import (
    RebuildInputs,
    add_corrections,
    contributions_among,
    contributions_of,
    contributions_to_glossary,
    corrections_for_training,
    credited_rows,
    for_report,
    save_contributions,
    save_glossary,
)
from tinkuy.training.data import TrainingData, TrainingInputs, prepare_data, read_inputs
from tinkuy.training.options import TrainingOptions
from tinkuy.training.rebuild import rebuild
from tinkuy.training.statistical import ENGINES, StatisticalTrainer
from tinkuy.training.trainer import DirectionTrainer
from tinkuy.training.verdict import Verdict
from tinkuy.translate.corrections import Corrections
from tinkuy.translate.serialisation import save_direction
from tinkuy.translate.translator import FOLDERS, KIND, save_shared

if TYPE_CHECKING:
    from tinkuy.training.neural_report import NeuralReport

NEURAL_ENGINES = ("transformer", "pretrained")
_PREPARED = 0.06  # roughly the share of the time before the first direction


@dataclass(frozen=True)
class Training:
    """What `train` did. `tinkuy.load(training.model)` opens the result."""

    model: Path
    pairs: int
    set_aside: list[SetAside] = field(repr=False)
    verdicts: list[Verdict]
    seconds: float
    neural: list["NeuralReport"] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n\n".join(map(str, [*self.neural, *self.verdicts]))


def train(
    corpus: Sources, source: str, target: str, output: AnyPath, *, progress: Progress = quiet, **options: Any
) -> Training:
    """Train a translator from `source` to `target` and back, and write it to the folder `output`.

    The other keyword arguments are the fields of `TrainingOptions`.
    """
    options["dev"] = as_sources(options.get("dev")) or None
    return _train(as_sources(corpus), (source, target), Path(output), TrainingOptions(**options), progress)


def train_recipe(
    path: AnyPath,
    output: AnyPath,
    *,
    base: AnyPath | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    download: bool = False,
    progress: Progress = quiet,
) -> Training:
    """`base`, `minutes` and `seed` replace the recipe's own. `download` fetches the public data that it names."""
    require_training_extra()
    from tinkuy.training.recipe import read_recipe, resolve_paths

    if base and Path(base).is_dir():  # Otherwise it would be looked for beside the recipe.
        base = Path(base).resolve()
    overrides = {"base": base and str(base), "minutes": minutes, "seed": seed}
    recipe = read_recipe(path, {key: value for key, value in overrides.items() if value is not None})
    recipe = resolve_paths(recipe, Path(path).parent, download, progress)
    return _train(recipe.corpus, (recipe.source, recipe.target), Path(output), recipe.options(), progress)


def _train(
    corpus: Sources, languages: tuple[str, str], output: Path, options: TrainingOptions, progress: Progress
) -> Training:
    run = partial(train_on, partial(read_inputs, corpus, languages, options), languages, output, options, progress)
    if not (isinstance(options.engine, str) and options.engine in ENGINES):
        return run()  # A network's stages are jobs of their own.
    with job("Training") as done:
        return run(lambda stage, share: done(share))


def train_on(
    read: Callable[[], TrainingInputs],
    languages: tuple[str, str],
    output: Path,
    options: TrainingOptions,
    progress: Progress = quiet,
    advance: Advance = unwatched,
    before_saving: Callable[[], None] = lambda: None,
) -> Training:
    """`read` is called once the options are known to be sound. If `before_saving` raises, nothing is replaced."""
    started = time.perf_counter()
    check_destination(output, KIND, _models_read(options))
    trainer = _trainer_for(options, languages, output, progress)
    progress = trainer.progress
    corrections = corrections_for_training(output, options.corrections, languages)
    is_neural = trainer.engine_name in NEURAL_ENGINES
    inputs = read()
    data = prepare_data(inputs, options, Corrections(corrections.store) if is_neural else corrections, progress)
    trainer.extend_data(data)
    if is_neural:
        _add_to_memory_only(data, corrections)
    splits = data.splits
    orthographies = data.orthographies(inputs.spellings)
    bitext = TokenisedCorpus(languages, orthographies).extended(splits.training + data.mono.pairs)
    tokenised = {row.texts: (row.source, row.target) for row in bitext.rows}
    bitext = bitext.with_background(*data.background)
    if data.dev:
        bitext = in_preferred_spelling(bitext, splits.tuning, languages, progress)

    manifest = {
        "kind": KIND,
        "languages": languages,
        "engine": trainer.engine_name,
        "seed": options.seed,
        "terms": options.terms,
        "tune_only": options.tune_only,
        "background": options.background,
        **data.description(),
    }
    verdicts = []
    with trainer.destination(output) as place, writing_model(place, manifest) as folder:
        save_shared(folder, data.pairs, data.dev.pairs if data.dev else splits.tuning, orthographies, tokenised)
        save_glossary(folder, inputs.glossary, corrections.entries())
        _save_speakers_work(folder, inputs, data, options, is_neural)
        write_table(folder / "set-aside.csv", [SetAside._fields, *map(for_report, data.set_aside)])
        count, directions = options.direction_count, within(advance, _PREPARED, 1)
        for number, name in enumerate(FOLDERS[:count]):
            if name != FOLDERS[0]:
                languages, bitext, splits = languages[::-1], bitext.flipped(), splits.flipped()
            progress(
                f"Training {' to '.join(languages)} on {len(splits.training):,} pairs, tuning on {len(splits.tuning):,}"
            )
            part = within(directions, number / count, (number + 1) / count)
            direction, verdict = trainer.train_direction(languages, bitext, splits, part)
            save_direction(direction, folder / name)
            if not (options.background or is_neural) and has_background(languages[1]):
                verdict = verdict.suggesting_background()
            verdicts.append(verdict)
        manifest["directions"] = [asdict(verdict) for verdict in verdicts]
        manifest |= trainer.save_extras(folder)
        before_saving()
    if corrections.store.exists():
        corrections.store.record_use(output, corrections.credits().contributors)
        if is_model(output) and mark(output, corrections.store):  # Something was taken back during the training.
            rebuild(output, corrections.store, progress)
    seconds = time.perf_counter() - started
    return Training(output, len(data.pairs), data.set_aside, verdicts, seconds, trainer.neural_reports())


def _models_read(options: TrainingOptions) -> list[AnyPath | None]:
    if isinstance(options.engine, str):
        return [options.base]
    return [options.base, options.engine.base, *(stage.by for stage in options.engine.stages)]


def _add_to_memory_only(data: TrainingData, corrections: Corrections) -> None:
    """A network cannot unlearn what is taken back, so it trains on no corrections, not even an earlier model's."""
    data.splits.training = without_corrections(data.splits.training)
    data.corpus.pairs, data.corrections = without_corrections(data.corpus.pairs), corrections
    add_corrections(data.corpus, corrections)


def _save_speakers_work(
    folder: Path, inputs: TrainingInputs, data: TrainingData, options: TrainingOptions, is_neural: bool
) -> None:
    credited: list[tuple[str, Row, Credits]] = []
    if data.file_credits().contributors:
        for source in [*as_sources(inputs.sources), *as_sources(options.dev), *as_sources(list(data.mono.hashes))]:
            with text_encoding(source.encoding):
                credited += credited_rows([source.path])
    parts = [each for each in (data.corpus, data.dev, data.mono) if each]
    rows: list[Pair | SetAside] = [*(pair for each in parts for pair in each.pairs), *data.set_aside]
    contributions = [
        *contributions_of(data.corrections),
        *contributions_among(rows, credited, is_neural),
        *contributions_to_glossary(inputs.glossary, options.glossary),
        *inputs.contributions,
    ]
    dev = data.splits.tuning if data.dev and not options.tune_only else []
    kept = RebuildInputs(data.corpus.displaced, dev, data.mono.pairs, sorted(data.file_credits().terms))
    save_contributions(folder, contributions, kept)


def _trainer_for(
    options: TrainingOptions, languages: tuple[str, str], output: Path, progress: Progress
) -> DirectionTrainer:
    engine, settings = options.engine, options.neural_settings()
    if isinstance(engine, str) and engine in ENGINES:
        if settings:
            raise TinkuyError(
                f"{argument(next(iter(settings)))} is for the neural engines. "
                f"Add {argument('engine', 'transformer')} or pretrained."
            )
        return StatisticalTrainer(engine, ENGINES[engine], options.seed, progress)
    if isinstance(engine, str) and engine not in NEURAL_ENGINES:
        raise TinkuyError(f"There is no engine {engine!r}. Choose from {', '.join([*ENGINES, *NEURAL_ENGINES])}.")
    if options.background:
        raise TinkuyError(
            f"{argument('background')} is for the statistical engines. Give text with {argument('mono')}."
        )
    require_training_extra()
    from tinkuy.neural.nmt.config import config_from_options
    from tinkuy.training.neural import NeuralTrainer

    config = config_from_options(engine=engine, **settings) if isinstance(engine, str) else engine
    return NeuralTrainer(config, languages, output, options.direction_count, options.seed, progress)


def require_training_extra() -> None:
    require_torch("peft", "ctranslate2", "psutil")
