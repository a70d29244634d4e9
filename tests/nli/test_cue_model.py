import shutil
import subprocess
import sys

import pytest

import tinkuy
from tinkuy import TinkuyError
from tinkuy.cli.main import main
from tinkuy.corpus.pairs import Pair
from tinkuy.files.writer import write_table
from tinkuy.nli.cues.bags import bare_words
from tinkuy.nli.cues.model import Cues, feature_names
from tinkuy.nli.cues.words import CueWords, concepts, read_cue_words, shipped_cue_words
from tinkuy.nli.examples import Example, labelled_examples
from tinkuy.storage.folder import write_manifest

PREMISE = "misi hatun sarata mikhun"


@pytest.fixture(scope="module")
def measure(parallel):
    cues = Cues.learn([Pair(*pair) for pair in parallel], shipped_cue_words("es"))
    return lambda *pair: dict(zip(feature_names(), cues.measure([Example(*pair)])[0] + cues.typical, strict=True))


def accuracy(model, file):
    return tinkuy.evaluate_nli(model, file).systems[0].score.accuracy


def test_it_infers_in_a_language_that_it_has_no_labels_for(cue_model, files):
    assert accuracy(cue_model, files["test"]) > 90


def test_negation_is_learned_as_the_translators_dev_set_writes_it(tmp_path, parallel):
    dev = [(spanish, other.removesuffix("ka") + " mana" * (" no " in spanish)) for spanish, other in parallel[:24]]
    for name, pairs in (("corpus", parallel[24:]), ("dev", dev)):
        write_table(tmp_path / f"{name}.tsv", [("es", "xx"), *pairs])
    options = {"dev": tmp_path / "dev.tsv", "one_way": True, "engine": "word"}
    translator = tinkuy.train(tmp_path / "corpus.tsv", "es", "xx", tmp_path / "translator", **options).model
    preferring = tinkuy.train_nli(tmp_path / "model", translator=translator).cues
    plain = Cues.learn(tinkuy.load(translator).pairs, shipped_cue_words("es"))
    column, pair = feature_names().index("“negation” in the hypothesis"), Example(PREMISE, "misi sarata mikhun mana")
    found, without = ((cues.measure([pair])[0] + cues.typical)[column] for cues in (preferring, plain))
    assert found > max(without + 0.05, 0.8)


def test_a_negative_suffix_is_found_on_a_verb_that_the_corpus_lacks(measure):
    assert measure(PREMISE, "misi sarata mikhunka")["“negation” in the hypothesis"] > 0.9
    assert measure(PREMISE, "misi sarata takinka")["“negation” in the hypothesis"] > 0.5
    assert measure(PREMISE, "misi sarata takin")["“negation” in the hypothesis"] < 0.1


@pytest.mark.parametrize(
    ("feature", "premise", "with_it", "without_it"),
    [
        ("opposites", PREMISE, "misi huchuy sarata mikhun", "misi sarata mikhun"),
        ("different numbers", "iskay misi", "kimsa misi", "iskay turu"),
        ("the same number", "iskay misi", "2 misi", "3 misi"),
        ("the same number", "1.500 misi", "1500 misi", "150 misi"),
        ("hypothesis covered in meaning", "allqu", "chiwi", "nunuma"),
        ("a new name", "misi Limapi", "misi Cuscopi", "misi Limaman"),
    ],
)
def test_the_lexicon_gives_opposites_numbers_synonyms_and_names(measure, feature, premise, with_it, without_it):
    assert measure(premise, with_it)[feature] > 0.7
    assert measure(premise, without_it)[feature] < 0.2


def test_a_prediction_does_not_depend_on_the_other_pairs(cue_model, files):
    model, pairs = tinkuy.load_nli(cue_model), [*labelled_examples(files["test"]), ("?", "🙂"), ("ሰላም", "² ٣")]
    for pair, together in zip(pairs, model.predict(pairs), strict=True):
        (alone,) = model.predict([pair])
        assert alone.probabilities == pytest.approx(together.probabilities, abs=1e-9)
        assert sum(alone.probabilities.values()) == pytest.approx(1)
    assert model.predict([]) == []


def test_the_command_prints_a_line_for_each_pair_with_its_cues(cue_model, tmp_path, capsys):
    rows = [("premise", "hypothesis"), (PREMISE, "misi sarata mikhunka"), (PREMISE, ""), (PREMISE, PREMISE)]
    write_table(tmp_path / "pairs.csv", rows)
    assert main(["nli", "predict", str(cue_model), "--explain", str(tmp_path / "pairs.csv")]) == 0
    output, messages = capsys.readouterr()
    lines = [line.split("\t") for line in output.splitlines()]
    assert [line[0] for line in lines] == ["contradiction", "neutral", "entailment"]
    assert "negation: mikhunka in the hypothesis" in lines[0][4]
    assert "row 3: 1 flagged: empty side" in messages
    predictions = tinkuy.load_nli(cue_model).predict(tmp_path / "pairs.csv", explain=True)
    assert f"{predictions}\n" == output and repr(predictions) == "<Predictions for 3 pairs>"
    assert str(predictions[0]) == output.splitlines()[0]


