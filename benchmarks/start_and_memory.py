"""Start-up times and peak memory of the commands, with kernels cached. Needs Linux.

python benchmarks/start_and_memory.py
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tinkuy.cli.common import print_table
from tinkuy.corpus.reader import read_corpus
from tinkuy.corpus.writer import write_table
from tinkuy.experiments.americasnlp import task


def measure(name, *arguments, stdin=os.devnull, runs=1):
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        with Path(stdin).open("rb") as lines:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen([sys.executable, "-m", "tinkuy", *arguments], stdin=lines, **quiet)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{name} failed")
        seconds.append(time.perf_counter() - start)
    return [name, f"{median(seconds):.2f}", f"{usage.ru_maxrss / 1024:,.0f}"]


def measure_all(folder):
    yield measure("--help", "--help", runs=5)
    pairs = list(dict.fromkeys(pair[:2] for pair in read_corpus(task("gn").train, "es", "gn").pairs))
    write_table(folder / "gn.tsv", [("es", "gn"), *pairs[:30_000]])
    model, text = folder / "model", folder / "text"
    yield measure(
        "train, 30,000 pairs, one way", "train", folder / "gn.tsv", "--from=es", "--to=gn", "--one-way", "-o", model
    )
    text.write_text("Mi abuela vive cerca del río.\n", "utf-8")
    yield measure("translate one sentence", "translate", model, stdin=text, runs=5)
    sources = [pair.source for pair in read_corpus(task("gn").test, "es", "gn").pairs]
    for count in (10_000, 100_000):
        text.write_text("".join(f"{number} {sources[number % len(sources)]}\n" for number in range(count)), "utf-8")
        yield measure(f"translate --fast, {count:,} lines", "translate", model, "--fast", stdin=text)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print_table([["", "seconds", "peak MB"], *measure_all(Path(scratch))])
