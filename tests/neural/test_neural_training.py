"""Training from scratch, recipes, continuing, combining and resuming, as a user meets them."""

import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import ctranslate2
import numpy as np
import pytest
import torch
import transformers
from toy_language import NOUNS, sentence_pairs, write_tsv
from toy_plans import from_base, from_scratch, share_right, stage

import tinkuy
from tinkuy.errors import TinkuyError
from tinkuy.neural.nmt import export
from tinkuy.neural.nmt import stages as stage_runner
from tinkuy.neural.nmt.task import Seq2SeqTask
from tinkuy.neural.runtime.ct2 import CTranslate2Backend
from tinkuy.training.recipe import read_recipe, resolve_paths
from tinkuy.training.system_combination import systems

RECIPES = sorted((Path(__file__).parents[2] / "recipes").glob("*.toml"))
HEAD = 'from = "es"\nto = "toy"\ncorpus = ["toy.tsv"]\none_way = true\n'
SHAPE = "[shape]\nwidth = 64\nencoder_layers = 1\ndecoder_layers = 1\ndropout = 0.0\n"


def stage_table(kind, steps, more=""):
    return f'[[stage]]\nkind = "{kind}"\nsteps = {steps}\nlearning_rate = 5e-3\nbatch_size = 16\n{more}\n'


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, toy_pairs):
    """The toy corpus, with some pairs that carry a name and a number."""
    named = [
        (
            f"{source[:-1]} con Ana{'bcdfg'[at % 5]}{'lmnprst'[at % 7]}o {at}.",
            f"{target[:-1]} {at} Ana{'bcdfg'[at % 5]}{'lmnprst'[at % 7]}o.",
        )
        for at, (source, target) in enumerate(toy_pairs[0][:150])
    ]
    return write_tsv(tmp_path_factory.mktemp("corpus") / "toy.tsv", named + toy_pairs[0][150:])


@pytest.fixture(scope="module")
def model(corpus):
    return tinkuy.train(corpus, "es", "toy", corpus.parent / "model", engine=from_scratch(stage(300))).model


@pytest.fixture
def small(tmp_path, toy_pairs):
    return write_tsv(tmp_path / "toy.tsv", toy_pairs[0][:150])


def test_both_directions_are_learned(model, toy_pairs):
    translator, unseen = tinkuy.load(model), toy_pairs[1]
    assert share_right(translator.translate([source for source, _ in unseen]), unseen) > 0.7
    flipped = [pair[::-1] for pair in unseen]
    assert share_right(translator.translate([source for source, _ in flipped], to="es"), flipped) > 0.7


def test_names_and_numbers_are_placed_and_every_line_is_answered(model):
    lines = ["El perro grande mira al gato con Xiomara 1987.", "", "日本 ▁ </s> <0> 🙂", "gato " * 500, "¿?"]
    outputs = tinkuy.load(model).translate(lines)
    assert outputs[0].endswith("qhawan 1987 Xiomara.")
    assert (len(outputs), outputs[1], outputs[4]) == (5, "", "¿?")
    assert "日本" in outputs[2] and "🙂" in outputs[2] and outputs[3]


def test_the_commands_read_a_neural_model(command, model, toy_pairs, tmp_path):
    test = write_tsv(tmp_path / "test.tsv", toy_pairs[1])
    assert command("evaluate", model, "--on", test)[0] == 0
    assert command("translate", model, "--explain", stdin=b"El gato mira a xyz.\n")[1].count("\t") == 2
    assert "transformer" in command("info", model)[1]
    suffixes = {path.suffix for path in model.rglob("*") if path.is_file()}
    assert suffixes <= {".json", ".csv", ".tsv", ".safetensors", ".splitter", ".bin", ".npz"}
    for path in model.rglob("*.npz"):
        with np.load(path, allow_pickle=False) as arrays:
            assert all(array.dtype.kind in "biuf" for array in arrays.values())
    assert [path.name for path in model.rglob("*.bin")] == ["model.bin"] * 2  # CTranslate2's format, not a pickle


