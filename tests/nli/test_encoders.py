import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny_encoders import FAMILIES, write_encoder
from toy_plans import from_scratch, stage
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import tinkuy
from tinkuy import TinkuyError
from tinkuy.nli.encoder import Encoder
from tinkuy.nli.examples import LABELS, labelled_examples, labels_of
from tinkuy.nli.logistic import log_loss
from tinkuy.nli.methods import draw_shots

LEARNING = {"learning_rate": 3e-3, "epochs": 30, "batch_size": 16}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("checkpoint"), labels=LABELS)


def accuracy(model, file):
    return tinkuy.evaluate_nli(model, file).systems[0].score.accuracy


def chances(model, pairs):
    return np.array([list(made.probabilities.values()) for made in model.predict(pairs)])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_checkpoint_predicts_as_in_transformers_with_labels_mapped_by_name(tmp_path, files, family, monkeypatch):
    base = write_encoder(tmp_path / "base", family, labels=("CONTRADICTION", "ENTAILMENT", "NEUTRAL"))
    pairs = labelled_examples(files["dev"])
    tokenizer, network = AutoTokenizer.from_pretrained(base), AutoModelForSequenceClassification.from_pretrained(base)
    with torch.no_grad():
        logits = torch.cat([network(**tokenizer(*pair.texts, return_tensors="pt")).logits for pair in pairs])
    expected = logits.softmax(1)[:, [1, 2, 0]].numpy()
    assert tinkuy.train_nli(tmp_path / "model", base=base).manifest["method"] == "zero-shot"
    shutil.rmtree(base)
    assert chances(tinkuy.load_nli(tmp_path / "model"), pairs) == pytest.approx(expected, abs=0.02)
    monkeypatch.setenv("TINKUY_FULL_PRECISION", "1")
    assert chances(tinkuy.load_nli(tmp_path / "model"), pairs) == pytest.approx(expected, abs=1e-5)


def test_a_head_of_format_1_predicts_from_the_first_token_as_it_did(tmp_path, plain, files):
    folder, pairs = shutil.copytree(plain, tmp_path / "old"), labelled_examples(files["dev"])
    head = torch.nn.Sequential(torch.nn.Linear(32, 32), torch.nn.ReLU(), torch.nn.Identity(), torch.nn.Linear(32, 3))
    save_file(head.state_dict(), folder / "nli_head.safetensors")
    encoder = Encoder(folder)
    with torch.no_grad():
        states = [encoder.network(**encoder.tokenizer(*pair.texts, return_tensors="pt"))[0][0, 0] for pair in pairs]
        expected = head(torch.stack(states)).log_softmax(1).numpy()
    assert encoder.read(pairs).log_probabilities == pytest.approx(expected, abs=1e-5)


def test_an_encoder_can_learn_with_only_its_first_layers(tmp_path, plain, checkpoint, files):
    tinkuy.train_nli(tmp_path / "model", base=plain, layers=1, source_examples=files["train"], **LEARNING)
    assert len(tinkuy.load_nli(tmp_path / "model").encoder.network.encoder.layer) == 1
    assert accuracy(tmp_path / "model", files["test"]) > 45
    for base, layers, cause in (
        (plain, 3, "from 1 to 2"),
        (plain, 0, "from 1 to 2"),
        (checkpoint, 1, "all its layers"),
        (None, 1, "an encoder"),
    ):
        with pytest.raises(TinkuyError, match=cause):
            tinkuy.train_nli(tmp_path / "other", base=base, layers=layers, examples=files["train"])


def test_an_encoder_that_stayed_frozen_is_not_taken_to_know_nli(tmp_path, plain, files, monkeypatch):
    monkeypatch.setenv("TINKUY_DATA", str(tmp_path / "empty"))
    tinkuy.train_nli(tmp_path / "frozen", base=plain, examples=files["train"])
    with pytest.raises(TinkuyError, match="needs labelled pairs"):
        tinkuy.train_nli(tmp_path / "model", base=tmp_path / "frozen")


def test_unnamed_labels_are_never_guessed(tmp_path):
    base = write_encoder(tmp_path / "base", labels=("LABEL_0", "LABEL_1", "LABEL_2"))
    with pytest.raises(TinkuyError, match="id2label"):
        tinkuy.train_nli(tmp_path / "model", base=base)


