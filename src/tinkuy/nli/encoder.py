"""A transformer that reads a premise and a hypothesis together."""

import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSequenceClassification

from tinkuy.errors import TinkuyError, argument
from tinkuy.files.paths import AnyPath
from tinkuy.neural import hub
from tinkuy.neural.batches import Batch, encoder_batch, length_batches, padded
from tinkuy.neural.devices import best_device, has_fast_bfloat16
from tinkuy.neural.encoders.relative_positions import distances_within
from tinkuy.nli.examples import LABELS, Example, label_named
from tinkuy.progress import as_job

_HEAD_FILE = "nli_head.safetensors"
# States are pooled at this share of the depth. The top layers hold little but the predicted label.
_POOLED_DEPTH = 5 / 6
_WIDTH_STEP = 4


class Tokens(NamedTuple):
    ids: list[int]
    segments: list[int] | None
    in_hypothesis: list[bool]
    cut: bool


class Reading(NamedTuple):
    log_probabilities: np.ndarray  # [examples, labels]
    pooled: np.ndarray  # [examples, hidden]: the mean state of the tokens in one upper layer
    cut: np.ndarray  # [examples]: whether the pair was too long to read whole


def label_order(base: AnyPath) -> list[int] | None:
    """Which of a checkpoint's outputs stands for each of LABELS, or None if it has no classifier for them."""
    config = hub.load_config(base)
    names = {int(output): str(name) for output, name in config.id2label.items()}
    outputs = {label_named(name): output for output, name in names.items()}
    if len(names) == len(LABELS) and set(outputs) == set(range(len(LABELS))):
        return [outputs[label] for label in range(len(LABELS))]
    if len(names) == len(LABELS) and any("SequenceClassification" in name for name in config.architectures or ()):
        raise TinkuyError(
            f"{base} calls its labels {', '.join(names.values())}, and checkpoints differ in their order. If it does "
            "NLI, write entailment, neutral and contradiction under id2label in its config.json."
        )
    return None


def does_nli(base: AnyPath) -> bool:
    return (Path(base) / _HEAD_FILE).is_file() or label_order(base) is not None


