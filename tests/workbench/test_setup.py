"""The Train page's routes: how uploads are read, who may train, and the jobs."""

import sys
import tempfile
import time
from pathlib import Path

import httpx2
import pytest
from fastapi.testclient import TestClient
from toy_language import sentence_pairs
from toy_training import files_of

import tinkuy
from tinkuy.corpus.pairs import Pair
from tinkuy.curate.findings import REMEDIES
from tinkuy.review.i18n import load_messages
from tinkuy.training.verdict import USES
from tinkuy.workbench import server
from tinkuy.workbench.app import create_app
from tinkuy.workbench.models import ModelRegistry
from tinkuy.workbench.setup import routes
from tinkuy.workbench.setup.checking import check_inputs
from tinkuy.workbench.setup.plans import Input, Plan

PAIRS = sentence_pairs(60)
SPANISH, TOY = ("\n".join(side) for side in zip(*PAIRS, strict=True))
TOOLBOX = "\\lx allqu\n\\ge dog\n\\gn perro\n\n\\lx wawa\n\\ge child\n\\gn niño\n\n\\lx secreto\n\\gn no\n\\hide yes\n"


def table(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


class Coordinator:
    def __init__(self, client):
        self.client = client

    def add(self, name, text):
        return self.client.post("/api/setup/files", files={"file": (name, text)}).json()

    def post(self, route, **body):
        return self.client.post(f"/api/setup/{route}", json=body).json()

    def state(self):
        return self.client.get("/api/setup").json()

    def inputs(self, *fields):
        return [tuple(each[name] for name in fields) for each in self.state()["inputs"]]

    def wait(self, until=lambda job: False):
        while (job := self.client.get("/api/setup/job").json()["job"])["state"] == "running" and not until(job):
            time.sleep(0.02)
        return job


@pytest.fixture
def open_folder(tmp_path, monkeypatch):
    """Serve `tmp_path` as `tinkuy serve` with no model does, to a Spanish page."""
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))

    def client():
        app = create_app(ModelRegistry([], folder=tmp_path))
        return TestClient(app, base_url="http://127.0.0.1", headers={"accept-language": "es"})

    return client


@pytest.fixture
def coordinator(open_folder, tmp_path):
    with open_folder() as client:
        yield Coordinator(client)
    assert not list((tmp_path / "temp").iterdir())


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), *(("a.txt", each) for each in ("\t", ",", ";", ", "))])
def test_a_table_suggests_its_languages_and_its_columns_can_be_changed(coordinator, name, separator):
    coordinator.add(name, table([("id", "Quechua", "Español"), *(("1", toy, es) for es, toy in PAIRS)], separator))
    assert coordinator.state()["typed"] == ["es", "qu"]
    assert coordinator.inputs("columns", "pairs", "rows") == [(["3", "2"], 60, [[*PAIRS[at]] for at in (0, 1, -1)])]
    assert coordinator.post("choices", file=name, columns=["2", "3"])["inputs"][0]["rows"][0] == [*PAIRS[0][::-1]]


def test_a_dictionary_offers_its_tiers_and_shows_no_restricted_entry(coordinator):
    coordinator.add("words.db", TOOLBOX)
    (shown,) = coordinator.post("languages", typed=["inglés", "Mi lengua"])["inputs"]
    assert [each["value"] for each in shown["offered"]] == ["\\lx", "\\ge", "\\gn"]
    assert shown["rows"] == [["dog", "allqu"], ["child", "wawa"]]
    state = coordinator.post("choices", file="words.db", columns=["\\gn", "\\lx"])
    assert state["inputs"][0]["rows"][0] == ["perro", "allqu"] and "secreto" not in str(state)


def test_prose_with_commas_is_no_table(coordinator):
    coordinator.add("a.txt", table(PAIRS))
    coordinator.add("b.txt", SPANISH.replace(" al ", ", al "))
    coordinator.add("c.txt", 'Dijo: ven; vino.\n"Sí" dijo, y se fue.')
    assert coordinator.inputs("kind", "translation") == [("table", None), ("lines", "c.txt")]


