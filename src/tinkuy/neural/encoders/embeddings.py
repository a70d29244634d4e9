"""Training only some rows of an embedding table: those that the data uses, or those of a new vocabulary."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import torch

from tinkuy.neural.hub import Model


class PrunedEmbedding(torch.nn.Module):
    """A replacement for an embedding table that holds only the rows of some tokens."""

    rows: torch.Tensor  # the token id of each row
    places: torch.Tensor  # the row of each token id

    def __init__(self, table: torch.nn.Embedding, ids: Iterable[int]) -> None:
        super().__init__()
        rows = torch.tensor(sorted(set(ids)), device=table.weight.device)
        places = torch.zeros(table.num_embeddings, dtype=torch.long, device=rows.device)
        places[rows] = torch.arange(len(rows), device=rows.device)
        self.register_buffer("rows", rows)
        self.register_buffer("places", places)
        self.weight = self.part_of(table.weight)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.embedding(self.places[ids], self.weight)

    def part_of(self, whole: torch.Tensor) -> torch.nn.Parameter:
        return torch.nn.Parameter(whole.detach()[self.rows], whole.requires_grad)


@contextmanager
def only_embeddings_of(model: Model, ids: Iterable[int]) -> Iterator[None]:
    """A context in which the model embeds only these tokens, and its head scores only these, in order of id.

    Two thirds of XLM-R's weights are embeddings, and one language uses a few percent of them. Without pruning, the
    optimiser would keep three copies of the rest and update each at every step.
    """
    table, head = model.get_input_embeddings(), model.get_output_embeddings()
    pruned = PrunedEmbedding(table, ids)
    parts = {table.weight: pruned.weight}
    wholes = dict(head.named_parameters()) if head is not None else {}
    for name, whole in wholes.items():
        setattr(head, name, parts.setdefault(whole, pruned.part_of(whole)))
    model.set_input_embeddings(pruned)
    try:
        yield
    finally:
        for whole, part in parts.items():
            whole.data = whole.data.to(part.device).index_copy_(0, pruned.rows, part.data)
        for name, whole in wholes.items():
            setattr(head, name, whole)
        model.set_input_embeddings(table)


class TrainableEmbeddings(torch.nn.Module):
    """Trainable embeddings and output biases that override a frozen model's own for some tokens.

    The hidden states that the head scores share a large mean. Moving a row along that mean would shift the token's
    logit in every context, and swamp the gradient from individual contexts. So `centre` is subtracted first.
    """

    ids: torch.Tensor  # ascending
    centre: torch.Tensor

    def __init__(self, ids: Sequence[int], kept: torch.Tensor, vectors: torch.nn.Module, bias: torch.Tensor) -> None:
        """The first of `ids` have the `kept` rows, which train only if told to. `vectors()` gives the others."""
        super().__init__()
        self.register_buffer("ids", torch.tensor(ids))
        self.register_buffer("centre", torch.zeros(()))
        self.kept = torch.nn.Parameter(kept, requires_grad=False)
        self.vectors, self.bias = vectors, torch.nn.Parameter(bias)

    def rows(self) -> torch.Tensor:
        return torch.cat([self.kept, self.vectors()])

    def read(self, _table: torch.nn.Module, inputs: tuple[torch.Tensor], frozen: torch.Tensor) -> torch.Tensor:
        """A forward hook for the embedding table."""
        self._rows = self.rows()  # Kept for the head, since computing them may be costly or random.
        places = torch.searchsorted(self.ids, inputs[0]).clamp(max=len(self.ids) - 1)
        is_new = (self.ids[places] == inputs[0]).unsqueeze(-1)
        return torch.where(is_new, torch.nn.functional.embedding(places, self._rows), frozen)

    def score(self, _head: torch.nn.Module, inputs: tuple[torch.Tensor], frozen: torch.Tensor) -> torch.Tensor:
        """A forward hook for the output head."""
        return frozen.index_copy(-1, self.ids, self.logits(inputs[0]))

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(states - self.centre, self._rows, self.bias)


@contextmanager
def only_training(model: Model, new: TrainableEmbeddings) -> Iterator[None]:
    """A context in which only `new` trains. On exit its rows are written into the model's own tables."""
    table, head = model.get_input_embeddings(), model.get_output_embeddings()
    model.requires_grad_(False)
    model.new_embeddings = new.to(model.device)
    try:
        with table.register_forward_hook(new.read), head.register_forward_hook(new.score):
            yield
    finally:
        with torch.no_grad():
            table.weight[new.ids] = head.weight[new.ids] = rows = new.eval().rows()
            head.bias[new.ids] = new.bias - (rows * new.centre).sum(1)
        del model.new_embeddings
        model.requires_grad_(True)
