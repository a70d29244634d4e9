"""A model with altered files and recomputed checksums must either work or raise TinkuyError.

Run these with NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR to see any index that leaves its array.
"""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress

import numpy as np
import pytest
from fuzzing import edited, edits, fuzzed
from hypothesis import event, given
from hypothesis import strategies as st
from toy_language import sentence_pairs, write_tsv

import tinkuy
from tinkuy import TinkuyError
from tinkuy.files.paths import sha256_of
from tinkuy.nli.model import copy_model
from tinkuy.nli.validation import encoder_folder, translator_folder
from tinkuy.storage.corrections import add_correction
from tinkuy.storage.folder import MANIFEST, open_model, write_json, write_manifest, writing_model
from tinkuy.storage.store import Store

LINES = ["El perro grande busca al sapo.", "¿Mira, Xiomara, 7 «camellos» al vecino viejo?", "gracias por el gato", "a"]
PAIRS = [
    ("El perro mira al gato.", "El perro no mira al gato 2.", "contradiction"),
    ("Un sapo.", "Un sapo", "entailment"),
]
NUMBERS = [0, 1, -1, 2, 3, 12, 127, -128, 9999, -9999, 1 << 31, -(1 << 63), 1e30, float("nan"), float("inf")]
VALUES = [*NUMBERS, None, True, "", " ", "a\nb", "<y>", "?", "../..", "\ud800", 10**400, [], [[]], ["a"], {}, {"": 0}]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    pairs = write_tsv(folder / "pairs.tsv", sentence_pairs(80))
    options = {
        "glossary": write_tsv(folder / "terms.tsv", [("gracias por <x>", "<x>manta añay")]),
        "spelling": write_tsv(folder / "rules.tsv", [("v", "w")], ("from", "to")),
    }
    for engine in ("statistical", "word"):
        tinkuy.train(pairs, "es", "toy", folder / engine, one_way=True, engine=engine, **options)
    tinkuy.train_nli(folder / "learned", translator=folder / "word")
    tinkuy.train_nli(folder / "listed", examples=PAIRS, language="jam")
    return folder


@contextmanager
def forged(model, name):
    """Let a file be changed, remake its checksum, and afterwards put both back."""
    before = {each: (model / each).read_bytes() for each in (name, MANIFEST)}

    def seal():
        if name != MANIFEST:
            manifest = json.loads(before[MANIFEST])
            manifest["files"][name] = sha256_of(model / name)
            write_manifest(model, manifest)
        else:
            with suppress(ValueError, AttributeError):  # It is no longer a JSON object.
                write_manifest(model, json.loads((model / MANIFEST).read_bytes()))

    try:
        yield model / name, seal
    finally:
        for each, content in before.items():
            (model / each).write_bytes(content)


def use(model):
    if tinkuy.info(model)["kind"] == "nli":
        for prediction in tinkuy.load_nli(model).predict(PAIRS, explain=True):
            assert sum(prediction.probabilities.values()) == pytest.approx(1)
    else:
        translator = tinkuy.load(model)
        texts = [draft.text for draft in translator.explain(LINES, alternatives=2)] + translator.translate(
            LINES, fast=True
        )
        assert "\n".join(texts).encode().count(b"\n") == 2 * len(LINES) - 1


def works_or_is_refused(model):
    try:
        use(model)
        event("works")
    except TinkuyError as error:
        assert "model" in str(error) or str(model) in str(error)
        event("refused")


def a_file(data, models, kinds, pattern):
    files = [(models / kind, path) for kind in kinds for path in sorted((models / kind).rglob(pattern))]
    model, path = data.draw(st.sampled_from([each for each in files if each[1].is_file()]))
    return model, path.relative_to(model).as_posix()


def changed(value, data):
    """The JSON value with one part replaced or removed."""
    if not (isinstance(value, dict | list) and value) or data.draw(st.integers(0, 7)) == 7:
        return data.draw(st.sampled_from(VALUES))
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if data.draw(st.integers(0, 7)) == 7:
        del value[key]
    else:
        value[key] = changed(value[key], data)
    return value


@pytest.mark.parametrize("kinds", [("statistical", "word"), ("learned", "listed")])
@fuzzed(40)
@given(data=st.data())
def test_altered_json(models, kinds, data):
    model, name = a_file(data, models, kinds, "*.json")
    with forged(model, name) as (path, seal):
        path.write_text(json.dumps(changed(json.loads(path.read_bytes()), data)), "utf-8")
        seal()
        works_or_is_refused(model)


