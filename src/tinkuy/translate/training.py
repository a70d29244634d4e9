"""From corpora to a model folder and a verdict on it."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path

from tinkuy.corpus.files import AnyPath
from tinkuy.corpus.pairs import SetAside
from tinkuy.corpus.reader import Sources, read_corpus
from tinkuy.corpus.writer import write_table
from tinkuy.errors import TinkuyError
from tinkuy.progress import Progress, quiet
from tinkuy.storage.folder import check_destination, writing_model
from tinkuy.translate.fitting import ENGINES, fit, refit
from tinkuy.translate.partition import partition
from tinkuy.translate.translator import FOLDERS, KIND, save_pairs
from tinkuy.translate.verdict import Verdict, judge


@dataclass(frozen=True)
class Training:
    """What `train` did. `tinkuy.load(training.model)` opens the result."""

    model: Path
    pairs: int
    set_aside: list[SetAside]
    verdicts: list[Verdict]
    seconds: float


def train(
    corpus: Sources,
    source: str,
    target: str,
    output: AnyPath,
    *,
    dev: Sources | None = None,
    one_way: bool = False,
    engine: str = "statistical",
    seed: int = 0,
    terms: str | None = None,
    progress: Progress = quiet,
) -> Training:
    """Train a translator from `source` to `target` and back, and write it to the folder `output`."""
    started = time.perf_counter()
    if engine not in ENGINES:
        raise TinkuyError(f"There is no engine {engine!r}. Choose from {', '.join(ENGINES)}.")
    if seed < 0:
        raise TinkuyError(f"The seed must be 0 or more, not {seed}.")
    check_destination(output)
    data = read_corpus(corpus, source, target)
    dev_data = read_corpus(dev, source, target) if dev else None
    try:
        parts = partition(data, dev_data, seed)
    finally:
        for line in data.summary() + [f"dev: {line}" for line in (dev_data.summary() if dev_data else [])]:
            progress(line)

    set_aside = data.set_aside + (dev_data.set_aside if dev_data else [])
    manifest = {
        "kind": KIND,
        "languages": [source, target],
        "engine": engine,
        "seed": seed,
        "terms": terms,
        "pairs": len(data.pairs),
        "data": [{"file": Path(file).name, "sha256": digest} for file, digest in data.hashes.items()],
        "dev": [
            {"file": Path(file).name, "sha256": digest}
            for file, digest in (dev_data.hashes if dev_data else {}).items()
        ],
    }
    verdicts = []
    with writing_model(output, manifest) as folder:
        save_pairs(folder, data.pairs, parts.tuning)
        write_table(
            folder / "set-aside.csv", [SetAside._fields, *(row._replace(file=Path(row.file).name) for row in set_aside)]
        )
        languages, everything = (source, target), data.pairs
        for name in FOLDERS[: 1 if one_way else 2]:
            progress(
                f"Training {' to '.join(languages)} on {len(parts.training):,} pairs, tuning on {len(parts.tuning):,}"
            )
            direction = fit(
                parts.training, parts.tuning, parts.tuning if dev else parts.training, engine, seed, progress
            )
            drafts = direction.drafts([pair.source for pair in parts.scoring])
            verdicts.append(judge(languages, [draft.text for draft in drafts], parts.scoring, parts.training))
            if not dev:
                progress("  scored; now learning from the held-out pairs too")
                direction = refit(direction, everything, engine, seed)
            direction.save(folder / name)
            languages, parts, everything = (target, source), parts.flipped(), [pair.flipped() for pair in everything]
        manifest["directions"] = [asdict(verdict) for verdict in verdicts]
    return Training(Path(output), len(data.pairs), set_aside, verdicts, time.perf_counter() - started)
