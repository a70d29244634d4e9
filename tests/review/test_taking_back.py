import json
import os
import shutil
import threading
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from toy_language import write_tsv
from toy_sheets import do, filled, rows_of
from toy_training import files_of, train

import tinkuy
from tinkuy import TinkuyError, review
from tinkuy.files.tables import read_tables
from tinkuy.metrics.translation import sentence_scores
from tinkuy.review.answering import answer
from tinkuy.storage import row_editing
from tinkuy.storage.corrections import add_correction, set_state
from tinkuy.storage.folder import open_model, write_json, writing_model
from tinkuy.storage.refusals import NeedsRebuilding
from tinkuy.storage.store import Store
from tinkuy.training import rebuild
from tinkuy.workbench.app import create_app
from tinkuy.workbench.models import ModelRegistry

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
WORDS, TERM, WITH_TERM = "Pakasqa zumbayllu.", "chaskaqoyllur", "El perro mira la estrella."


def correct(model, source, target, person="Ana", kind="sentence"):
    return add_correction(Store.at(model), ("es", "toy"), source, target, person, kind, "active")


def holding(folder, *words):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if any(word.encode() in path.read_bytes().lower() for word in words)]


@pytest.fixture(scope="module")
def taught(tmp_path_factory, toy_pairs):
    """A model that has learned Ana's correction of a corpus sentence, her term, and a sentence of Luis's."""
    folder = tmp_path_factory.mktemp("taught")
    store = Store(folder / "model.speakers.sqlite")
    correct(store, toy_pairs[0][0][0], WORDS), correct(store, "estrella", TERM, kind="term")
    correct(store, "Hola.", "Napay.", "Luis")
    (mono := folder / "mono.txt").write_text("Sapallan rimay.\n" + toy_pairs[1][20][1], "utf-8")
    dev, glossary = (
        write_tsv(folder / "dev.tsv", toy_pairs[1][:20]),
        write_tsv(folder / "terms.tsv", [("pato", "ñuñuma")]),
    )
    corpus = write_tsv(folder / "pairs.tsv", toy_pairs[0][:100])
    tinkuy.train(corpus, "es", "toy", folder / "model", engine="word", dev=dev, mono=mono, glossary=glossary)
    with store.writing() as database:
        database.execute("DELETE FROM uses")  # Each test has a copy, and must leave this one alone.
    return folder


@pytest.fixture
def model(taught, tmp_path):
    return shutil.copytree(taught, tmp_path, dirs_exist_ok=True) / "model"


def test_an_undo_rebuilds_each_model_and_brings_back_the_corpus(model, toy_pairs):
    (source, target), copy = toy_pairs[0][0], shutil.copytree(model, model.with_name("copy"))
    already_open, before = tinkuy.load(model), tinkuy.info(model)
    assert already_open.translate([source]) == [WORDS]
    weights = (model / "forward/1/engine.json").read_bytes()
    review.undo(model, 1)
    for translator in (already_open, tinkuy.load(model), tinkuy.load(copy)):
        (draft,) = translator.explain([source])
        assert (draft.text, draft.from_memory) == (target, True)
        assert translator.explain(["El pato mira la estrella."])[0].from_glossary == ["pato", "estrella"]
    assert holding(model, "zumbayllu") == holding(copy, "zumbayllu") == []
    assert (model / "forward/1/engine.json").read_bytes() == weights and "target.pieces" in holding(model, "sapallan")
    after = tinkuy.info(model)
    assert (after["directions"], after["contributors"]) == (before["directions"], ["Ana", "Luis"])
    assert (after["removed_since_scoring"], after["corrections"]["count"]) == (1, 2)
    assert len(read_tables(model / "set-aside.csv")[0].rows) == 1
    review.undo(model, 2)
    assert tinkuy.info(model)["contributors"] == ["Luis"] and holding(model, TERM) == []


def test_undoing_what_no_model_has_learned_touches_no_model(model):
    newer = correct(model, "Adiós.", "Ripuy.")
    before = files_of(model)
    review.undo(model, newer.id)
    assert files_of(model) == before