@fuzzed(60)
@given(data=st.data(), number=st.sampled_from(NUMBERS), step=st.sampled_from([1, 2, 7, 1 << 20]))
def test_altered_arrays(models, data, number, step):
    model, name = a_file(data, models, ("statistical", "word"), "*.npz")
    with forged(model, name) as (path, seal), np.errstate(all="ignore"):
        with np.load(path) as stored:
            arrays = dict(stored)
        array = arrays[key := data.draw(st.sampled_from(sorted(arrays)))]
        start, chance = data.draw(st.integers(0, len(array))), np.random.default_rng(step)
        part, kind = (
            slice(start, None, step),
            np.float32 if array.dtype.kind == "f" else np.result_type(array, np.array(number)),
        )
        filled, shuffled, shifted = array.astype(kind), array.copy(), array.copy()
        filled[part], shuffled[part], shifted[part] = (
            np.array(number),
            chance.permutation(array[part]),
            array[part] // 2,
        )
        reshaped = [array[:start], array[None], np.tile(array, 2), array.astype(complex), array.astype(object)]
        arrays[key] = [filled, shuffled, shifted, *reshaped][
            data.draw(st.sampled_from([0, 1, 2] * 4 + [3, 4, 5, 6, 7]))
        ]
        np.savez(path, **arrays)
        seal()
        works_or_is_refused(model)


@pytest.mark.parametrize("pattern", ["*.pieces", "*"])
@fuzzed(25)
@given(data=st.data(), changes=edits([b"\0", b"\n", b" ", "▁".encode()]), overwrite=st.booleans())
def test_altered_bytes(models, pattern, data, changes, overwrite):
    model, name = a_file(data, models, ("statistical", "word"), pattern)
    with forged(model, name) as (path, seal):
        changes = [(at, len(new), new) for at, _, new in changes] if overwrite else changes
        path.write_bytes(edited(path.read_bytes(), changes))
        seal()
        works_or_is_refused(model)


@pytest.mark.parametrize("kind", ["word", "learned"])
def test_every_file_that_is_cut_short_is_noticed(models, kind):
    model = models / kind
    for name in {MANIFEST, *tinkuy.info(model)["files"]} - {"set-aside.csv"}:
        with forged(model, name) as (path, _), pytest.raises(TinkuyError, match=f"damaged: {name}"):
            path.write_bytes(path.read_bytes()[:-1])
            tinkuy.info(model)


def test_an_edited_manifest_is_noticed_and_other_line_ends_are_not(models):
    with forged(models / "word", MANIFEST) as (path, _):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        assert tinkuy.info(models / "word")["languages"] == ["es", "toy"]
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"languages": ["toy", "es"]}), "utf-8")
        with pytest.raises(TinkuyError, match=f"{MANIFEST} has changed"):
            tinkuy.load(models / "word")


def test_an_empty_subword_model_is_refused(models):
    with forged(models / "statistical", "forward/1/source.pieces") as (path, seal):
        path.write_bytes(b"")
        seal()
        with pytest.raises(TinkuyError, match="not a subword model"):
            use(models / "statistical")


def test_a_long_chain_of_back_offs_is_refused(models):
    with forged(models / "word", "forward/ngrams.npz") as (path, seal):
        with np.load(path) as stored:
            arrays = dict(stored)
        unigrams = np.count_nonzero(arrays["context"] <= 0)
        context = np.append(arrays["context"][:unigrams], [4, *range(unigrams, unigrams + 20)])
        piece, logs = np.append(arrays["piece"][:unigrams], [3] * 21), np.zeros(len(context))
        np.savez(path, context=context, piece=piece, log_probability=logs, log_backoff=logs)
        seal()
        with pytest.raises(TinkuyError, match="n-gram order"):
            use(models / "word")


def test_arrays_that_would_fill_the_memory_are_refused(models):
    with forged(models / "word", "forward/1/biases.npz") as (path, seal):
        np.savez_compressed(path, slots=np.zeros(1 << 23, np.int8), values=np.zeros(1 << 23, np.float16))
        seal()
        with pytest.raises(TinkuyError, match="its size"):
            use(models / "word")


