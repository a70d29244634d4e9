"""The one training loop. Tasks differ only in their batches and their loss."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np
import torch

from tinkuy.errors import TinkuyError, argument
from tinkuy.neural.batches import Batch, length_batches
from tinkuy.neural.checkpoint import Checkpoint, TrainingState, Weights, copy_into
from tinkuy.neural.devices import mean_across_processes, new_accelerator
from tinkuy.progress import Done, Progress, job, quiet
from tinkuy.sampling import check_seed

_REPORT_SECONDS = 30
_TIMED_STEPS, _TIMED_SECONDS = 3, 10  # the least of each that a forecast is made from
_AVERAGED_CHECKPOINTS = 8

Optimiser = Literal["adamw", "adafactor"]


class Task(torch.nn.Module, ABC):
    """A model with its data. The loop trains those of its parameters that require a gradient."""

    lengths: Sequence[int]  # the tokens in each training example

    def epoch(self, random: np.random.Generator) -> Sequence[int]:
        """The examples to see in one epoch. Override it to sample some sources more than others."""
        return range(len(self.lengths))

    @abstractmethod
    def batch(self, indices: Sequence[int], random: np.random.Generator) -> Batch:
        """The tensors for these examples. All noise comes from `random`, so that a resumed run repeats it."""

    @abstractmethod
    def forward(self, batch: Batch) -> torch.Tensor:
        """The mean loss."""

    def dev_score(self) -> float | None:
        """A score on held-out data, higher being better, or None if there is no such data."""
        return None

    def described(self, dev_score: float) -> str:
        return f"score {dev_score:.3f}"


@dataclass(frozen=True)
class Schedule:
    """Training ends at the first limit reached, and the learning rate falls to zero towards that limit."""

    learning_rate: float
    epochs: int
    batch_size: int = 32
    batch_tokens: int = 4096
    steps: int | None = None
    minutes: float | None = None
    warmup: float = 0.1  # a share of the run
    weight_decay: float = 0.01
    check_every: int = 500  # steps between dev scores, or an epoch if that is shorter
    patience: int = 3  # dev scores without a gain before stopping
    save_minutes: float = 2.0  # between checkpoints, for each gigabyte of a checkpoint that has more than one
    seed: int = 0
    optimiser: Optimiser = "adamw"  # Adafactor keeps almost no state, for a model that barely fits
    average: float = 0.0  # Checkpoints in this last share of the run are averaged, and kept unless dev is worse.

    def __post_init__(self) -> None:
        for name in ("learning_rate", "epochs", "batch_size", "steps", "minutes"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise TinkuyError(f"{argument(name)} must be more than 0, not {value}.")
        check_seed(self.seed)


@dataclass(frozen=True)
class Outcome:
    steps: int
    examples: int
    seconds: float
    stopped_by: str  # "schedule", "minutes" or "patience"
    best_step: int
    dev_score: float | None
    averaged: int = 0  # the number of checkpoints averaged, or 0 if a single one was kept


def fit(task: Task, schedule: Schedule, checkpoint: Checkpoint | None = None, progress: Progress = quiet) -> Outcome:
    """Train in place, on a GPU if there is one. The weights that scored best on dev are kept, even the initial ones."""
    with job("Training") as done:
        return _Run(task, schedule, checkpoint, progress).train(done)


class _Run:
    def __init__(self, task: Task, schedule: Schedule, checkpoint: Checkpoint | None, progress: Progress) -> None:
        self.task, self.schedule, self.checkpoint = task, schedule, checkpoint
        self.accelerator = new_accelerator(task)
        self.progress = progress if self.accelerator.is_main_process else quiet
        task.to(self.accelerator.device)
        self.weights: Weights = {name: value for name, value in task.named_parameters() if value.requires_grad}
        self.best: Weights = {}
        self.mean: Weights = {}
        self.kept = {"best": self.best, "mean": self.mean}
        self.model, self.optimiser = self.accelerator.prepare(task, _optimiser(self.weights, schedule))
        resumed = checkpoint.restore(self.weights, self.kept, self.optimiser) if checkpoint else None
        if resumed:
            self.progress(f"Resuming from step {resumed.step:,}.")
        self.state = resumed or TrainingState()
        self.per_epoch = len(self._batches_of(0))
        self.steps = min(schedule.steps or math.inf, schedule.epochs * self.per_epoch)
        self.check_every = min(schedule.check_every, self.per_epoch)
        self.save_seconds = 60 * schedule.save_minutes * max(_checkpoint_gigabytes(self.weights, schedule), 1)

    def train(self, done: Done) -> Outcome:
        state, started = self.state, time.monotonic() - self.state.seconds
        saved = reported = state.seconds
        losses: list[float] = []
        if state.step == 0:
            self._check()
        timed_from: tuple[int, float] | None = None  # after the first step, which is slow
        has_forecast = False
        for indices in islice(self._batches(), state.step, None):
            if self._share_done() >= 1 or state.stale_checks >= self.schedule.patience:
                break
            losses.append(self._step(indices))
            if state.step % self.check_every == 0:
                self._check()
            state.seconds = mean_across_processes(time.monotonic() - started)
            done(self._share_done())
            self._add_to_mean()
            timed_from = timed_from or (state.step, state.seconds)
            steps, seconds = state.step - timed_from[0], state.seconds - timed_from[1]
            if not has_forecast and steps >= _TIMED_STEPS and seconds >= _TIMED_SECONDS:
                self.progress(self._forecast(seconds / steps))
                has_forecast = True
            if state.seconds - reported >= _REPORT_SECONDS:
                self.progress(f"Step {state.step:,} ({min(self._share_done(), 1):.0%}): loss {np.mean(losses):.3f}")
                reported, losses = state.seconds, []
            if state.seconds - saved >= self.save_seconds:
                self._save()
                saved = state.seconds
        return self._conclude()

    def _forecast(self, step_seconds: float) -> str:
        """How long the rest will take at this speed, and how much of the schedule the time limit allows."""
        state, schedule = self.state, self.schedule
        needed = (self.steps - state.step) * step_seconds / 60
        allowed = max((schedule.minutes or math.inf) - state.seconds / 60, 0)
        speed = f"An epoch takes about {self.per_epoch * step_seconds / 60:,.1f} minutes"
        if needed <= allowed:
            return f"{speed}, so at most {needed:,.1f} more are needed."
        epochs = (state.step + 60 * allowed / step_seconds) / self.per_epoch
        advice = f" To see every example, raise {argument('minutes')}." if epochs < 1 else ""
        return f"{speed}, so there is time for {epochs:,.2f} epochs, ending in {allowed:,.1f} minutes.{advice}"

    def _conclude(self) -> Outcome:
        """Score the last step, and put the best or the averaged weights into the task."""
        state, schedule = self.state, self.schedule
        if state.stale_checks >= schedule.patience:
            stopped_by = "patience"
        elif schedule.minutes is not None and state.seconds >= 60 * schedule.minutes:
            stopped_by = "minutes"
        else:
            stopped_by = "schedule"
        if state.step % self.check_every:
            self._check()
        if state.seconds >= self.save_seconds:  # If a later stage is killed, this one need not run again.
            self._save()
        keeps_mean = self._mean_is_kept()
        copy_into(self.weights, self.mean if keeps_mean else self.best)
        self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False).eval()
        self.accelerator.free_memory()
        return Outcome(
            steps=state.step,
            examples=state.examples,
            seconds=round(state.seconds, 1),
            stopped_by=stopped_by,
            best_step=state.best_step,
            dev_score=state.best_score,
            averaged=state.averaged if keeps_mean else 0,
        )

    def _add_to_mean(self) -> None:
        """Add the current weights to the running mean, at even intervals through the last share of the run."""
        state, share = self.state, self.schedule.average
        if share and 1 - self._share_done() <= share * (1 - (state.averaged + 1) / _AVERAGED_CHECKPOINTS):
            state.averaged += 1
            for name, weight in self.weights.items():
                value = weight.detach().to("cpu", copy=True)
                self.mean.setdefault(name, value).lerp_(value, 1 / state.averaged)

    def _mean_is_kept(self) -> bool:
        """Load the averaged weights, and say whether they score at least as well on dev as the best checkpoint."""
        if not self.mean:
            return False
        copy_into(self.weights, self.mean)
        score, state = self._score(), self.state
        if score is None or state.best_score is None:
            return True
        mean, best = map(self.task.described, (score, state.best_score))
        self.progress(f"The mean of {state.averaged} checkpoints: held-out {mean}. The best single one: {best}")
        state.best_score = max(score, state.best_score)
        return score == state.best_score

    def _batches_of(self, epoch: int) -> list[list[int]]:
        """This process's batches. Every process draws the same order and takes an equal number of them."""
        random, schedule = np.random.default_rng([self.schedule.seed, 0, epoch]), self.schedule
        chosen = self.task.epoch(random)
        lengths = [self.task.lengths[index] for index in chosen]
        batches = length_batches(lengths, schedule.batch_size, schedule.batch_tokens, random)
        processes = self.accelerator.num_processes
        places = range(self.accelerator.process_index, math.ceil(len(batches) / processes) * processes, processes)
        return [[chosen[item] for item in batches[place % len(batches)]] for place in places]

    def _batches(self) -> Iterator[list[int]]:
        for epoch in range(self.schedule.epochs):
            yield from self._batches_of(epoch)

    def _share_done(self, ahead: float = 0) -> float:
        minutes = self.schedule.minutes or math.inf
        return max((self.state.step + ahead) / self.steps, self.state.seconds / (60 * minutes))

    def _step(self, indices: list[int]) -> float:
        schedule, accelerator, done = self.schedule, self.accelerator, self._share_done(ahead=0.5)
        rate = done / schedule.warmup if done < schedule.warmup else (1 - done) / (1 - schedule.warmup)
        for group in self.optimiser.param_groups:
            group["lr"] = schedule.learning_rate * rate
        # Each step is seeded from its number, so a checkpoint need not store any random state.
        random = np.random.default_rng([schedule.seed, 1, self.state.step, accelerator.process_index])
        torch.manual_seed(random.integers(1 << 62))
        batch = {name: value.to(accelerator.device) for name, value in self.task.batch(indices, random).items()}
        self.model.train()
        try:
            loss = self.model(batch)
            accelerator.backward(loss)
        except torch.OutOfMemoryError:
            raise TinkuyError(
                f"The GPU ran out of memory. Lower {argument('batch_size')}, or choose a smaller model."
            ) from None
        if not loss.isfinite() and accelerator.scaler is None:  # A scaler skips such steps by itself.
            raise TinkuyError(f"Training diverged at step {self.state.step + 1}. Lower {argument('learning_rate')}.")
        accelerator.clip_grad_norm_(self.weights.values(), 1.0)
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.state.step += 1
        self.state.examples += len(indices) * accelerator.num_processes
        return loss.item()

    def _score(self) -> float | None:
        self.task.eval()
        with torch.no_grad(), self.accelerator.autocast():
            score = self.task.dev_score()
        return None if score is None else mean_across_processes(score)

    def _check(self) -> None:
        """Score on dev, and keep a copy of the weights if they are the best so far."""
        score, state = self._score(), self.state
        if score is None:
            state.best_step = state.step
            return
        self.progress(f"Step {state.step:,}: held-out {self.task.described(score)}")
        if state.best_score is None or score > state.best_score:
            state.best_score, state.best_step, state.stale_checks = score, state.step, 0
            for name, value in self.weights.items():  # One at a time, or there would briefly be two copies.
                self.best[name] = value.detach().to("cpu", copy=True)
        elif self._share_done() > self.schedule.warmup:
            state.stale_checks += 1

    def _save(self) -> None:
        if self.checkpoint and self.accelerator.is_main_process:
            self.checkpoint.save(self.state, self.weights, self.kept, self.optimiser)


def _checkpoint_gigabytes(weights: Weights, schedule: Schedule) -> float:
    """A checkpoint holds the weights and their best values, and AdamW adds two moments."""
    return sum(weight.nbytes for weight in weights.values()) * (4 if schedule.optimiser == "adamw" else 2) / 1e9


def _optimiser(weights: Weights, schedule: Schedule) -> torch.optim.Optimizer:
    """Biases, norms and embeddings get no weight decay, which would shrink the embeddings of unseen tokens."""
    decayed = {name for name, value in weights.items() if value.ndim > 1 and "embed" not in name}
    groups: list[dict[str, Any]] = [
        {"params": [value for name, value in weights.items() if name in decayed]},
        {"params": [value for name, value in weights.items() if name not in decayed], "weight_decay": 0.0},
    ]
    if schedule.optimiser == "adafactor":
        from transformers import Adafactor

        # With Adafactor's own scaling off, a learning rate means the same as for AdamW.
        options: dict[str, Any] = {"scale_parameter": False, "relative_step": False}
        return Adafactor(groups, schedule.learning_rate, weight_decay=schedule.weight_decay, **options)
    return torch.optim.AdamW(groups, schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True)