@pytest.mark.parametrize(("name", "text"), [("a.db", "\\lx wawa\n\\gn niño\n"), ("a.csv", "es,quy\nniño,wawa\n")])
def test_the_page_asks_for_an_old_code_page(coordinator, name, text):
    coordinator.add(name, text.encode("cp850"))
    (shown,) = coordinator.post("languages", typed=["es", "quy"])["inputs"]
    assert "se ven bien" in shown["problem"]["es"] and shown["code_pages"]["cp850"] == "niño"
    assert coordinator.post("choices", file=name, encoding="rot13")["reason"] == "stale page"
    assert coordinator.post("choices", file=name, encoding="cp850")["inputs"][0]["rows"] == [["niño", "wawa"]]
    setup = coordinator.client.app.state.setup
    plan = Plan("check", ("es", "quy"), "", True, (Input(name, encoding="cp850"),), str(setup.inputs.uploads.folder))
    assert check_inputs(plan, [], lambda *_: None).corpus.pairs[0].texts == ("niño", "wawa")
    coordinator.add(name, text.encode("cp1252"))
    assert coordinator.inputs("code_page", "rows") == [("cp1252", [["niño", "wawa"]])]
    coordinator.add(name, text)
    assert coordinator.inputs("code_pages", "encoding", "pairs") == [({}, None, 1)]


def test_texts_find_their_translations(coordinator):
    coordinator.post("languages", typed=["es", "toy"])
    verse = "\\id {}\n\\c 1\n\\p\n\\v 1 {}\n".format
    files = {"a.toy": TOY, "a.es": SPANISH, "b es.txt": SPANISH, "b toy.txt": TOY + "\nMore.", "c.md": SPANISH}
    files |= {"41.sfm": verse("MAT", "Uno."), "42.sfm": verse("MRK", "Dos."), "x.usfm": verse("MAT", "Huk.")}
    for name, text in files.items():
        coordinator.add(name, text)
    assert coordinator.inputs("file", "translation", "aligned", "pairs") == [
        ("a.es", "a.toy", False, 60),
        ("b es.txt", "b toy.txt", True, None),
        ("c.md", None, False, None),
        ("41.sfm", "x.usfm", False, 1),
        ("42.sfm", None, False, None),
    ]
    state = coordinator.post("choices", file="b es.txt", translation="b toy.txt", aligned=False)
    assert "mismo número de líneas" in state["inputs"][1]["problem"]["es"]
    coordinator.post("pairings", files=["c.md", "b toy.txt"])
    assert ("c.md", "b toy.txt", True) in coordinator.inputs("file", "translation", "aligned")


