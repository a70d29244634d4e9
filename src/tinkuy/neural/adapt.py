"""Continued pretraining, which teaches an encoder a language from plain or parallel text."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tinkuy.corpus.files import AnyPath, read_lines, sha256_of
from tinkuy.corpus.pairs import Pair
from tinkuy.corpus.reader import Sources, as_sources, read_corpus
from tinkuy.corpus.splits import hold_out
from tinkuy.corpus.tables import is_table
from tinkuy.errors import TinkuyError, require_extra
from tinkuy.progress import Progress, quiet
from tinkuy.storage.folder import check_destination, writing_model
from tinkuy.text.letters import normalise

if TYPE_CHECKING:
    from tinkuy.neural.pretrained import Tokenizer

_MOST_HELD_OUT = 200
_LONGEST = 256  # tokens; attention costs more beyond this, and a sentence rarely needs it


@dataclass(frozen=True)
class Adaptation:
    objective: str
    sentences: int
    held_out: int
    split: int  # over-long lines or pairs, which were trained on in parts
    unknown_token_rate: float
    pieces_per_word: float
    loss_before: float  # per hidden token of the held-out text, in nats
    loss_after: float
    training: dict[str, Any]


def adapt(
    base: AnyPath,
    texts: Sources,
    output: AnyPath,
    *,
    languages: tuple[str, str] | None = None,
    objective: str | None = None,
    whole_vocabulary: bool = False,
    epochs: int = 40,
    minutes: float | None = None,
    learning_rate: float = 1e-4,
    batch_size: int = 32,
    seed: int = 0,
    progress: Progress = quiet,
) -> Adaptation:
    """Write an adapted encoder that plain transformers can load.

    `texts` are files with a sentence on each line, or parallel corpora if their `languages` are given. The objective
    is "mlm" for the first and "tlm" for the second; "mlm" on parallel corpora uses only their second language.
    Training chooses among the tokens that occur in the texts, unless `whole_vocabulary` is set. The losses reported
    are always over the whole vocabulary.
    """
    require_extra("neural", "torch", "transformers", "accelerate")
    import torch
    from transformers import AutoModelForMaskedLM

    from tinkuy.neural import pretrained
    from tinkuy.neural.checkpoint import Checkpoint, discard_checkpoints
    from tinkuy.neural.devices import best_device, is_main_process
    from tinkuy.neural.embeddings import only_embeddings_of
    from tinkuy.neural.loop import Schedule, fit
    from tinkuy.neural.masking import MaskedLanguageModelling

    objective = objective or ("tlm" if languages else "mlm")
    if objective != "mlm" and not (objective == "tlm" and languages):
        raise TinkuyError("The objective is mlm, or tlm with parallel text and its languages: --from CODE --to CODE.")
    schedule = Schedule(learning_rate, epochs, batch_size, minutes=minutes, seed=seed)
    check_destination(output)
    pairs, hashes = _read(texts, languages, progress)
    train, dev = _split(pairs, seed)
    tokenizer = pretrained.load_tokenizer(base)
    if tokenizer.mask_token_id is None:
        raise TinkuyError(f"{base} has no mask token. Name an encoder such as FacebookAI/xlm-roberta-base.")
    torch.manual_seed(seed)  # A checkpoint without a language-model head gets a random one.
    model = pretrained.load_model(AutoModelForMaskedLM, base)
    longest = min(_LONGEST, pretrained.longest_input(model, tokenizer))
    parts = [[_sequences(pair, objective, tokenizer, longest) for pair in some] for some in (train, dev)]
    if split := sum(len(sequences) > 1 for some in parts for sequences in some):
        progress(f"{split:,} of the texts have over {longest} tokens, and are trained on in parts.")
    task = MaskedLanguageModelling(model, tokenizer, *([ids for each in some for ids in each] for some in parts))
    identity = str(base), task.sequences, whole_vocabulary, replace(schedule, minutes=None)
    loss_before = task.to(best_device()).held_out_loss()
    with nullcontext() if whole_vocabulary else only_embeddings_of(model, task.tokens.tolist()):
        outcome = fit(task, schedule, Checkpoint.beside(output, *identity), progress)
    losses = loss_before, task.held_out_loss()
    fit_of_vocabulary = vocabulary_fit(tokenizer, [pair.target for pair in pairs])
    result = Adaptation(objective, len(train), len(dev), split, *fit_of_vocabulary, *losses, asdict(outcome))
    manifest: dict[str, Any] = {"kind": "encoder", "base": pretrained.name_of(base), "seed": seed}
    manifest["languages"] = list(languages or ())
    data = [{"file": Path(path).name, "sha256": sha256} for path, sha256 in hashes.items()]
    manifest |= {"data": data, "adaptation": asdict(result)}
    if is_main_process():
        with writing_model(output, manifest) as folder:
            pretrained.save_pretrained(folder, model, tokenizer)
        discard_checkpoints(output)
    return result


def vocabulary_fit(tokenizer: "Tokenizer", sentences: Sequence[str]) -> tuple[float, float]:
    """The share of tokens that are unknown, and the tokens per word."""
    rows = tokenizer(list(sentences), add_special_tokens=False, verbose=False)["input_ids"]
    tokens, words = sum(map(len, rows)), sum(len(sentence.split()) for sentence in sentences)
    return sum(row.count(tokenizer.unk_token_id) for row in rows) / max(tokens, 1), tokens / words


def _read(texts: Sources, languages: tuple[str, str] | None, progress: Progress) -> tuple[list[Pair], dict[str, str]]:
    """Plain text comes back as pairs that have no source."""
    if languages:
        corpus = read_corpus(texts, *languages)
        for line in corpus.summary():
            progress(line)
        return corpus.pairs, corpus.hashes
    pairs, hashes = [], {}
    for source in as_sources(texts):
        path = Path(source.path)
        if is_table(path) or isinstance(source.target_path, str | PathLike):
            raise TinkuyError(f"{path} is a parallel corpus. Give its languages with --from and --to.")
        lines = [Pair("", text, str(path), row) for row, text in enumerate(map(normalise, read_lines(path)), 1) if text]
        progress(f"{path}: {len(lines):,} lines of text")
        pairs += lines
        hashes[str(path)] = sha256_of(path)
    return pairs, hashes


def _split(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    train, (dev,) = hold_out(pairs, [min(_MOST_HELD_OUT, len(pairs) // 10 + 1)], seed)
    if not (train and dev):
        raise TinkuyError(f"{len(pairs)} sentences are too few: some are held out to tell when to stop. Add more text.")
    return train, dev


def _sequences(pair: Pair, objective: str, tokenizer: "Tokenizer", longest: int) -> list[list[int]]:
    """One sequence, or several for a text that is too long. The sides of such a pair go apart, as plain text."""
    sides = [pair.source, pair.target] if objective == "tlm" else [pair.target]
    # The new language comes first in every other pair, so that it is learned at all positions.
    whole = tokenizer(*sides[:: 1 if pair.row % 2 else -1], verbose=False)["input_ids"]
    if len(whole) <= longest:
        return [whole]
    rows = tokenizer(sides, verbose=False)["input_ids"]
    room = longest - 2
    return [[first, *ids[at : at + room], last] for first, *ids, last in rows for at in range(0, len(ids), room)]