def test_an_encoder_that_knows_no_nli_asks_for_pairs(tmp_path, plain, monkeypatch):
    monkeypatch.setenv("TINKUY_DATA", str(tmp_path / "empty"))
    with pytest.raises(TinkuyError, match=r"`source_examples=.*download"):
        tinkuy.train_nli(tmp_path / "model", base=plain)


@pytest.mark.parametrize(
    ("pairs", "options", "remedy"),
    [
        ("source_examples", {"minutes": 1e-6}, "Raise `minutes`"),
        ("examples", {"tuning": "full", "epochs": 1}, "more `epochs`"),
    ],
)
def test_a_run_too_short_to_learn_saves_no_model(tmp_path, plain, files, pairs, options, remedy):
    with pytest.raises(TinkuyError, match=f"has not learned NLI .* guessing gets 33%. No model was saved. .*{remedy}"):
        tinkuy.train_nli(tmp_path / "model", base=plain, **{pairs: files["train"]}, **options)
    assert not (tmp_path / "model").exists()


@pytest.mark.usefixtures("faultless_translation")
def test_translate_test_carries_what_was_learned_in_spanish(tmp_path, plain, translator, files):
    tinkuy.train_nli(tmp_path / "spanish", base=plain, source_examples=files["spanish"], **LEARNING)
    copy = shutil.copytree(translator, tmp_path / "translator")
    tinkuy.train_nli(tmp_path / "model", base=tmp_path / "spanish", translator=copy, method="translate-test")
    shutil.rmtree(copy)
    result = tinkuy.evaluate_nli([tmp_path / "model", tmp_path / "spanish"], files["test"])
    translated, untranslated = (system.score.accuracy for system in result.systems[:2])
    assert translated > 80 > untranslated
    assert result.statistics[1].premise_length > result.statistics[0].premise_length  # Spanish adds an article.


@pytest.mark.usefixtures("faultless_translation")
def test_translate_train_after_adaptation(tmp_path, plain, translator, parallel, files):
    (tmp_path / "text.txt").write_text("\n".join(other for _, other in parallel[:100]), "utf-8")
    tinkuy.adapt(plain, tmp_path / "text.txt", tmp_path / "adapted", epochs=1)
    options = {"translator": translator, "method": "translate-train", "examples": files["spanish"]}
    tinkuy.train_nli(tmp_path / "model", base=tmp_path / "adapted", **options, **LEARNING)
    assert accuracy(tmp_path / "model", files["test"]) > 80
    assert not (tmp_path / "model" / "translator").exists()


def test_a_base_and_a_translator_give_cues_with_translate_test(tmp_path, checkpoint, translator, files):
    trained = tinkuy.train_nli(tmp_path / "model", base=checkpoint, translator=translator)
    model = tinkuy.load_nli(tmp_path / "model")
    assert model.manifest["method"] == "combined" and model.cues and model.translator
    assert model.predict(files["dev"]) == trained.predict(files["dev"])
    assert accuracy(tmp_path / "model", files["test"]) > 60  # The cues carry an encoder that knows nothing.


def test_a_neural_translator_travels_inside_the_model(tmp_path, checkpoint, translator, files):
    corpus, plan = translator.with_name("corpus.tsv"), from_scratch(stage(40))
    neural = tinkuy.train(corpus, "es", "xx", tmp_path / "neural", engine=plan).model
    expected = tinkuy.train_nli(tmp_path / "model", base=checkpoint, translator=neural).predict(
        files["dev"], explain=True
    )
    (premise,) = tinkuy.load(neural).translate([labelled_examples(files["dev"])[0].premise], to="es")
    shutil.rmtree(neural)
    model = tinkuy.load_nli(tmp_path / "model")
    assert model.predict(files["dev"], explain=True) == expected
    assert model.for_encoder(labelled_examples(files["dev"])[:1])[0].premise == premise


