"""Learning from confirmed sentences, completions, word help and confidence."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest

import tinkuy
from tinkuy import review
from tinkuy.engine import Fixed
from tinkuy.text.sentences import framed
from tinkuy.text.tokeniser import tokenise
from tinkuy.translate.confidence import Confidence, Evidence
from tinkuy.translate.interactive import pair_alignment

CONFIRMED = "El tapir grande mira al gato.", "Hatun shkèxnã m+tsuta qhawan."
SIMILAR, ITS_TRANSLATION = "El tapir grande busca al zorro.", "Hatun shkèxnã atuqta maskhan."


@pytest.fixture
def translator(toy_model, tmp_path):
    return tinkuy.load(shutil.copytree(toy_model, tmp_path / "model"))


def test_a_new_word_is_not_learned_as_a_bare_article(translator, monkeypatch):
    linked_in_order = pair_alignment.AlignedPair([[0], [1]], [[0], [1]], np.zeros((2, 2)), [0, 50], [500, 50])
    monkeypatch.setattr("tinkuy.translate.interactive.confirmed.align_pair", lambda *arguments: linked_in_order)
    translator.correct("Purunku qhawan.", "El mira.", by="Ana", to="es")
    assert "purunku" in translator.translate(["Hatun purunku atuqta maskhan."], to="es")[0].lower()


def test_a_confirmed_word_is_in_the_very_next_draft_until_it_is_undone(translator, command):
    (before,) = translator.explain([SIMILAR])
    assert "shkèxnã" not in before.text and "unknown" in before.describe_flags()
    (correction,) = translator.correct(*CONFIRMED, by="Ana")
    (draft,) = translator.explain([SIMILAR])
    assert (draft.text, draft.flags) == (ITS_TRANSLATION, [])
    assert draft.confidence > before.confidence
    assert translator.translate([SIMILAR], fast=True) == [ITS_TRANSLATION]
    assert translator.translate([ITS_TRANSLATION], to="es")[0].lower().endswith("tapir grande busca al zorro.")
    assert command("translate", translator.path, stdin=SIMILAR.encode())[1] == f"{ITS_TRANSLATION}\n"
    review.undo(translator.path, correction.id)
    assert translator.translate([SIMILAR]) == [before.text]
    assert "shkèxnã" not in translator.complete(SIMILAR, "Ka³ni² shk")


def test_a_withdrawal_unteaches_and_so_does_a_later_correction_of_the_sentence(translator):
    translator.correct(*CONFIRMED, by="Ana")
    translator.translate([SIMILAR])
    translator.correct(CONFIRMED[0], "Hatun naĩ m+tsuta qhawan.", by="Luis")
    assert translator.translate([SIMILAR]) == ["Hatun naĩ atuqta maskhan."]
    review.withdraw(translator.path, "Luis", delete=True)
    assert translator.translate([SIMILAR]) == [ITS_TRANSLATION]


def test_a_new_word_is_learned_by_itself_and_fixed_for_an_engine_that_needs_that(translator):
    translator.correct(*CONFIRMED, by="Ana")
    assert "shkèxnã" in translator.translate(["El tapir viejo busca al zorro."])[0].lower()
    sentence = translator.direction().sentence(framed(tokenise("El tapir viejo mira")))
    assert sentence.with_new_words_fixed().fixed == [Fixed(1, 2, "shkèxnã")]


def test_a_name_is_learned_with_its_capital_and_numbers_are_not_learned(translator):
    translator.correct("El perro grande mira a Pedro 7.", "Hatun allqu Pidruta 7 qhawan.", by="Ana")
    (draft,) = translator.translate(["El gato viejo busca a Pedro 12."])
    assert "Pidruta" in draft.split() and "12" in draft and "7" not in draft and "Pedro" not in draft


def test_a_model_of_format_1_learns_too(tmp_path):
    released = next(Path(__file__).parents[1].glob("released/format-1/**/forward")).parent
    translator = tinkuy.load(shutil.copytree(released, tmp_path / "model"))
    translator.correct(*CONFIRMED, by="Ana")
    (draft,) = translator.explain([SIMILAR])
    assert "shkèxnã" in draft.text and 0 < draft.confidence < 1
    assert translator.complete(SIMILAR, "Ka³ni² shkex") == ["shkèxnã"]


def test_a_line_that_cannot_be_matched_sentence_by_sentence_is_stored_whole(translator):
    source = "El perro grande mira al gato. El zorro viejo busca al sapo."
    (draft,) = translator.translate([source])
    assert [(each.source, each.target) for each in translator.correct(source, draft, by="Ana")] == [(source, draft)]


def test_tags_follow_their_words_in_a_correction(translator):
    translator.correct(*CONFIRMED, by="Ana")
    assert translator.translate(["El <b>tapir</b> grande mira al gato."]) == ["Hatun <b>shkèxnã</b> m+tsuta qhawan."]


def test_completions_follow_the_source_and_need_no_marks(translator):
    source = "El vecino blanco quiere al caballo."
    assert translator.complete(source, "")[0] == "Yuraq"
    assert translator.complete(source, "Yuraq ")[0] == translator.complete(source, "Yuraq or")[0] == "ọ̀rẹ́"
    assert translator.complete(source, "Yuraq ọ̀rẹ́ k")[0] == "kawaruta"
    assert translator.complete(source, "Yuraq ó") == translator.complete(source, "zzz") == []
    assert len(translator.complete("", "")) == 3
    translator.correct(*CONFIRMED, by="Ana")
    assert translator.complete(source, "Yuraq shkex") == ["shkèxnã"]


def test_a_completion_keeps_all_that_was_typed_since_the_last_space(translator):
    source = "El vecino blanco quiere al caballo."
    assert translator.complete(source, "«Yuraq,kawa")[0] == "Yuraq,kawaruta"
    assert translator.complete(source, "Yuraq (kawa")[0] == "kawaruta"
    assert translator.complete(source, "Yuraq 25") == []


def test_an_article_is_not_taught_its_nouns_translation(tmp_path):
    translator = tinkuy.load(shutil.copytree(Path(__file__).parents[1] / "released/format-1", tmp_path / "a") / "model")
    translator.correct("El tapir busca al perro.", "Sachawaka allquta maskhan.", by="Ana")
    assert translator.translate(["El tapir mira al gato."]) == ["Sachawaka m+tsuta qhawan."]


def test_word_help_has_the_corpus_and_the_confirmed_words(translator):
    translator.correct(*CONFIRMED, by="Ana")
    helped = dict(translator.word_help("El tapir busca a Rosa en xilófono."))
    assert (helped["tapir"], helped["busca"][0], helped["Rosa"]) == (["shkèxnã"], "maskhan", ["Rosa"])
    assert helped["xilófono"] == []


def test_confidence_falls_with_unknown_words_and_is_full_for_a_correction(translator, toy_pairs):
    translator.correct(*CONFIRMED, by="Ana")
    lines = [CONFIRMED[0], toy_pairs[1][0][0], "La cosecha de quinua termina pronto.", ""]
    corrected, easy, strange, _ = (draft.confidence for draft in translator.explain(lines))
    assert 1 == corrected > easy > strange >= 0


def test_confidence_is_fitted_to_the_scores():
    random = np.random.default_rng(0)
    evidence = [Evidence(0.7, 0, 0, 0, 0, 0, shortness) for shortness in random.random(2000)]
    fitted = Confidence.fit([(each, 0.1 + 0.6 * each.shortness) for each in evidence])
    reloaded = Confidence.from_stored(fitted.stored())
    estimates = [reloaded.of(Evidence(np.nan, 0, 0, 0, 0, 0, shortness)) for shortness in (0, 1)]
    assert estimates == pytest.approx([0.1, 0.7], abs=0.02)


def test_link_chances_equal_those_from_listing_every_alignment():
    odds = np.random.default_rng(0).random((3, 4)) * 5
    jumps, expected, total = pair_alignment._jump_chances(3), np.zeros((3, 4)), 0.0
    for links in itertools.product([None, 0, 1, 2], repeat=4):
        chance, state = 1.0, 0
        for target, source in enumerate(links):
            chance *= pair_alignment._NULL_CHANCE if source is None else jumps[state, source] * odds[source, target]
            state = state if source is None else source + 1
        total += chance
        for target, source in enumerate(links):
            if source is not None:
                expected[source, target] += chance
    assert pair_alignment._posteriors(odds) == pytest.approx(expected / total)