def test_a_correction_is_served_and_teaches_its_word(model, tmp_path):
    translator = tinkuy.load(shutil.copytree(model, tmp_path / "model"))
    line = "El perro grande mira al gato."
    (draft,) = translator.translate([line])
    corrected = draft.replace(NOUNS["gato"], "pisiku")
    translator.correct(line.replace("gato", "minino"), corrected, by="Ana")
    same, other = translator.translate([line.replace("gato", "minino"), "El caballo grande mira al minino."])
    assert same == corrected != draft and "pisiku" in other


def test_a_glossary_fixes_its_terms_in_a_document(model, tmp_path):
    glossary = write_tsv(tmp_path / "terms.tsv", [("gato", "pisiku")])
    (tmp_path / "in.html").write_text("<h1>El <b>gato</b> grande mira al perro.</h1><pre>El perro.</pre>", "utf-8")
    translator = tinkuy.load(model, glossary=glossary)
    tinkuy.translate_document(translator, tmp_path / "in.html", tmp_path / "out.html")
    written = (tmp_path / "out.html").read_text("utf-8")
    assert "<b>pisiku</b>" in written and NOUNS["gato"] not in written
    assert written.endswith("qhawan.</h1><pre>El perro.</pre>")


def test_confidence_is_lower_for_text_unlike_the_corpus(model, toy_pairs):
    usual, strange = tinkuy.load(model).explain([toy_pairs[1][0][0], "Ayer llovió bastante sobre el perro."])
    assert 0 <= strange.confidence < usual.confidence <= 1


def test_files_are_drawn_by_their_source_weights(small, toy_pairs, tmp_path, monkeypatch):
    def recording(network, datasets, *rest):
        drawn.update({dataset.weight: len(dataset.pairs) for dataset in datasets})
        return Seq2SeqTask(network, datasets, *rest)

    drawn, weights = {}, {"toy.tsv": 1.0, "half.tsv": 0.5, "none.tsv": 0.0}
    half, none = write_tsv(tmp_path / "half.tsv", toy_pairs[0][150:190]), write_tsv(tmp_path / "none.tsv", toy_pairs[1])
    monkeypatch.setattr(stage_runner, "Seq2SeqTask", recording)
    monkeypatch.setattr(
        "tinkuy.training.statistical.source_weights",
        lambda _, files, *__: {file: weights[Path(file).name] for file in files},
    )
    dev = write_tsv(tmp_path / "dev.tsv", toy_pairs[0][200:220])
    options = {"engine": from_scratch(stage(1)), "one_way": True, "dev": dev, "tune_only": True}
    training = tinkuy.train([small, half, none], "es", "toy", tmp_path / "model", **options)
    assert drawn == {1.0: 150 + 12, 0.5: 40 + 4}  # Some pairs are repeated with a term fixed.
    assert sorted(training.neural[0].source_weights.values()) == [0.0, 0.5, 1.0]
    assert tinkuy.load(training.model).translate([toy_pairs[1][0][0]]) == [toy_pairs[1][0][1]]  # from the memory


def test_loading_an_export_leaves_torch_its_threads(model):
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    CTranslate2Backend(model / "forward/1/compiled")
    after = torch.get_num_threads()
    torch.set_num_threads(threads)
    assert after == 2


@pytest.mark.parametrize("fails_at", ["loading", "first use", "no point"])
def test_a_gpu_without_its_libraries_leaves_the_work_to_the_cpu(model, toy_pairs, monkeypatch, fails_at):
    lines, real, devices = [source for source, _ in toy_pairs[1][:5]], ctranslate2.Translator, []
    expected = tinkuy.load(model).translate(lines)

    def lacking(*arguments, **options):
        raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    def translator(folder, device, **options):
        devices.append(device)
        if device == "cpu" or fails_at == "no point":
            return real(folder, "cpu", **options)
        return lacking() if fails_at == "loading" else SimpleNamespace(score_batch=lacking, translate_batch=lacking)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "Translator", translator)
    assert tinkuy.load(model).translate(lines) == expected
    assert devices == (["cuda"] if fails_at == "no point" else ["cuda", "cpu"])


