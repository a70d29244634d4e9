"""Trains one direction with a neural engine: prepares its data, runs the stages, exports, tunes and scores."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from tinkuy.corpus.pairs import Corpus, Pair
from tinkuy.corpus.reader import read_corpus
from tinkuy.corpus.splits import divide
from tinkuy.curate.cleaning import repair, set_aside_overlap
from tinkuy.errors import argument
from tinkuy.files.atomic import partial_beside
from tinkuy.files.paths import AnyPath
from tinkuy.neural.checkpoint import discard_checkpoints
from tinkuy.neural.devices import best_device, is_main_process, warn_from_main_process
from tinkuy.neural.engine import NeuralEngine
from tinkuy.neural.hub import name_of
from tinkuy.neural.nmt.budget import TimeBudget
from tinkuy.neural.nmt.config import NeuralConfig
from tinkuy.neural.nmt.export import export
from tinkuy.neural.nmt.initialisation import BaseModelSpec
from tinkuy.neural.nmt.stages import PreparedStage, StageRunner
from tinkuy.neural.nmt.task import WeightedDataset
from tinkuy.neural.runtime.placeholders import PLACEHOLDERS
from tinkuy.neural.runtime.tokeniser import Languages
from tinkuy.progress import Advance, Progress, quiet, unwatched
from tinkuy.sampling import evenly_spaced
from tinkuy.storage.folder import is_model, write_json
from tinkuy.text.orthography.learning import learn_orthography
from tinkuy.training.back_translation import Translate
from tinkuy.training.bitext import TokenisedCorpus
from tinkuy.training.continued_training import HELD_OUT, Continuation
from tinkuy.training.data import TrainingData
from tinkuy.training.neural_data import StageData, sentences_of
from tinkuy.training.neural_report import NeuralReport, describe_letters
from tinkuy.training.splits import Splits
from tinkuy.training.statistical import ENGINES, Fitted, StatisticalTrainer
from tinkuy.training.system_combination import choose_system
from tinkuy.training.trainer import DirectionTrainer, assess, direction_without_engines, tuning_text
from tinkuy.training.verdict import Verdict
from tinkuy.translate.pipeline import Direction
from tinkuy.translate.translator import load

# A network translates slowly, so it is tuned and scored on a sample. That shrinks if time runs short.
_MOST_CHECKED, _MOST_TUNED, _MOST_SCORED, _FEWEST = 300, 150, 300, 50


class NeuralTrainer(DirectionTrainer):
    """Under `accelerate launch` every process does the same work on the same text, and the first writes the model."""

    def __init__(
        self,
        config: NeuralConfig,
        languages: Languages,
        output: AnyPath,
        directions: int,
        seed: int,
        progress: Progress,
    ) -> None:
        self.progress = progress if is_main_process() else quiet
        self.engine_name = config.engine
        self.reports: list[NeuralReport] = []
        self._config, self._languages, self._output = config, languages, Path(output)
        self._budget = TimeBudget(config.minutes, directions)
        self._statistical = StatisticalTrainer("statistical", ENGINES["statistical"], seed, self.progress)
        self._continued = Continuation(config.base, languages) if config.base and is_model(config.base) else None
        pairs = [languages] if directions == 1 else [languages, languages[::-1]]
        with self._fetching():
            self._bases = {
                pair: BaseModelSpec.checked(config, self._continued.engine_for(pair) if self._continued else None)
                for pair in pairs
            }
        self._codes = [line for pair, base in self._bases.items() for line in base.checked_codes(self._taught(pair))]
        self._teachers = {stage.by: load(stage.by) for stage in config.stages if stage.by}
        self._others: list[Corpus] = []
        self._held_out: list[Pair] = []

    def extend_data(self, data: TrainingData) -> None:
        """Read the other languages' corpora, and add a continued model's pairs to the data."""
        splits = data.splits
        if self._continued:
            self._continued.join(data, self._config.general)
            self._held_out = [] if self._config.general else self._continued.general
        if not splits.from_dev:
            self._held_out = self._held_out + splits.scoring
        for other in self._config.others:
            corpus = read_corpus(other.corpus, other.source, other.target)
            repair(corpus)
            set_aside_overlap(corpus, data.dev.pairs if data.dev else splits.tuning + splits.scoring, "held-out")
            for line in corpus.summary():
                self.progress(line)
            self._others.append(corpus)
            data.corpus.hashes |= corpus.hashes
            data.corpus.set_aside += corpus.set_aside
        self._announce()

    @contextmanager
    def destination(self, output: Path) -> Iterator[Path]:
        """Yield where this process writes the model. Checkpoints are kept after a failure, and deleted on success."""
        with partial_beside(self._output.resolve()) as self._workspace:
            self._workspace.mkdir()
            yield self._output if is_main_process() else self._workspace / "model"
        if is_main_process():
            discard_checkpoints(self._output)
        if late := self._budget.minutes_over():
            warn_from_main_process(
                f"This took {late:.1f} minutes longer than {argument('minutes')} allows. "
                "Preparing the text, exporting and scoring cannot be cut any shorter, so give it more."
            )

    def save_extras(self, folder: Path) -> dict[str, Any]:
        """Write what a later continuation needs, and give the manifest's entries."""
        write_json(folder / HELD_OUT, [pair.texts for pair in self._held_out])
        base: object = []
        if self._continued:
            base = self._continued.inherited()
        elif self._config.base:
            base = name_of(self._config.base)
        return {"base": base, "neural": [asdict(report) for report in self.reports]}

    def neural_reports(self) -> list[NeuralReport]:
        return self.reports

    def train_direction(
        self, languages: Languages, bitext: TokenisedCorpus, splits: Splits, advance: Advance = unwatched
    ) -> tuple[Direction, Verdict]:
        self._budget.start_direction()
        fitted, tuning = None, splits.tuning
        if self._config.combine:
            # The statistical weights must not be tuned on the pairs that choose the combination.
            its_tuning, tuning = divide(tuning, 0.6) if len(tuning) > 1 else (tuning, tuning)
            enriched = self._statistical.with_back_translations(bitext, splits)
            with self._budget.reserving_as_much_again():
                fitted = self._statistical.fit(enriched, its_tuning, splits.from_dev)
        weights = self._source_weights(bitext, splits, fitted)
        bitext = bitext.without([file for file, weight in weights.items() if not weight])
        direction = (
            fitted.direction
            if fitted
            else direction_without_engines(bitext, bitext.text(None), tuning, splits.from_dev)
        )
        general = self._continued.general_for(languages) if self._continued else []
        tuning = evenly_spaced(tuning, _MOST_TUNED * (2 if fitted else 1))
        scoring, general = evenly_spaced(splits.scoring, _MOST_SCORED), evenly_spaced(general, _MOST_SCORED)
        # Tuning may search twice. A continuation scores before and after.
        sentences = 2 * len(tuning) + len(scoring)
        sentences += 2 * len(scoring + general) if self._continued else 0
        engine = self._trained(languages, bitext, splits, direction, weights, sentences)
        report, alone = self.reports[-1], replace(direction, engines=[engine])
        share = self._budget.affordable_share(sentences, engine.translate, tuning_text(tuning, alone)[0])
        tuning, scoring, general = (
            evenly_spaced(pairs, max(int(share * len(pairs)), _FEWEST)) for pairs in (tuning, scoring, general)
        )
        engine = engine.tuned(*tuning_text(tuning, alone))
        if fitted:
            direction, report.combination = choose_system(direction, engine, tuning)
            report.compared_on = len(tuning)
        else:
            direction = replace(direction, engines=[engine])
        verdict, confidence = assess(direction, languages, replace(splits, scoring=scoring))
        if self._continued:
            report.changes = self._continued.changes(direction, languages, scoring, general)
        if fitted and direction.engines[0] is not engine:
            combined = direction.engines[-1] is engine
            fitted = fitted if combined else fitted._replace(direction=direction)
            final = self._statistical.learn_held_out(fitted, enriched, splits).direction
            direction = (
                replace(final, engines=[*final.engines, engine], reranker=direction.reranker) if combined else final
            )
        return replace(direction, confidence=confidence), verdict

    def _announce(self) -> None:
        for line in dict.fromkeys(self._codes):
            self.progress(f"{line}.")
        if minutes := self._config.minutes:
            fetching = f", besides any time to download {self._config.base}" if self._is_on_the_hub else ""
            self.progress(f"This will take up to about {minutes:g} minutes{fetching}.")

    @property
    def _is_on_the_hub(self) -> bool:
        return self._config.base is not None and not Path(self._config.base).is_dir()

    def _fetching(self) -> AbstractContextManager[None]:
        return self._budget.paused() if self._is_on_the_hub else nullcontext()

    def _taught(self, languages: Languages) -> list[Languages]:
        """The directions that the network for `languages` is trained in."""
        others = [(other.source, other.target) for other in self._config.others]
        taught = [languages, *(others if languages == self._languages else [pair[::-1] for pair in others])]
        if any(stage.both_ways or stage.kind == "denoising" for stage in self._config.stages):
            taught += [(target, source) for source, target in taught]
        return taught

    def _source_weights(self, bitext: TokenisedCorpus, splits: Splits, fitted: Fitted | None) -> dict[str, float]:
        """The statistical engine's weight for each file, if there are several. Replayed files keep their own share."""
        new = bitext.without(self._continued.replayed if self._continued else ())
        files = {row.file for row in new.rows if row.source and row.target}
        if len(files) < 2 or not self._config.minutes:
            return {}
        found = (
            fitted.source_weights if fitted else self._statistical.weigh_sources(new, splits.tuning, splits.from_dev)
        )
        weights = {file: weight for file, weight in found.items() if file in files}
        return weights if any(weights.values()) else {}

    def _trained(
        self,
        languages: Languages,
        bitext: TokenisedCorpus,
        splits: Splits,
        direction: Direction,
        source_weights: dict[str, float],
        sentences_afterwards: int,
    ) -> NeuralEngine:
        config, base, seed = self._config, self._bases[languages], self._statistical.seed
        stage_data = StageData(
            languages,
            bitext,
            self._other_bitexts(languages, bitext),
            self._continued.replayed if self._continued else (),
            config.replay,
            source_weights,
            direction.vocabulary,
            base.text_format,
            partial(self._teacher, languages, bitext, splits),
            self.progress,
        )
        wanted = (config.stages or stage_data.default_stages()) if config.minutes else []
        stages = [PreparedStage(stage, stage_data.datasets(stage)) for stage in wanted]
        held_out = sentences_of(
            bitext,
            bitext.like(evenly_spaced(splits.tuning, _MOST_CHECKED)).rows,
            direction.vocabulary,
        )
        dev = stage_data.dataset(languages, held_out)
        datasets = [dataset for stage in stages for dataset in stage.datasets]
        undrawn = self._undrawn_letters(base, [*datasets, dev])
        networks, extension = base.networks(languages, datasets, seed, self._fetching())
        weights, vocabulary = networks[0].model.num_parameters(), networks[0].tokeniser.vocabulary
        self.progress(
            f"  {weights / 1e6:.1f} million weights, {len(vocabulary.pieces):,} pieces, on {best_device().type}"
        )
        minutes = 0.0
        if stages:
            held_out = evenly_spaced(held_out, self._budget.dev_pairs(weights))
            dev = stage_data.dataset(languages, held_out)
            minutes = self._budget.training_minutes(networks, dev, sentences_afterwards)
        runner = StageRunner(base, stages, dev, self._output, self.progress)
        outcomes = runner.run_stages(networks, extension.new_rows, minutes, seed)

        folder = Path(mkdtemp(dir=self._workspace))
        engine, trials = export(networks, languages, held_out, folder, self.progress)
        self.reports.append(
            NeuralReport(
                source=languages[0],
                target=languages[1],
                family=engine.tokeniser.family.name,
                networks=len(networks),
                weights=weights,
                pieces=len(vocabulary.pieces),
                added_letters=extension.letters,
                stages=[{"kind": kind, **asdict(outcome)} for kind, outcome in outcomes],
                export=[trial._asdict() for trial in trials],
                font=base.source_encoder.font_name,
                undrawn_letters=undrawn,
                codes=engine.tokeniser.codes,
                source_weights=source_weights,
            )
        )
        return replace(engine, beam=config.beam, searched={})

    def _undrawn_letters(self, base: BaseModelSpec, datasets: Sequence[WeightedDataset]) -> list[str]:
        """The source letters that a pixel model's font lacks, after warning of them."""
        encoder = base.source_encoder
        words = {word for dataset in datasets for source, _ in dataset.pairs for word in source}
        letters = sorted(encoder.unreadable(" ".join(words - set(PLACEHOLDERS))) or "")
        if letters:
            warn_from_main_process(
                f"{encoder.font_name} cannot draw {describe_letters(letters)}. Each becomes a box of dots, which looks "
                f"like no related letter. To draw them, name a font that has them with {argument('font')}."
            )
        return letters

    def _other_bitexts(self, languages: Languages, main: TokenisedCorpus) -> dict[Languages, TokenisedCorpus]:
        orthographies = dict(zip(languages, main.orthographies, strict=True))
        others: dict[Languages, TokenisedCorpus] = {}
        for corpus in self._others:
            source, target = corpus.languages
            for side, language in enumerate(corpus.languages):
                if language not in orthographies:
                    orthographies[language] = learn_orthography([pair.texts[side] for pair in corpus.pairs])
            empty = TokenisedCorpus(corpus.languages, (orthographies[source], orthographies[target]))
            others[source, target] = others.get((source, target), empty).extended(corpus.pairs)
        return others if languages == self._languages else {pair[::-1]: each.flipped() for pair, each in others.items()}

    def _teacher(
        self, languages: Languages, bitext: TokenisedCorpus, splits: Splits, model: str | None, wanted: Languages
    ) -> Translate:
        """What translates monolingual text in the `wanted` direction: the named model, or a quick statistical one."""
        if model:
            return partial(self._teachers[model].translate, to=wanted[1])
        oriented = (bitext, splits) if wanted == languages else (bitext.flipped(), splits.flipped())
        return self._statistical.quick_translator(*oriented)
