"""Fine-tuning an encoder on labelled pairs: all of it, or only its biases (BitFit; Ben Zaken et al. 2022)."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import torch

from tinkuy.files.paths import AnyPath
from tinkuy.neural.batches import Batch
from tinkuy.neural.checkpoint import Checkpoint
from tinkuy.neural.cpu import reusing_memory
from tinkuy.neural.dropout import QuickDropout
from tinkuy.neural.encoders.embeddings import only_embeddings_of
from tinkuy.neural.loop import Outcome, Schedule, Task, fit
from tinkuy.nli.encoder import Encoder
from tinkuy.nli.examples import Example, labels_of, row_list
from tinkuy.nli.logistic import log_loss
from tinkuy.progress import Progress, quiet, warn

LEARNING_RATES = {"full": 2e-5, "bitfit": 5e-4}
_SEARCHED_FACTORS = (1.0, 0.4, 2.5)
_FEW = 1000


class _Classification(Task):
    def __init__(self, encoder: Encoder, train: Sequence[Example], dev: Sequence[Example]) -> None:
        super().__init__()
        self.encoder, self.dev = encoder, dev
        self.pairs, self.labels = encoder.tokens_of(train), torch.from_numpy(labels_of(train))
        self.lengths = [len(pair.ids) for pair in self.pairs]

    def batch(self, indices: Sequence[int], random: np.random.Generator) -> Batch:
        return self.encoder.batch_of([self.pairs[index] for index in indices]) | {"labels": self.labels[list(indices)]}

    def forward(self, batch: Batch) -> torch.Tensor:
        with QuickDropout() if batch["labels"].is_cpu else nullcontext():
            logits, _ = self.encoder({name: value for name, value in batch.items() if name != "labels"})
        return torch.nn.functional.cross_entropy(logits, batch["labels"])

    def dev_score(self) -> float | None:
        """Accuracy on dev. A small share of the loss breaks the ties that a small dev set gives."""
        if not self.dev:
            return None
        scores, labels = self.encoder.read(self.dev).log_probabilities, labels_of(self.dev)
        return float((scores.argmax(1) == labels).mean()) - 1e-3 * log_loss(scores, labels) / len(labels)

    def described(self, dev_score: float) -> str:
        return f"accuracy {dev_score:.0%}"


def schedule_for(examples: int, tuning: str, **chosen: float | None) -> Schedule:
    """The default schedule, overridden by `chosen`. A small data set gets smaller batches and more epochs."""
    epochs, batch_size = (5, 8) if examples < _FEW else (3, 32)
    usual = Schedule(LEARNING_RATES[tuning], epochs, batch_size)
    return replace(usual, **{name: value for name, value in chosen.items() if value is not None})  # type: ignore[arg-type]


def tune(
    encoder: Encoder,
    train: Sequence[Example],
    dev: Sequence[Example],
    tuning: str,
    schedule: Schedule,
    output: AnyPath | None = None,
    progress: Progress = quiet,
) -> Outcome:
    """Tune in place. With `output`, a checkpoint is kept beside it."""
    task = _Classification(encoder, train, dev)
    if cut := [example for example, pair in zip(train, task.pairs, strict=True) if pair.cut]:
        warn(f"{row_list(cut)}: {len(cut):,} pairs have over {encoder.longest} tokens, and were shortened.")
    body = set(encoder.network.base_model.parameters())
    for name, parameter in encoder.named_parameters():
        parameter.requires_grad_(tuning == "full" or name.endswith("bias") or parameter not in body)
    # The starting weights are part of a run's identity, since one stage starts where another ended.
    start = [round(parameter.flatten()[:64].sum().item(), 5) for parameter in encoder.parameters()]
    labelled = [(*example.texts, example.label) for example in (*train, *dev)]
    identity = start, labelled, tuning, replace(schedule, minutes=None)
    used = {token for pair in (*task.pairs, *encoder.tokens_of(dev)) for token in pair.ids}
    with only_embeddings_of(encoder.network, used | {encoder.tokenizer.pad_token_id}), reusing_memory():
        return fit(task, schedule, Checkpoint.beside(output, *identity) if output else None, progress)


def search(
    encoder: Encoder,
    train: Sequence[Example],
    dev: Sequence[Example],
    tuning: str,
    schedule: Schedule,
    output: AnyPath | None = None,
    progress: Progress = quiet,
) -> tuple[Schedule, Outcome]:
    """Tune at a few learning rates, which share the time, and keep the one that does best on dev."""

    def snapshot() -> dict[str, torch.Tensor]:
        return {name: value.to("cpu", copy=True) for name, value in encoder.state_dict().items()}

    start = snapshot()
    best_score: float | None = None
    minutes = None if schedule.minutes is None else schedule.minutes / len(_SEARCHED_FACTORS)
    for factor in _SEARCHED_FACTORS:
        encoder.load_state_dict(start)
        trial = replace(schedule, learning_rate=schedule.learning_rate * factor, minutes=minutes)
        outcome = tune(encoder, train, dev, tuning, trial, output, progress)
        progress(f"Learning rate {trial.learning_rate:g}: held-out accuracy {outcome.dev_score:.3f}")
        score = outcome.dev_score or 0
        if best_score is None or score > best_score:
            best_score, best, best_weights = score, (trial, outcome), snapshot()
    encoder.load_state_dict(best_weights)
    return best
