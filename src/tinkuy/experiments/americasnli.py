"""AmericasNLI (Ebrahimi et al. 2022) with no labels in the language, and with a few (Armstrong et al. 2022)."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np

from tinkuy.corpus.catalogue import fetch
from tinkuy.corpus.reader import read_corpus
from tinkuy.evaluation.learning_curves import FrozenLearner, Splits, curve_of
from tinkuy.evaluation.nli_scores import MAJORITY, Statistics, accuracy_of, baseline_guesses, probabilities_of, scored
from tinkuy.experiments import americasnlp
from tinkuy.experiments.nli_results import Results
from tinkuy.experiments.tasks import chosen_languages
from tinkuy.experiments.translation import Settings, translator_for
from tinkuy.files.headers import find_layout, named
from tinkuy.files.paths import AnyPath
from tinkuy.files.tables import read_tables
from tinkuy.metrics.bootstrap import interval
from tinkuy.metrics.classification import calibration_error, resampled_accuracy
from tinkuy.nli import logistic
from tinkuy.nli.cues.model import Cues
from tinkuy.nli.cues.words import shipped_cue_words
from tinkuy.nli.examples import Example, labelled_examples, labels_of
from tinkuy.nli.model import NliModel, load_nli, load_translator, nli_encoder
from tinkuy.nli.refit import starting_weights
from tinkuy.nli.training import train_nli
from tinkuy.progress import Progress, as_job, quiet
from tinkuy.storage.folder import is_model, open_model

FEW_SHOT_LANGUAGES = ("aym", "bzd", "cni", "quy", "tar")

_TEST = "abteen/americasnli/data/anli_final/test/{}.tsv"
_FEW_SHOT = "ruth-ann/jampatoisnli/datasets/americasnli/{}/{}-patois-{}.tsv"
_SPLITS = (("finetune", "train"), ("dev", "dev"), ("test", "test"))
_CUES = "cue model"


def americasnli(
    languages: Sequence[str] | None = None,
    models: AnyPath | None = None,
    base: AnyPath | None = None,
    tune_only: bool = False,
    download: bool = False,
    report: AnyPath | None = None,
    progress: Progress = quiet,
) -> Results:
    """Score the cue model and, with `base`, translate-test and the two combined.

    `models` is a folder in which the translators are kept between runs. They learn from the sentences of the dev set,
    though not from its labels, unless `tune_only` is set.
    """
    result = Results(f"AmericasNLI, with translators that {'only tuned on' if tune_only else 'learned from'} dev")
    languages = chosen_languages(languages, americasnlp.TESTED)
    result.add_published("americasnli")
    files = {language: fetch(_TEST.format(language), download, progress) for language in languages}
    encoder = nli_encoder(base) if base else None
    pairs: list[Example] = []
    chances: dict[str, list[np.ndarray]] = {}
    for language, file in as_job("Languages", files.items()):
        test = labelled_examples(file)
        result.statistics.append(Statistics.of(language, test))
        with tempfile.TemporaryDirectory() as scratch:
            translator = into_spanish(language, Path(models or scratch), tune_only, download, progress)
            model, scores = _cue_model(result, language, translator, Path(scratch) / "cues", test)
            if encoder:
                progress(f"{language}: translating the pairs, and reading them with {base}")
                model = replace(model, encoder=encoder, translator=load_translator(translator), translate_into="es")
                measures = model.measure(test)
                scores["translate-test"] = logistic.log_probabilities(measures.verdict, starting_weights(NliModel()))
                scores["combined"] = logistic.log_probabilities(
                    measures.features(with_states=False), starting_weights(model)
                )
                result.statistics.append(Statistics.of(f"{language}, translated", measures.read))
        probabilities = {system: np.exp(values) for system, values in scores.items()} | baseline_guesses(test)
        for system, values in probabilities.items():
            result.accuracy.setdefault(system, {})[language] = accuracy_of(values, test)
            chances.setdefault(system, []).append(values)
        progress(f"{language}: " + ", ".join(f"{name} {result.accuracy[name][language]:.1f}" for name in scores))
        pairs += test
    sources = np.concatenate([_source_premises(file) for file in files.values()])
    for system, parts in chances.items():
        values = np.vstack(parts)
        result.intervals[system] = interval(resampled_accuracy(values.argmax(1) == labels_of(pairs), sources))
        if system != MAJORITY:
            result.systems.append(scored(system, pairs, values))
    return result.reported(report)


def americasnli_fewshot(
    languages: Sequence[str] | None = None,
    seeds: int = 3,
    download: bool = False,
    report: AnyPath | None = None,
    progress: Progress = quiet,
) -> Results:
    """The cue model, refitted on up to 83 shots.

    These splits are cut from AmericasNLI dev, whose sentences the benchmark translators learn from and whose labels
    some NLI checkpoints have seen. So cues are learned straight from the training corpora, and no encoder is used.
    """
    result, languages = Results("AmericasNLI, few-shot"), chosen_languages(languages, FEW_SHOT_LANGUAGES)
    result.add_published("americasnli-fewshot")
    spanish = shipped_cue_words("es")
    assert spanish is not None
    for language in as_job("Languages", languages):
        names = (_FEW_SHOT.format(folder, language, split) for folder, split in _SPLITS)
        splits = Splits(*(labelled_examples(fetch(name, download, progress)) for name in names))
        corpus = read_corpus(americasnlp.task(language, False, download, progress).train, "es", language)
        progress(f"{language}: learning cues from {len(corpus.pairs):,} pairs")
        model = NliModel(Cues.learn(corpus.pairs, spanish))
        model.weights = starting_weights(model)
        curve = result.curves[language] = curve_of(FrozenLearner(model, splits), splits, (), seeds)
        scores = {f"{_CUES}, {shots} shots": mean(curve[shots]) for shots in (min(curve), max(curve))}
        for name, values in baseline_guesses(splits.test).items():
            scores[name] = accuracy_of(values, splits.test)
        for name, score in scores.items():
            result.accuracy.setdefault(name, {})[language] = score
        result.statistics.append(Statistics.of(language, splits.test))
    return result.reported(report)


def into_spanish(language: str, models: Path, tune_only: bool, download: bool, progress: Progress) -> Path:
    """The language's translator in `models`. It is trained there if it is missing."""
    settings = Settings(one_way=True, tune_only=tune_only, background=True, download=download, progress=progress)
    if not is_model(folder := models / settings.model_name(f"{language}-es")):
        files = americasnlp.task(language, download=download, progress=progress).flipped()
        translator_for(files, language, "es", folder, settings)
    return folder


