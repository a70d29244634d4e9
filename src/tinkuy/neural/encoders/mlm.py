"""Masked language modelling (Devlin et al. 2019), and its form for sentence pairs, TLM (Conneau and Lample 2019)."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

import numpy as np
import torch

from tinkuy.neural.batches import Batch, encoder_batch, length_batches
from tinkuy.neural.dropout import QuickDropout
from tinkuy.neural.encoders.embeddings import PrunedEmbedding
from tinkuy.neural.hub import Model, Tokenizer
from tinkuy.neural.loop import Task

Sequences = Sequence[Sequence[int]]

IGNORED = -100
_CHOSEN, _MASKED, _REPLACED = 0.15, 0.8, 0.1


class MaskedLanguageModelling(Task):
    """A sequence is one sentence for MLM, or a sentence and its translation for TLM. Each needs a token to mask."""

    def __init__(self, model: Model, tokenizer: Tokenizer, train: Sequences, dev: Sequences) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.sequences, self.held_out = train, dev
        self.lengths = [len(ids) for ids in train]
        self.tokens = np.unique([token for ids in (*train, *dev, tokenizer.all_special_ids) for token in ids])
        self._special = torch.tensor(tokenizer.all_special_ids)
        self._ordinary = np.setdiff1d(self.tokens, tokenizer.all_special_ids)

    def batch(self, indices: Sequence[int], random: np.random.Generator) -> Batch:
        return self.masked([self.sequences[index] for index in indices], random)

    def masked(self, sequences: Sequences, random: np.random.Generator) -> Batch:
        batch = encoder_batch(sequences, self.tokenizer.pad_token_id)
        ids = batch["input_ids"]
        draw, treatment = torch.from_numpy(random.random((2, *ids.shape)))
        draw[torch.isin(ids, self._special)] = torch.inf
        chosen = (draw < _CHOSEN) | (draw == draw.min())  # At least one, or there would be no loss.
        noise = torch.from_numpy(random.choice(self._ordinary, size=ids.shape))
        changed = torch.where(treatment < _MASKED, self.tokenizer.mask_token_id, noise)
        hidden = chosen & (treatment < _MASKED + _REPLACED)
        return batch | {"input_ids": torch.where(hidden, changed, ids), "labels": torch.where(chosen, ids, IGNORED)}

    def forward(self, batch: Batch) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(*self.masked_logits(batch))

    def masked_logits(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits and labels at the positions chosen for prediction."""
        batch = {name: value.to(self.model.device) for name, value in batch.items()}
        chosen = batch["labels"] != IGNORED

        # Scoring a large vocabulary costs more than the whole encoder, so the head sees only the chosen positions.
        def keep_chosen(_encoder: Model, _inputs: object, output: Model) -> Model:
            output.last_hidden_state = output.last_hidden_state[chosen].unsqueeze(0)
            return output

        dropout = QuickDropout() if self.training and chosen.is_cpu else nullcontext()
        with dropout, self.model.base_model.register_forward_hook(keep_chosen):
            logits = self.model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).logits
        labels, table = batch["labels"][chosen], self.model.get_input_embeddings()
        return logits[0].float(), table.places[labels] if isinstance(table, PrunedEmbedding) else labels

    def fixed_batches(self, sequences: Sequences) -> Iterator[tuple[list[int], Batch]]:
        """Each batch with its indices. The same tokens are masked on every call."""
        random = np.random.default_rng(0)
        for indices in length_batches([len(ids) for ids in sequences], 32, 2048):
            yield indices, self.masked([sequences[index] for index in indices], random)

    def dev_score(self) -> float:
        return -self.held_out_loss()

    def described(self, dev_score: float) -> str:
        return f"loss {-dev_score:.3f}"

    @torch.no_grad()
    def held_out_loss(self) -> float:
        """The mean loss in nats per masked token."""
        losses = [
            torch.nn.functional.cross_entropy(*self.masked_logits(batch), reduction="none")
            for _, batch in self.fixed_batches(self.held_out)
        ]
        return torch.cat(losses).mean().item()
