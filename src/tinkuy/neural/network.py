"""An encoder-decoder from transformers with its codec, and the little that differs between the families."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from tinkuy.neural.batches import Batch, padded
from tinkuy.neural.codec import Codec
from tinkuy.neural.pieces import PAD
from tinkuy.neural.pretrained import Model, load_model, quietly

IGNORED = -100


@dataclass
class Network:
    model: Model
    codec: Codec

    def batch(self, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> Batch:
        """The targets run from the decoder's start to the end mark."""
        pad = self.codec.pieces.ids[PAD]
        return {
            "source": padded(sources, pad),
            "written": padded([target[:-1] for target in targets], pad),
            "next": padded([target[1:] for target in targets], IGNORED),
        }

    def encode(self, source: torch.Tensor) -> dict[str, torch.Tensor]:
        """What the decoder attends to."""
        mask = (source != self.codec.pieces.ids[PAD]).long()
        states = self.model.get_encoder()(input_ids=source, attention_mask=mask).last_hidden_state
        return {"encoder_hidden_states": states, "encoder_attention_mask": mask}

    def decode(self, written: torch.Tensor, memory: dict[str, torch.Tensor], cache: Any = None) -> torch.Tensor:
        return self.model.get_decoder()(input_ids=written, cache=cache, use_cache=cache is not None, **memory)[0]

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        model, config = self.model, self.model.config
        if self.codec.family == "t5" and config.scale_decoder_outputs:
            states = states * config.d_model**-0.5
        bias = model.final_logits_bias[0] if hasattr(model, "final_logits_bias") else None
        logits = torch.nn.functional.linear(states, model.lm_head.weight, bias)
        # Marian starts from the padding row, its last, which CTranslate2 takes to be zero. So it is never scored.
        return logits[..., :-1] if self.codec.family == "marian" else logits

    def predictions(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits [pieces, vocabulary] and the right ids [pieces]. No work goes to scoring padding."""
        states, wanted = self.decode(batch["written"], self.encode(batch["source"])), batch["next"] != IGNORED
        return self.logits(states[wanted]).float(), batch["next"][wanted]


def load_network(folder: str | Path, codec: Codec) -> Network:
    model = load_model(transformers.AutoModelForSeq2SeqLM, folder)
    # T5's configuration always claims a tied head, and peft warns where that is untrue.
    model.config.tie_word_embeddings = model.lm_head.weight is model.get_input_embeddings().weight
    for module in model.modules():
        if isinstance(getattr(module, "act", None), transformers.activations.NewGELUActivation):
            module.act = torch.nn.GELU("tanh")  # the same function, in one operation instead of eight
    return Network(model.eval(), codec)


def load_networks(folder: Path, codec: Codec) -> list[Network]:
    return [load_network(member, codec) for member in sorted(folder.iterdir()) if member.name.isdecimal()]


def save_networks(folder: Path, networks: Sequence[Network]) -> None:
    for number, network in enumerate(networks, 1):
        # Decoding is ours, and a base model's settings for it name ids that may have moved.
        network.model.generation_config = transformers.GenerationConfig.from_model_config(network.model.config)
        with quietly():
            network.model.save_pretrained(folder / str(number))
