"""Opening a model from the Hugging Face hub or a folder. No code that comes with a model is ever run."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub.utils import enable_progress_bars

from tinkuy.errors import TinkuyError
from tinkuy.files.paths import AnyPath

# The transformers classes are picked at run time, and their annotations do not describe the picked ones.
Tokenizer = Any
Model = Any


@contextmanager
def quietly() -> Iterator[None]:
    """Silence transformers' progress bars, and its reports of added or dropped heads, which here are intended."""
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    if bars and sys.stderr and sys.stderr.isatty():  # That also hid the hub's own, and a download may take an hour.
        enable_progress_bars()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def from_pretrained(kind: Any, base: AnyPath, **options: Any) -> Any:
    """Call `kind.from_pretrained`, and turn any failure into a TinkuyError."""
    is_folder = Path(base).is_dir()
    if is_folder and not (Path(base) / "config.json").is_file():
        raise TinkuyError(f"{base} has no config.json. Name a folder that transformers or `tinkuy adapt` wrote.")
    # Where a repository has only .bin weights, transformers would also fetch a converted copy in the background.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    try:
        with quietly():
            return kind.from_pretrained(str(base), trust_remote_code=False, local_files_only=is_folder, **options)
    except Exception as error:  # Each file format's reader raises its own kinds of error.
        remedy = "Copy the folder again" if is_folder else "Check the name and the connection, or name a local folder"
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise TinkuyError(f"Cannot load the model {base}: {cause}. {remedy}.") from None


def load_config(base: AnyPath) -> Any:
    return from_pretrained(transformers.AutoConfig, base)


def load_tokenizer(base: AnyPath) -> Tokenizer:
    tokenizer = from_pretrained(transformers.AutoTokenizer, base)
    if tokenizer.pad_token_id is None:
        raise TinkuyError(f"{base} has no padding token. Name an encoder such as FacebookAI/xlm-roberta-base.")
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # what transformers builds when the files are missing
        raise TinkuyError(f"{base} has no vocabulary. Copy its tokenizer files into the folder.")
    return tokenizer


def load_model(kind: Any, base: AnyPath, **options: Any) -> Model:
    """Load in float32: a model saved in half precision is slow on a CPU, and cannot be trained."""
    return from_pretrained(kind, base, dtype=torch.float32, **options)


def save_pretrained(folder: Path, model: Model, tokenizer: Tokenizer) -> None:
    with quietly():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)


def longest_input(model: Model, tokenizer: Tokenizer) -> int:
    """The most tokens that the model reads at once."""
    positions = getattr(model.config, "max_position_embeddings", 512)
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:  # RoBERTa counts from after its padding index
        positions -= padding + 1
    return min(positions, tokenizer.model_max_length)


def name_of(base: AnyPath) -> str:
    """The name to record for a base model: its hub name, or a folder's name without the machine's path."""
    return Path(base).resolve().name if Path(base).is_dir() else str(base)