@pytest.mark.parametrize(
    "name", ["../word/pairs.json", "/pairs.json", "C:pairs.json", "a\\..\\..\\b", "forward/con.txt"]
)
def test_a_manifest_cannot_name_a_place_outside(models, tmp_path, name):
    with forged(models / "word", MANIFEST) as (path, _):
        manifest = json.loads(path.read_bytes())
        manifest["files"][name] = manifest["files"]["pairs.json"]
        write_manifest(path.parent, manifest)
        with pytest.raises(TinkuyError, match="damaged"):
            copy_model(open_model(models / "word"), tmp_path / "copy")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", [MANIFEST, "pairs.json", "forward", "forward/1/source.pieces"])
def test_a_link_cannot_lead_outside(models, tmp_path, name):
    model = shutil.copytree(models / "word", tmp_path / "model")
    link(model / name, (model / name).rename(tmp_path / "elsewhere"))
    with pytest.raises(TinkuyError, match="leads outside"):
        tinkuy.load(model).translate(LINES)


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this account may not make links")


def test_an_inference_model_uses_only_its_own_translator(models, tmp_path):
    model = shutil.copytree(models / "learned", tmp_path / "model")
    with forged(model, "nli.json") as (path, seal):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"translate_into": "toy"}), "utf-8")
        seal()
        link(model / "translator", models / "word")
        with pytest.raises(TinkuyError, match="translator leads outside"):
            tinkuy.load_nli(model)
    link(model / "translator.speakers.sqlite", tmp_path / "private.sqlite")
    with pytest.raises(TinkuyError, match="not a part of it"):
        translator_folder(open_model(model))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("adapter_config.json", {"base_model_name_or_path": "../../other"}),
        ("pytorch_model.bin", {}),
        ("model.safetensors.index.json", {"weight_map": {"a": "../../other"}}),
        ("config.json", {"attn_implementation": "someone/kernel"}),
        ("config.json", {"text_config": {"transformers_weights": "../../other"}}),
        ("tokenizer_config.json", {"tokenizer_file": "../../other"}),
        ("tokenizer_config.json", {"vocab": "../../other"}),
    ],
)
def test_an_encoder_cannot_point_elsewhere(tmp_path, name, content):
    with writing_model(tmp_path / "model", {"kind": "test"}) as folder:
        for each, settings in ({"config.json": {}} | {name: content}).items():
            write_json(folder / "encoder" / each, settings)
    with pytest.raises(TinkuyError, match="could lead to other files"):
        encoder_folder(open_model(tmp_path / "model"))


def test_an_encoder_cannot_ask_for_endless_layers(tmp_path):
    with writing_model(tmp_path / "model", {"kind": "test"}) as folder:
        write_json(folder / "encoder" / "config.json", {"num_hidden_layers": 10**9})
    with pytest.raises(TinkuyError, match="200 layers"):
        encoder_folder(open_model(tmp_path / "model"))


def test_info_passes_no_control_character_to_the_terminal(models, command):
    with forged(models / "word", MANIFEST) as (path, _):
        write_manifest(path.parent, json.loads(path.read_bytes()) | {"terms": "CC0\x1b[2J"})
        assert "CC0 [2J" in command("info", models / "word")[1]


@pytest.fixture
def corrected(models, tmp_path):
    model = shutil.copytree(models / "word", tmp_path / "model")
    add_correction(Store.at(model), ("es", "toy"), "gato", "misi", "Ana", "term", "active")
    return model


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE settings RENAME TO old; CREATE VIEW settings AS SELECT * FROM old",
        "UPDATE corrections SET target = x'00'",
        "UPDATE corrections SET source = '<x>'",
    ],
)
def test_an_altered_store_is_refused(corrected, change):
    with closing(sqlite3.connect(Store.at(corrected).path)) as database:
        database.executescript(change)
    with pytest.raises(TinkuyError, match=r"Cannot use .*sqlite"):
        use(corrected)


@pytest.mark.parametrize("kept", [100, 4096, -4096, -10])
def test_a_store_that_is_cut_short_is_refused(corrected, kept):
    path = Store.at(corrected).path
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(TinkuyError, match=r"Cannot use .*sqlite"):
        use(corrected)


@fuzzed(20)
@given(changes=edits())
def test_altered_bytes_in_a_store(corrected, changes):
    path = Store.at(corrected).path
    content = path.read_bytes()
    filled = np.flatnonzero(np.frombuffer(content, np.uint8))
    damaged = bytearray(content)
    for place, _, new in changes:
        damaged[filled[place * 7919 % len(filled)]] = sum(new) % 256
    path.write_bytes(damaged)
    try:
        works_or_is_refused(corrected)
    finally:
        path.write_bytes(content)