def test_a_new_version_replaces_a_text_and_a_translation_of_the_same_name_does_not(coordinator):
    replies = [coordinator.add("story.txt", text) for text in (SPANISH, SPANISH, TOY, TOY + " Kusi.")]
    assert [tuple(each.values()) for each in replies] == [
        ("story.txt", False),
        ("story.txt", False),
        ("story (2).txt", False),
        ("story (2).txt", True),
    ]
    for text in (SPANISH, TOY):  # as in two Paratext folders
        coordinator.add("custom.vrs", text)
    assert coordinator.inputs("translation") == [("story (2).txt",), (None,), (None,)]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.pdf", "%PDF", "guárdalo como DOCX"),
        ("a.zip", "PK", "ZIP"),
        ("a.docx", "x", "dañado"),
        ("a.txt", "", "vacío"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_in_spanish(coordinator, name, content, words):
    assert words in coordinator.add(name, content)["error"] and not coordinator.state()["inputs"]


def test_a_broken_table_names_its_row_and_no_path(coordinator, tmp_path):
    coordinator.add("a.csv", 'es,toy\nuno,huk\n"dos" x,"iskay\ntres,kimsa\n')
    ((problem,),) = coordinator.inputs("problem")
    assert "línea 3" in problem["es"] and "a.csv, row 3" in problem["en"] and str(tmp_path) not in problem["en"]


@pytest.mark.parametrize(
    "name", ["../../up.txt", "C:\\up.txt", "..", "con.txt", "ñ" * 300 + ".txt", "<b>.txt"], ids=range(6)
)
def test_an_upload_stays_in_its_folder_whatever_its_name(coordinator, tmp_path, name):
    saved = coordinator.add(name, SPANISH)["name"]
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock")
    assert (file.parent.name, file.name) == ("files", saved) and saved != "con.txt"
    assert not coordinator.post("removals", files=["..", saved])["inputs"] and not file.exists()


def test_documents_are_paired_and_each_sentence_keeps_its_place(tmp_path):
    (tmp_path / "a.md").write_text(SPANISH.replace("\n", "\n\n"), "utf-8")
    (tmp_path / "b.md").write_text("\n\n".join(toy for _, toy in PAIRS[:20] + PAIRS[22:]), "utf-8")
    plan = Plan("check", ("es", "toy"), "", True, (Input("a.md", "b.md", aligned=True),), str(tmp_path))
    known = [Pair(*pair) for pair in sentence_pairs(260)[60:]]
    pairs = check_inputs(plan, known, lambda *_: None).corpus.pairs
    assert len(pairs) > 50 and all(pair.texts == PAIRS[int(pair.place.split()[1]) // 2] for pair in pairs)


def test_only_the_coordinator_may_use_any_route(model):
    token = tinkuy.review.invite(model, "Ana").partition("#token=")[2]
    client = TestClient(create_app(ModelRegistry([model]), "t" * 16), base_url="http://127.0.0.1")
    for route in routes.router.routes:
        for headers in ({}, {"authorization": f"Bearer {token}"}):
            assert client.request(min(route.methods), f"/api{route.path}", headers=headers).status_code == 403


def test_a_failure_says_why_and_keeps_the_files_and_no_name_is_taken(coordinator, tmp_path):
    (tmp_path / "es-toy").write_text("mine")
    (tmp_path / "es-toy-2.speakers.sqlite").touch()
    coordinator.add("a.csv", table([("es", "toy"), *PAIRS[:5]]))
    assert coordinator.post("trainings", key="early", check="c")["reason"] == "stale page"
    coordinator.post("checks", key="c")
    assert coordinator.add("b.txt", SPANISH)["reason"] == "job running"
    assert coordinator.wait()["state"] == "done" and coordinator.state()["check"]["pairs"] == 5
    assert coordinator.post("trainings", key="t", check="c")["job"]["model"] == "es-toy-3"
    assert "Solo se pueden usar 5 pares" in coordinator.wait()["failure"]["es"]
    assert coordinator.post("trainings", key="t", check="c")["job"]["state"] == "failed"  # sent twice
    assert coordinator.inputs("pairs") == [(5,)]
    assert coordinator.post("languages", typed=["es", "qu"])["check"] is None


def test_cancelling_leaves_the_model_as_it_was_and_served(model, open_folder, tmp_path):
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "tinkuy.json").write_text("{")
    before, listed = files_of(model), set(tmp_path.iterdir())
    with open_folder() as client:
        coordinator = Coordinator(client)
        coordinator.post("retrainings", key="a", model=0)
        assert coordinator.post("retrainings", key="b", model=0)["reason"] == "job running"
        assert 0 < coordinator.wait(lambda job: job["stage"] == "learning")["share"] < 1
        asked = {"model": 0, "target": "toy", "text": PAIRS[0][0]}
        assert client.post("/api/translate", json=asked).json()["drafts"][0]["text"] == PAIRS[0][1]
        assert coordinator.post("cancellations", key="a")["job"]["state"] == "cancelled"
    assert files_of(model) == before and set(tmp_path.iterdir()) == listed


@pytest.mark.slow
def test_a_model_is_retrained_while_it_is_served(model, server_process, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, address = server_process()
    source, correction = PAIRS[0][0], "Purunku tutapi takin."
    with httpx2.Client(base_url=address, trust_env=False, timeout=300) as client:

        def draft():
            asked = {"model": 0, "target": "toy", "text": source}
            return client.post("/api/translate", json=asked).json()["drafts"][0]["text"]

        assert draft() == PAIRS[0][1]
        tinkuy.load(model).correct(source, correction, by="Ana")
        coordinator, drafts = Coordinator(client), set()
        coordinator.post("retrainings", key="a", model=0)
        assert coordinator.wait(lambda job: drafts.add(draft()))["state"] == "done"
        assert drafts == {correction} == {draft()}
    assert tinkuy.info(model)["corrections"]["count"] == 1
    assert not list(tmp_path.glob("model-*")) and not list(tmp_path.glob(".model.*.partial"))


def test_every_finding_stage_and_verdict_has_its_wording():
    source = "".join(file.read_text("utf-8") for file in Path(tinkuy.__file__).parent.rglob("*.py"))
    stages = {part.partition('"')[0] for part in source.split('advance("')[1:]} | {"starting", "saving"}
    kinds = REMEDIES.keys() - {"unequal files", "overlap", "missing letters"}  # which the page's check cannot find
    keys = [f"{prefix}.{kind}" for prefix in ("finding", "remedy") for kind in kinds]
    assert {*keys, *(f"step.{each}" for each in stages), *(f"use.{use}" for use in USES)} <= load_messages("es").keys()


@pytest.mark.parametrize(
    ("on_terminal", "options", "opens"),
    [(True, [], True), (False, [], False), (True, ["--no-browser"], False)],
)
def test_serve_moves_to_a_free_port_and_opens_the_browser(command, monkeypatch, tmp_path, on_terminal, options, opens):
    opened = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    monkeypatch.setattr(server.webbrowser, "open", opened.append)
    monkeypatch.setattr(server.uvicorn.Server, "run", lambda *_: time.sleep(0.1))
    with server.listening("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(server, "_USUAL_PORTS", [port])
        status, address, message = command("serve", *options)
    assert status == 0 and f"Port {port} is taken" in message and f":{port}/" not in address
    assert opened == ([address.strip().rstrip("/")] if opens else [])
