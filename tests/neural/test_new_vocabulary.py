import itertools
import json

import pytest
import torch
import transformers
from tiny_encoders import own_tokenizer, write_encoder
from transformers import AutoModelForMaskedLM, AutoTokenizer

import tinkuy
from tinkuy import TinkuyError
from tinkuy.cli.main import main
from tinkuy.files.writer import write_table
from tinkuy.neural.encoders.adapt import STARTS
from tinkuy.neural.encoders.factorisation import FactorisedEmbeddings
from tinkuy.neural.encoders.tokeniser_extension import EncoderVocabulary

# Made-up words in Ethiopic letters.
WORDS = (
    {"perro": "ሀለ", "gato": "መረሰ", "wawa": "ቀበ"},
    {"grande": "ተነ", "tres": "ከወዘ", "no": "የደ"},
    {"come": "ገጠ", "mira": "ፈሁሉ", "mikhun": "ሙሩ"},
    {"maíz": "ሱቁ", "carne": "ቡቱኑ", "sarata": "ኩዉ"},
)
PAIRS = [
    tuple(" ".join(side) + "." for side in zip(*words, strict=True))
    for words in itertools.product(*(placeholder.items() for placeholder in WORDS))
]
FAST = {"pieces": 100, "epochs": 4, "learning_rate": 3e-2, "batch_size": 16}
UNTRAINED = {"pieces": 100, "steps": 1, "learning_rate": 1e-9}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new-script")
    for family in ("bert", "xlm-roberta", "deberta"):
        write_encoder(folder / family, family, tokenizer=own_tokenizer(family))
    (folder / "text.txt").write_text("\n".join(target for _, target in PAIRS), "utf-8")
    write_table(folder / "corpus.csv", [("es", "xx"), *PAIRS])
    return folder


def table_of(model):
    return AutoModelForMaskedLM.from_pretrained(model).get_input_embeddings().weight.detach()


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "deberta"])
def test_an_unseen_script_gets_a_vocabulary_and_nothing_else_changes(folder, tmp_path, family):
    base = folder / family
    result = tinkuy.adapt(base, folder / "text.txt", tmp_path / "out", epochs=4, learning_rate=3e-2, batch_size=16)
    assert result.unknown_token_rate > 0.4 and result.new_vocabulary.unknown_token_rate == 0
    assert result.loss_after < result.loss_before

    old, new = (AutoTokenizer.from_pretrained(path) for path in (base, tmp_path / "out"))
    assert type(new) is type(old) and len(new) == len(old) + result.new_vocabulary.tokens
    known = f"el perro {old.mask_token} pan."
    assert new(known, known) == old(known, known)
    for text in ("ሀለ ተነ ገጠ", "ለሀ ጿፗ ኜ"):  # Letters in new places, and letters that the text never had.
        assert new.decode(new(text).input_ids, skip_special_tokens=True) == text
    assert result.new_vocabulary.pieces_per_word < 2

    model, report = AutoModelForMaskedLM.from_pretrained(tmp_path / "out", output_loading_info=True)
    assert not any(report.values())
    after = model.state_dict()
    for name, weight in AutoModelForMaskedLM.from_pretrained(base).state_dict().items():
        moved = (after[name][: len(weight)] != weight).nonzero()[:, 0].tolist()
        is_by_token = len(weight) == len(old)  # The tokens that the text shares with the old vocabulary train too.
        assert set(old.convert_ids_to_tokens(moved)) <= ({".", "▁"} if is_by_token else set()), name
    batch = new(f"ሀለ ተነ {new.mask_token} ሱቁ", return_tensors="pt")
    likeliest = model(**batch).logits[batch.input_ids == new.mask_token_id][0].topk(3).indices
    assert all(token >= len(old) or new.decode(token).strip() in ("", ".") for token in likeliest.tolist())


@pytest.mark.parametrize("start", STARTS)
def test_each_start_learns_and_what_is_written_is_what_was_trained(folder, tmp_path, start):
    options = {"languages": ("es", "xx"), "objective": "mlm", "start": start}
    result = tinkuy.adapt(folder / "bert", folder / "corpus.csv", tmp_path / "out", **options, **FAST)
    assert result.loss_after < result.loss_before
    assert result.loss_after == pytest.approx(-result.training["dev_score"], abs=0.03)
    old, new = table_of(folder / "bert"), table_of(tmp_path / "out")
    moved = (old != new[: len(old)]).any(1).nonzero().flatten().tolist()
    assert own_tokenizer("bert").convert_ids_to_tokens(moved) == (["."] if start in ("random", "copy") else [])
    if start == "factorised":
        added = new[len(old) :]
        assert torch.linalg.matrix_rank(added - added.mean(0), rtol=1e-4) == 16


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_an_aligned_word_starts_at_its_translation(folder, tmp_path, family):
    tinkuy.adapt(
        folder / family, folder / "corpus.csv", tmp_path / "out", languages=("es", "xx"), start="aligned", **UNTRAINED
    )
    tokenizer, old, new = (
        AutoTokenizer.from_pretrained(tmp_path / "out"),
        table_of(folder / family),
        table_of(tmp_path / "out"),
    )
    for source, target in (pair for placeholder in WORDS for pair in placeholder.items()):
        (known,), (added,) = tokenizer([source, target], add_special_tokens=False).input_ids
        assert torch.cosine_similarity(old, new[added]).argmax() == known


