"""The translation benchmarks: training a model for each language, and scoring it both ways."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tinkuy.corpus.pairs import Pair, Source
from tinkuy.corpus.reader import read_corpus, read_texts
from tinkuy.corpus.splits import divide
from tinkuy.errors import TinkuyError, argument
from tinkuy.experiments import tasks
from tinkuy.experiments.americasnlp import LANGUAGES, TESTED, task, with_premises
from tinkuy.experiments.published import published_scores
from tinkuy.experiments.tasks import Task, Workspace, chosen_languages
from tinkuy.experiments.translation_results import Rescored, Result, TranslationBenchmark
from tinkuy.files.paths import AnyPath
from tinkuy.files.text import read_lines
from tinkuy.files.writer import write_table
from tinkuy.metrics.diagnostics import diagnose, known_words
from tinkuy.metrics.translation import Scorer
from tinkuy.progress import Progress, as_job, quiet
from tinkuy.storage.folder import is_model
from tinkuy.training.train import train
from tinkuy.training.verdict import nearest_translations
from tinkuy.translate.translator import Translator, load

Part = tuple[Translator, list[Pair]]  # a model, and the pairs that it is scored on


@dataclass(frozen=True)
class Settings:
    engine: str = "statistical"
    split: str = "test"
    one_way: bool = False
    tune_only: bool = False
    background: bool = False
    seed: int = 0
    download: bool = False
    models: AnyPath | None = None  # a folder that keeps the models, and from which a later run takes them
    progress: Progress = quiet

    def __post_init__(self) -> None:
        if self.split not in ("test", "dev"):
            raise TinkuyError(f"{argument('split')} is test or dev, not {self.split!r}.")

    def model_name(self, language: str) -> str:
        """Models that were trained on different terms are kept apart."""
        terms = {"tune-only": self.tune_only, "background": self.background}
        return "-".join([language, *(name for name, chosen in terms.items() if chosen)])


def americasnlp(languages: Sequence[str] | None = None, data: str = "all", **settings: Any) -> TranslationBenchmark:
    """Spanish to and from eleven languages. `data` is "base", or "all" for the further sources too."""

    def task_for(language: str, workspace: Workspace) -> Task:
        return task(language, data == "all", workspace.download, workspace.progress)

    return _benchmark("americasnlp", task_for, chosen_languages(languages, LANGUAGES), Settings(**settings))


def menyo(languages: Sequence[str] | None = None, **settings: Any) -> TranslationBenchmark:
    """English to and from Yorùbá (Adelani et al. 2021)."""
    return _benchmark("menyo", tasks.menyo_task, chosen_languages(languages, ["yo"]), Settings(**settings))


def mafand(languages: Sequence[str] | None = None, **settings: Any) -> TranslationBenchmark:
    """News, between French or English and four African languages (Adelani et al. 2022)."""
    chosen = chosen_languages(languages, list(tasks.MAFAND_PIVOTS))
    return _benchmark("mafand", tasks.mafand_task, chosen, Settings(**settings))


def chren(languages: Sequence[str] | None = None, **settings: Any) -> TranslationBenchmark:
    """English to and from Cherokee (Zhang et al. 2020)."""
    return _benchmark("chren", tasks.chren_task, chosen_languages(languages, ["chr"]), Settings(**settings))


def qeqchi(languages: Sequence[str] | None = None, **settings: Any) -> TranslationBenchmark:
    """Spanish to and from Q'eqchi', on MayanV's sentences from a dictionary."""
    return _benchmark("qeqchi", tasks.qeqchi_task, chosen_languages(languages, ["kek"]), Settings(**settings))


def talpco(languages: Sequence[str] | None = None, **settings: Any) -> TranslationBenchmark:
    """English to and from Thai, Burmese and Japanese, whose scripts put no spaces between words."""
    chosen = chosen_languages(languages, list(tasks.TALPCO_FOLDERS))
    return _benchmark("talpco", tasks.talpco_task, chosen, Settings(**settings))


def _benchmark(
    name: str, task_for: Callable[[str, Workspace], Task], languages: Iterable[str], options: Settings
) -> TranslationBenchmark:
    with TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch), options.download, options.progress)
        all_tasks = [task_for(language, workspace) for language in languages]  # so that a missing file stops it early
        folder = Path(options.models or scratch)
        results = [result for files in as_job("Languages", all_tasks) for result in _run(files, folder, options)]
    return TranslationBenchmark(results, published_scores(name))