@pytest.mark.parametrize("tuning", ["frozen", "bitfit", "full"])
def test_each_tuning_changes_only_its_own_weights(tmp_path, checkpoint, files, tuning):
    untuned = tinkuy.train_nli(tmp_path / "model", base=checkpoint)
    tuned = tinkuy.train_nli(tmp_path / "model", base=checkpoint, examples=files["train"], tuning=tuning, **LEARNING)
    before, after = (load_file(path / "model.safetensors") for path in (checkpoint, tmp_path / "model" / "encoder"))
    changed = {name for name in before if not before[name].equal(after[name]) and not name.startswith("classifier")}
    kinds = {name.rpartition(".")[2] for name in changed}
    assert kinds == {"frozen": set(), "bitfit": {"bias"}, "full": {"bias", "weight"}}[tuning]
    truth = labels_of(labelled_examples(files["test"]))
    loss_before, loss_after = (log_loss(np.log(chances(model, files["test"])), truth) for model in (untuned, tuned))
    assert loss_after < loss_before


@pytest.mark.slow
def test_the_search_keeps_the_best_learning_rate(tmp_path, checkpoint, files):
    messages = []
    options = {"base": checkpoint, "examples": files["train"], "tuning": "full", "search": True, "epochs": 2}
    model = tinkuy.train_nli(tmp_path / "a", dev=files["dev"], learning_rate=2e-3, progress=messages.append, **options)
    tried = [float(message.split()[-1]) for message in messages if message.startswith("Learning rate")]
    (stage,) = model.manifest["stages"]
    assert len(tried) == 3 and round(stage["dev_score"], 3) == max(tried)
    options |= {"search": False, "learning_rate": stage["learning_rate"]}
    direct = tinkuy.train_nli(tmp_path / "b", dev=files["dev"], **options)
    assert chances(model, files["test"]) == pytest.approx(chances(direct, files["test"]), abs=1e-3)


def test_over_long_pairs_are_reported_in_training_and_prediction(tmp_path, checkpoint, caplog):
    pairs = [("misi", "misi", "entailment"), ("misi " * 100, "wawa", "neutral")]
    model = tinkuy.train_nli(tmp_path / "model", base=checkpoint, examples=pairs, tuning="full")
    assert "row 2: 1 pairs have over 48 tokens" in caplog.text
    assert [made.flags for made in model.predict(pairs)] == [(), ("too long, shortened",)]
    assert "row 2: 1 flagged" in caplog.messages[-1]


def test_a_creole_is_respelled_before_the_encoder_reads_it(tmp_path, checkpoint):
    tinkuy.train_nli(tmp_path / "model", base=checkpoint, language="jam")
    creole, english = tinkuy.load_nli(tmp_path / "model").predict([("di pickney", "yuh"), ("the child", "you")])
    assert creole == english
    as_written = tinkuy.train_nli(tmp_path / "model", base=checkpoint, language="jam", respell=False)
    assert as_written.predict([("di pickney", "yuh")]) != [english]


def test_a_changed_encoder_is_refused(tmp_path, checkpoint):
    tinkuy.train_nli(tmp_path / "model", base=checkpoint)
    (tmp_path / "model" / "encoder" / "config.json").write_text("{}")
    with pytest.raises(TinkuyError, match="damaged"):
        tinkuy.load_nli(tmp_path / "model")


@pytest.mark.slow
def test_a_sweep_starts_every_tuning_from_the_same_model(tmp_path, checkpoint, files):
    tinkuy.train_nli(tmp_path / "model", base=checkpoint)
    options = {"shots": [0, 16], "seeds": 2, "tunings": ["frozen", "full"], **LEARNING}
    curves = tinkuy.sweep_nli(tmp_path / "model", files["train"], files["test"], **options).curves
    assert curves["frozen"][0] == curves["full"][0] == pytest.approx([accuracy(tmp_path / "model", files["test"])])
    assert all(len(curve[16]) == 2 and min(curve[16]) > curve[0][0] for curve in curves.values())


def test_a_shot_is_one_example_of_each_label(files):
    examples = labelled_examples(files["train"])
    assert sorted(example.label for example in draw_shots(examples, 2, seed=0)) == [0, 0, 1, 1, 2, 2]
    assert draw_shots(examples, 2, seed=0) == draw_shots(examples, 8, seed=0)[:6] != draw_shots(examples, 2, seed=1)