def _cue_model(
    result: Results, language: str, translator: AnyPath, output: Path, test: Sequence[Example]
) -> tuple[NliModel, dict[str, np.ndarray]]:
    """Train, load and run a cue model through the public functions, and record the timings in `result`."""
    started = time.perf_counter()
    train_nli(output, translator=translator)
    built, model = time.perf_counter(), load_nli(output)
    loaded = time.perf_counter()
    predictions = model.predict(test)
    speed = len(test) / (time.perf_counter() - loaded)
    probabilities = probabilities_of(predictions)
    (verdict,) = open_model(translator).manifest["directions"]
    chrf = result.translation_chrf[language] = verdict["scores"]["metrics"]["chrF++"]["value"]
    figures = {
        "cues: seconds to build": built - started,
        "cues: pairs a second": speed,
        "cues: calibration error": calibration_error(probabilities, labels_of(test)),
        "translator: chrF++ into Spanish": chrf,
    }
    for name, figure in figures.items():
        result.measured.setdefault(name, {})[language] = figure
    return model, {_CUES: np.log(probabilities)}


def _source_premises(file: Path) -> np.ndarray:
    """The number of each row's XNLI premise, by which the bootstrap groups rows.

    Every language translates the same XNLI pairs, three to a premise, so those rows are not independent.
    """
    layout = find_layout(read_tables(file)[0], {"id": named("id")})
    assert layout is not None
    return np.array([(int(row.cell(layout.columns["id"])) - 1) // 3 for row in layout.rows if not row.is_blank()])