@pytest.mark.slow
def test_an_ensemble_is_replaced_while_it_is_in_use(small, tmp_path):
    """It runs in torch, and Windows cannot rename a folder while a file in it is mapped into memory."""
    options = {"engine": from_scratch(stage(2), ensemble=2), "one_way": True}
    in_use = tinkuy.load(tinkuy.train(small, "es", "toy", tmp_path / "model", **options).model)
    before = in_use.translate(["El zorro mira."])
    tinkuy.train(small, "es", "toy", tmp_path / "model", seed=1, **options)
    assert tinkuy.info(tmp_path / "model")["seed"] == 1 and in_use.translate(["El zorro mira."]) == before


def test_a_changed_weight_file_is_reported(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "forward/1/compiled/model.bin").write_bytes(b"cut short")
    with pytest.raises(TinkuyError, match="damaged"):
        tinkuy.load(copy).translate(["El gato."])


@pytest.mark.slow
def test_a_recipe_runs_every_kind_of_stage_for_an_ensemble(command, corpus, model, toy_pairs, tmp_path):
    more = sentence_pairs(900)[700:]
    write_tsv(tmp_path / "toy.tsv", toy_pairs[0][:300])
    backwards = [(source, target[:-1].lower()[::-1]) for source, target in more[:60]]
    write_tsv(tmp_path / "yot.tsv", backwards, ("es", "yot"))
    (tmp_path / "toy.txt").write_text("\n".join(target for _, target in more[:100]), "utf-8")
    (tmp_path / "es.txt").write_text("\n".join(source for source, _ in more[100:]), "utf-8")
    stages = [
        stage_table("denoising", 4, 'noise = "t5"'),
        stage_table("denoising", 4),
        stage_table("multilingual", 10, "both_ways = true"),
        stage_table("back-translation", 30, f"by = {json.dumps(str(model))}"),
        stage_table("distillation", 30),
        stage_table("fine-tuning", 160, "average = 0.2"),
    ]
    keys = 'mono = ["toy.txt"]\nmono_from = ["es.txt"]\nensemble = 2\njoining = 0\nsubword_sampling = 0\n'
    other = '[[other]]\nfrom = "es"\nto = "yot"\ncorpus = ["yot.tsv"]\n'
    (tmp_path / "all.toml").write_text(HEAD + keys + SHAPE + other + "".join(stages))
    status, output, messages = command("train", "--recipe", tmp_path / "all.toml", "-o", tmp_path / "model", "--json")
    assert status == 0, messages
    (report,) = json.loads(output)["neural"]
    assert [each["steps"] for each in report["stages"]] == [4, 4, 10, 30, 30, 160] * 2
    assert "back-translation: translated" in messages and "distillation: translated" in messages
    translator = tinkuy.load(tmp_path / "model")
    assert set(translator.direction().engines[0].tokeniser.codes) == {"es", "toy", "yot"}
    assert share_right(translator.translate([source for source, _ in toy_pairs[1]]), toy_pairs[1]) > 0.5
    assert not list(tmp_path.glob(".model*"))


def test_continuing_learns_new_text_and_replay_keeps_the_old(model, tmp_path):
    """The new text has another verb, which takes the place of all the old ones."""
    pairs = {
        " ".join([*source.split()[:3], "abraza", *source.split()[4:]]): target.rpartition(" ")[0] + " mǂaqin."
        for source, target in sentence_pairs(200, seed=5)
    }
    new, changes = write_tsv(tmp_path / "new.tsv", list(pairs.items())), {}
    for replay in (0, 1):
        config = from_base(model, stage(70), replay=replay, joining=0, subword_sampling=0)
        (report,) = tinkuy.train(new, "es", "toy", tmp_path / "model", engine=config, one_way=True).neural
        changes[replay] = {change.text: change.after.value - change.before.value for change in report.changes}
    assert changes[0]["new"] > 10 and changes[1]["new"] > 10
    assert changes[0]["general"] < -10 and changes[1]["general"] > changes[0]["general"] + 10
    assert report.added_letters == ["ǂ"] and "general text" in str(report)
    assert all(tinkuy.load(tmp_path / "model").has_seen(tinkuy.load(model).pairs))