def test_a_withdrawal_leaves_the_words_in_no_file(model, toy_pairs):
    folder = model.parent
    exports = [folder / f"export.{suffix}" for suffix in ("csv", "jsonl", "tmx", "xlsx")]
    for export in exports:
        review.export_corrections(model, export)
    review.export_corrections(model, terms := folder / "speakers.csv", glossary=True)
    other = tinkuy.train(
        [folder / "pairs.tsv", exports[0]], "es", "toy", folder / "other", engine="word", one_way=True, glossary=terms
    ).model
    for work in (model, folder / "jobs.sqlite"):
        assert review.write(work, "job", exports[0], "toy") == 3
    review.send(model, "job", "Rosa", folder / "rosa.csv")
    (model / "set-aside.csv").write_text(f"file,row,reason,source,target\nspeakers' corrections,1,x,y,{WORDS}\nmine\n")

    result = review.withdraw(model, "Ana", delete=True)
    assert (result.models, result.remaining) == ([str(model), str(other)], {})
    assert holding(folder, "zumbayllu", TERM) == [] and b"Ana" not in Store.at(model).path.read_bytes()
    assert "mine" in (model / "set-aside.csv").read_text("utf-8")
    for export in exports:
        text = str(read_tables(export)[0].rows)
        assert "Napay." in text and "Ana" not in text and WORDS not in text
    for each in (model, other):
        assert tinkuy.info(each)["contributors"] == ["Luis"]
        assert tinkuy.load(each).translate(["Hola.", toy_pairs[0][0][0]]) == ["Napay.", toy_pairs[0][0][1]]
    assert [row["Premise"] for row in rows_of(folder / "rosa.csv")] == ["Napay."]


@pytest.mark.parametrize("withdrawn", [False, True])
def test_nothing_is_served_after_a_death_half_way(model, monkeypatch, command, withdrawn):
    def die(*arguments):
        raise KeyboardInterrupt

    already_open = tinkuy.load(model)
    if withdrawn:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(rebuild, "save_direction", die)
            review.withdraw(model, "Ana", delete=True)
    else:
        set_state(Store.at(model), 2, "undone")
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
        for use in (lambda: already_open.translate([WITH_TERM]), lambda: tinkuy.load(model)):
            with pytest.raises(NeedsRebuilding, match="tinkuy review rebuild"):
                use()
    assert command("review", "rebuild", model)[0] == 0
    assert TERM not in already_open.translate([WITH_TERM])[0] and holding(model, TERM) == []


@pytest.mark.parametrize("entry", ["load", "translate", "evaluate", "serve"])
def test_opening_a_model_finishes_its_rebuild(model, command, caplog, toy_pairs, tmp_path, entry):
    set_state(Store.at(model), 2, "undone")
    test = write_tsv(tmp_path / "test.tsv", toy_pairs[1][30:40])
    {
        "load": lambda: tinkuy.load(model),
        "translate": lambda: command("translate", model, stdin=WITH_TERM.encode()),
        "evaluate": lambda: tinkuy.evaluate(model, test),
        "serve": lambda: ModelRegistry([model]),
    }[entry]()
    assert holding(model, TERM) == [] and caplog.text.count("must be rebuilt") == 1
    assert tinkuy.load(model).translate(["Hola."]) == ["Napay."]


def put_back_older_store(model):
    """Leave the store as it was after its first correction."""
    with Store.at(model).writing() as database:
        database.execute("DELETE FROM people WHERE name = 'Luis'")
        database.execute("DELETE FROM corrections WHERE id > 1")
        database.execute("UPDATE sqlite_sequence SET seq = 1")


@pytest.mark.parametrize("entry", ["load", "rebuild", "train"])
def test_an_older_store_regains_what_only_the_model_holds(model, caplog, entry):
    before = {(each.source, each.target, each.kind, each.person) for each in review.corrections(model)}
    put_back_older_store(model)
    correct(model, "Adiós.", "Ripuy.", "Rosa")  # It takes the number of a lost one.
    if entry == "rebuild":
        assert review.rebuild(model).rebuilt == []
    elif entry == "train":
        tinkuy.train(model.with_name("pairs.tsv"), "es", "toy", model, engine="word", one_way=True)
    assert tinkuy.load(model).translate(["Hola.", "estrella", "Adiós."]) == ["Napay.", TERM, "Ripuy."]
    assert before < {(each.source, each.target, each.kind, each.person) for each in review.corrections(model)}
    assert caplog.text.count("lacked 2 of the corrections") == 1 and "must be rebuilt" not in caplog.text


