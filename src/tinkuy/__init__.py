"""Machine translation and natural language inference for languages that large models leave out."""

import os
import site
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tinkuy.errors import TinkuyError

if TYPE_CHECKING:
    from tinkuy import review as review
    from tinkuy.corpus.pairs import Source as Source
    from tinkuy.curate.check import check as check
    from tinkuy.evaluation.nli import evaluate_nli as evaluate_nli
    from tinkuy.evaluation.nli_sweep import sweep_nli as sweep_nli
    from tinkuy.evaluation.translation import evaluate as evaluate
    from tinkuy.experiments.benchmark import benchmark as benchmark
    from tinkuy.experiments.demo import demo as demo
    from tinkuy.files.encodings import text_encoding as text_encoding
    from tinkuy.neural.encoders.adapt import adapt as adapt
    from tinkuy.nli.model import load_nli as load_nli
    from tinkuy.nli.training import train_nli as train_nli
    from tinkuy.pairing.align import align as align
    from tinkuy.selection.select import select as select
    from tinkuy.storage.folder import info as info
    from tinkuy.training.loading import load as load
    from tinkuy.training.train import train as train
    from tinkuy.training.train import train_recipe as train_recipe
    from tinkuy.translate.documents import translate_document as translate_document
    from tinkuy.translate.drafts import Draft as Draft
    from tinkuy.translate.drafts import Flag as Flag
    from tinkuy.translate.tables import translate_table as translate_table
    from tinkuy.translate.translator import Translator as Translator
    from tinkuy.workbench.server import serve as serve

__version__ = "0.1.0"

if sys.platform == "win32":  # pip puts the Visual C++ runtime in one of these, where Windows would not look for it.
    for _folder in filter(os.path.isdir, (sys.prefix, site.getuserbase())):
        os.add_dll_directory(_folder)

# Imported on first use, so that `tinkuy --help` does not wait for NumPy and numba.
_HOMES = {
    "Draft": "translate.drafts",
    "Flag": "translate.drafts",
    "Source": "corpus.pairs",
    "Translator": "translate.translator",
    "adapt": "neural.encoders.adapt",
    "align": "pairing.align",
    "benchmark": "experiments.benchmark",
    "check": "curate.check",
    "demo": "experiments.demo",
    "evaluate": "evaluation.translation",
    "evaluate_nli": "evaluation.nli",
    "info": "storage.folder",
    "load": "training.loading",
    "load_nli": "nli.model",
    "select": "selection.select",
    "serve": "workbench.server",
    "sweep_nli": "evaluation.nli_sweep",
    "text_encoding": "files.encodings",
    "train": "training.train",
    "train_nli": "nli.training",
    "train_recipe": "training.train",
    "translate_document": "translate.documents",
    "translate_table": "translate.tables",
}
__all__ = ["TinkuyError", "review", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "review":
        return import_module("tinkuy.review")
    if name not in _HOMES:
        raise AttributeError(f"module 'tinkuy' has no attribute {name!r}")
    return getattr(import_module(f"tinkuy.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
