"""Sentences as vectors: the mean of a pretrained encoder's last states."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from tinkuy.errors import TinkuyError, argument
from tinkuy.files.paths import AnyPath
from tinkuy.neural import hub
from tinkuy.neural.batches import encoder_batch, length_batches
from tinkuy.neural.devices import best_device, has_fast_bfloat16
from tinkuy.progress import Progress, as_job, quiet


class SentenceEmbedder:
    def __init__(self, base: AnyPath, progress: Progress = quiet) -> None:
        if hub.load_config(base).is_encoder_decoder:
            raise TinkuyError(f"{base} is an encoder-decoder. Name a multilingual encoder, such as BERT or XLM-R.")
        device = best_device()
        precision = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
        self.tokenizer = hub.load_tokenizer(base)
        self.network = hub.load_model(AutoModel, base).to(device, precision).eval()
        self.progress = progress

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors [texts, hidden]. A text that is too long for the encoder is truncated."""
        self.progress(f"Embedding {len(texts):,} sentences")
        device, longest = self.network.device, hub.longest_input(self.network, self.tokenizer)
        ids = self.tokenizer(list(texts), truncation=True, max_length=longest)["input_ids"]
        vectors = np.zeros((len(ids), self.network.config.hidden_size), np.float32)
        batches = length_batches(list(map(len, ids)), 512, 768 if device.type == "cpu" else 16_384)
        for chosen in as_job("Embedding", batches):
            batch = encoder_batch([ids[index] for index in chosen], self.tokenizer.pad_token_id)
            batch = {name: value.to(device) for name, value in batch.items()}
            states = self.network(**batch).last_hidden_state.float() * batch["attention_mask"].unsqueeze(-1)
            vectors[chosen] = torch.nn.functional.normalize(states.sum(1)).cpu().numpy()
        return vectors


def local_copy(base: AnyPath) -> AnyPath:
    """The folder that holds a model, found without touching the network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if Path(base).is_dir():
        return base
    try:
        config = try_to_load_from_cache(str(base), "config.json")
    except HFValidationError:
        config = None
    if not isinstance(config, str):
        raise TinkuyError(
            f"The model {base} is not here. Add {argument('download', True)} to fetch it, "
            f"or name a folder with {argument('base')}."
        )
    return Path(config).parent
