"""Embeddings for a frozen encoder's new vocabulary, and the ways to initialise them (Pfeiffer et al. 2021)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

from tinkuy.corpus.pairs import Pair
from tinkuy.neural.embedding_init import blend_for, blended_rows, piece_lexicons
from tinkuy.neural.encoders.embeddings import TrainableEmbeddings, only_training
from tinkuy.neural.encoders.factorisation import FactorisedEmbeddings
from tinkuy.neural.encoders.mlm import MaskedLanguageModelling
from tinkuy.neural.encoders.tokeniser_extension import EncoderVocabulary
from tinkuy.neural.hub import quietly
from tinkuy.sampling import evenly_spaced

_CLUSTERS = {"factorised": 1, "clustered": 10}
_SPREAD = 0.3  # a random start's deviation relative to the old rows'; small, since noise must be unlearned
_CALIBRATION_SEQUENCES = 64


class FullRankEmbeddings(torch.nn.Module):
    """Embeddings that are trained directly, without factorisation."""

    def __init__(self, rows: torch.Tensor) -> None:
        super().__init__()
        self.rows = torch.nn.Parameter(rows)

    def forward(self) -> torch.Tensor:
        return self.rows


@contextmanager
def only_new_embeddings(
    task: MaskedLanguageModelling, vocabulary: EncoderVocabulary, start: str, pairs: Sequence[Pair]
) -> Iterator[None]:
    """Give the task's model a row for each added piece. Within the context, those rows train.

    The output biases of all the text's tokens train too. A shared token's old bias is its frequency in other languages.
    """
    model, known = task.model, len(vocabulary.old.pieces)
    table = model.get_input_embeddings().weight.detach()[:known].cpu()
    rows = vocabulary.tokenizer([pair.target for pair in pairs], verbose=False)["input_ids"]
    used = set().union(*rows).difference(vocabulary.tokenizer.all_special_ids)
    shared = sorted(token for token in used if token < known)
    ids = [*shared, *range(known, known + len(vocabulary.added))]
    kept = table[[] if start == "random" else shared]  # In the baseline, the language keeps none of the old rows.
    vectors = _first_vectors(table, len(ids), len(kept), vocabulary, start, pairs)
    with quietly():
        model.resize_token_embeddings(known + len(vocabulary.added), mean_resizing=False)
    # A token's bias starts at its log frequency, so that its embedding need not learn the frequency.
    counts = Counter(token for sequence in task.sequences for token in sequence)
    new = TrainableEmbeddings(ids, kept, vectors, torch.tensor([counts[token] + 0.1 for token in ids]).log())
    new.kept.requires_grad_(start == "copy")  # As in the paper. Frozen, they lose even to random rows.
    with only_training(model, new):
        _calibrate(task, new)
        yield


def _first_vectors(
    table: torch.Tensor, count: int, kept: int, vocabulary: EncoderVocabulary, start: str, pairs: Sequence[Pair]
) -> torch.nn.Module:
    """For all but the first `kept` of `count` tokens."""
    if start in _CLUSTERS:
        return FactorisedEmbeddings(table, count - kept, _CLUSTERS[start], _SPREAD)
    # A new token draws the same row whatever is kept, so that a comparison of starts is not one of luck.
    rows = table.mean(0) + _SPREAD * table.std(0) * torch.randn(count, table.shape[1])[kept:]
    if start in ("spelling", "aligned"):
        words = [(pair.source.split(), pair.target.split()) for pair in pairs if start == "aligned"]
        lexicons = piece_lexicons(words, lambda sentence, _side: vocabulary.split(sentence))
        blends = {
            at: blend
            for at, name in enumerate(vocabulary.added)
            if (blend := blend_for(name, vocabulary.old, lexicons))
        }
        rows[list(blends)] = blended_rows(table, list(blends.values()))
    return FullRankEmbeddings(rows)


@torch.no_grad()
def _calibrate(task: MaskedLanguageModelling, new: TrainableEmbeddings) -> None:
    """Set `new.centre` to the mean hidden state, and shift the biases to match the new tokens' share of the text."""
    sample = evenly_spaced(task.sequences, _CALIBRATION_SEQUENCES)
    seen: list[torch.Tensor] = []
    with task.model.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0])):
        predictions = [task.masked_logits(batch) for _, batch in task.eval().fixed_batches(sample)]
    states = torch.cat(seen).float()
    logits = torch.cat([batch_logits for batch_logits, _ in predictions])
    labels = torch.cat([batch_labels for _, batch_labels in predictions])
    new.centre = states.mean(0)
    log_odds = new.logits(states).logsumexp(1) - logits.index_fill_(1, new.ids, -torch.inf).logsumexp(1)
    new.bias.add_(torch.isin(labels, new.ids).float().mean().logit(eps=0.01) - log_odds.mean())
