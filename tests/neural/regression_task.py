"""A task small enough to check by hand. Run as a script, it trains and prints its weights."""

import json
import sys
from pathlib import Path

import torch

from tinkuy.neural.devices import is_main_process
from tinkuy.neural.loop import Schedule, Task, fit


class Regression(Task):
    """Learn y = 3x - 1, with dropout and noisy batches so that a run depends on its random state."""

    def __init__(self, dev_scores=None, die_at=None):
        super().__init__()
        torch.manual_seed(0)
        self.line, self.dropout = torch.nn.Linear(1, 1), torch.nn.Dropout(0.01)
        self.lengths = [1 + index % 7 for index in range(64)]
        self.dev_scores, self.die_at = dev_scores, die_at
        self.seen, self.slopes_at_checks = [], []

    def batch(self, indices, random):
        if len(self.seen) == self.die_at:
            raise KeyboardInterrupt
        self.seen.append(indices)
        x = torch.tensor([[index / 32 - 1 + random.normal(0, 0.01)] for index in indices], dtype=torch.float32)
        return {"x": x, "y": 3 * x - 1}

    def forward(self, batch):
        return torch.nn.functional.mse_loss(self.line(self.dropout(batch["x"])).float(), batch["y"])

    def dev_score(self):
        self.slopes_at_checks.append(self.line.weight.item())
        return self.dev_scores.pop(0) if self.dev_scores else None

    @property
    def learned(self):
        return [self.line.weight.item(), self.line.bias.item()]


if __name__ == "__main__":
    task = Regression()
    fit(task, Schedule(0.2, epochs=20, batch_size=8, minutes=5))
    first_epoch = [index for batch in task.seen[:4] for index in batch]
    Path(sys.argv[1], f"{is_main_process()}.json").write_text(json.dumps([task.learned, first_epoch]))
