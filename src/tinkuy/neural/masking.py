"""Masked language modelling (Devlin et al. 2019), and its form for sentence pairs, TLM (Conneau and Lample 2019)."""

from collections.abc import Sequence

import numpy as np
import torch

from tinkuy.neural.batches import Batch, encoder_batch, length_batches
from tinkuy.neural.embeddings import SomeRows
from tinkuy.neural.loop import Task
from tinkuy.neural.pretrained import Model, Tokenizer

Sequences = Sequence[Sequence[int]]

IGNORED = -100
_CHOSEN, _MASKED, _REPLACED = 0.15, 0.8, 0.1


class MaskedLanguageModelling(Task):
    """A sequence is one sentence for MLM, or a sentence and its translation for TLM."""

    def __init__(self, model: Model, tokenizer: Tokenizer, train: Sequences, dev: Sequences) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.sequences, self.held_out = train, dev
        self.lengths = [len(ids) for ids in train]
        self.tokens = np.unique([token for ids in (*train, *dev, tokenizer.all_special_ids) for token in ids])
        self._special = torch.tensor(tokenizer.all_special_ids)

    def batch(self, indices: Sequence[int], random: np.random.Generator) -> Batch:
        return self.masked([self.sequences[index] for index in indices], random)

    def masked(self, sequences: Sequences, random: np.random.Generator) -> Batch:
        batch = encoder_batch(sequences, self.tokenizer.pad_token_id)
        ids = batch["input_ids"]
        draw, fate = torch.from_numpy(random.random((2, *ids.shape)))
        draw[torch.isin(ids, self._special)] = 2
        chosen = (draw < _CHOSEN) | (draw == draw.min())  # never none, which would leave no loss
        noise = torch.from_numpy(random.choice(self.tokens, size=ids.shape))
        changed = torch.where(fate < _MASKED, self.tokenizer.mask_token_id, noise)
        hidden = chosen & (fate < _MASKED + _REPLACED)
        return batch | {"input_ids": torch.where(hidden, changed, ids), "labels": torch.where(chosen, ids, IGNORED)}

    def forward(self, batch: Batch) -> torch.Tensor:
        chosen = batch["labels"] != IGNORED

        # Scoring a large vocabulary costs more than the whole encoder, so the head sees only the chosen places.
        def keep_chosen(_encoder: Model, _inputs: object, output: Model) -> Model:
            output.last_hidden_state = output.last_hidden_state[chosen].unsqueeze(0)
            return output

        with self.model.base_model.register_forward_hook(keep_chosen):
            logits = self.model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).logits
        labels, table = batch["labels"][chosen], self.model.get_input_embeddings()
        labels = table.places[labels] if isinstance(table, SomeRows) else labels
        return torch.nn.functional.cross_entropy(logits[0].float(), labels)

    def dev_score(self) -> float:
        return -self.held_out_loss()

    @torch.no_grad()
    def held_out_loss(self) -> float:
        """In nats a token, over the same hidden tokens each time."""
        random, total, count = np.random.default_rng(0), 0.0, 0
        for indices in length_batches([len(ids) for ids in self.held_out], 32, 2048):
            batch = self.masked([self.held_out[index] for index in indices], random)
            tokens = int((batch["labels"] != IGNORED).sum())
            total += tokens * self.forward({name: value.to(self.model.device) for name, value in batch.items()}).item()
            count += tokens
        return total / count
