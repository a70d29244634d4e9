"""Training only the rows of an embedding table that the data uses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch

from tinkuy.neural.pretrained import Model


class SomeRows(torch.nn.Module):
    """Stands in for an embedding table, and knows only some of its tokens."""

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
    """Inside, the model reads only these tokens, and a language-model head scores only these, in order of their ids.

    Two thirds of XLM-R's weights are embeddings, and one language uses a few hundredths of them. The optimiser would
    keep three copies of the rest, and visit each at every step.
    """
    table, head = model.get_input_embeddings(), model.get_output_embeddings()
    some = SomeRows(table, ids)
    parts = {table.weight: some.weight}
    wholes = dict(head.named_parameters()) if head is not None else {}
    for name, whole in wholes.items():
        setattr(head, name, parts.setdefault(whole, some.part_of(whole)))
    model.set_input_embeddings(some)
    try:
        yield
    finally:
        for whole, part in parts.items():
            whole.data = whole.data.to(part.device).index_copy_(0, some.rows, part.data)
        for name, whole in wholes.items():
            setattr(head, name, whole)
        model.set_input_embeddings(table)
