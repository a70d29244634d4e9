"""Translation one way: memory, then engines, then consensus, then the user's conventions and flags."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tinkuy.engine import Candidates, Engine, Sentence
from tinkuy.kernels import CORES, in_parallel
from tinkuy.statistical.engine import StatisticalEngine
from tinkuy.storage.folder import ModelFolder, write_json
from tinkuy.text.letters import normalise
from tinkuy.text.sentences import Framed, framed, short_parts, split_sentences
from tinkuy.text.spelling import Spelling
from tinkuy.text.tokens import join, tokenise
from tinkuy.text.vocabulary import Vocabulary
from tinkuy.translate.consensus import CANDIDATES, Consensus
from tinkuy.translate.conventions import Conventions
from tinkuy.translate.drafts import Draft, linked_words, number_flags, word_flags
from tinkuy.translate.memory import Memory
from tinkuy.translate.preparation import prepare

_BATCH_LETTERS = 6000
_ENGINE_KINDS = {StatisticalEngine.kind: StatisticalEngine.load}


class _Part(NamedTuple):
    """A sentence, or a piece of an over-long one, that the memory does not hold."""

    frame: Framed
    sentence: Sentence
    opens_sentence: bool


@dataclass
class Direction:
    memory: Memory
    spellings: tuple[Spelling, Spelling]  # of the source and the target
    vocabulary: Vocabulary
    conventions: Conventions
    engines: Sequence[Engine]
    beta: float = 1.0  # the consensus's

    def drafts(self, lines: Sequence[str], fast: bool = False, explain: bool = False) -> list[Draft]:
        batches = list(_batches(lines))
        if len(batches) == 1:
            return self._draft_batch(batches[0], fast, explain)
        done = in_parallel(lambda batch: self._draft_batch(batch, fast, explain), batches, CORES)
        return [draft for batch in done for draft in batch]

    def _draft_batch(self, lines: Sequence[str], fast: bool, explain: bool) -> list[Draft]:
        drafts = [Draft(normalise(line)) for line in lines]
        plans = [list(self._plan(draft.source)) for draft in drafts]
        winners = self._winners([part.sentence for plan in plans for part in plan if isinstance(part, _Part)], fast)
        for draft, plan in zip(drafts, plans, strict=True):
            texts = [
                part if isinstance(part, str) else self._write(part, *next(winners), draft, explain) for part in plan
            ]
            draft.text = normalise(" ".join(texts))
            draft.from_memory = bool(self.memory.lookup(draft.source))
            if explain:
                draft.flags += number_flags(draft.source, draft.text)
        return drafts

    def _plan(self, line: str) -> Iterator[str | _Part]:
        """The line's parts in order: finished text, or work for the engines."""
        for text in [line] if self.memory.lookup(line) else split_sentences(line):
            if remembered := self.memory.lookup(text.strip()):
                yield self.spellings[1].rewrite(remembered, text)
                continue
            whole = self.spellings[0].read(tokenise(text))
            for number, tokens in enumerate(short_parts(whole)):
                frame = framed(tokens)
                sentence = prepare(frame.tokens, self.vocabulary)
                if len(sentence.fixed) < len(frame.tokens):
                    yield _Part(frame, sentence, number == 0)
                else:  # There is nothing to translate.
                    yield text if tokens == whole else join(token.text for token in tokens)

    def _winners(self, sentences: list[Sentence], fast: bool) -> Iterator[tuple[Candidates, int]]:
        for start in range(0, len(sentences), 200):  # One line may hold a whole book.
            some = sentences[start : start + 200]
            if fast or len(self.engines) == 1:
                yield from ((candidates, 0) for candidates in self.engines[0].translate(some))
            else:
                yield from Consensus([engine.translate(some, CANDIDATES) for engine in self.engines]).choose(self.beta)

    def _write(self, part: _Part, candidates: Candidates, rank: int, draft: Draft, explain: bool) -> str:
        sentence, words = part.sentence, candidates.texts[rank].split()
        links = candidates.links(rank) if explain else []
        if not words:  # The source is more use than an empty line.
            words = [token.text for token in sentence.tokens]
            links = [(place, place) for place in range(len(words))]
        words = self.conventions.write_words(words, sentence, part.opens_sentence, self.spellings[1])
        if explain:
            draft.links += linked_words(sentence, words, links)
            draft.flags += word_flags(sentence, links, self.vocabulary)
        return join(self.conventions.frame(part.frame, words))

    def save(self, folder: Path) -> None:
        kinds = [engine.kind for engine in self.engines]
        write_json(folder / "direction.json", {"engines": kinds, "beta": self.beta, **vars(self.conventions)})
        write_json(folder / "vocabulary.json", {"seen": self.vocabulary.seen, "kept": self.vocabulary.kept})
        for number, engine in enumerate(self.engines, 1):
            engine.save(folder / str(number))

    @classmethod
    def load(cls, model: ModelFolder, folder: str, memory: Memory, spellings: tuple[Spelling, Spelling]) -> "Direction":
        settings = model.json(f"{folder}/direction.json")
        vocabulary = Vocabulary(**model.json(f"{folder}/vocabulary.json"))
        loaders = [
            (_ENGINE_KINDS[kind], f"{folder}/{number}") for number, kind in enumerate(settings.pop("engines"), 1)
        ]
        engines = list(in_parallel(lambda loader: loader[0](model, loader[1], vocabulary), loaders))
        beta = float(settings.pop("beta"))
        return cls(memory, spellings, vocabulary, Conventions(**settings), engines, beta)


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    letters = 0
    for line in lines:
        batch.append(line)
        letters += len(line) + 1
        if letters >= _BATCH_LETTERS:
            yield batch
            batch, letters = [], 0
    if batch:
        yield batch
