"""Continued pretraining, which teaches an encoder a language or a script from plain or parallel text."""

from dataclasses import asdict, dataclass
from typing import Any

from tinkuy.corpus.sources import Sources
from tinkuy.errors import TinkuyError, argument, require_torch
from tinkuy.files.paths import AnyPath
from tinkuy.neural.encoders.adapt_texts import languages_argument, read_text, train_and_dev, vocabulary_fit
from tinkuy.progress import Progress, quiet
from tinkuy.reports.text import format_table
from tinkuy.storage.folder import check_destination, describe_files

STARTS = ("random", "copy", "factorised", "clustered", "spelling", "aligned")
_USUAL_START = "copy"
_MOST_UNKNOWN = 0.05  # With a larger share of unknown tokens, the model is taken not to read the text.
_MODEL_RATE, _EMBEDDING_RATE = 1e-4, 1e-3


@dataclass(frozen=True)
class NewVocabulary:
    start: str  # how the new embeddings were initialised: one of STARTS
    tokens: int  # that were added
    unknown_token_rate: float
    pieces_per_word: float


@dataclass(frozen=True)
class Adaptation:
    objective: str
    sentences: int
    held_out: int
    split: int  # over-long lines or pairs, which were trained on in parts
    unreadable: int  # lines or pairs with no known token, which were left out
    unknown_token_rate: float  # in the base model's vocabulary
    pieces_per_word: float
    new_vocabulary: NewVocabulary | None
    loss_before: float  # nats per masked token of the held-out text; both losses use the final vocabulary
    loss_after: float
    training: dict[str, Any]  # the fields of the loop's Outcome

    def rows(self) -> list[tuple[str, str]]:
        """The main figures, each with its label."""
        unknown, per_word = f"{self.unknown_token_rate:.1%}", f"{self.pieces_per_word:.2f}"
        rows = [
            ("Objective", self.objective.upper()),
            ("Sentences trained on / held out", f"{self.sentences:,} / {self.held_out:,}"),
        ]
        if new := self.new_vocabulary:
            unknown += f" to {new.unknown_token_rate:.1%}"
            per_word += f" to {new.pieces_per_word:.2f}"
            rows += [("New tokens", f"{new.tokens:,}"), ("Their start", new.start)]
        return [
            *rows,
            ("Unknown tokens", unknown),
            ("Pieces per word", per_word),
            ("Steps", f"{self.training['steps']:,}"),
            ("Held-out loss before / after", f"{self.loss_before:.2f} / {self.loss_after:.2f}"),
        ]

    def __str__(self) -> str:
        return format_table(self.rows())


