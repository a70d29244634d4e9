"""Quality and speed beside SIL's Thot, one after the other on the same files.

    python benchmarks/beside_thot.py "PEER_COMMAND" bzd tar

Thot pins old libraries, so it runs from its own environment. PEER_COMMAND is given TRAIN.es TRAIN.xx TEST.es OUTPUT
--whitespace, trains Thot's HMM system, translates, and prints {"train_s": ..., "translate_s": ...} last.
Neither system gets a dev set: each holds out its own pairs to tune on.
"""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import tinkuy
from tinkuy.cli.common import print_table
from tinkuy.corpus.files import read_lines
from tinkuy.experiments.americasnlp import task


def compare(peer, language, folder):
    data = task(language, more=False)
    files, test = [data.train[0].path, data.train[0].target_path], read_lines(data.test.path)
    printed = subprocess.check_output([*shlex.split(peer), *files, data.test.path, folder / "thot", "--whitespace"])
    thot = json.loads(printed.splitlines()[-1])

    start = time.perf_counter()
    options = ["--from", "es", "--to", language, "--one-way", "-o", folder / "model"]
    subprocess.run(
        [sys.executable, "-m", "tinkuy", "train", "--pair", *files, *options], check=True, capture_output=True
    )
    train_s = time.perf_counter() - start

    seconds = {"thot": thot["translate_s"]}
    translator = tinkuy.load(folder / "model")
    translator.translate(["Esto carga el modelo."])
    for name in ("fast", "tinkuy"):
        start = time.perf_counter()
        lines = translator.translate(test, fast=name == "fast")
        seconds[name] = time.perf_counter() - start
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

    for name in ("thot", "tinkuy", "fast"):
        scores = tinkuy.evaluate(folder / name, data.test, source="es", target=language).systems[0].scores
        trained = thot["train_s"] if name == "thot" else train_s
        training = f"{trained:.1f} ({thot['train_s'] / trained:.1f}x)"
        translating = f"{len(test) / seconds[name]:,.0f} ({seconds['thot'] / seconds[name]:.1f}x)"
        yield [f"{language} {name}", str(scores["chrF++"]), training, translating]


if __name__ == "__main__":
    table = [["", "test chrF++", "training, s", "sentences a second"]]
    for language in sys.argv[2:]:
        with TemporaryDirectory() as scratch:
            table += compare(sys.argv[1], language, Path(scratch))
    print_table(table)