def test_a_word_with_marks_starts_at_its_plain_spelling(folder, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(f"{source} gàtọ" for source, _ in PAIRS), "utf-8")
    tinkuy.adapt(folder / "bert", tmp_path / "text.txt", tmp_path / "out", start="spelling", **UNTRAINED)
    marked, plain = AutoTokenizer.from_pretrained(tmp_path / "out").convert_tokens_to_ids(["gàtọ", "gato"])
    table = table_of(tmp_path / "out")
    assert torch.allclose(table[marked], table[plain], atol=1e-6)


def test_a_shared_token_is_at_once_as_likely_as_it_is_frequent(folder, tmp_path):
    losses = {
        start: tinkuy.adapt(
            folder / "bert", folder / "text.txt", tmp_path / start, start=start, **UNTRAINED
        ).loss_before
        for start in ("random", "copy")
    }
    assert losses["copy"] == pytest.approx(losses["random"], abs=0.3)


def test_both_cases_of_an_alphabet_are_added_but_not_all_of_han():
    pieces = EncoderVocabulary(tokenizer := own_tokenizer("bert"))
    pieces.learn(["ᏣᎳᎩ 中"], held_out=["文"])
    assert "[UNK]" not in tokenizer.tokenize("ᎠᏍᎦᏯ ꭰꮝꭶꮿ 中文")
    assert tokenizer.tokenize("国") == ["[UNK]"]


def test_clusters_keep_new_rows_where_the_old_ones_lie():
    torch.manual_seed(0)
    centres, axes = 20 * torch.randn(2, 1, 8), torch.randn(2, 4, 8)
    table = (centres + torch.randn(2, 200, 4) @ axes).flatten(0, 1)
    rows = FactorisedEmbeddings(table, 50, clusters=2, spread=1).eval()().detach()
    off_plane = ((rows - centres) @ (torch.eye(8) - torch.linalg.pinv(axes) @ axes)).norm(dim=2)
    assert off_plane.min(0).values.max() < 1e-2 and set(off_plane.argmin(0).tolist()) == {0, 1}


def test_a_treebank_goes_through_the_command_line_into_nli(folder, tmp_path, capsys):
    blocks = [f"# text = {target}\n1\t{target}" + "\t_" * 8 for _, target in PAIRS]
    (tmp_path / "bank.conllu").write_text("\n\n".join(blocks), "utf-8")
    arguments = [folder / "bert", tmp_path / "bank.conllu", "-o", tmp_path / "out", "--pieces", 5, "--steps", 2]
    assert main(["adapt", *map(str, arguments), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["sentences"] + result["held_out"] == len(PAIRS)
    assert result["new_vocabulary"]["pieces_per_word"] > 2

    labels = itertools.cycle(["entailment", "neutral", "contradiction"])
    rows = [(first, second, next(labels)) for (_, first), (_, second) in itertools.pairwise(PAIRS[:13])]
    write_table(tmp_path / "examples.csv", [("premise", "hypothesis", "label"), *rows])
    model = tinkuy.train_nli(
        tmp_path / "nli", base=tmp_path / "out", examples=tmp_path / "examples.csv", tuning="full", epochs=1
    )
    first, second = model.predict(tinkuy.nli.examples.labelled_examples(tmp_path / "examples.csv")[:2])
    assert first.probabilities != second.probabilities


def test_what_cannot_be_read_or_extended_is_explained(folder, tmp_path):
    byte_pairs = transformers.RobertaTokenizer(
        {token: row for row, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>", "a"])}, []
    )
    roberta = write_encoder(tmp_path / "roberta", "roberta", tokenizer=byte_pairs)
    (tmp_path / "bare.txt").write_text("\n".join(target[:-1] for _, target in PAIRS), "utf-8")
    (tmp_path / "known.txt").write_text("a\nb\nc\nd")
    for base, text, options, message in (
        (folder / "bert", tmp_path / "bare.txt", {"new_vocabulary": False}, "knows no token"),
        (folder / "bert", tmp_path / "known.txt", {"new_vocabulary": True}, "already has every piece"),
        (folder / "bert", folder / "corpus.csv", {"languages": ("xx", "es")}, "new language as `languages"),
        (roberta, folder / "text.txt", {"new_vocabulary": True}, "has a BPE vocabulary"),
    ):
        with pytest.raises(TinkuyError, match=message):
            tinkuy.adapt(base, text, tmp_path / "out", **options)
