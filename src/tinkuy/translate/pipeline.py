"""Translation one way: corrections, memory, glossary, engines, reranking, postprocessing and flags."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

from tinkuy.engine import Engine, Fixed, Sentence
from tinkuy.kernels import CORES, in_parallel
from tinkuy.progress import as_job
from tinkuy.text.enclosures import Enclosure
from tinkuy.text.letters import composed, plain
from tinkuy.text.orthography import Orthography
from tinkuy.text.sentences import Framed, framed, has_line_break, sentences_in, short_parts
from tinkuy.text.terms import SLOT
from tinkuy.text.tokeniser import tokenise
from tinkuy.text.tokens import Token, written
from tinkuy.text.word_counts import SourceWordCounts
from tinkuy.translate.confidence import OF_THE_MEMORY, Confidence, Evidence
from tinkuy.translate.coverage import lost_words, with_copies
from tinkuy.translate.drafts import (
    Draft,
    DraftSentence,
    Flag,
    copy_flags,
    linked_words,
    number_flags,
    reading_flags,
    word_flags,
)
from tinkuy.translate.glossary import Glossary, Match
from tinkuy.translate.interactive.confirmed import ConfirmedPairs
from tinkuy.translate.interactive.phrases import PhraseExtractor
from tinkuy.translate.mbr import MbrReranker
from tinkuy.translate.memory import Memory
from tinkuy.translate.postprocess import Postprocessor
from tinkuy.translate.postprocess.assembly import TranslatedPart, assemble
from tinkuy.translate.postprocess.respelling import in_users_spelling
from tinkuy.translate.postprocess.writer import SentenceWriter, text_of
from tinkuy.translate.preprocess import mark_protected_spans, places_in, with_runs_cut
from tinkuy.translate.reranking import Choice, choose
from tinkuy.translate.spelling_correction import SpellingCorrector
from tinkuy.translate.word_forms import WordForms

_BATCH_LETTERS = 6000


class _Job(NamedTuple):
    """What the engines must translate: a sentence, or a part of an over-long one."""

    sentence: Sentence
    terms: list[Fixed]  # the spans that the glossary settled
    writer: SentenceWriter


class _Part(NamedTuple):
    """A stretch of a line, as finished text or as a job."""

    sentence: DraftSentence  # that it belongs to
    tokens: list[Token]
    work: str | _Job


_Explained = tuple[Draft, dict[int, Evidence]]  # with what its confidence rests on, for each part that was decoded


@dataclass
class Direction:
    memory: Memory
    orthographies: tuple[Orthography, Orthography]  # of the source and the target
    vocabulary: SourceWordCounts
    postprocessor: Postprocessor
    engines: Sequence[Engine]
    reranker: MbrReranker = field(default_factory=MbrReranker)
    corrections: Memory = field(default_factory=Memory)
    glossary: Glossary = field(default_factory=Glossary)
    spelling_corrector: SpellingCorrector | None = None  # A network may know words that its corpus lacks.
    word_forms: WordForms | None = None
    confidence: Confidence = field(default_factory=Confidence)
    confirmed: ConfirmedPairs | None = None
    phrase_extractor: PhraseExtractor | None = None  # of the confirmed pairs

    def drafts(self, lines: Sequence[str], fast: bool = False, explain: bool = False, others: int = 0) -> list[Draft]:
        """`others` is the most alternatives that a draft may bring."""
        direction = (replace(self, engines=self.engines[:1]) if fast else self).primed()
        return [draft for draft, _ in direction.drafts_with_evidence(lines, explain, others)]

    def drafts_with_evidence(self, lines: Sequence[str], explain: bool = True, others: int = 0) -> list[_Explained]:
        batches = list(_batches(lines))
        if len(batches) == 1:
            return self._draft_batch(batches[0], explain, others)
        done = in_parallel(lambda batch: self._draft_batch(batch, explain, others), batches, CORES)
        return [each for _, batch in zip(as_job("Translating", batches), done, strict=True) for each in batch]

    def primed(self) -> "Direction":
        """With engines that expect text like that which speakers have lately confirmed."""
        if not (recent := self.confirmed.recent() if self.confirmed else ()):
            return self
        return replace(self, engines=[engine.primed(recent) for engine in self.engines])

    def sentence_with_terms(self, frame: Framed) -> Sentence:
        return self._job(self._writer(frame)).sentence

    def sentence(self, frame: Framed, terms: Sequence[Fixed] = ()) -> Sentence:
        """What the engines are given."""
        tokens = frame.tokens
        settled = places_in(terms)
        if self.confirmed:  # A word that a speaker has translated is no misspelling.
            settled |= {place for place, token in enumerate(tokens) if self._is_taught(token)}
        if self.spelling_corrector:
            tokens = self.spelling_corrector.read(tokens, settled)
        forms = self.word_forms.seen_forms(tokens, settled) if self.word_forms else {}
        if forms:
            tokens = [token._replace(plain=forms.get(place, token.plain)) for place, token in enumerate(tokens)]
        is_legible = self._can_draw if self._reads_pixels else None
        sentence = mark_protected_spans(tokens, self.vocabulary, self.orthographies[0], terms, is_legible)
        if self.confirmed and self.phrase_extractor:
            sentence = self.phrase_extractor.added_to(sentence, terms)
        return sentence._replace(
            stop=frame.stop, target_orthography=self.orthographies[1], other_forms=frozenset(forms)
        )

    def _is_taught(self, token: Token) -> bool:
        return token.plain not in self.vocabulary.seen and bool(self.confirmed and self.confirmed.count((token.plain,)))

    def _draft_batch(self, lines: Sequence[str], explain: bool, others: int) -> list[_Explained]:
        drafts = [Draft(composed(line)) for line in lines]
        plans = [list(self._parts(draft)) for draft in drafts]
        jobs = [part.work for parts in plans for part in parts if isinstance(part.work, _Job)]
        choices = choose(self.engines, self.reranker, [job.sentence for job in jobs], others)
        return [
            (draft, self._finish(draft, parts, choices, explain, others))
            for draft, parts in zip(drafts, plans, strict=True)
        ]

    def _finish(
        self, draft: Draft, parts: list[_Part], choices: Iterator[list[Choice]], explain: bool, others: int
    ) -> dict[int, Evidence]:
        translated, evidence = [], {}
        for place, (sentence, tokens, work) in enumerate(parts):
            if isinstance(work, str):
                translated.append(TranslatedPart(sentence, tokens, [work]))
                continue
            best, *rest = next(choices)
            versions = [self._write(work, best, draft if explain else None)]
            versions += [self._write(work, choice) for choice in rest]
            if explain:
                evidence[place] = Evidence.of(work.sentence, best, self.vocabulary)
            confidence = self.confidence.of(evidence[place]) if explain else 1.0
            translated.append(TranslatedPart(sentence, tokens, versions, confidence))
        assemble(draft, translated, self.orthographies[1], others)
        if explain:
            draft.flags += number_flags(draft.source, draft.text)
            self._note_glossary(draft)
        else:
            draft.flags = []
        return evidence

    def sentences(self, text: str) -> list[list[Token]]:
        """A line in NFC, cut as its draft will be."""
        orthography = self.glossary.orthography if self.glossary else self.orthographies[0]
        line = tokenise(text, orthography)
        if not orthography.segmenter:
            line = with_runs_cut(line, self.vocabulary)
        sentences = list(sentences_in(line))
        if len(sentences) > 1 and not has_line_break(line) and self._is_known_whole(line, sentences):
            return [line]
        return sentences

    def _parts(self, draft: Draft) -> Iterator[_Part]:
        sentences = self.sentences(draft.source)
        for tokens in sentences:
            sentence, frame = DraftSentence(written(tokens)), framed(tokens)
            draft.sentences.append(sentence)
            writer = self._writer(frame, is_last=tokens is sentences[-1])
            if (text := self._remembered(draft, sentence, writer)) is not None:
                yield _Part(sentence, tokens, text)
                continue
            parts = list(short_parts(tokens))
            for part in parts:
                if len(parts) > 1:
                    writer = replace(self._writer(framed(part)), opens_sentence=part is parts[0], closes_sentence=False)
                job = self._job(writer)
                if job.terms or len(job.sentence.fixed) < len(job.sentence.tokens):
                    yield _Part(sentence, part, job)
                else:  # There is nothing to translate.
                    if unknown := word_flags(job.sentence, [], self.vocabulary, []):
                        draft.flags += unknown
                        sentence.confidence = 0.0
                    yield _Part(sentence, part, written(part))

    def _is_known_whole(self, line: list[Token], sentences: list[list[Token]]) -> bool:
        """A proverb may be two sentences, and so may a corpus's row. A correction of one of them comes first."""
        text, frame = written(line), framed(line)
        if self.corrections.lookup(text, frame) or self.glossary.has_whole(frame.tokens):
            return True
        if not self.memory.lookup(text, frame):
            return False
        return not any(self.corrections.lookup(written(tokens), framed(tokens)) for tokens in sentences)

    def _remembered(self, draft: Draft, sentence: DraftSentence, writer: SentenceWriter) -> str | None:
        """A person's whole sentence is better than a draft around a term, so only an entry for all of it wins."""
        frame = writer.frame
        if found := self.corrections.lookup(sentence.source, frame):
            sentence.corrected = True
        elif (found := self.memory.lookup(sentence.source, frame)) and not self.glossary.has_whole(frame.tokens):
            sentence.from_memory, sentence.confidence = True, OF_THE_MEMORY
            found = found._replace(target=in_users_spelling(found.target, sentence.source, self.orthographies[1]))
        else:
            return None
        if found.frame.is_question != frame.is_question and found.frame.stop and frame.stop:
            draft.flags.append(
                Flag("mood", f"translated as a {'question' if found.frame.is_question else 'statement'}")
            )
        return text_of(writer.from_memory(found, self.confirmed.links if self.confirmed is not None else None))

    def _writer(self, frame: Framed, is_last: bool = True) -> SentenceWriter:
        alone = partial(self._translated_alone, frame)
        return SentenceWriter(self.postprocessor, self.orthographies, frame, alone, is_last=is_last)

    def _job(self, writer: SentenceWriter) -> _Job:
        tokens = writer.frame.tokens
        matches = self.glossary.find(tokens) if self.glossary else []
        terms = [Fixed(match.start, match.end, self._filled(match, tokens)) for match in matches]
        return _Job(self.sentence(writer.frame, terms), terms, writer)

    def _filled(self, match: Match, tokens: list[Token]) -> str:
        """The entry's translation, with the words in each slot translated by themselves."""

        def translated(slot: str) -> str:
            writer = self._writer(Framed([], tokens[slice(*match.slots[slot])], [], []))
            job = self._job(replace(writer, opens_sentence=False, closes_sentence=False))
            (choices,) = choose(self.engines, self.reranker, [job.sentence])
            return self._write(job, choices[0])

        target = match.target(tokens, self.postprocessor.recaser.cased)
        return " ".join(SLOT.sub(lambda slot: translated(slot[0]), target).split())

    def _translated_alone(self, frame: Framed, enclosure: Enclosure) -> list[str]:
        job = self._job(self._writer(Framed([], frame.tokens[enclosure.start : enclosure.end], [], [])))
        (choices,) = choose(self.engines[:1], self.reranker, [job.sentence], others=1)
        return [word for choice in choices for word in plain(choice.text).split()]

    def _write(self, job: _Job, choice: Choice, explained: Draft | None = None) -> str:
        """The choice as the user would write it. Its links and flags are added to `explained`."""
        sentence, frame, words = job.sentence, job.writer.frame, choice.text.split()
        links = choice.links()
        if not any(map(str.isalnum, choice.text)):  # The source is more use than an empty line.
            words, links = [word for token in frame.tokens for word in token.text.split()], []
        if lost := lost_words(sentence, frame, links, self.vocabulary):
            words, links = with_copies(words, links, sentence, lost)
        tokens = job.writer.from_words(words, sentence, links)
        if explained:
            explained.links += linked_words(sentence, {token.word: token.text for token in tokens}, links)
            explained.flags += reading_flags(frame.tokens, sentence)
            explained.flags += word_flags(sentence, links, self.vocabulary, job.terms)
            explained.flags += copy_flags(sentence, [token.origin for token in tokens], self.vocabulary)
            explained.flags += [Flag("copied", frame.tokens[place].text) for place in lost]
            if self._reads_pixels:
                explained.flags += [
                    Flag("font", letter) for token in frame.tokens for letter in self._undrawn(token.text)
                ]
            if choice.candidates.looped:
                explained.flags.append(Flag("repetition", "cut short"))
        return text_of(tokens)

    def _note_glossary(self, draft: Draft) -> None:
        for sentence in draft.sentences if self.glossary else ():
            for entry, kept in self.glossary.kept_in(sentence.source, sentence.text):
                if kept:
                    draft.from_glossary.append(entry.source)
                elif not sentence.corrected:
                    draft.flags.append(Flag("glossary", f"{entry.source} → {entry.target}"))

    @cached_property
    def _reads_pixels(self) -> bool:
        return bool(self.engines) and all(engine.unreadable("") is not None for engine in self.engines)

    def _can_draw(self, word: str) -> bool:
        """A letter that the font lacks is drawn as a box, which means something only if the corpus has it."""
        return self.vocabulary.letters.issuperset(self._undrawn(word))

    def _undrawn(self, text: str) -> str:
        return "".join(engine.unreadable(text) or "" for engine in self.engines)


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