def translator_for(files: Task, source: str, target: str, folder: Path, options: Settings) -> Translator:
    """The model in `folder`, trained first if it is not there."""
    terms: dict[str, Any] = {"tune_only": options.tune_only, "background": options.background}
    if not is_model(folder):
        train(
            files.train,
            source,
            target,
            folder,
            dev=files.dev,
            mono=files.mono,
            one_way=options.one_way,
            engine=options.engine,
            seed=options.seed,
            progress=options.progress,
            download=options.download,
            **terms,
        )
    translator = load(folder)
    manifest = translator.manifest
    hashes = set(read_corpus(files.train, source, target).hashes.values())
    settings = {"engine": options.engine, "seed": options.seed, **terms}
    if (
        any(manifest.get(name, value) != value for name, value in settings.items())
        or {entry["sha256"] for entry in manifest["data"]} != hashes
        or len(translator.directions) < (1 if options.one_way else 2)
    ):
        raise TinkuyError(
            f"{folder} was trained with other data or settings. Delete it, or name another {argument('models')} folder."
        )
    return translator


def dev_halves(files: Task, source: str, target: str, folder: Path, options: Settings) -> Iterator[Part]:
    """Each half of dev, with a model that was given only the other half."""
    dev = read_corpus(files.dev, source, target).pairs
    halves = divide(with_premises(dev, options.download, options.progress) if target in TESTED else dev, 0.5)
    for number, (scored, tuned) in enumerate([halves, halves[::-1]], 1):
        with TemporaryDirectory() as scratch:
            write_table(table := Path(scratch, "dev.jsonl"), [(source, target), *(pair.texts for pair in tuned)])
            half, name = replace(files, dev=Source(table)), f"{options.model_name(target)}-dev{number}"
            translator = translator_for(half, source, target, folder / name, options)
        yield translator, scored


def _run(files: Task, folder: Path, options: Settings) -> Iterator[Result]:
    source, target = files.languages
    split = options.split if files.test else "dev"
    if files.test and split == "test":
        model = translator_for(files, source, target, folder / options.model_name(target), options)
        parts = [(model, read_corpus(files.test, source, target).pairs)]
    else:
        parts = list(dev_halves(files, source, target, folder, options))
    for into in [target] if options.one_way else [target, source]:
        result = _result(files, parts, into, split)
        options.progress(f"{result.direction} {split}: chrF++ {result.scores['chrF++']}")
        yield result


def _result(files: Task, parts: list[Part], into: str, split: str) -> Result:
    _, language = files.languages

    def oriented(pairs: list[Pair]) -> list[Pair]:
        return pairs if into == language else [pair.flipped() for pair in pairs]

    pairs, drafts, nearest = [], [], []
    training = [row.source for file in files.mono for row in read_texts(file)] if into == language else []
    for model, part in parts:
        scored, corpus = oriented(part), oriented(model.pairs)
        pairs += scored
        drafts += model.translate([pair.source for pair in scored], into)
        nearest += nearest_translations([pair.source for pair in scored], corpus)
        training += [pair.target for pair in corpus]
    sources, references = [pair.source for pair in pairs], [pair.target for pair in pairs]
    scorer, known = Scorer(references), known_words(training, into)
    # On dev, each half's model may have learned the other half, which would make every reference's words known.
    known_apart = known_words(set(training) - set(references), into) if split == "dev" else known

    def measured(outputs: Sequence[str]) -> Rescored:
        return Rescored(scorer.score("system", outputs), diagnose(outputs, sources, references, known))

    ours, (first_model, _) = measured(drafts), parts[0]
    result = Result(
        direction="-".join(first_model.resolve(into)),
        split=split,
        sentences=len(pairs),
        scores=ours.scores,
        copy_source=scorer.score("copy", sources),
        nearest_sentence=scorer.score("nearest", nearest),
        seen=sum(sum(model.has_seen(part)) for model, part in parts),
        diagnostics=ours.diagnostics,
        references=diagnose(references, sources, references, known_apart),
        tune_only=first_model.manifest.get("tune_only", True),  # as a model without the key was trained
        background=first_model.manifest.get("background", False),
    )
    if split == "test":
        for system, file in files.outputs.get(into, {}).items():
            lines = read_lines(file)
            result.rescored[system] = measured([lines[pair.row - 1] for pair in pairs])
    return result