def test_a_model_prints_its_method_and_warns_of_what_it_cannot_know(command, tmp_path, files, caplog):
    model = tinkuy.train_nli(tmp_path / "model", examples=files["dev"])
    assert str(model) == f"{tmp_path / 'model'}: method cues, 15 labelled examples."
    assert repr(model) == f"<NliModel {model}>"
    assert "Without `translator` or `cue_words`, negation" in caplog.text
    _, out, said = command("nli", "train", "--examples", files["dev"], "-o", tmp_path / "model")
    assert out == f"Wrote {model}\n" and said.count("Without --translator or --cue-words, negation") == 1


def test_it_needs_neither_torch_nor_the_translators_folder(translator, tmp_path, files):
    shutil.copytree(translator, tmp_path / "translator")
    script = (
        "import sys, shutil\n"
        "from tinkuy.cli.main import main\n"
        "assert main('nli train --translator translator -o model'.split()) == 0\n"
        "shutil.rmtree('translator'); shutil.move('model', 'moved')\n"
        "assert main(['nli', 'predict', 'moved', sys.argv[1]]) == 0\n"
        "assert 'torch' not in sys.modules; sys.modules['torch'] = None\n"
        "assert main('nli train --base any -o other'.split()) == 1\n"
    )
    run = subprocess.run([sys.executable, "-c", script, files["dev"]], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "from the `neural` extra" in run.stderr


def test_examples_overrule_the_shipped_weights(translator, tmp_path, files):
    swapped = {
        name: [(*example.texts, 2 - example.label) for example in labelled_examples(files[name])]
        for name in ("train", "test")
    }
    tinkuy.train_nli(tmp_path / "model", translator=translator, examples=swapped["train"])
    assert accuracy(tmp_path / "model", swapped["test"]) > 90


def test_examples_alone_teach_how_the_language_negates(tmp_path, files):
    tinkuy.train_nli(tmp_path / "model", examples=files["train"], dev=files["dev"])
    assert accuracy(tmp_path / "model", files["test"]) > 90


def test_another_known_language_needs_its_cue_words(translator, tmp_path, files):
    renamed = shutil.copytree(translator, tmp_path / "translator")
    write_manifest(renamed, tinkuy.info(renamed) | {"languages": ["pt", "xx"]})
    with pytest.raises(TinkuyError, match=r"other language is pt.*`cue_words="):
        tinkuy.train_nli(tmp_path / "model", translator=renamed)
    write_table(tmp_path / "words.csv", [("cue", "words"), ("Not", "não, no"), ("3", "três")])
    tinkuy.train_nli(tmp_path / "model", translator=renamed, cue_words=tmp_path / "words.csv")
    assert accuracy(tmp_path / "model", files["test"]) > 90


@pytest.mark.parametrize(
    ("row", "message"),
    [(("nope", "no"), "row 2: 'nope' is not a cue"), (("opposites", "a b"), "one slash"), (("all", "tudo"), "`not`")],
)
def test_faults_in_cue_words_are_explained(tmp_path, row, message):
    write_table(tmp_path / "words.csv", [("cue", "words"), row])
    with pytest.raises(TinkuyError, match=message):
        read_cue_words(tmp_path / "words.csv")


def test_spanish_and_english_list_the_same_cues():
    assert shipped_cue_words("es").cues == shipped_cue_words("en").cues
    assert set(concepts()) < set(shipped_cue_words("es").cues)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give something to learn from"),
        ({"method": "magic"}, "no method 'magic'"),
        ({"method": "zero-shot"}, "needs an encoder"),
        ({"method": "translate-test", "base": "any"}, "needs `translator="),
        ({"method": "few-shot", "base": "any"}, "`examples="),
        ({"examples": [("a", "b", "neutral")], "shots": 2}, "`shots` must be from 0 to 0"),
        ({"examples": [("a", "", "neutral")]}, "no pair has both"),
        ({"examples": [("a", "b", "neutral")], "tuning": "full"}, "needs an encoder"),
    ],
)
def test_impossible_requests_say_what_is_missing(tmp_path, options, message):
    with pytest.raises(TinkuyError, match=message):
        tinkuy.train_nli(tmp_path / "model", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("negative", ["ထပ်မပြောဖြစ်ဘူး", "kò", "नहीं"])
def test_an_explanation_shows_a_word_with_its_marks(negative):
    example = Example("ka ta", f"ka {negative} ta")
    cue_words = CueWords(dict.fromkeys(["negation", "not"], bare_words(negative)))
    names = Cues.listed(example.texts, cue_words, [0.0] * len(feature_names())).describe(example)
    assert f"negation: {negative} in the hypothesis" in names