def test_a_combination_is_kept_only_if_it_helps(small, tmp_path):
    config = from_scratch(stage(2), combine=True)
    training = tinkuy.train(small, "es", "toy", tmp_path / "model", engine=config, one_way=True)
    scores = training.neural[0].combination
    assert scores["statistical"] >= scores["combined"] > scores["neural"]
    assert {engine.kind for engine in tinkuy.load(training.model).direction().engines} == {"statistical"}


def test_a_combination_that_helps_is_saved_with_both_kinds(model, small, toy_pairs, tmp_path, monkeypatch):
    def combined(statistical, neural, pairs):
        return systems(statistical, neural, pairs)["combined"], {"combined": 1.0}

    monkeypatch.setattr("tinkuy.training.neural.choose_system", combined)
    config = from_scratch(stage(100), combine=True)
    translator = tinkuy.load(tinkuy.train(small, "es", "toy", tmp_path / "model", engine=config, one_way=True).model)
    assert {engine.kind for engine in translator.direction().engines} == {"statistical", "neural"}
    *statistical_votes, network_vote = translator.direction().reranker.votes
    assert statistical_votes == [1] * 4 and network_vote <= 4
    assert share_right(translator.translate([source for source, _ in toy_pairs[1]]), toy_pairs[1]) > 0.5


def test_an_export_that_scores_worse_is_not_kept(small, tmp_path, monkeypatch):
    def damaging_int8(network, folder, precision, sample):
        model = network.model if precision != "int8" else type(network.model)(network.model.config)
        compile_network(replace(network, model=model), folder, precision, sample)

    compile_network = export.compile_network
    monkeypatch.setattr(export, "compile_network", damaging_int8)
    (report,) = tinkuy.train(
        small, "es", "toy", tmp_path / "model", engine=from_scratch(stage(40)), one_way=True
    ).neural
    assert [(trial["runtime"], trial["kept"]) for trial in report.export] == [
        ("torch", False), ("int8", False), ("float32", True),
    ]  # fmt: skip


def test_a_killed_run_keeps_the_old_model_and_resumes_to_the_same_weights(small, tmp_path, monkeypatch):
    def run(name, progress=print):
        config = from_scratch(stage(6, "denoising"), stage(12))
        model = tinkuy.train(small, "es", "toy", tmp_path / name, engine=config, one_way=True, progress=progress).model
        return tinkuy.info(model)["files"]["forward/1/networks/1/model.safetensors"]

    def dying(self, batch):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return forward(self, batch)

    whole, forward, steps, messages = run("model"), Seq2SeqTask.forward, iter(range(13)), []
    monkeypatch.setattr(
        stage_runner,
        "fit",
        lambda task, schedule, *rest, fit=stage_runner.fit: fit(task, replace(schedule, save_minutes=0), *rest),
    )
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Seq2SeqTask, "forward", dying)
        run("model")
    assert tinkuy.load(tmp_path / "model").translate(["El gato."])
    assert run("model", messages.append) == whole
    assert [line.strip() for line in messages if "Resuming" in line] == [
        "Resuming from step 6.",
        "Resuming from step 7.",
    ]
    assert not list(tmp_path.glob(".model*"))


