"""`tinkuy.train_nli`: builds an inference model from a translator, labelled examples or an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from tinkuy.corpus.credits import Credits, credits_in
from tinkuy.errors import TinkuyError, argument, require_torch
from tinkuy.files.paths import AnyPath, sha256_of
from tinkuy.nli import methods
from tinkuy.nli.cues.model import Cues, shipped_weights
from tinkuy.nli.cues.words import CueWords, read_cue_words, shipped_cue_words
from tinkuy.nli.examples import Columns, Example, Examples, complete, labelled_examples, row_list
from tinkuy.nli.model import KIND, NliModel, copy_model, fingerprint, load_translator
from tinkuy.nli.refit import refitted, starting_weights
from tinkuy.nli.respelling import Respeller, read_word_list, shipped_word_list
from tinkuy.nli.validation import ENCODER, TRANSLATOR
from tinkuy.progress import Progress, quiet, warn
from tinkuy.storage.contributions import without_corrections
from tinkuy.storage.folder import check_destination, describe_files, open_model, writing_model
from tinkuy.text.languages import heading_match


@dataclass(frozen=True)
class Languages:
    new: str | None  # the language of the pairs that the model will judge
    known: str  # the translator's other language, or English if there is no translator


def train_nli(
    output: AnyPath,
    *,
    translator: AnyPath | None = None,
    examples: Examples | None = None,
    base: AnyPath | None = None,
    language: str | None = None,
    method: str | None = None,
    dev: Examples | None = None,
    columns: Columns = None,
    shots: int | None = None,
    tuning: str = "frozen",
    search: bool = False,
    layers: int | None = None,
    source_examples: Examples | None = None,
    download: bool = False,
    cue_words: AnyPath | None = None,
    word_list: AnyPath | None = None,
    respell: bool = True,
    seed: int = 0,
    epochs: int | None = None,
    minutes: float | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    progress: Progress = quiet,
) -> NliModel:
    """Build an inference model, write it to `output` and return it.

    `examples` and `dev` are labelled pairs in the language itself. `source_examples` are labelled pairs in English, or
    in the translator's other language, which teach the task to an encoder; by default, a sample of MultiNLI.
    """
    method = methods.choose_method(method, bool(base), bool(translator), examples is not None)
    if base:
        require_torch()
    elif layers is not None:
        raise TinkuyError(f"{argument('layers')} is for an encoder. Name one with {argument('base')}.")
    check_destination(output, KIND, [translator, base])
    data = _describe_inputs(examples, dev, source_examples, cue_words, word_list)
    if method in methods.NEEDING_NO_LABELS and examples is not None and source_examples is None:
        warn(
            f"{method} uses no labels in the language, so {argument('examples')} "
            f"is read as {argument('source_examples')}."
        )
        examples, source_examples = None, examples
    loaded_translator = load_translator(translator) if translator else None
    languages = _languages(loaded_translator, language)
    labelled, held = (_usable(source, languages.new, columns) for source in (examples, dev))
    labelled = labelled if shots is None else methods.draw_shots(labelled, shots, seed)
    seen = frozenset(map(fingerprint, labelled))
    held = _apart_from(seen, held)
    if tuning not in methods.TUNINGS or (tuning != "frozen" and not base):
        raise TinkuyError(
            f"{argument('tuning')} is one of {', '.join(methods.TUNINGS)}, and needs an encoder: {argument('base')}."
        )

    model = NliModel(seen=seen.union(map(fingerprint, held)), path=output)
    if respell and (words := word_list or shipped_word_list(languages.new or "")):
        model.respeller = Respeller(read_word_list(words))
    if method in ("cues", "combined"):
        model.cues = _cues(model, loaded_translator, languages, cue_words, labelled, progress)
    if method in ("translate-test", "combined"):
        _require_direction(loaded_translator, languages.new, languages.known)
        model.translator, model.translate_into = loaded_translator, languages.known
    elif method == "translate-train":
        _require_direction(loaded_translator, languages.known, languages.new)

    model_languages = [languages.new] if languages.new else []
    model.manifest = {"kind": KIND, "method": method, "languages": model_languages, "seed": seed}
    model.manifest |= {"data": data, "examples": len(labelled), "respelled": model.respeller is not None}
    inherited = Credits.from_manifest(loaded_translator.manifest if loaded_translator else {})
    model.manifest |= (credits_in(examples, dev, source_examples) | inherited).for_manifest()
    if loaded_translator:
        model.manifest["translator"] = {
            key: loaded_translator.manifest.get(key) for key in ("languages", "pairs", "terms")
        }
    if base:
        from tinkuy.nli.transfer import Transfer

        chosen = {"epochs": epochs, "minutes": minutes, "learning_rate": learning_rate, "batch_size": batch_size}
        transfer = Transfer(model, base, layers, output, chosen | {"seed": seed}, search, progress)
        translate_train = (loaded_translator, languages.new) if method == "translate-train" else None
        if columns and source_examples is not None:
            source_examples = labelled_examples(source_examples, languages.known, columns)
        transfer.teach_task(source_examples, languages.known, translate_train, held, download, bool(labelled))
        transfer.teach_language(labelled, held, tuning)
        model.manifest["knows_task"] = transfer.knows_task
        if not transfer.writes_output:
            return model
    with writing_model(output, model.manifest) as folder:
        if model.encoder:
            model.encoder.save(folder / ENCODER)
            model.encoder.for_prediction()
        if model.translator and translator:
            copy_model(open_model(translator), folder / TRANSLATOR)
        model.weights = starting_weights(model)
        if labelled and tuning == "frozen":
            _refit(model, labelled, held, progress)
        model.save_light_parts(folder)
    if base:
        transfer.finish()
    return model


def _refit(model: NliModel, labelled: Sequence[Example], held: Sequence[Example], progress: Progress) -> None:
    progress(f"Fitting the last layer to {len(labelled):,} examples")
    measures = model.measure(labelled)
    if cut := [example for example, too_long in zip(labelled, measures.cut, strict=True) if too_long]:
        warn(f"{row_list(cut)}: {len(cut):,} pairs are too long for the encoder, and were shortened.")
    model.weights, strength = refitted(model.weights, measures, labelled, (model.measure(held), held) if held else None)
    model.uses_states = True
    model.manifest["refit_strength"] = strength


def _languages(translator: Any, language: str | None) -> Languages:
    if translator is None:
        return Languages(language, "en")
    first, second = translator.languages
    if language is None:
        known_first = shipped_cue_words(first) or not shipped_cue_words(second)
        return Languages(second, first) if known_first else Languages(first, second)
    matches = [heading_match(code, language) for code in (first, second)]
    if max(matches) < 2:
        raise TinkuyError(
            f"The translator is between {first} and {second}, so {argument('language')} cannot be {language!r}."
        )
    return Languages(first, second) if matches[0] > matches[1] else Languages(second, first)


def _require_direction(translator: Any, source: str | None, target: str | None) -> None:
    if (source, target) not in {tuple(direction) for direction in translator.directions}:
        raise TinkuyError(
            f"This method translates {source} to {target}. Train the translator without {argument('one_way', True)}."
        )


def _cues(
    model: NliModel,
    translator: Any,
    languages: Languages,
    cue_words: AnyPath | None,
    labelled: Sequence[Example],
    progress: Progress,
) -> Cues:
    def words_for(language: str) -> CueWords | None:
        return read_cue_words(cue_words) if cue_words else shipped_cue_words(language)

    if translator is None:
        if not labelled:
            raise TinkuyError(
                f"Without {argument('translator')}, the cue model needs some examples. Raise {argument('shots')}."
            )
        words = words_for(languages.new or "")
        if words is None and model.respeller is None:
            warn(
                f"Without {argument('translator')} or {argument('cue_words')}, negation is recognised only in English."
            )
        texts = [text for example in model.for_encoder(labelled) for text in example.texts]
        english = shipped_cue_words("en")
        assert english is not None
        return Cues.listed(texts, words or english, shipped_weights("listed").typical.tolist())
    if (words := words_for(languages.known)) is None:
        raise TinkuyError(
            f"tinkuy has cue words for Spanish and English, and this translator's other language is {languages.known}. "
            f"List the words for 'not', 'all' and so on in {languages.known} with {argument('cue_words', 'FILE')}."
        )
    flipped = translator.languages[0] != languages.known
    progress(f"Learning how {languages.new} marks negation, quantity and other cues")
    pairs = without_corrections(translator.pairs)  # The cues could not be rebuilt if one were taken back.
    pairs = [pair.flipped() for pair in pairs] if flipped else pairs
    dev_files = {each["file"] for each in translator.manifest.get("dev", ())}
    cues = Cues.learn(pairs, words, [pair for pair in pairs if pair.file in dev_files])
    if not cues.knows_negation:
        warn("The parallel text has too few negative sentences to show how negation is marked. Add more.")
    return cues


def _usable(source: Examples | None, language: str | None, columns: Columns) -> list[Example]:
    return [] if source is None else complete(labelled_examples(source, language, columns))


def _apart_from(seen: frozenset[str], dev: Sequence[Example]) -> list[Example]:
    if repeated := [example for example in dev if fingerprint(example) in seen]:
        warn(f"{row_list(repeated)}: {len(repeated):,} dev pairs set aside, since they are also training examples.")
    return [example for example in dev if fingerprint(example) not in seen]


def _describe_inputs(*sources: object) -> list[dict[str, str]]:
    paths = (Path(source) for source in sources if isinstance(source, str | PathLike))
    return describe_files({str(path): sha256_of(path) for path in paths if path.is_file()})
