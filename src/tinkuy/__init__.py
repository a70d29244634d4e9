"""Machine translation and natural language inference for languages that large models leave out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tinkuy.errors import TinkuyError

if TYPE_CHECKING:
    from tinkuy.corpus.pairs import Source as Source
    from tinkuy.experiments.benchmark import benchmark as benchmark
    from tinkuy.experiments.check import check as check
    from tinkuy.experiments.demo import demo as demo
    from tinkuy.experiments.evaluate import evaluate as evaluate
    from tinkuy.experiments.nli_evaluate import evaluate_nli as evaluate_nli
    from tinkuy.experiments.nli_sweep import sweep_nli as sweep_nli
    from tinkuy.experiments.select import select as select
    from tinkuy.neural.adapt import adapt as adapt
    from tinkuy.nli.model import load_nli as load_nli
    from tinkuy.nli.training import train_nli as train_nli
    from tinkuy.storage.folder import info as info
    from tinkuy.translate.files import translate_table as translate_table
    from tinkuy.translate.recipe_training import train_recipe as train_recipe
    from tinkuy.translate.training import train as train
    from tinkuy.translate.translator import load as load
    from tinkuy.workbench import review as review
    from tinkuy.workbench.server import serve as serve

__version__ = "0.1.0"

# Imported on first use, so that `tinkuy --help` does not wait for NumPy and numba.
_HOMES = {
    "Source": "corpus.pairs",
    "adapt": "neural.adapt",
    "benchmark": "experiments.benchmark",
    "check": "experiments.check",
    "demo": "experiments.demo",
    "evaluate": "experiments.evaluate",
    "evaluate_nli": "experiments.nli_evaluate",
    "info": "storage.folder",
    "load": "translate.translator",
    "load_nli": "nli.model",
    "sweep_nli": "experiments.nli_sweep",
    "review": "workbench",
    "serve": "workbench.server",
    "select": "experiments.select",
    "train": "translate.training",
    "train_nli": "nli.training",
    "train_recipe": "translate.recipe_training",
    "translate_table": "translate.files",
}
__all__ = ["TinkuyError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tinkuy' has no attribute {name!r}")
    return getattr(import_module(f"tinkuy.{_HOMES[name]}"), name)