@pytest.mark.slow
def test_two_processes_train_one_model(small, tmp_path):
    (tmp_path / "recipe.toml").write_text(HEAD + "joining = 0\n" + SHAPE + stage_table("fine-tuning", 20))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--cpu", "--num_processes=2", "--num_machines=2"]
    launch += ["--main_process_ip=127.0.0.1", f"--main_process_port={port}", "--num_cpu_threads_per_process=1"]
    train = ["-m", "tinkuy", "train", "--recipe", tmp_path / "recipe.toml", "-o", tmp_path / "model", "--json"]
    processes = [
        subprocess.Popen(
            [*launch, f"--machine_rank={rank}", *train],
            env=os.environ | {"WORLD_SIZE": "2", "RANK": rank, "LOCAL_RANK": rank},
            stdout=subprocess.PIPE,
        )
        for rank in "01"
    ]
    try:
        first, second = (process.communicate(timeout=300)[0] for process in processes)
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0, 0] and not second
    (outcome,) = json.loads(first)["neural"][0]["stages"]
    assert outcome["steps"] == 20 and outcome["examples"] > 20 * 16
    assert tinkuy.load(tmp_path / "model").translate(["El gato."]) and not list(tmp_path.glob(".model*"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from = es", "is not valid TOML: .*line 1"),
        (HEAD.replace("corpus", "corpora"), "corpora: there is no such key"),
        ('from = "es"\nto = "toy"', "corpus: this is needed"),
        (HEAD + stage_table("fine-tuning", 1) + stage_table("fine-tuning", 0), "stage 2, steps: .* than 0, not 0"),
        (HEAD + stage_table("tuning", 1), "stage 1, kind: input should be .*'denoising', .* not 'tuning'"),
        (HEAD + stage_table("fine-tuning", 1, 'noise = "t5"'), "stage 1: `noise` belongs to denoising stages"),
        (HEAD + stage_table("multilingual", 1), r"needs at least one \[\[other\]\]"),
        (HEAD + stage_table("back-translation", 1), "needs toy text that has no translation"),
        (HEAD + 'engine = "pretrained"', "needs a base"),
        (HEAD + "minutes = inf", "`minutes` must be a finite number"),
        (HEAD + "minutes = nan", "minutes.* number"),
        (HEAD + 'pixels = "yes"', "pixels: input should be true or false, not 'yes'"),
        (HEAD + "mono = [3]", "mono 1: input should be text in quotes, not 3"),
        (HEAD + "codes = {toy = 3}", "codes: input should be a table whose values are text"),
        (HEAD + "[shape]\nwidth = 100", "shape, width: input should be a multiple of 64 greater than 0, not 100"),
        (HEAD + stage_table("fine-tuning", 1, "stpes = 2"), "stage 1, stpes: there is no such key"),
        (HEAD + '[[other]]\nfrom = "a"\nto = "b"\ncorpus = []', "other 1, corpus: .* at least one item"),
        (HEAD + 'dev = "public:dev"', "public:dev could be"),
    ],
)
def test_a_faulty_recipe_is_told_by_its_place(small, tmp_path, text, message):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(TinkuyError, match=message):
        tinkuy.train_recipe(tmp_path / "recipe.toml", tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_the_shipped_recipes_are_valid_and_name_catalogued_data(path, monkeypatch):
    monkeypatch.setattr("tinkuy.training.recipe.fetch", lambda name, *_: Path(name))
    recipe = resolve_paths(read_recipe(path, {}), path.parent)
    assert recipe.stages and Path(recipe.corpus[0]).parts[0] == "AmericasNLP"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--minutes", 3], "--minutes is for the neural engines"),
        (["--engine", "transformer", "--minutes", -1], "--minutes: input should be a number no less than 0, not -1"),
        (["--engine", "transformer", "--lora"], "LoRA adapts a base"),
        (["--engine", "pretrained"], "needs a base"),
        (["--engine", "pretrained", "--base", "encoder"], "is a bert model"),
        (["--engine", "pretrained", "--base", "."], "has no config.json"),
        (["--engine", "pretrained", "--base", "/no/such/model"], "Cannot load the model"),
        (["--recipe", "recipe.toml"], "only --base, --minutes and --seed"),
    ],
)
def test_wrong_options_stop_before_any_work(command, small, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    transformers.BertConfig().save_pretrained("encoder")
    status, _, messages = command("train", small, "--from", "es", "--to", "toy", "-o", "model", *options)
    assert status == 1 and message in messages and len(messages.splitlines()) == 1


def test_a_statistical_model_cannot_be_continued(toy_model, small, tmp_path):
    with pytest.raises(TinkuyError, match="no neural network to continue from"):
        tinkuy.train(small, "es", "toy", tmp_path / "model", engine="pretrained", base=toy_model)


def test_a_missing_extra_is_named(small, tmp_path, monkeypatch):
    monkeypatch.setattr("tinkuy.errors.find_spec", lambda name: None if name == "peft" else torch)
    with pytest.raises(TinkuyError, match=r'needs peft, .*pip install ".\[neural\]"'):
        tinkuy.train(small, "es", "toy", tmp_path / "model", engine="transformer")
