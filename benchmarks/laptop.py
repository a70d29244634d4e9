"""What a small laptop must afford: training's time and memory, a model's size, and serving it. Needs Linux.

python benchmarks/laptop.py FOLDER [--parts bambara shipibo mixed]
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import httpx2
from stopwatch import command, corpus_of

import tinkuy
from tinkuy.corpus.reader import read_corpus
from tinkuy.experiments.americasnlp import task
from tinkuy.experiments.tasks import Workspace, mafand_task
from tinkuy.files.writer import write_table

SERVED = 300  # test sentences each way


def trained(name, corpus, languages, folder, *options):
    model = folder / name
    seconds, peak = command("train", corpus, "--from", languages[0], "--to", languages[1], "-o", model, *options)
    size = sum(file.stat().st_size for file in model.rglob("*") if file.is_file()) / 1e6
    print(f"{name}: {tinkuy.info(model)['pairs']:,} pairs in {seconds:.0f} s and {peak:,.0f} MB; {size:.0f} MB of disk")
    return model


def used(model, files, folder):
    test = read_corpus(files.test, *files.languages).pairs[:SERVED]
    (line := folder / "line.txt").write_text(test[0].source, "utf-8")
    print("  one sentence from a cold process: {:.2f} s and {:,.0f} MB".format(*command("translate", model, line)))
    serve = [sys.executable, "-m", "tinkuy", "serve", model, "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        with httpx2.Client(base_url=server.stdout.readline().strip(), trust_env=False, timeout=60) as client:
            for pair in test:
                for text, source, target in zip(pair.texts, files.languages, files.languages[::-1], strict=True):
                    client.post("/translate", json={"q": text, "source": source, "target": target}).raise_for_status()
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 1024
        server.terminate()
    print(f"  serving both ways: {peak:,.0f} MB")


def bambara(folder):
    files = mafand_task("bam", Workspace(folder))
    used(trained("bambara", files.train[0].path, files.languages, folder, "--dev", files.dev.path), files, folder)


def shipibo(folder):
    files = task("shp")
    pairs = read_corpus(files.train, *files.languages).pairs
    write_table(corpus := folder / "shipibo.tsv", [files.languages, *(pair.texts for pair in pairs)])
    used(trained("shipibo", corpus, files.languages, folder), files, folder)


def mixed(folder):
    trained("mixed", corpus_of(folder, 30_000), ("es", "xx"), folder, "--one-way")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (bambara, shipibo, mixed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.parts:
        parts[name](options.folder)