def test_work_that_an_older_store_lacks_can_be_withdrawn_and_no_copy_brings_it_back(model, tmp_path_factory):
    away = shutil.copytree(model, tmp_path_factory.mktemp("away") / "copy")
    put_back_older_store(model)
    assert review.withdraw(model, "Luis", delete=True).corrections == 1
    tinkuy.load(shutil.move(away, model.parent))
    assert holding(model.parent, "napay") == []


def test_a_recovered_correction_keeps_its_time_and_yields_to_a_later_one(model):
    (lost,) = (each for each in review.corrections(model) if each.person == "Luis")
    put_back_older_store(model)
    correct(model, "Hola.", "Rimaykullayki.", "Rosa")
    with Store.at(model).writing() as database:
        database.execute("UPDATE corrections SET time = '2999' WHERE person = 'Rosa'")
    assert tinkuy.load(model).translate(["Hola."]) == ["Rimaykullayki."]
    assert [(each.time, each.standing) for each in review.corrections(model) if each.person == "Luis"] == [
        (lost.time, "replaced")
    ]


def test_an_older_store_regains_an_approval(model):
    with Store.at(model).writing() as database:
        database.execute("UPDATE corrections SET state = 'suggested', turn = 0 WHERE id = 3")
    assert [each.standing for each in review.corrections(model)] == ["in use"] * 3


def test_an_older_store_revives_nothing_that_was_taken_back(model, caplog):
    store = Store.at(model).path
    backup = store.read_bytes()
    review.undo(model, 2), review.withdraw(model, "Luis", delete=True)
    store.write_bytes(backup)
    assert {"Napay.", TERM}.isdisjoint(tinkuy.load(model).translate(["Hola.", "estrella"]))
    assert "withdraw them again: Ana, Luis" in caplog.text
    review.approve(model, 2)
    assert tinkuy.load(model).translate(["estrella"]) == [TERM]


def test_a_copy_gives_an_older_store_nothing_that_was_undone(model, tmp_path_factory):
    away = shutil.copytree(model, tmp_path_factory.mktemp("away") / "copy")
    for number, state in ((2, "undone"), (3, "undone"), (3, "active")):
        set_state(Store.at(model), number, state)
    put_back_older_store(model)
    copy = shutil.move(away, model.parent)
    assert tinkuy.load(copy).translate(["Hola."]) == ["Napay."] and holding(Path(copy), TERM) == []


def test_a_model_of_format_1_returns_its_correction_to_an_older_store(tmp_path):
    model = as_if_it_had_learned("model", tmp_path)
    with Store.at(model).writing() as database:
        database.execute("DELETE FROM corrections")
        database.execute("DELETE FROM sqlite_sequence")
    assert tinkuy.load(model).translate(["Buenos días."]) == ["Allin p'unchaw."]
    assert [each.person for each in review.corrections(model)] == ["Ọlá"]


def test_a_correction_that_the_last_release_deleted_is_not_recovered(tmp_path):
    model = as_if_it_had_learned("model", tmp_path)
    with Store.at(model).writing() as database:
        database.execute("DELETE FROM corrections WHERE id = 1")
    assert tinkuy.load(model).translate(["Buenos días."]) == ["Napaykuyki."]


def test_the_server_answers_during_a_rebuild_and_then_serves_the_new_model(model, monkeypatch):
    may_finish, save = threading.Event(), rebuild.save_direction
    monkeypatch.setattr(rebuild, "save_direction", lambda *arguments: may_finish.wait(60) and save(*arguments))
    client = TestClient(create_app(ModelRegistry([model])), base_url="http://127.0.0.1")
    asked = {"model": 0, "target": "toy", "text": "estrella"}
    try:
        for number in (2, 1):
            decided = client.post("/api/decisions", json={"model": 0, "id": number, "state": "undone"}).json()
            assert (decided["standing"], decided["rebuilding"]) == ("undone", True)
        paused = client.post("/api/lookup", json=asked, headers={"accept-language": "es"})
        assert paused.status_code == 503 and "en pausa" in paused.text
        assert client.post("/translate", json={"q": "estrella", "source": "es", "target": "toy"}).status_code == 503
        client.post(
            "/api/corrections", json=asked | {"text": "Sí.", "translation": "Arí.", "person": "Rosa"}
        ).raise_for_status()
        assert len(client.get("/api/corrections?model=0").json()["corrections"]) == 4
    finally:
        may_finish.set()
        for thread in threading.enumerate():
            if thread.name == "rebuild":
                thread.join()
    found = client.post("/api/lookup", json=asked)
    assert found.status_code == 200 and TERM not in found.text and holding(model, TERM, "zumbayllu") == []


