"""An encoder's fine-tuning stages: first on NLI in a high-resource language, then on examples in the new language."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.stats import binom

from tinkuy.corpus.catalogue import fetch
from tinkuy.errors import TinkuyError, argument
from tinkuy.files.paths import AnyPath
from tinkuy.neural.checkpoint import discard_checkpoints
from tinkuy.neural.devices import is_main_process
from tinkuy.neural.hub import name_of
from tinkuy.nli import fine_tuning
from tinkuy.nli.encoder import Encoder, does_nli
from tinkuy.nli.examples import Example, Examples, complete, labelled_examples, labels_of
from tinkuy.nli.methods import hold_out
from tinkuy.nli.model import NliModel, fingerprint, translated
from tinkuy.nli.validation import encoder_folder
from tinkuy.progress import Progress, warn
from tinkuy.sampling import evenly_spaced
from tinkuy.storage.folder import is_model, open_model
from tinkuy.text.languages import iso_code

MULTINLI_SAMPLES = {
    "eng": "haoNTT/dsga1011hw2/hw2_data/mnli_train.tsv",
    "spa": "HKUNLP/multilingual-transfer/data/xnli/es/train.jsonl",
}
_MOST_HELD_OUT = 200
# Whether an encoder has learned is judged on held-out pairs if there are enough, and else on its training pairs.
_ENOUGH_HELD_OUT, _FEWEST_JUDGED, _MOST_JUDGED = 100, 30, 600
_SIGNIFICANCE = 0.01  # strict, since the checkpoint was chosen as the best of several


class Transfer:
    """Gives `model` its encoder, and records each stage in its manifest."""

    def __init__(
        self,
        model: NliModel,
        base: AnyPath,
        layers: int | None,
        output: AnyPath,
        chosen: dict[str, Any],
        search: bool,
        progress: Progress,
    ) -> None:
        self.model, self.output, self.chosen, self.search, self.progress = model, output, chosen, search, progress
        fine_tuning.schedule_for(0, "full", **chosen)  # Bad settings stop the run before the download.
        model.manifest |= {"base": name_of(base), "stages": []}
        is_untaught = False  # A model that only its last layer has learned keeps a head with random weights.
        if is_model(base) and (earlier := open_model(base)).manifest["kind"] == "nli":
            if "base" not in earlier.manifest:
                raise TinkuyError(
                    f"{base} is a cue model, and has no encoder to start from. Name another {argument('base')}."
                )
            model.seen |= set(earlier.json("nli.json")["seen"])
            base, is_untaught = encoder_folder(earlier), not earlier.manifest.get("knows_task", True)
        self.knows_task = does_nli(base) and not is_untaught
        self.encoder = model.encoder = Encoder(base, chosen["seed"], layers)
        self.writes_output = is_main_process()

    def teach_task(
        self,
        source: Examples | None,
        language: str,
        translate_train: tuple[Any, str | None] | None,
        dev: Sequence[Example],
        download: bool,
        more_to_come: bool,
    ) -> None:
        """Fine-tune on pairs in `language`, or on their translations. A checkpoint that does NLI needs neither."""
        if source is None and not translate_train and (self.knows_task or (more_to_come and not download)):
            if not self.knows_task:
                warn(
                    "This encoder has not been trained for NLI, and will learn it from the examples alone. It does far "
                    f"better if it first sees MultiNLI: add {argument('download', True)}, "
                    f"or {argument('source_examples', 'FILE')}."
                )
            return
        source = self._sample_of_multinli(language, download) if source is None else source
        examples = complete(labelled_examples(source, language))
        self.model.seen |= set(map(fingerprint, examples))
        if translate_train:
            translator, into = translate_train
            self.progress(f"Translating {len(examples):,} pairs into {into}")
            examples = self.model.for_encoder(translated(examples, translator, into))
        if dev:
            held = self.model.for_encoder(dev)
        else:
            examples, held = hold_out(examples, _MOST_HELD_OUT, self.chosen["seed"])
        self._tune(examples, held, "full", share_of_time=0.8 if more_to_come else 1.0)
        # A dev set is in the new language, where even an encoder that has learned the task may be near chance.
        is_held_out = not dev and len(held) >= _ENOUGH_HELD_OUT
        self._check_learning(held if is_held_out else examples, is_held_out, more_to_come)

    def teach_language(self, examples: Sequence[Example], dev: Sequence[Example], kind: str) -> None:
        """Tune on pairs in the language itself. Frozen tuning is left to the model's last layer."""
        self.model.manifest["tuning"] = kind if examples else None
        if examples and kind != "frozen":
            share = 0.2 if self.model.manifest["stages"] else 1.0
            self._tune(self.model.for_encoder(examples), self.model.for_encoder(dev), kind, share)
            self._check_learning(self.model.for_encoder(examples), is_held_out=False, more_to_come=False)

    def finish(self) -> None:
        discard_checkpoints(self.output)

    def _tune(self, examples: Sequence[Example], dev: Sequence[Example], kind: str, share_of_time: float) -> None:
        minutes = None if self.chosen["minutes"] is None else self.chosen["minutes"] * share_of_time
        schedule = fine_tuning.schedule_for(len(examples), kind, **self.chosen | {"minutes": minutes})
        self.progress(f"Tuning the encoder ({kind}) on {len(examples):,} pairs")
        if self.search and not dev:
            raise TinkuyError(
                f"{argument('search', True)} compares settings on held-out pairs. "
                f"Name some with {argument('dev', 'FILE')}."
            )
        if self.search:
            schedule, outcome = fine_tuning.search(
                self.encoder, examples, dev, kind, schedule, self.output, self.progress
            )
        else:
            outcome = fine_tuning.tune(self.encoder, examples, dev, kind, schedule, self.output, self.progress)
        if outcome.best_step == 0:
            warn("Tuning brought no gain on the held-out pairs, so the weights stay as they were.")
        stage = {"tuning": kind, "pairs": len(examples), "learning_rate": schedule.learning_rate, **asdict(outcome)}
        self.model.manifest["stages"].append(stage)

    def _check_learning(self, examples: Sequence[Example], is_held_out: bool, more_to_come: bool) -> None:
        """Stop if an encoder that is new to NLI still does no better than always giving the commonest label."""
        if self.knows_task or len(examples) < _FEWEST_JUDGED:
            return
        examples = evenly_spaced(examples, _MOST_JUDGED)
        labels = labels_of(examples)
        right = int((self.encoder.read(examples).log_probabilities.argmax(1) == labels).sum())
        guessing = np.bincount(labels).max() / len(labels)
        self.knows_task = bool(binom.sf(right - 1, len(labels), guessing) < _SIGNIFICANCE)
        if self.knows_task:
            return
        stage = self.model.manifest["stages"][-1]
        remedy = f"Raise {argument('minutes')}"
        if stage["stopped_by"] != "minutes":
            remedy = f"Give it more pairs, more {argument('epochs')} or another {argument('learning_rate')}"
        finding = (
            f"The encoder has not learned NLI in {stage['steps']:,} steps: it gets {right / len(labels):.0%} of "
            f"{len(labels)} {'held-out' if is_held_out else 'training'} pairs right, and guessing gets {guessing:.0%}."
        )
        remedy += f", or name a {argument('base')} that already does NLI."
        if not more_to_come:
            raise TinkuyError(f"{finding} No model was saved. {remedy}")
        warn(f"{finding} It will learn from the examples alone. {remedy}")

    def _sample_of_multinli(self, language: str, download: bool) -> AnyPath:
        source_examples = argument("source_examples", "FILE")
        if (name := MULTINLI_SAMPLES.get(iso_code(language) or "")) is None:
            raise TinkuyError(f"The encoder must first learn NLI from pairs in {language}: {source_examples}.")
        try:
            return fetch(name, download, self.progress)
        except TinkuyError as error:
            raise TinkuyError(f"This needs labelled pairs in {language}: {source_examples}. Or: {error}") from None