class Encoder(torch.nn.Module):
    """A checkpoint with its own NLI classifier, or any encoder with a two-layer ReLU head.

    That head reads the first token's state, and the mean state of the hypothesis. The first token has no part in
    XLM-R's pretraining, and a head that reads it alone guesses for thousands of pairs before it begins to learn.
    """

    def __init__(self, base: AnyPath, seed: int = 0, layers: int | None = None) -> None:
        """With `layers`, those above that many are dropped."""
        super().__init__()
        torch.manual_seed(seed)
        self.order = label_order(base)
        self.tokenizer = hub.load_tokenizer(base)
        depth = {} if layers is None else {"num_hidden_layers": _checked_depth(base, layers)}
        self.network = hub.load_model(AutoModelForSequenceClassification if self.order else AutoModel, base, **depth)
        if self.network.config.is_encoder_decoder:
            raise TinkuyError(f"{base} is an encoder-decoder. Name an encoder: BERT, RoBERTa, XLM-R or DeBERTa.")
        self.longest = hub.longest_input(self.network, self.tokenizer)
        self.head = None if self.order else _relu_head(self.network.config.hidden_size)
        if self.head is not None and (Path(base) / _HEAD_FILE).is_file():
            self.head.load_state_dict(_saved_head(Path(base) / _HEAD_FILE))
        self.eval()

    def save(self, folder: Path) -> None:
        hub.save_pretrained(folder, self.network, self.tokenizer)
        if self.head is not None:
            save_file(self.head.state_dict(), folder / _HEAD_FILE)

    def for_prediction(self) -> "Encoder":
        """Move to the fastest device and precision. The weights are rounded, so save them first."""
        device = best_device()
        return self.to(device, torch.bfloat16 if has_fast_bfloat16(device) else torch.float32).eval()

    def tokens_of(self, examples: Sequence[Example]) -> list[Tokens]:
        """Tokenise the pairs. One that is too long is truncated on its longer side, and marked as cut."""
        if not examples:
            return []
        sides = [example.premise for example in examples], [example.hypothesis for example in examples]
        whole = self.tokenizer(*sides, verbose=False)["input_ids"]
        fitted = self.tokenizer(*sides, truncation="longest_first", max_length=self.longest)
        segments = fitted.get("token_type_ids") or [None] * len(examples)
        return [
            Tokens(ids, types, [side == 1 for side in fitted.sequence_ids(row)], len(uncut) > len(ids))
            for row, (ids, types, uncut) in enumerate(zip(fitted["input_ids"], segments, whole, strict=True))
        ]

    def batch_of(self, pairs: Sequence[Tokens], width: int = 0) -> Batch:
        segments = [pair.segments for pair in pairs if pair.segments]
        batch = encoder_batch([pair.ids for pair in pairs], self.tokenizer.pad_token_id, segments, width)
        return batch | {"in_hypothesis": padded([pair.in_hypothesis for pair in pairs], False, width)}

    def forward(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits in the order of LABELS, and the pooled states."""
        inputs = {name: value for name, value in batch.items() if name != "in_hypothesis"}
        with distances_within(self.network, batch["input_ids"].shape[1]):
            output = self.network(**inputs, output_hidden_states=True)
        if self.head is None:
            logits = output.logits[:, self.order]
        else:
            last = output.last_hidden_state
            logits = self.head(torch.cat([last[:, 0], _mean(last, batch["in_hypothesis"])], 1))
        states = output.hidden_states[round(_POOLED_DEPTH * (len(output.hidden_states) - 1))].float()
        return logits.float(), _mean(states, batch["attention_mask"])

    @torch.no_grad()
    def read(self, examples: Sequence[Example]) -> Reading:
        pairs, device = self.tokens_of(examples), self.network.device
        scores, pooled = np.zeros((len(pairs), len(LABELS))), np.zeros((len(pairs), self.network.config.hidden_size))
        # A pair's padding depends on its own length alone, so that the rest of its batch cannot affect the rounding.
        widths = [min(math.ceil(len(pair.ids) / _WIDTH_STEP) * _WIDTH_STEP, self.longest) for pair in pairs]
        most_tokens = 768 if device.type == "cpu" else 16_384  # A CPU is fastest when a batch stays in its cache.
        batches = []
        for width, alike in groupby(sorted(range(len(pairs)), key=widths.__getitem__), widths.__getitem__):
            group = np.array(list(alike))
            batches += [(width, group[some]) for some in length_batches([width] * len(group), 512, most_tokens)]
        for width, chosen in as_job("Reading pairs", batches):
            batch = self.batch_of([pairs[index] for index in chosen], width)
            logits, states = self({name: value.to(device) for name, value in batch.items()})
            scores[chosen], pooled[chosen] = logits.log_softmax(1).cpu().numpy(), states.cpu().numpy()
        return Reading(scores, pooled, np.array([pair.cut for pair in pairs], bool))


def _mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (states * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def _checked_depth(base: AnyPath, layers: int) -> int:
    if does_nli(base):
        raise TinkuyError(f"{base} already does NLI, and needs all its layers. Leave out {argument('layers')}.")
    most = hub.load_config(base).num_hidden_layers
    if not 0 < layers <= most:
        raise TinkuyError(f"{argument('layers')} must be from 1 to {most}, the layers of {base}, not {layers}.")
    return layers


def _relu_head(width: int) -> torch.nn.Sequential:
    hidden, output = torch.nn.Linear(2 * width, width), torch.nn.Linear(width, len(LABELS))
    return torch.nn.Sequential(hidden, torch.nn.ReLU(), torch.nn.Dropout(0.1), output)


def _saved_head(file: Path) -> dict[str, torch.Tensor]:
    """A head of format 1 read only the first token, so it gives the hypothesis no weight."""
    weights = load_file(file)
    width, inputs = weights["0.weight"].shape
    return weights | {"0.weight": torch.nn.functional.pad(weights["0.weight"], (0, 2 * width - inputs))}