def test_the_translator_inside_an_inference_model_is_rebuilt(model):
    with writing_model(outer := model.with_name("nli"), {"kind": "test", "contributors": ["Ana"]}) as folder:
        shutil.copytree(model, folder / "translator")
    review.undo(model, 1)
    assert holding(outer, "zumbayllu") == [] and tinkuy.info(outer)["kind"] == "test"
    assert tinkuy.load(outer / "translator").translate(["Hola."]) == ["Napay."]


def as_if_it_had_learned(name, folder):
    """A model of format 1 that lists the released store's first correction among its pairs."""
    old, store = open_model(RELEASED / name), Store(Path(shutil.copy(RELEASED / "model.speakers.sqlite", folder)))
    learned = {"contributors": ["Ọlá"], "corrections": {"count": 1, "store": store.identity}}
    with writing_model(folder / "model", old.manifest | learned) as new:
        shutil.copytree(old.path, new, dirs_exist_ok=True, ignore=shutil.ignore_patterns("tinkuy.json"))
        pair = ["Buenos días.", "Allin p'unchaw.", "speakers' corrections", 1, False, ""]
        write_json(new / "pairs.json", [*old.json("pairs.json"), pair])
        row = "toy.tsv,9,a speaker has corrected this sentence,Buenos días.,Napaykuyki."
        (new / "set-aside.csv").write_text(f"file,row,reason,source,target\n{row}\n", "utf-8")
    return folder / "model"


@pytest.mark.parametrize("undo", [review.undo, lambda model, number: set_state(Store.at(model), number, "undone")])
def test_a_model_of_format_1_is_rebuilt_by_an_undo_or_when_it_is_next_opened(tmp_path, toy_pairs, undo):
    model = as_if_it_had_learned("model", tmp_path)

    def score():
        sources, targets = zip(*toy_pairs[1], strict=True)
        return sum(sentence_scores(tinkuy.load(model).translate(sources), targets))

    before = score()
    undo(model, 1)
    assert tinkuy.load(model).translate(["Buenos días."]) == ["Napaykuyki."]
    assert score() >= 0.95 * before
    assert "contributors" not in tinkuy.info(model)


def test_a_network_that_learned_a_correction_is_refused_and_kept(tmp_path, caplog):
    model = as_if_it_had_learned("network", tmp_path)
    before = files_of(model / "forward")
    review.undo(model, 1)
    with pytest.raises(NeedsRebuilding, match="train it again, or restore"):
        tinkuy.load(model)
    review.approve(model, 1)
    assert tinkuy.load(model).languages == ("es", "toy") and "taken back" in caplog.text
    assert list(review.withdraw(model, "Ọlá", delete=True).remaining) == [str(model)]
    assert holding(model, "p'unchaw") == [] and files_of(model / "forward") == before
    with pytest.raises(NeedsRebuilding):
        tinkuy.load(model)


def test_a_network_is_not_trained_on_corrections_and_so_survives_an_undo(tmp_path, toy_pairs):
    pytest.importorskip("torch")
    from toy_plans import from_scratch, stage

    source, target = toy_pairs[0][0]
    correct(Store(tmp_path / "model.speakers.sqlite"), source, "Ψψψ.")
    model = train(tmp_path, toy_pairs[0][:60], engine=from_scratch(stage(1))).model
    network = files_of(model / "forward")
    assert holding(model / "forward", "ψψψ") == [] and tinkuy.load(model).translate([source]) == ["Ψψψ."]
    review.undo(model, 1)
    assert tinkuy.load(model).translate([source]) == [target] and files_of(model / "forward") == network


