"""A made-up language, whose suffix -ka negates the verb, with a translator and labelled pairs."""

import itertools
import random

import pytest

import tinkuy
from tinkuy.files.writer import write_table
from tinkuy.translate.translator import Translator

SUBJECTS = {"perro": "allqu", "gato": "misi", "niño": "wawa", "toro": "turu", "zorro": "atuq", "pato": "nunuma"}
VERBS = {"come": "mikhun", "mira": "qhawan", "busca": "maskhan", "lleva": "apan", "compra": "rantin"}
OBJECTS = {"maíz": "sarata", "carne": "aychata", "leña": "llantata", "agua": "unuta", "fruta": "ruruta"}
QUALITIES = {"grande": "hatun", "pequeño": "huchuy", "dos": "iskay", "tres": "kimsa", "": ""}


def sentence(subject, verb, thing, quality="", negated=False):
    """In Spanish, and in the made-up language."""
    particle, suffix = ("no", "ka") if negated else ("", "")
    spanish = f"el {subject} {particle} {verb} {thing} {quality}"
    other = f"{SUBJECTS[subject]} {QUALITIES[quality]} {OBJECTS[thing]} {VERBS[verb]}{suffix}"
    return " ".join(spanish.split()), " ".join(other.split())


def labelled(side, seed):
    random_ = random.Random(seed)
    rows = []
    for subject, verb, thing in random_.sample(list(itertools.product(SUBJECTS, VERBS, OBJECTS)), 40):
        premise = sentence(subject, verb, thing, "grande")[side]
        others = [random_.choice(sorted(set(words) - {subject, verb, thing})) for words in (SUBJECTS, VERBS, OBJECTS)]
        rows += [
            (premise, sentence(subject, verb, thing)[side], "entailment"),
            (premise, sentence(*others, "tres")[side], "neutral"),
            (premise, sentence(subject, verb, thing, negated=True)[side], "contradiction"),
        ]
    return rows


@pytest.fixture(scope="session")
def parallel():
    every = list(itertools.product(SUBJECTS, VERBS, OBJECTS, QUALITIES, (False, False, True)))
    pairs = [sentence(*parts) for parts in random.Random(0).sample(every, 700)]
    # Two words for one Spanish word, which the lexicon should find to be synonyms.
    return [(es, other.replace("allqu", "chiwi") if row % 2 else other) for row, (es, other) in enumerate(pairs)]


@pytest.fixture(scope="session")
def translator(tmp_path_factory, parallel):
    folder = tmp_path_factory.mktemp("translator")
    write_table(folder / "corpus.tsv", [("es", "xx"), *parallel])
    tinkuy.train(folder / "corpus.tsv", "es", "xx", folder / "model")
    return folder / "model"


@pytest.fixture
def faultless_translation(monkeypatch):
    """Every translator becomes perfect, so that a method is tested apart from the engine's quality."""
    every = [sentence(*parts) for parts in itertools.product(SUBJECTS, VERBS, OBJECTS, QUALITIES, (False, True))]
    into = {"xx": dict(every), "es": {other: spanish for spanish, other in every}}
    monkeypatch.setattr(Translator, "translate", lambda self, lines, to: [into[to][line] for line in lines])


@pytest.fixture(scope="session")
def cue_model(tmp_path_factory, translator):
    path = tmp_path_factory.mktemp("cues") / "model"
    tinkuy.train_nli(path, translator=translator)
    return path


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """Labelled pairs: `train`, `dev` and `test` in the made-up language, with no premise in common, and `spanish`."""
    folder, rows = tmp_path_factory.mktemp("examples"), labelled(1, seed=1)
    parts = {"train": rows[:60], "dev": rows[60:75], "test": rows[75:], "spanish": labelled(0, seed=2)}
    for name, part in parts.items():
        write_table(folder / f"{name}.tsv", [("premise", "hypothesis", "label"), *part])
    return {name: folder / f"{name}.tsv" for name in parts}
