"""Spares DeBERTa the relative positions that a short input does not have."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tinkuy.neural.hub import Model


@contextmanager
def distances_within(model: Model, width: int) -> Iterator[None]:
    """A context for inputs of at most `width` tokens. The results are the same, and other models are left alone.

    In every layer, transformers scores each token against all 512 relative positions, and then picks out the few that
    occur. A sentence pair is short, so most of that work is wasted.
    """
    if model.config.model_type != "deberta-v2" or not model.base_model.encoder.relative_attention:
        yield
        return
    attentions = [layer.attention.self for layer in model.base_model.encoder.layer]
    whole = attentions[0].pos_ebd_size
    span = min(width, whole)

    def narrowed(_attention: Any, arguments: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        return arguments, options | {"rel_embeddings": options["rel_embeddings"][whole - span : whole + span]}

    with ExitStack() as undo:
        for attention in attentions:
            undo.enter_context(attention.register_forward_pre_hook(narrowed, with_kwargs=True))
            undo.callback(setattr, attention, "pos_ebd_size", whole)
            attention.pos_ebd_size = span
        yield