def test_a_withdrawal_reaches_picture_folders_and_bars_the_persons_sheet(work, photo):
    review.collect(work, "job", "toy", pictures=True)
    photo("red.jpg", "red"), photo("blue.jpg", "blue")
    cells = {"Concept or expression": "puka", "Left picture": "red.jpg", "Right picture": "blue.jpg"}
    own = filled(work, "Ana", lambda *_: cells | {"Caption": "Zumbayllu", "True or false": "true"}, rows=1)
    kept = own.read_bytes()
    review.take(work, "job", own)
    do(work, "Luis", lambda *_: {"True or false": "true"})
    review.export(work, "job", export := work.parent / "out.jsonl")
    assert json.loads(export.read_bytes())["caption"] == "Zumbayllu"
    files = review.withdraw(work, "Ana", delete=True).files
    assert {str(work.parent / name) for name in ("out-pictures", "sheet-1-csv-pictures")} < set(files)
    assert holding(work.parent, "zumbayllu") == [] and not list(work.parent.glob("*-pictures/*"))
    own.write_bytes(kept)
    for person in (None, "Luis"):
        with pytest.raises(TinkuyError, match="Ana has withdrawn"):
            review.take(work, "job", own, person=person)


@pytest.mark.parametrize("written_on", ["this system", "Windows"])
def test_a_withdrawal_follows_files_that_moved_with_the_store(tmp_path, written_on):
    store, names = Store(tmp_path / "old/work/work.sqlite"), ["work/a.csv", "work/sent/b.csv", "exports/c.csv"]
    correct(store, "Hola.", WORDS), correct(store, "Adiós.", "Ripuy.", "Luis")
    for name in names:
        (tmp_path / "old" / name).parent.mkdir(exist_ok=True)
        review.export_corrections(store, tmp_path / "old" / name)
    if written_on == "Windows":
        with store.writing() as database:
            database.execute(r"UPDATE uses SET path = replace(replace(path, ?, 'E:'), '/', '\')", [str(tmp_path)])
    new = (tmp_path / "old").rename(tmp_path / "new")
    result = review.withdraw(new / "work/work.sqlite", "Ana", delete=True)
    assert (result.files, result.remaining) == (sorted(str(new / name) for name in names), {})
    assert holding(new, "zumbayllu") == [] and len(holding(new, "ripuy")) == 4


def test_a_withdrawal_names_a_copy_and_leaves_it_as_it_is(work, command):
    correct(Store(work), "Hola.", WORDS)
    review.export_corrections(work, download := work.with_name("download.csv"), record=False)
    write_tsv(work.with_name("corpus.tsv"), [("Hola.", "Napay.")])
    work.with_name("damaged.xlsx").write_bytes(b"PK")
    before = download.read_bytes()
    assert list(review.withdraw(work, "Ana").remaining) == [str(download)]
    status, report, error = command("review", "withdraw", work, "Ana", "--delete")
    assert status == 1 and "Still holding it" in report and f"is still in {download}." in error
    assert download.read_bytes() == before


def test_a_withdrawal_names_someone_elses_sheet_that_it_could_not_clear(work, monkeypatch):
    def open_in_excel(path):
        raise PermissionError(f"{path} is in use")

    review.collect(work, "job", "toy", "es")
    answer(work, "job", "offer", "", "Ana", {"concept": "x", "example": WORDS, "translation": "Trompo."})
    sent = filled(work, "Luis", lambda *_: {"Correct": "yes"})
    review.take(work, "job", returned := sent.rename(sent.with_name("returned.csv")))
    monkeypatch.setattr(row_editing, "replacing", open_in_excel)
    assert list(review.withdraw(work, "Ana", delete=True).remaining) == [str(returned)]


def test_an_exported_rating_goes_with_the_last_person_who_gave_it(work, references):
    for person in ("Ana", "Luis"):
        do(work, person, lambda *_: {"Adequacy": "5"})
    review.export(work, "job", export := work.with_name("rated.csv"))
    review.withdraw(work, "Ana", delete=True)
    assert [row["contributors"] for row in rows_of(export)] == ["Luis"] * len(references)
    review.withdraw(work, "Luis", delete=True)
    assert rows_of(export) == []
