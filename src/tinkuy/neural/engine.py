"""The neural translation engine: batching, length limits, loop removal and ranking around a decoding backend."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, ClassVar, NamedTuple, TypedDict

import numpy as np
from msgspec import Meta

from tinkuy.engine import Candidates, Engine, Link, Sentence
from tinkuy.errors import require_torch
from tinkuy.metrics.chrf import MAX_LENGTH_RATIO
from tinkuy.neural.runtime.ct2 import WIDEST_BEAM, Backend, CTranslate2Backend, Hypothesis, Request
from tinkuy.neural.runtime.ct2_validation import check_compiled
from tinkuy.neural.runtime.repetition import without_loops
from tinkuy.neural.runtime.source_encoders import Source
from tinkuy.neural.runtime.tokeniser import POSITIONS, Languages, ModelTokeniser
from tinkuy.neural.runtime.vocabulary import END
from tinkuy.storage.arrays import require
from tinkuy.storage.folder import ModelFolder, write_json
from tinkuy.text.letters import plain
from tinkuy.text.word_counts import SourceWordCounts

# Subfolders of an engine's folder. Their names are part of the model format.
TOKENISER_FOLDER, COMPILED_FOLDER, NETWORKS_FOLDER = "codec", "compiled", "networks"

_MOST_PIECES_IN, _MOST_PIECES_OUT = 160, 480  # both within POSITIONS
_BATCH_SENTENCES = 24
_TOO_SHORT = 0.9  # of the references' length


class _Settings(TypedDict):
    """The content of engine.json. Its keys are part of the model format."""

    languages: Languages
    stretch: Annotated[float, Meta(gt=0, lt=1e6)]  # max_length_ratio
    beam: Annotated[int, Meta(ge=1, le=WIDEST_BEAM)]
    length_exponent: Annotated[float, Meta(ge=0, le=4)]
    persistent: bool  # block_repeats


class _Trial(NamedTuple):
    """How one choice of decoding settings did on the tuning pairs."""

    engine: "NeuralEngine"
    chrf: float
    length_ratio: float

    @property
    def excess_length(self) -> float:
        return max(self.length_ratio - MAX_LENGTH_RATIO, 0)


class _Output(NamedTuple):
    text: str
    length: int  # in pieces
    log_probability: float
    looped: bool


@dataclass(frozen=True)
class NeuralEngine(Engine):
    tokeniser: ModelTokeniser
    languages: Languages
    backend: Backend
    files: Path | None = None  # the folder that export wrote
    max_length_ratio: float = 3.0  # the most output pieces for each source piece
    beam: int = 4
    length_exponent: float = 1.0  # candidates rank by log-probability / length ** this (Wu et al. 2016)
    block_repeats: bool = False  # for a weak model, which repeats itself and stops early
    # Training chooses its settings on the same sentences again and again, so it has each one's search kept here.
    searched: dict[tuple[object, ...], list[Hypothesis]] | None = None
    kind: ClassVar[str] = "neural"

    def unreadable(self, text: str) -> str | None:
        return self.tokeniser.source_encoder.unreadable(plain(text))

    def translate(self, sentences: Sequence[Sentence], count: int = 1) -> list[Candidates]:
        return [
            self._ranked(outputs, count)
            for outputs in self._outputs([each.with_new_words_fixed() for each in sentences])
        ]

    def tuned(self, sentences: Sequence[Sentence], references: Sequence[str]) -> "NeuralEngine":
        """A copy with the length exponent that gives the best chrF++ without making the output too long.

        Blocking repeats is tried only if the best output without it is too short.
        """
        from sacrebleu.metrics import CHRF

        metric = CHRF(word_order=2, references=[references])
        reference_length = max(sum(map(len, references)), 1)
        trials: list[_Trial] = []
        for block_repeats in (False, True):
            outputs = replace(self, block_repeats=block_repeats)._outputs(sentences)
            for exponent in (1.0, 0.5, 1.5, 2.0):
                engine = replace(self, block_repeats=block_repeats, length_exponent=exponent)
                texts = [plain(engine._ranked(each, 1).texts[0]) for each in outputs]
                length_ratio = sum(map(len, texts)) / reference_length
                trials.append(_Trial(engine, metric.corpus_score(texts, None).score, length_ratio))
            best = max(trials, key=lambda trial: (-trial.excess_length, trial.chrf))
            if best.length_ratio >= _TOO_SHORT:
                break
        return best.engine

    def _outputs(self, sentences: Sequence[Sentence]) -> list[list[_Output]]:
        """Each sentence's hypotheses. One that had to be split gets a single one, made of its parts' best."""
        text_format = self.tokeniser.text_format
        parts = [list(self._short_parts(self.tokeniser.source(text_format.source(each)))) for each in sentences]
        found = iter(self._search([part for each in parts for part in each]))
        outputs = []
        for sentence, its_parts in zip(sentences, parts, strict=True):
            first, *rest = islice(found, len(its_parts))
            whole = [_joined([self._ordered(each)[0] for each in (first, *rest)])] if rest else first
            outputs.append([each._replace(text=" ".join(text_format.read(each.text, sentence))) for each in whole])
        return outputs

    def _short_parts(self, source: Source) -> Iterator[Source]:
        """Split an over-long source into parts that the model can read, at word boundaries where possible."""
        while len(source) > _MOST_PIECES_IN:
            cuts = range(min(_MOST_PIECES_IN, (len(source) + 1) // 2), 0, -1)
            cut = next((cut for cut in cuts if self.tokeniser.starts_word(source[cut])), cuts[0])
            yield source[:cut]
            source = source[cut:]
        yield source

    def _search(self, sources: list[Source]) -> list[list[_Output]]:
        prefixes, end = self.tokeniser.prefixes(self.languages), self.tokeniser.vocabulary.ids[END]
        found = {} if self.searched is None else self.searched
        keys = [(self.beam, self.block_repeats, *source) for source in sources]
        order = sorted((at for at, key in enumerate(keys) if key not in found), key=lambda at: -len(sources[at]))
        batches = [order[start : start + _BATCH_SENTENCES] for start in range(0, len(order), _BATCH_SENTENCES)]
        requests = [
            Request(
                [[*prefixes.source, *sources[index], end] for index in indices],
                prefixes.target,
                self._limit(sources[indices[0]]),
                self.block_repeats,
            )
            for indices in batches
        ]
        found |= zip([keys[at] for at in order], self.backend.search(requests, self.beam), strict=True)
        return [[self._output(each, source) for each in found[key]] for key, source in zip(keys, sources, strict=True)]

    def _limit(self, source: Source) -> int:
        return min(int(self.max_length_ratio * len(source)) + 10, _MOST_PIECES_OUT)

    def _output(self, hypothesis: Hypothesis, source: Source) -> _Output:
        vocabulary, ids = self.tokeniser.vocabulary, hypothesis.ids[: self._limit(source)]
        kept = without_loops(ids, list(map(hash, source)))
        reached_end = bool(ids) and ids[-1] == vocabulary.ids[END]
        looped = len(kept) < len(ids) or not reached_end
        length = max(len(hypothesis.ids), 1)
        return _Output(vocabulary.decode(kept), length, hypothesis.score * length, looped)

    def _normalised_score(self, output: _Output) -> float:
        return output.log_probability / output.length**self.length_exponent

    def _ordered(self, outputs: list[_Output]) -> list[_Output]:
        return sorted(outputs, key=lambda output: (output.looped, -self._normalised_score(output)))

    def _ranked(self, outputs: list[_Output], count: int) -> Candidates:
        ordered = self._ordered(outputs)
        best = ordered[0]
        distinct: dict[str, _Output] = {}
        for output in ordered:
            if output.looped == best.looped:  # A loop is offered only when there is nothing else.
                distinct.setdefault(output.text, output)
        chosen = list(distinct.values())[:count]
        scores = np.array([self._normalised_score(output) for output in chosen]) * best.length**self.length_exponent
        return Candidates([output.text for output in chosen], scores, _no_links, best.looped)

    def save(self, folder: Path) -> None:
        if self.files is None:
            raise ValueError("Only an exported engine can be saved.")
        shutil.copytree(self.files, folder)
        settings = _Settings(
            languages=self.languages,
            stretch=self.max_length_ratio,
            beam=self.beam,
            length_exponent=self.length_exponent,
            persistent=self.block_repeats,
        )
        write_json(folder / "engine.json", settings, indent=1)

    @classmethod
    def load(cls, model: ModelFolder, folder: str, vocabulary: SourceWordCounts | None = None) -> "NeuralEngine":
        """Load the engine and decode one piece with it, so that a damaged folder is reported here and not later."""
        settings = model.json(f"{folder}/engine.json", _Settings)
        tokeniser = ModelTokeniser.load(model, f"{folder}/{TOKENISER_FOLDER}")
        with model.loading(folder):
            require(settings.keys() == _Settings.__required_keys__, "its list of settings")
            engine = cls(
                tokeniser,
                tuple(settings["languages"]),
                _load_backend(model, folder, tokeniser),
                files=model.path / folder,
                max_length_ratio=settings["stretch"],
                beam=settings["beam"],
                length_exponent=settings["length_exponent"],
                block_repeats=settings["persistent"],
            )
            prefixes = tokeniser.prefixes(engine.languages)
            require(max(map(len, prefixes)) < POSITIONS - _MOST_PIECES_OUT, "a language's code")
            trial = Request([[*prefixes.source, tokeniser.vocabulary.ids[END]]], prefixes.target, 1)
            engine.backend.search([trial], engine.beam)
        return engine


def _load_backend(model: ModelFolder, folder: str, tokeniser: ModelTokeniser) -> Backend:
    compiled = f"{folder}/{COMPILED_FOLDER}"
    has_export = any(name.startswith(f"{compiled}/") for name in model.manifest["files"])
    if has_export and tokeniser.source_encoder.runs_in_ctranslate2:
        path = model.folder(compiled)
        check_compiled(model, compiled, tokeniser)
        return CTranslate2Backend(path)
    require_torch()
    from tinkuy.neural.models.beam_search import TorchBackend
    from tinkuy.neural.models.serialisation import load_networks

    return TorchBackend(load_networks(model, f"{folder}/{NETWORKS_FOLDER}", tokeniser))


def _joined(parts: Sequence[_Output]) -> _Output:
    texts, lengths, log_probabilities, loops = zip(*parts, strict=True)
    return _Output(" ".join(texts), sum(lengths), sum(log_probabilities), any(loops))


def _no_links(rank: int) -> list[Link]:
    return []