def adapt(
    base: AnyPath,
    texts: Sources,
    output: AnyPath,
    *,
    languages: tuple[str, str] | None = None,
    objective: str | None = None,
    whole_vocabulary: bool = False,
    new_vocabulary: bool | None = None,
    start: str | None = None,
    pieces: int | None = None,
    epochs: int = 40,
    steps: int | None = None,
    minutes: float | None = None,
    learning_rate: float | None = None,
    batch_size: int = 32,
    seed: int = 0,
    progress: Progress = quiet,
) -> Adaptation:
    """Write an adapted encoder that plain transformers can load.

    `texts` are treebanks or files with a sentence on each line, or parallel corpora if their `languages` are given.
    The objective is "mlm" for the first and "tlm" for the second; "mlm" on parallel corpora uses only their second
    language. Training chooses among the tokens that occur in the texts, unless `whole_vocabulary` is set. The losses
    reported are always over the whole vocabulary.

    With `new_vocabulary`, letters and at most `pieces` longer pieces are added, and only embeddings are trained,
    from one of the STARTS. That is the default for a text that the model cannot read.
    """
    require_torch("fontTools")
    from tinkuy.neural.encoders.adapt_training import AdaptationRun, masking_tokenizer
    from tinkuy.neural.encoders.tokeniser_extension import EncoderVocabulary
    from tinkuy.neural.loop import Schedule

    objective = _checked_objective(objective, bool(languages))
    if start is not None or pieces is not None:
        _check_vocabulary_options(new_vocabulary, start, pieces, bool(languages))
        new_vocabulary = True
    check_destination(output, "encoder", [base])
    corpus = read_text(texts, languages)
    for line in corpus.summary("pairs" if languages else "sentences"):
        progress(line)
    train, dev = train_and_dev(corpus.pairs, seed)

    tokenizer, targets = masking_tokenizer(base), [pair.target for pair in corpus.pairs]
    if (
        objective == "tlm"
        and vocabulary_fit(tokenizer, [pair.source for pair in corpus.pairs]).unknown_token_rate > _MOST_UNKNOWN
    ):
        raise TinkuyError(
            f"{base} cannot read the {corpus.languages[0]} side: over {_MOST_UNKNOWN:.0%} of its tokens are unknown. "
            f"Give the new language as {argument('languages[1]', flag='--to')}, "
            f"and one that the model reads as {argument('languages[0]', flag='--from')}. "
            f"Or give {argument('objective', 'mlm')}."
        )
    unknown, per_word = vocabulary_fit(tokenizer, targets)
    progress(f"{unknown:.1%} of the tokens are unknown to the model, at {per_word:.2f} pieces per word.")
    if new_vocabulary is None:
        new_vocabulary = unknown > _MOST_UNKNOWN
    if learning_rate is None:
        learning_rate = _EMBEDDING_RATE if new_vocabulary else _MODEL_RATE
    schedule = Schedule(learning_rate, epochs, batch_size, steps=steps, minutes=minutes, seed=seed)

    new = None
    if new_vocabulary:
        vocabulary = EncoderVocabulary(tokenizer)
        vocabulary.learn([pair.target for pair in train], [pair.target for pair in dev], pieces)
        start = start or _USUAL_START
        new = NewVocabulary(start, len(vocabulary.added), *vocabulary_fit(tokenizer, targets))
        progress(f"Added {new.tokens:,} tokens. Only embeddings are trained.")
    run = AdaptationRun(base, tokenizer, train, dev, objective, schedule, output, progress)
    before, after, outcome = run.train_embeddings(vocabulary, new.start) if new else run.train_model(whole_vocabulary)

    result = Adaptation(
        objective=objective,
        sentences=len(train),
        held_out=len(dev),
        split=run.split,
        unreadable=run.unreadable,
        unknown_token_rate=unknown,
        pieces_per_word=per_word,
        new_vocabulary=new,
        loss_before=before,
        loss_after=after,
        training=asdict(outcome),
    )
    data = describe_files(corpus.hashes)
    run.write({"languages": list(languages or ()), "data": data, "adaptation": asdict(result)})
    return result


def _checked_objective(objective: str | None, parallel: bool) -> str:
    objective = objective or ("tlm" if parallel else "mlm")
    if objective != "mlm" and not (objective == "tlm" and parallel):
        raise TinkuyError(
            f"The objective is mlm, or tlm with parallel text and its languages in {languages_argument()}."
        )
    return objective


def _check_vocabulary_options(wanted: bool | None, start: str | None, pieces: int | None, parallel: bool) -> None:
    if wanted is False:
        raise TinkuyError(
            f"{argument('start')} and {argument('pieces')} describe a new vocabulary. "
            f"Leave them out, or {argument('new_vocabulary', False, flag='--no-new-vocabulary')}."
        )
    if start not in (None, *STARTS):
        raise TinkuyError(f"There is no start {start!r}. Choose one of {', '.join(STARTS)}.")
    if start == "aligned" and not parallel:
        raise TinkuyError(f"The aligned start needs a parallel corpus, and its languages in {languages_argument()}.")
    if pieces is not None and pieces < 1:
        raise TinkuyError(f"{argument('pieces')} must be more than 0, not {pieces}.")
